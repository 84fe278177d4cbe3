// Keeps the session's main thread free. Nothing is lost if this guard fails, so it alone fails open.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { POLLING_RULES } from './foreground-guard/polling.ts';
import { slowCommand } from './foreground-guard/slow.ts';

export const guard: Gate = {
  name: 'foreground-guard',
  summary: 'Stops polling in the foreground, and slow commands with too short a timeout.',
  posture: 'open',
  rules: [...POLLING_RULES, slowCommand],
};

runAlone(guard, import.meta);
