// Puts a call to the rules that concern it.
import type { Call } from '../call.ts';
import { type Gate, type Guard, type Hit, isGate, type Match, type Maybe, type Rule } from '../guard.ts';
import { Unreadable } from '../limits.ts';
import type { Policy } from '../policy/settings.ts';
import { entryFor } from '../shell/names.ts';
import { messageOf, shown } from '../text.ts';
import { STRICTNESS, type Verdict } from './outcome.ts';

export interface Finding extends Pick<Hit, 'rewrite' | 'recoverableBy' | 'denyUnattended'> {
  guard: string;
  rule: string;
  verdict: Verdict;
  hard: boolean;
  what: string;
  instead: string;
  /** Its guard only logs. */
  observed?: boolean;
}

interface Listed {
  gate: Gate;
  rule: Rule;
  order: number;
}

const indexes = new WeakMap<Policy, { guards: readonly Guard[]; index: Map<string, Listed[]> }>();

/** The rules in force, by what they are asked about: `call`, `invocation`, a kind of effect, or `$` and a program. */
function indexOf(guards: readonly Guard[], policy: Policy): Map<string, Listed[]> {
  const known = indexes.get(policy);
  if (known?.guards === guards) return known.index;
  const index = new Map<string, Listed[]>();
  const rules = guards.filter(isGate).flatMap((gate) => gate.rules.map((rule) => ({ gate, rule })));
  for (const [order, { gate, rule }] of rules.entries()) {
    if (policy.guards[gate.name] === 'off' || policy.rules[rule.id] === 'off') continue;
    const keys =
      rule.on === 'invocation' && rule.programs
        ? rule.programs.split(/\s+/).map((name) => `$${name}`)
        : [rule.on].flat();
    for (const key of new Set(keys)) index.set(key, [...(index.get(key) ?? []), { gate, rule, order }]);
  }
  indexes.set(policy, { guards, index });
  return index;
}

export function failure(guard: string, error: unknown): Finding {
  const base = { guard, verdict: 'deny', hard: false } as const;
  if (error instanceof Unreadable) return { ...base, rule: error.rule, what: error.message, instead: '' };
  const what = `The check failed (${shown(messageOf(error), 200)}), so the call was not judged.`;
  return {
    ...base,
    rule: 'parapet/failure',
    what,
    instead: 'Try a simpler form of it; a person can run `parapet doctor`.',
  };
}

function findingOf({ gate, rule }: Listed, match: Exclude<Match, undefined>, { policy, unknowns }: Call): Finding {
  const hit: Hit = typeof match === 'string' ? { what: match } : typeof match === 'object' ? match : {};
  const configured = policy.rules[rule.id] as Verdict | undefined;
  return {
    guard: gate.name,
    rule: hit.rule ?? rule.id,
    verdict:
      configured && configured !== rule.verdict && hit.verdict !== 'pass' ? configured : (hit.verdict ?? rule.verdict),
    hard: rule.hard === true && (hit.verdict ?? 'deny') === 'deny',
    what: unknowns.show(hit.what ?? rule.why),
    instead: unknowns.show(hit.instead ?? rule.instead),
    rewrite: hit.rewrite,
    recoverableBy: hit.recoverableBy,
    denyUnattended: hit.denyUnattended ?? false,
  };
}

/** The strictest first. */
export function findingsOf(call: Call, gates: readonly Guard[]): Maybe<Finding[]> {
  const index = indexOf(gates, call.policy);
  const modes = call.policy.guards;
  const found: [Finding, number][] = [];
  const waiting: Promise<void>[] = [];
  const add = ({ gate, order }: Listed, finding: Finding): void => {
    found.push([modes[gate.name] === 'observe' ? { ...finding, observed: true } : finding, order]);
  };
  const take = (listed: Listed, result: Match | Match[]): void => {
    for (const match of Array.isArray(result) ? result : [result])
      if (match) add(listed, findingOf(listed, match, call));
  };
  const fail = (listed: Listed, error: unknown): void => {
    const finding = failure(listed.gate.name, error);
    add(listed, listed.gate.posture === 'open' ? { ...finding, verdict: 'pass' } : finding);
  };
  const ask = (rules: readonly Listed[] | undefined, subject: unknown): void => {
    for (const listed of rules ?? []) {
      try {
        const result = (listed.rule.matches as (subject: unknown, call: Call) => Maybe<Match | Match[]>)(subject, call);
        if (result instanceof Promise)
          waiting.push(result.then((value) => take(listed, value)).catch((error) => fail(listed, error)));
        else if (result) take(listed, result);
      } catch (error) {
        fail(listed, error);
      }
    }
  };
  for (const invocation of call.invocations) {
    ask(index.get('invocation'), invocation);
    ask(entryFor(index, `$${invocation.program}`), invocation);
  }
  for (const effect of call.effects) ask(index.get(effect.kind), effect);
  ask(index.get('call'), call);
  const weight = ({ verdict, hard }: Finding): number => 2 * STRICTNESS[verdict] + Number(hard);
  const sorted = (): Finding[] =>
    found.sort(([a, first], [b, second]) => weight(b) - weight(a) || first - second).map(([finding]) => finding);
  return waiting.length > 0 ? Promise.all(waiting).then(sorted) : sorted();
}
