// What Parapet says at the start of a session and after a command. Nothing here can block.
import { awaitCall, awaitSignOfLife, settleCall } from '../awaited.ts';
import type { Call, Context } from '../call.ts';
import { failedCanaries } from '../canary/canaries.ts';
import { Disk } from '../disk.ts';
import type { StartEvent, ToolEvent } from '../event.ts';
import { type Guard, isGate, type Maybe } from '../guard.ts';
import { once } from '../once.ts';
import { counted, messageOf, shown } from '../text.ts';
import { callOf } from './judge.ts';
import { type Outcome, PASS } from './outcome.ts';
import { offState } from './overrides.ts';

export interface Report {
  outcome: Outcome;
  /** The guards that ran. */
  ran: string[];
}

const MAX_PROBLEMS = 5;

async function linesOf(
  { name }: Guard,
  { policy }: Context,
  look: () => Maybe<string[]> | undefined,
): Promise<string[]> {
  try {
    const lines = (await look()) ?? [];
    return policy.guards[name] === 'observe' ? [] : lines;
  } catch (error) {
    return [`${name}: could not look (${shown(messageOf(error), 200)}).`];
  }
}

const noteOf = (lines: readonly string[]): Outcome =>
  lines.length > 0 ? { verdict: 'note', message: lines.join('\n') } : PASS;

function headline({ places, policy, guards }: Context, failures: readonly string[]): string {
  const off = offState(places.state);
  if (off)
    return `Parapet is OFF${off.until ? ` until ${new Date(off.until).toISOString()}` : ''}: nothing is guarded. \`parapet on\` switches it on.`;
  const named = (mode: string): string =>
    guards
      .filter(({ name }) => policy.guards[name] === mode)
      .map(({ name }) => name)
      .join(', ');
  const on = guards.filter(({ name }) => policy.guards[name] === 'on').length;
  const exceptions = [
    named('off') && ` Off: ${named('off')}.`,
    named('observe') && ` Only observing: ${named('observe')}.`,
  ];
  return `Parapet: ${counted(on, 'guard')} on, ${failures.length > 0 ? `${counted(failures.length, 'canary', 'canaries')} FAILED` : 'canaries pass'}.${exceptions.join('')}`;
}

export async function reportStart(event: StartEvent, context: Context, only?: readonly Guard[]): Promise<Report> {
  const { policy, loaded, guards } = context;
  const active = (only ?? guards).filter(({ name }) => policy.guards[name] !== 'off');
  const watchers = active.filter(({ onStart }) => onStart);
  const [failures, ...reports] = await Promise.all([
    failedCanaries(active.filter(isGate), guards),
    ...watchers.map((guard) => linesOf(guard, context, () => guard.onStart?.({ ...context, event }))),
  ]);
  const problems = loaded.problems.slice(0, MAX_PROBLEMS).map((problem) => `policy: ${shown(problem, 500)}`);
  if (problems.length > 0) problems.push('policy: until that is mended, the last good policy stays in force.');
  const general = [
    headline(context, failures),
    ...failures,
    ...problems,
    ...loaded.loosened.map((line) => `policy: ${line}`),
  ];
  return {
    outcome: noteOf([...(only ? failures : general), ...reports.flat()]),
    ran: watchers.map(({ name }) => name),
  };
}

/** Before a shell command runs: has its end reported, if a notice may have something to say then. */
export function expectReport(call: Call): void {
  const { guards, policy, places, event } = call;
  if (guards.some((guard) => !isGate(guard) && policy.guards[guard.name] !== 'off' && guard.awaits?.(call)))
    awaitCall(places.state, event);
  else awaitSignOfLife(places.state);
}

export async function reportAfterTool(event: ToolEvent, context: Context, only?: readonly Guard[]): Promise<Report> {
  const { policy, places, guards } = context;
  const isOn = event.action.type === 'shell' && !offState(places.state);
  const notices = (only ?? guards).filter(
    (guard) => isOn && 'afterTool' in guard && policy.guards[guard.name] !== 'off',
  );
  const call = once(() => callOf(event, context, new Disk()));
  const look = (guard: Guard): Maybe<string[]> | undefined => (isGate(guard) ? [] : guard.afterTool?.(call()));
  const reports = await Promise.all(notices.map((guard) => linesOf(guard, context, () => look(guard))));
  settleCall(places.state, event);
  return { outcome: noteOf(reports.flat()), ran: notices.map(({ name }) => name) };
}
