// Which hooks should fire and how often, against when each last did. Time is counted in days of use.
import * as v from 'valibot';
import type { Context } from '../call.ts';
import { isGate } from '../guard.ts';
import { readFired } from '../hook-fired-log.ts';
import { lenientStore, STORED_TIME } from '../store.ts';
import { DAY_MS, dayOf } from '../times.ts';

export interface Expectation {
  name: string;
  /** The kind of event that it has to be seen on. */
  event: 'before-tool' | 'after-tool' | 'session-start' | 'external';
  /** The days of use that it may stay quiet. */
  days: number;
}

export interface Quiet extends Expectation {
  quietDays: number;
  lastFired: number | undefined;
}

const REMEMBERED_DAYS = 400;
// A line can reach the log a moment after the time that it carries.
const OVERLAP_MS = 60_000;
const FIRST_LOOK_MS = 14 * DAY_MS;

const times = v.record(v.string(), STORED_TIME);
const RECORD = lenientStore(
  1,
  v.object({ ranAt: STORED_TIME, daysOfUse: v.array(v.number()), lastFired: times, expectedSince: times }),
);

const recordIn = (state: string): string => `${state}/watchers/freshness.json`;
const keyOf = (event: string, name: string): string => `${event} ${name}`;

/** When the audit last ran to its end. */
export const lastAudit = (state: string): number | undefined => RECORD.read(recordIn(state))?.ranAt;

export function registryOf({ guards, policy }: Pick<Context, 'guards' | 'policy'>): Expectation[] {
  const own = guards.flatMap((guard): Expectation[] => {
    if (policy.guards[guard.name] === 'off') return [];
    const notice = isGate(guard) ? undefined : guard;
    const event = !notice ? 'before-tool' : notice.afterTool ? 'after-tool' : notice.onStart && 'session-start';
    return event ? [{ name: guard.name, event, days: policy.freshness.quietDays }] : [];
  });
  const others = Object.entries(policy.freshness.hooks);
  return [...own, ...others.map(([name, days]): Expectation => ({ name, event: 'external', days }))];
}

/** Reads only what the log has gained since the last audit. */
export function auditFreshness(
  { places: { state }, rehearsal }: Pick<Context, 'places' | 'rehearsal'>,
  registry: Expectation[],
  now = Date.now(),
): Quiet[] {
  const record = RECORD.read(recordIn(state));
  const lastFired = { ...record?.lastFired };
  const used = new Set(record?.daysOfUse);
  const since = record ? Math.min(record.ranAt, now) - OVERLAP_MS : now - FIRST_LOOK_MS;
  for (const { time, event, guards = [] } of readFired(state, { since, withGuards: true })) {
    // A user's hook may fire from a timer while they are away.
    if (event !== 'external') used.add(dayOf(time));
    for (const name of guards) lastFired[keyOf(event, name)] = Math.max(time, lastFired[keyOf(event, name)] ?? 0);
  }
  const daysOfUse = [...used].sort((a, b) => a - b).slice(-REMEMBERED_DAYS);
  const expectedSince: Record<string, number> = {};
  const quiet = registry.flatMap((expected) => {
    const key = keyOf(expected.event, expected.name);
    expectedSince[key] = record?.expectedSince[key] ?? now;
    const from = dayOf(Math.max(expectedSince[key], lastFired[key] ?? 0));
    const quietDays = daysOfUse.filter((day) => day > from && day < dayOf(now)).length;
    return quietDays >= expected.days ? [{ ...expected, quietDays, lastFired: lastFired[key] }] : [];
  });
  if (!rehearsal) RECORD.write(recordIn(state), { ranAt: now, daysOfUse, lastFired, expectedSince });
  return quiet;
}
