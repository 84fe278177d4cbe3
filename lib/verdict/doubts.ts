// Where the analysis of a call stops short.
import type { Call } from '../call.ts';
import { perCall } from '../guard.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isLiteral } from '../shell/unknowns.ts';
import { shown } from '../text.ts';
import { isReadOnly, startsAnother } from './read-only.ts';

// A few of their file and process calls are recognised, but never all that the code does.
const INTERPRETER = /^(?:python|pypy|node|nodejs|deno|bun|tsx|ruby|perl|php|lua|[gmn]?awk|osascript)[\d.]*$/;
const SHELL_STATE = new Set(
  'export local declare set unset read shift return break continue wait pushd popd'.split(' '),
);

const effectCounts = perCall(({ effects }) => {
  const counts = new Map<Invocation | undefined, number>();
  for (const effect of effects) {
    if (effect.kind !== 'read' || effect.use !== 'load')
      counts.set(effect.invocation, (counts.get(effect.invocation) ?? 0) + 1);
  }
  return counts;
});

function isUnderstood(invocation: Invocation, call: Call): boolean {
  const { program, path, redirections } = invocation;
  if (isReadOnly({ ...invocation, env: {} }, call) || SHELL_STATE.has(path)) return true;
  if (INTERPRETER.test(program)) return false;
  if (path === 'git' || startsAnother(invocation, call)) return true;
  return (effectCounts(call).get(invocation) ?? 0) > redirections.length;
}

/** A sentence for each thing that cannot be told without running the call. */
export const doubtsAbout: (call: Call) => string[] = perCall((call) => {
  const show = (text: string): string => shown(call.unknowns.show(text), 80);
  const programs = call.invocations.flatMap((invocation) => {
    const { path, unreadCode } = invocation;
    if (unreadCode !== undefined) return [`${show(path)} runs code that cannot be read: ${show(unreadCode)}`];
    if (!isLiteral(path)) return [`the program ${show(path)} is only known when it runs`];
    return isUnderstood(invocation, call) ? [] : [`Parapet cannot tell what ${show(path)} does`];
  });
  const paths = call.effects.flatMap((effect) =>
    'known' in effect && !effect.known && effect.kind !== 'read'
      ? [`the path ${show(effect.path)} is only known when it runs`]
      : [],
  );
  return [...new Set([...programs, ...paths])];
});
