// The shell text that runs a host's command in the sandbox. It reads the same in bash 3.2 and zsh.
import type { ToolEvent } from '../event.ts';
import { quote, quoteAll } from '../shell/quote.ts';
import type { Launcher } from './launcher.ts';

const ALWAYS_BASH = new Set(['gemini', 'copilot', 'pi']);
const FORGET_THE_FOLDER = new Set(['codex', 'gemini', 'opencode', 'pi']);
const MAY_CHANGE_FOLDER = /\b(?:cd|pushd|popd|source|eval)\b|(?:^|[\s;&|])\.\s/;
// The command does not inherit descriptor 9, on which the folder that it ends in is reported.
const REPORT_FOLDER = 'eval "set --; $1" 9>&-; set -- $?; printf %s "$PWD" >&9; exit $1';

function shellOf({ host, env }: Pick<ToolEvent, 'host' | 'env'>): string {
  return !ALWAYS_BASH.has(host) && env.SHELL && /^\/.*\/(?:ba|z)sh$/.test(env.SHELL) ? env.SHELL : 'bash';
}

export function wrap(command: string, { kind, words }: Launcher, event: Pick<ToolEvent, 'host' | 'env'>): string {
  const shell = quote(shellOf(event));
  // Left to itself, bubblewrap moves to the home folder when it cannot enter this one.
  const start = `${quoteAll(words)}${kind === 'bwrap' ? ' --chdir "$PWD" --' : ''} ${shell} -c`;
  if (FORGET_THE_FOLDER.has(event.host) || !MAY_CHANGE_FOLDER.test(command)) return `${start} -- ${quote(command)}`;
  // `read` stops at the NUL, where a substitution would wait for every background job.
  const inner = `${start} ${quote(REPORT_FOLDER)} ${shell} ${quote(command)} 9>&1 >&8 8>&-`;
  return [
    `{ IFS= read -r -d '' parapet_end < <(${inner}; printf ':%s\\0' $?); } 8>&1`,
    `[ -z "\${parapet_end%:*}" ] || cd -- "\${parapet_end%:*}"`,
    `(exit "\${parapet_end##*:}")`,
  ].join('; ');
}
