// Which invocations hold the session up, and what every finding of this guard has in common.
import type { Call } from '../../lib/call.ts';
import { type Hit, perCall } from '../../lib/guard.ts';
import { matchesText } from '../../lib/shell/globs.ts';
import { ancestors, type Invocation } from '../../lib/shell/invocation.ts';
import { shown } from '../../lib/text.ts';

const OVERRIDE = 'FOREGROUND_GUARD_OVERRIDE';
// A loop can take no prefix, so there the assignment is a statement of its own.
const LEADING_OVERRIDE = /^\s*FOREGROUND_GUARD_OVERRIDE=("[^"]+"|'[^']+'|[^\s;&"']+)/;
const WAIT_HERE = `A subagent's background work can end with its answer, so wait here, with a bound: \`timeout 100 bash -c '…'\`. Repeat that if it runs out.`;
const SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** `5`, `0.5` or `2m`; not a number if it cannot be told. */
export function secondsIn(duration: string): number {
  const [, number, unit = ''] = /^([\d.]+(?:e\d+)?)([smhd]?)$/.exec(duration) ?? [];
  return Number(number) * (SECONDS[unit] ?? 1);
}

/** A pattern covers a command that begins with its words. */
export function isListed(patterns: readonly string[], { program, path, args }: Invocation): boolean {
  return patterns.some((pattern) =>
    [program, path].some((name) => matchesText(`${pattern} *`, `${[name, ...args].join(' ').slice(0, 500)} `)),
  );
}

// `timeout 0` sets no limit.
const setsLimit = ({ program, args }: Invocation): boolean =>
  program === 'timeout' && !args.some((arg, at) => at === 0 && secondsIn(arg) === 0);

/** `wait` brings background jobs back, unless they are ended first. */
const awaitsJobs = perCall(({ invocations }) => {
  const last = invocations.findLastIndex(({ backgrounded }) => backgrounded);
  const later = invocations.slice(last + 1).filter(({ script }) => !script);
  return (
    later.some(({ program, args }) => program === 'wait' && args.length === 0) &&
    !later.some(({ program }) => program.includes('kill'))
  );
});

export function holdsSession(invocation: Invocation, call: Call): boolean {
  const { action } = call.event;
  if (action.type !== 'shell' || action.background || invocation.script) return false;
  if (invocation.backgrounded && !awaitsJobs(call)) return false;
  const around = ancestors(invocation);
  return (
    !around.some(setsLimit) && ![invocation, ...around].some((each) => isListed(call.policy.foreground.exempt, each))
  );
}

const overrideOf = perCall(({ invocations, event: { action } }) => {
  const given = invocations.map(({ env }) => env[OVERRIDE]?.trim()).find(Boolean);
  return given ?? (action.type === 'shell' ? LEADING_OVERRIDE.exec(action.command)?.[1] : undefined);
});

export const howToWait = (usually: string, { event }: Call): string => (event.subagent ? WAIT_HERE : usually);

export function finding(what: string, instead: string, call: Call): Hit {
  const reason = overrideOf(call);
  if (reason) return { verdict: 'pass', what: `${what} ${OVERRIDE}: ${shown(call.unknowns.show(reason))}` };
  return { what, instead: `${instead} ${shown(call.policy.foreground.hint, 500)}`.trim(), denyUnattended: true };
}
