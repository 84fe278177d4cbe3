// What a guard is: a gate is a list of rules about one call, and a notice only reports.
import type { Call, Start } from './call.ts';
import type { Effect, EffectOf } from './effects/effect.ts';
import type { GuardName } from './policy/guard-names.ts';
import type { Invocation } from './shell/invocation.ts';
import type { Verdict } from './verdict/outcome.ts';

export type Maybe<Value> = Value | Promise<Value>;

/** A call for tests, canaries and the rule reference. A string is a shell command; tools are named as in Claude Code. */
export type Example =
  | string
  | {
      command?: string;
      tool?: string;
      input?: Record<string, unknown>;
      /** Files that must exist, relative to the project or under `~/`. */
      files?: Record<string, string>;
      /** Where the call works, relative to the project. */
      cwd?: string;
      /** States of the test project: see test/support/fixture.ts. */
      needs?: string[];
      policy?: object;
    };

/** What one match adds to its rule. Outside text in it goes through `shown` (lib/text.ts). */
export interface Hit {
  /** A full sentence on what would happen; it takes the place of the rule's `why`. */
  what?: string;
  /** Takes the place of the rule's `instead`. */
  instead?: string;
  /** A complete command that does the job and that Parapet passes. */
  rewrite?: string;
  /** For a rule whose verdict the policy sets elsewhere. `pass` only logs, as for an override. */
  verdict?: Verdict;
  /** For a user's own rule, the id to report. */
  rule?: string;
  /** Set when all that is at stake is files in the project: `git` has them all, some need a `snapshot`, or none exist. */
  recoverableBy?: 'git' | 'snapshot' | 'absence' | undefined;
  /** An ask that would only stall an unattended run becomes a deny there. */
  denyUnattended?: boolean;
}

/** A string is short for `{ what }`. */
export type Match = Hit | string | boolean | undefined;

interface RuleFacts {
  /** `family/name` */
  id: string;
  verdict: Exclude<Verdict, 'pass'>;
  /** No policy and no override lowers it. */
  hard?: boolean;
  /** A full sentence: what would be lost. */
  why: string;
  /** A full sentence: a next step that Parapet passes. */
  instead: string;
  stops: Example[];
  passes: Example[];
}

// `matches` returns a promise only when it has to wait: each one costs every call that reaches the rule.
interface InvocationRule extends RuleFacts {
  on: 'invocation';
  /** Asked only about these programs, separated by blanks; about all, if absent. */
  programs?: string;
  matches(invocation: Invocation, call: Call): Maybe<Match>;
}

interface EffectRule<Kind extends Effect['kind']> extends RuleFacts {
  on: Kind | Kind[];
  matches(effect: EffectOf<Kind>, call: Call): Maybe<Match>;
}

interface CallRule extends RuleFacts {
  on: 'call';
  matches(call: Call): Maybe<Match | Match[]>;
}

export type Rule = InvocationRule | CallRule | EffectRule<Effect['kind']>;

export function rule(definition: InvocationRule): Rule;
export function rule(definition: CallRule): Rule;
export function rule<Kind extends Effect['kind']>(definition: EffectRule<Kind>): Rule;
export function rule(definition: Rule): Rule {
  return definition;
}

export interface Gate {
  name: GuardName;
  summary: string;
  /** What a crash in this guard means for the call: `closed` denies it, `open` lets it run. */
  posture: 'closed' | 'open';
  /** Of two findings that are equally strict, the earlier rule's is shown. The first rule supplies the canaries. */
  rules: Rule[];
  /** Lines for the start notice. */
  onStart?(start: Start): Maybe<string[]>;
}

export interface Notice {
  name: GuardName;
  summary: string;
  /** Never blocks; a crash is reported as "could not look". */
  posture: 'safe';
  onStart?(start: Start): Maybe<string[]>;
  /** Lines for the user and the agent after a shell command has run, whether or not it succeeded. */
  afterTool?(call: Call): Maybe<string[]>;
  /** Asked before a shell command runs: whether `afterTool` has to see it. It may be shown others too. */
  awaits?(call: Call): boolean;
}

export type Guard = Gate | Notice;

export const isGate = (guard: Guard): guard is Gate => guard.posture !== 'safe';

export const rulesOf = (guards: readonly Guard[]): Rule[] => guards.filter(isGate).flatMap(({ rules }) => rules);

/** Works something out once for each call, however many rules ask. */
export function perCall<Value>(compute: (call: Call) => Value): (call: Call) => Value {
  return (call) => {
    if (!call.memo.has(compute)) call.memo.set(compute, compute(call));
    return call.memo.get(compute) as Value;
  };
}
