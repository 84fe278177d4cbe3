// Hooks that are switched off say nothing, so the host's own transcript is the witness.

import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { selfCheck } from '../lib/watching/self-check.ts';

export const guard: Notice = {
  name: 'observability-self-check',
  summary: "Reports tool calls in the host's transcript that nobody judged, and a freshness audit that has stopped.",
  posture: 'safe',
  onStart: (start) => selfCheck(start).map((line) => `${guard.name}: ${line}`),
};

runAlone(guard, import.meta);
