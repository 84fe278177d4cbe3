// Scans the known trees. No event waits for it: supply-chain-rescan starts it as `parapet rescan --due`.
import type { Start } from '../lib/call.ts';
import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';

export const guard: Notice = {
  name: 'supply-chain-rescan-worker',
  summary: 'Asks the feed about every known dependency tree again, in the background.',
  posture: 'safe',
};

/** On its own, it answers a session start by scanning what is due, and waits for that. */
async function onStart(start: Start): Promise<string[]> {
  const { scanAndWait } = await import('../lib/supply-chain/watch/worker.ts');
  return scanAndWait(start);
}

runAlone({ ...guard, onStart }, import.meta);
