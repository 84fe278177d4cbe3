// What Parapet writes into each host.
import { readFileSync } from 'node:fs';
import { HOSTS, type HostName, hostFolder } from '../hosts/files.ts';
import { INSTALL_ROOT } from '../places.ts';
import { quote } from '../shell/quote.ts';
import type { Where } from './draft.ts';

export const LAUNCHER = `${INSTALL_ROOT}/bin/parapet-hook`;

// Several hosts run a call whose hook timed out, so this is longer than the slowest install check.
const TIMEOUT_SECONDS = 120;

export type ModuleHost = 'pi' | 'opencode';
export type HookHost = Exclude<HostName, ModuleHost>;

export const loadsModule = (host: HostName): host is ModuleHost => host === 'pi' || host === 'opencode';

export const wiringFile = (host: HostName, { home, env }: Where): string =>
  `${hostFolder(host, home, env)}/${HOSTS[host].wiring}`;

const commandFor = (host: HostName): string => `${quote(LAUNCHER)} ${host}`;

/** Exit 2 blocks on every host, also where a hook that cannot start would not. */
const orBlock = (command: string): string => `${command} || exit 2`;

const group = (command: string, more: object = {}, matcher?: string): object => ({
  ...(matcher && { matcher }),
  hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS, ...more }],
});

/** By event. No gate has a matcher, since any tool might run a command. */
const ENTRIES: Record<HookHost, (command: string) => Record<string, object>> = {
  claude: (command) => ({
    PreToolUse: group(orBlock(command), { onFailure: 'block' }),
    PreSkillShellCommand: group(orBlock(command), { onFailure: 'block' }),
    PostToolUse: group(`${command} after`, {}, 'Bash'),
    PostToolUseFailure: group(`${command} after`, {}, 'Bash'),
    SessionStart: group(command),
  }),
  codex: (command) => ({
    PreToolUse: group(orBlock(command), { onFailure: 'block' }),
    PostToolUse: group(command, {}, 'Bash'),
    SessionStart: group(command),
  }),
  gemini(command) {
    const named = { name: 'parapet', timeout: TIMEOUT_SECONDS * 1000 };
    return {
      BeforeTool: group(orBlock(command), named),
      AfterTool: group(command, named),
      SessionStart: group(command, named),
    };
  },
  copilot(bash) {
    const entry = { type: 'command', bash, timeoutSec: TIMEOUT_SECONDS };
    return { preToolUse: entry, postToolUse: { ...entry, matcher: 'bash' }, sessionStart: entry };
  },
  grok: (command) => ({
    PreToolUse: group(orBlock(command)),
    PostToolUse: group(command, {}, 'Bash'),
    SessionStart: group(command),
  }),
  cursor(command) {
    const entry = { command, timeout: TIMEOUT_SECONDS };
    return {
      preToolUse: { ...entry, failClosed: true },
      postToolUse: { ...entry, matcher: 'Shell' },
      sessionStart: entry,
    };
  },
};

export const entriesFor = (host: HookHost): Record<string, object> => ENTRIES[host](commandFor(host));

export const VERSIONED: ReadonlySet<HostName> = new Set(['copilot', 'cursor']);

const OWN_COMMAND =
  /^('(?:[^']|'\\'')*\/bin\/parapet-hook'|[^\s']*\/bin\/parapet-hook) [a-z]+(?: after| \|\| exit 2)?$/;

/** The launcher that a hook starts, if `parapet install` wrote the hook, from this copy of Parapet or any other. */
export function launcherOf(handler: unknown): string | undefined {
  const { command, bash } = (handler ?? {}) as { command?: unknown; bash?: unknown };
  const word = OWN_COMMAND.exec(String(command ?? bash))?.[1];
  return word?.replace(/^'|'$/g, '').replaceAll(`'\\''`, "'");
}

export const MODULE_MARK = '// Written by `parapet install`, and removed by `parapet uninstall`.';

const sourceOf = (name: string): string => readFileSync(`${INSTALL_ROOT}/lib/hosts/modules/${name}.ts`, 'utf8');

/** OpenCode runs every export as a plugin, so the shared part exports nothing. */
export function moduleFor(host: ModuleHost): string {
  const bridge = sourceOf('bridge').replace(/^(?:\/\/.*\n)+|^export /gm, '');
  const filled = bridge.replace("'parapet-hook'", () => JSON.stringify(LAUNCHER));
  return `${MODULE_MARK}\n${filled}${sourceOf(host).replace(/^import .*\n/, '')}`;
}

export const launcherInModule = (text: string): string | undefined =>
  JSON.parse(/^const LAUNCHER = ("(?:[^"\\]|\\["\\bfnrt])*");$/m.exec(text)?.[1] ?? 'null') ?? undefined;
