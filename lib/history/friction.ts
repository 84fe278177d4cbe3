// How often each rule got in the way, against all the calls that were judged.

import type { Context } from '../call.ts';
import { rulesOf } from '../guard.ts';
import { forEachCall } from '../hook-fired-log.ts';
import { remembered } from '../once.ts';
import { isInside } from '../paths.ts';
import { DAY_MS, dayOf } from '../times.ts';
import { isStop } from '../verdict/outcome.ts';
import { forEachHead, type Head, isAct, type OnDamage, type Query } from './decisions.ts';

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
// Local midnight falls on a quarter of an hour in every time zone.
const SLOT_MS = 15 * 60_000;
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

function byDay(perSlot: ReadonlyMap<number, number>): Friction['days'] {
  const perDay = new Map<number, number>();
  for (const [slot, count] of perSlot) {
    const day = dayOf(slot * SLOT_MS);
    perDay.set(day, (perDay.get(day) ?? 0) + count);
  }
  const first = Math.min(...perDay.keys());
  return Array.from({ length: Math.max(...perDay.keys(), dayOf(Date.now())) - first + 1 }, (_, index) => ({
    date: new Date((first + index) * DAY_MS).toISOString().slice(0, 10),
    interruptions: perDay.get(first + index) ?? 0,
  }));
}

export function frictionOf(context: Context, query: Pick<Query, 'since' | 'project'>, onDamage?: OnDamage): Friction {
  const { state } = context.places;
  let calls = 0;
  forEachCall(state, query.since ?? 0, (_, project) => {
    if (!query.project || isInside(project, query.project)) calls++;
  });
  const rows = new Map<string, RuleFriction>();
  const perHead = new Map<Head, { times: number }>();
  const perSlot = new Map<number, number>();
  const count = (head: Head, time: number): void => {
    remembered(perHead, head, () => ({ times: 0 })).times++;
    const slot = Math.floor(time / SLOT_MS);
    if (isStop(head.verdict) && !isAct(head)) perSlot.set(slot, (perSlot.get(slot) ?? 0) + 1);
  };
  forEachHead(state, query, count, onDamage);
  for (const [head, { times }] of perHead) {
    const { verdict, guard, rule, override } = head;
    if (isAct(head)) continue;
    const row = remembered(rows, rule, () => ({ rule, guard, deny: 0, ask: 0, note: 0, overridden: 0, observed: 0 }));
    row[OVERRIDES.includes(override) ? 'overridden' : verdict === 'pass' ? 'observed' : verdict] += times;
  }
  const rules = [...rows.values()]
    .map((row) => ({ ...row, quiet: quietLine(row, calls, context) }))
    .sort((a, b) => stopsOf(b) - stopsOf(a) || b.note - a.note || a.rule.localeCompare(b.rule));
  const total = (of: (row: RuleFriction) => number): number => rules.reduce((sum, row) => sum + of(row), 0);
  return {
    calls,
    interruptions: total(stopsOf),
    overridden: total((row) => row.overridden),
    rules,
    days: byDay(perSlot),
  };
}
