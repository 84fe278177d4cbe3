// Judges deletes, discards and damage to the machine by what would be lost.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { DELETES } from './bash-destructive-guard/deletes.ts';
import { DISCARDS } from './bash-destructive-guard/discards.ts';
import { HISTORY } from './bash-destructive-guard/history.ts';
import { MACHINE } from './bash-destructive-guard/machine.ts';

export const guard: Gate = {
  name: 'bash-destructive-guard',
  summary: 'Stops deletes, discards, force pushes and damage to the machine, by what would be lost.',
  posture: 'closed',
  rules: [...DELETES, ...DISCARDS, ...HISTORY, ...MACHINE],
};

runAlone(guard, import.meta);
