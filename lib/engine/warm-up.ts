// Judges the rules' own examples while the engine is idle, so that real calls meet compiled code.
import { setTimeout as pause } from 'node:timers/promises';
import { rehearse } from '../canary/canaries.ts';
import { type Guard, isGate } from '../guard.ts';

const ROUNDS = 3;
const QUIET_MS = 20;

export async function warmUp(guards: readonly Guard[], quietFor: () => number): Promise<void> {
  const examples = guards.filter(isGate).flatMap(({ rules }) => rules.flatMap(({ passes }) => passes));
  for (let round = 0; round < ROUNDS; round++) {
    for (const example of examples) {
      await pause(0);
      while (quietFor() < QUIET_MS) await pause(QUIET_MS);
      if (typeof example === 'string') await rehearse(example, guards);
    }
  }
}
