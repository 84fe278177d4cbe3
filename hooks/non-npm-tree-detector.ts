// "0 new findings" must not pass for a statement about trees that nothing looks at.
import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';

export const guard: Notice = {
  name: 'non-npm-tree-detector',
  summary: 'Names the Python, Cargo, Go, Ruby, Composer and Maven trees that nothing scans.',
  posture: 'safe',
  onStart: async (start) => (await import('../lib/supply-chain/watch/uncovered.ts')).uncoveredLines(start),
};

runAlone(guard, import.meta);
