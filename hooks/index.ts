// Every guard that the plugin runs, layer by layer. Of two equally strict findings, the earlier guard's is shown.
import type { Guard } from '../lib/guard.ts';
import { guard as destructive } from './bash-destructive-guard.ts';

export const GUARDS: readonly Guard[] = [
  // 1: standalone
  destructive,
  // 2: scope
  // 3: supply chain
  // 4: watching the guards
];
