// Rewrites a host's shell command so that it runs in the sandbox.
import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';

export type Confinement = { rewrite: string } | { verdict: 'deny' | 'ask'; reason: string; rewrite?: string };

export function confine({ policy, event }: Call): Maybe<Confinement | undefined> {
  if (policy.network.mode !== 'sandbox' && policy.sandbox.denyWrite.length === 0) return undefined;
  if (event.action.type !== 'shell') return undefined;
  return { verdict: 'deny', reason: 'The policy asks for a sandbox, and none is available.' };
}
