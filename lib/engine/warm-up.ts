// Judges the rules' own examples while the engine is idle, so that real calls meet compiled code.
import { setTimeout as pause } from 'node:timers/promises';
import { rehearse } from '../canary/canaries.ts';
import { type Guard, isGate } from '../guard.ts';

const ROUNDS = 10;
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

/** For a snapshot, which keeps compiled functions. It needs no timer, process or hash, which a snapshot cannot hold. */
export async function compileTheUsualPath(guards: readonly Guard[]): Promise<void> {
  const everyday = 'cd src && git log -3 "$X" 2>&1 | grep -n a > /tmp/a; for f in *.js; do echo "$(cat $f)"; done';
  for (const example of [everyday, { tool: 'Read', input: { file_path: 'README.md' } }])
    await rehearse(example, guards);
}
