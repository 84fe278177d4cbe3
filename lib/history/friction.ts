// How often each rule got in the way, against all the calls that were judged.

import type { Context } from '../call.ts';
import { rulesOf } from '../guard.ts';
import { forEachCall } from '../hook-fired-log.ts';
import { isInside } from '../paths.ts';
import { DAY_MS, dayOf } from '../times.ts';
import { isStop } from '../verdict/outcome.ts';
import { forEachHead, isAct, type Query } from './decisions.ts';

export interface RuleFriction {
  rule: string;
  guard: string;
  deny: number;
  ask: number;
  note: number;
  /** Calls that went through by `parapet allow`, break-glass or an advisory. */
  overridden: number;
  /** What a guard that only observes would have reported. */
  observed: number;
  /** For a noisy rule, the policy line that quiets it. */
  quiet?: string | undefined;
}

export interface Friction {
  calls: number;
  /** Denies and asks. */
  interruptions: number;
  overridden: number;
  /** The most interrupting first. */
  rules: RuleFriction[];
  /** By local date, oldest first, from the first day with an interruption. */
  days: { date: string; interruptions: number }[];
}

const NOISY = { times: 5, shareOfCalls: 0.005, overrides: 3 };
const OVERRIDES = ['allow', 'break-glass', 'bypass'];

export const stopsOf = ({ deny, ask }: Pick<RuleFriction, 'deny' | 'ask'>): number => deny + ask;

/** One step down from what the rule does now. Hard rules, and those that the policy does not name, have no such line. */
function quietLine(row: RuleFriction, calls: number, { policy, guards }: Context): string | undefined {
  const isOften = (times: number): boolean => times >= NOISY.times && times >= NOISY.shareOfCalls * calls;
  const rule = rulesOf(guards).find(({ id }) => id === row.rule);
  const now = policy.rules[row.rule];
  if (!rule || rule.hard || now === 'off') return undefined;
  const isNoisy = now === 'note' ? isOften(row.note) : isOften(stopsOf(row)) || row.overridden >= NOISY.overrides;
  return isNoisy ? `"rules": { "${row.rule}": "${now === 'note' ? 'off' : 'note'}" }` : undefined;
}

function byDay(perMinute: ReadonlyMap<string, number>): Friction['days'] {
  const perDay = new Map<number, number>();
  for (const [minute, count] of perMinute) {
    const day = dayOf(Date.parse(`${minute}Z`));
    perDay.set(day, (perDay.get(day) ?? 0) + count);
  }
  const first = Math.min(...perDay.keys());
  return Array.from({ length: Math.max(...perDay.keys(), dayOf(Date.now())) - first + 1 }, (_, index) => ({
    date: new Date((first + index) * DAY_MS).toISOString().slice(0, 10),
    interruptions: perDay.get(first + index) ?? 0,
  }));
}

export function frictionOf(context: Context, query: Pick<Query, 'since' | 'project'>): Friction {
  const { state } = context.places;
  let calls = 0;
  forEachCall(state, query.since ?? 0, (_, project) => {
    if (!query.project || isInside(project, query.project)) calls++;
  });
  const rows = new Map<string, RuleFriction>();
  const perMinute = new Map<string, number>();
  forEachHead(state, query, (head) => {
    const { time, verdict, guard, rule, override } = head;
    if (override && isAct(head)) return;
    const row = rows.get(rule) ?? { rule, guard, deny: 0, ask: 0, note: 0, overridden: 0, observed: 0 };
    rows.set(rule, row);
    if (OVERRIDES.includes(override)) row.overridden++;
    else if (verdict === 'pass') row.observed++;
    else row[verdict]++;
    if (!isStop(verdict)) return;
    const minute = time.slice(0, 16);
    const count = perMinute.get(minute);
    // A new key is copied, since a slice would keep its whole block of the log in memory.
    perMinute.set(count ? minute : Buffer.from(minute).toString(), (count ?? 0) + 1);
  });
  const rules = [...rows.values()]
    .map((row) => ({ ...row, quiet: quietLine(row, calls, context) }))
    .sort((a, b) => stopsOf(b) - stopsOf(a) || b.note - a.note || a.rule.localeCompare(b.rule));
  const total = (of: (row: RuleFriction) => number): number => rules.reduce((sum, row) => sum + of(row), 0);
  return {
    calls,
    interruptions: total(stopsOf),
    overridden: total((row) => row.overridden),
    rules,
    days: byDay(perMinute),
  };
}
