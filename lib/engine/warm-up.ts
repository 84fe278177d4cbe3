// Judges examples while the engine is idle, so that real calls meet compiled code.
import { setTimeout as pause } from 'node:timers/promises';
import { rehearse } from '../canary/canaries.ts';
import { type Guard, isGate } from '../guard.ts';
import { EVERYDAY } from './everyday.ts';

const ROUNDS = 300;
const QUIET_MS = 20;

export async function warmUp(guards: readonly Guard[], quietFor: () => number): Promise<void> {
  const rare = guards.filter(isGate).flatMap(({ rules }) => rules.flatMap(({ passes }) => passes));
  const share = Math.ceil((2 * rare.length) / ROUNDS);
  for (let round = 0; round < ROUNDS; round++) {
    const some = rare.splice(0, share).filter((example) => typeof example === 'string');
    for (const example of [...EVERYDAY, ...some]) {
      await pause(0);
      while (quietFor() < QUIET_MS) await pause(QUIET_MS);
      // A text that was parsed before would not be parsed again.
      await rehearse(typeof example === 'string' ? `${example}\n: ${round}` : example, guards);
    }
  }
}

/** For a snapshot, which keeps compiled functions. It needs no timer, process or hash, which a snapshot cannot hold. */
export async function compileTheUsualPath(guards: readonly Guard[]): Promise<void> {
  for (const example of EVERYDAY) await rehearse(example, guards);
}
