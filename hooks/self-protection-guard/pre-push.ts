import type { Call, Start } from '../../lib/call.ts';
import { CHANGES, type Change, describeChange, isIdle, textAfter } from '../../lib/changes.ts';
import { statOf } from '../../lib/files.ts';
import { type GitCommand, gitCommandOf } from '../../lib/git/command.ts';
import { configChangeOf } from '../../lib/git/config-change.ts';
import { findRepository } from '../../lib/git/repository.ts';
import { type Match, rule } from '../../lib/guard.ts';
import { isInside } from '../../lib/paths.ts';
import { followUpgrade, prePushStatus } from '../../lib/pre-push/install.ts';
import { hasStanza, POINTER, STANZA } from '../../lib/pre-push/stanza.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { isKnown } from '../../lib/shell/unknowns.ts';
import { policyVariable } from './commands.ts';

const MOVES_HOOKS = /^(?:--config-env=|')?core\.hookspath\b/i;

function isInstalledAt(folder: string, { disk, places, policy }: Call): boolean {
  const repository = isKnown(folder) && folder !== '/' ? findRepository(disk.resolve(folder), disk) : places.repository;
  return policy.guards['pre-push'] !== 'off' && !!repository && !!disk.kindOf(`${repository.commonDir}/${POINTER}`);
}

function howPushSkips(invocation: Invocation, { args, words }: GitCommand): string | undefined {
  if (args.has('--dry-run', '-n')) return undefined;
  if (args.options.findLast(({ name }) => name.endsWith('-verify'))?.name === '--no-verify') return '--no-verify';
  const settings = Object.entries(invocation.env).flatMap(([name, value]) =>
    /^GIT_CONFIG_/.test(name) ? [value ?? ''] : [],
  );
  const beforeVerb = invocation.args.slice(0, invocation.args.length - words.length);
  if ([...beforeVerb, ...settings].some((word) => MOVES_HOOKS.test(word))) return 'core.hooksPath';
  return invocation.env.HUSKY === '0' ? 'HUSKY=0' : policyVariable(invocation);
}

const files = { [`.git/${POINTER}`]: '# installed\n', '.git/hooks/pre-push': `#!/bin/sh\n${STANZA}` };

export const skipsPrePush = rule({
  id: 'self/skip-pre-push',
  on: 'invocation',
  programs: 'git',
  verdict: 'deny',
  why: "Skips Parapet's pre-push check, which keeps commits by an unknown author from being published.",
  instead: 'Use a plain `git push`, and mend what the hook reports.',
  stops: ['git push --no-verify', 'git -c core.hooksPath=/dev/null push', 'git config core.hooksPath /dev/null'].map(
    (command) => ({ command, files }),
  ),
  passes: ['git push --no-verify', { command: 'git commit --no-verify -m wip', files }, { command: 'git push', files }],
  matches(invocation, call) {
    const git = invocation.remote ? undefined : gitCommandOf(invocation);
    if (git?.verb === 'config') {
      const change = configChangeOf(invocation);
      return change?.key === 'core.hookspath' && isInstalledAt(change.folder, call);
    }
    if (git?.verb !== 'push' && git?.verb !== 'send-pack') return false;
    const how = git.verb === 'push' ? howPushSkips(invocation, git) : git.verb;
    return (
      how && isInstalledAt(git.folder, call) && `With \`${how}\`, this push would skip Parapet's check of its authors.`
    );
  },
});

/** The hook or pointer that a change takes away, be it by way of a folder that holds it. */
function removesCheck(change: Change, call: Call): Match {
  const { path } = change;
  const isHooksFolder = change.kind === 'delete' && /\/(?:\.git\/hooks|\.husky|\.githooks)$/.test(path);
  if (path.endsWith(`/${POINTER}`)) return !isIdle(change, call);
  if (!isHooksFolder && !path.endsWith('/pre-push')) return false;
  if (isHooksFolder && change.selection) return false;
  if (!hasStanza(call.disk.text(isHooksFolder ? `${path}/pre-push` : path))) return false;
  if (!isInstalledAt(isInside(path, call.places.project) ? path : '/', call)) return false;
  if (change.kind === 'delete') return true;
  if (change.change === 'attributes')
    return !change.invocation?.args.some((word) => /^(?:[ugoa]*\+\w+|0?[57]\d\d)$/.test(word));
  if (change.change === 'append') return false;
  // A line above the check could end the hook before it.
  const upToCheck = (text = ''): string | false => hasStanza(text) && text.slice(0, text.indexOf(STANZA));
  return upToCheck(textAfter(change, call)) !== upToCheck(call.disk.text(path));
}

export const removesPrePush = rule({
  id: 'self/remove-pre-push',
  on: CHANGES,
  verdict: 'deny',
  why: "Takes Parapet's check out of the pre-push hook.",
  instead: 'Keep the lines from `# parapet: begin` to `# parapet: end`, and add yours below them.',
  stops: ['rm .git/hooks/pre-push', 'chmod -x .git/hooks/pre-push', 'echo exit > .git/hooks/pre-push'].map(
    (command) => ({ command, files }),
  ),
  passes: [{ command: 'cat .git/hooks/pre-push', files }, 'rm -f .git/hooks/pre-push.sample'],
  matches: (effect, call) =>
    !effect.remote &&
    removesCheck(effect, call) &&
    `${describeChange(effect, call)}, and with it Parapet's pre-push check.`,
});

/** Some hook managers write their hooks anew, and drop the check without a word. */
export async function prePushNotice({ places, event, rehearsal }: Start): Promise<string[]> {
  if (!rehearsal) followUpgrade(event.env);
  if (!places.repository || !statOf(`${places.repository.commonDir}/${POINTER}`)) return [];
  const { state, detail } = await prePushStatus(places.cwd, event.env);
  return state === 'broken' ? [detail] : [];
}
