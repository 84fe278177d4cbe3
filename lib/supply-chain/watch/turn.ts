// One worker at a time. Each signs in and then looks for others, so two can never both find themselves alone.

import { rmSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Disk } from '../../disk.ts';
import { makePrivateFolder, statOf } from '../../files.ts';
import { isAlive } from '../../process-group.ts';

// After this long without a sign of life, the process id has gone to something else.
const SILENT_MS = 15 * 60_000;
const ATTEMPTS = 4;

const folderOf = (state: string): string => `${state}/rescan/workers`;

function signedIn(state: string): { pid: number; path: string; working: boolean }[] {
  return new Disk().namesIn(folderOf(state)).map((name) => {
    const path = `${folderOf(state)}/${name}`;
    const fresh = Date.now() - (statOf(path)?.mtimeMs ?? 0) < SILENT_MS;
    return { pid: Number(name), path, working: fresh && isAlive(Number(name)) };
  });
}

/** The process id of another worker that is running. */
export const otherWorker = (state: string): number | undefined =>
  signedIn(state).find(({ pid, working }) => working && pid !== process.pid)?.pid;

/** Nothing if another worker has the turn. `work` calls `beat` between steps. */
export async function inTurn<Value>(
  state: string,
  work: (beat: () => void) => Promise<Value>,
): Promise<Value | undefined> {
  const own = `${folderOf(state)}/${process.pid}`;
  const beat = (): void => writeFileSync(own, '', { mode: 0o600 });
  makePrivateFolder(folderOf(state));
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Two that signed in together both step back, and come again at different times.
    if (attempt > 0) await sleep(Math.random() * 100);
    beat();
    try {
      if (otherWorker(state) !== undefined) continue;
      for (const { path, pid } of signedIn(state)) if (!isAlive(pid)) rmSync(path, { force: true });
      return await work(beat);
    } finally {
      rmSync(own, { force: true });
    }
  }
  return undefined;
}
