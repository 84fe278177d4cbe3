// Every guard that the plugin runs, layer by layer. Of two equally strict findings, the earlier guard's is shown.
import type { Guard } from '../lib/guard.ts';
import { guard as destructive } from './bash-destructive-guard.ts';
import { guard as foreground } from './foreground-guard.ts';
import { guard as infrastructure } from './infrastructure-guard.ts';
import { guard as workflowPosture } from './workflow-posture-check.ts';

export const GUARDS: readonly Guard[] = [
  // 1: standalone
  destructive,
  workflowPosture,
  infrastructure,
  foreground,
  // 2: scope
  // 3: supply chain
  // 4: watching the guards
];
