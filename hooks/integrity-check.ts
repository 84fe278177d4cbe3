// A file that runs by itself is where a worm, or a careless edit, outlives the session.

import type { Notice } from '../lib/guard.ts';
import { integrityReport } from '../lib/integrity/report.ts';
import { runAlone } from '../lib/run-alone.ts';

export const guard: Notice = {
  name: 'integrity-check',
  summary: 'Reports changes to files that run by themselves, until a person accepts them.',
  posture: 'safe',
  onStart: async (start) => (await integrityReport(start, start.event.env)).map((line) => `${guard.name}: ${line}`),
};

runAlone(guard, import.meta);
