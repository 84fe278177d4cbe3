// A second opinion from the user's own program, for a call that the analysis cannot see through. It can only tighten.
import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';
import type { Verdict } from './outcome.ts';

export interface Ruling {
  verdict: Verdict;
  reason: string;
}

/** A stricter verdict than the guards gave, or nothing. */
export function consultArbiter(call: Call, verdict: Verdict): Maybe<Ruling | undefined> {
  if (call.policy.arbiter.command === '' || call.rehearsal) return undefined;
  return { verdict: verdict === 'ask' ? 'deny' : 'ask', reason: 'The arbiter was not heard.' };
}
