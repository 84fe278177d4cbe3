// Why a command is not simply started.
import type { Call } from '../call.ts';
import type { Effect } from '../effects/effect.ts';
import { gitCommandOf } from '../git/command.ts';
import { matchesPath } from '../path-patterns.ts';
import { displayPath, isInside } from '../paths.ts';
import { isTemporary } from '../places.ts';
import { protectedPaths } from '../secret-places.ts';
import { selfRunningAt } from '../self-running.ts';
import type { Invocation } from '../shell/invocation.ts';
import { shown } from '../text.ts';
import { doubtsAbout } from '../verdict/doubts.ts';
import { isListed, isReadOnly } from '../verdict/read-only.ts';

export const SIGNALS = {
  'changes-files': 'changes files',
  forces: 'forces',
  'protected-path': 'touches a protected path',
  'leaves-repo': 'leaves the repository',
  network: 'uses the network',
  installs: 'installs packages',
  unknown: 'unknown',
} as const;

export type SignalName = keyof typeof SIGNALS;
/** Each signal that is raised, with what raised it. */
export type Signals = Map<SignalName, string[]>;
type Raised = [SignalName, string];

const FORCING_OPTION = /^--(?:force(?:$|[-=])|hard$|no-verify$)/;
const SHORT_FORCE = /^-[a-zA-Z]{0,8}f/;
const FORCE_WITH_F = new Set(['rm', 'cp', 'mv', 'ln', 'umount']);
const GIT_FORCES_WITH_F = new Set(['push', 'clean', 'checkout', 'switch', 'branch', 'tag', 'rm', 'mv', 'add', 'fetch']);
const GIT_NETWORK = new Set(['push', 'pull', 'fetch', 'clone', 'ls-remote', 'submodule']);

const isOutside = (path: string, { places }: Call): boolean =>
  !isInside(path, places.repository?.root ?? places.project) && !isTemporary(path, places);

function isProtected(path: string, { places, policy, event }: Call): boolean {
  const holy = policy.holyFiles.map((entry) => (typeof entry === 'string' ? entry : entry.path));
  const patterns = [...holy, '**/.git', places.state, ...protectedPaths(policy, places.home)];
  return matchesPath(patterns, path, places) || selfRunningAt(path, places, event.env) !== undefined;
}

function ofEffect(effect: Effect, call: Call): Raised[] {
  if (effect.kind === 'send') return [['network', effect.destination]];
  if (effect.kind === 'install') {
    const installs: Raised = ['installs', effect.specs.join(', ') || "the project's dependencies"];
    return effect.action === 'scripts' ? [installs] : [installs, ['network', `${effect.client}'s registry`]];
  }
  const path = displayPath(effect.path, call.places);
  const holds: [SignalName, boolean][] = [
    ['changes-files', effect.kind !== 'read'],
    ['protected-path', effect.known && isProtected(effect.path, call)],
    ['leaves-repo', effect.known && isOutside(effect.path, call)],
  ];
  return holds.flatMap(([name, applies]): Raised[] => (applies ? [[name, path]] : []));
}

function ofInvocation(invocation: Invocation, call: Call): Raised[] {
  const { program, args, cwd, remote } = invocation;
  const git = gitCommandOf(invocation);
  const name = git ? `git ${git.verb}` : program;
  const hasShortForce = git ? GIT_FORCES_WITH_F.has(git.verb) : FORCE_WITH_F.has(program);
  const force = args.find((word) => FORCING_OPTION.test(word) || (hasShortForce && SHORT_FORCE.test(word)));
  const raised: Raised[] = [];
  if (git) raised.push([GIT_NETWORK.has(git.verb) ? 'network' : 'changes-files', name]);
  if (force) raised.push(['forces', `${name} ${force}`]);
  if (remote) raised.push(['network', remote]);
  else if (cwd !== call.places.cwd && isOutside(cwd, call)) raised.push(['leaves-repo', displayPath(cwd, call.places)]);
  return raised;
}

/** Reading is what an allowlisted command is for, wherever the guards let it. The user's own entries may also connect. */
function isAllowed(effect: Effect, call: Call): boolean {
  if (!effect.invocation || !isReadOnly(effect.invocation, call)) return false;
  return effect.kind === 'read' || (effect.kind === 'send' && isListed(effect.invocation, call));
}

/** Empty for a read-only command on the allowlist, and for no other. */
export function signalsOf(call: Call): Signals {
  const unlisted = call.invocations.filter((invocation) => !isReadOnly(invocation, call));
  const raised = [
    ...call.effects.flatMap((effect) => (isAllowed(effect, call) ? [] : ofEffect(effect, call))),
    ...unlisted.flatMap((invocation) => ofInvocation(invocation, call)),
    ...doubtsAbout(call).map((doubt): Raised => ['unknown', doubt]),
  ];
  if (raised.length === 0) for (const { path } of unlisted) raised.push(['unknown', `${path} is not on the allowlist`]);
  const signals: Signals = new Map();
  for (const name of Object.keys(SIGNALS) as SignalName[]) {
    const causes = new Set(raised.filter(([other]) => other === name).map(([, cause]) => cause));
    if (causes.size > 0)
      signals.set(
        name,
        [...causes].map((cause) => shown(call.unknowns.show(cause))),
      );
  }
  return signals;
}
