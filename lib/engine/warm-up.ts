// Judges examples while the engine is idle, so that real calls meet compiled code.
import { setTimeout as pause } from 'node:timers/promises';
import { rehearse } from '../canary/canaries.ts';
import { payloadFor } from '../canary/examples.ts';
import { type Guard, isGate } from '../guard.ts';
import { respond } from '../verdict/respond.ts';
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

/** For caches of compiled code. It needs no timer, process or hash, which a snapshot cannot hold. */
export async function compileTheUsualPath(guards: readonly Guard[], withShell: boolean): Promise<void> {
  for (const example of EVERYDAY) if (withShell || typeof example !== 'string') await rehearse(example, guards);
  const read = { tool: 'Read', input: { file_path: 'README.md' } };
  await rehearse({ ...read, policy: { supplyChain: { minAgeDays: 1 } } }, guards);
  // Nothing can be read or stored below this home.
  const nowhere = { home: '/dev/null', project: '/dev/null' };
  const payload = Buffer.from(JSON.stringify(payloadFor(read, nowhere)));
  (await respond({ host: 'claude', env: { HOME: nowhere.home }, payload }, guards)).afterwards?.();
}
