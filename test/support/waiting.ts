// Waiting for what really has to happen, instead of for a length of time.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { attempt } from '../../lib/attempt.ts';

const GIVE_UP_MS = 60_000;
const POLL_MS = 20;

export async function until(holds: () => unknown): Promise<void> {
  const deadline = performance.now() + GIVE_UP_MS;
  while (!holds()) {
    assert.ok(performance.now() < deadline, `timed out: ${holds}`);
    await pause(POLL_MS);
  }
}

/** On Linux. A process that has ended has no environment, even before it is reaped. */
const processesIn = (home: string): string[] =>
  (attempt(() => readdirSync('/proc')) ?? []).filter(
    (name) =>
      /^\d+$/.test(name) &&
      attempt(() => readFileSync(`/proc/${name}/environ`, 'utf8').split('\0').includes(`HOME=${home}`)),
  );

/** Ends what a test left running in its scratch home: a late engine or worker would write there while it is deleted. */
export function endProcessesIn(home: string): void {
  for (let left = processesIn(home); left.length > 0; left = processesIn(home)) {
    for (const pid of left) attempt(() => process.kill(Number(pid), 'SIGKILL'));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
}
