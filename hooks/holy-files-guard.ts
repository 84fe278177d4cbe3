// Files whose change a person should know about.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { gitSetting } from './holy-files-guard/git-settings.ts';
import { irreplaceable } from './holy-files-guard/irreplaceable.ts';
import { listed } from './holy-files-guard/listed.ts';
import { selfRunning } from './holy-files-guard/self-running.ts';

export const guard: Gate = {
  name: 'holy-files-guard',
  summary: 'Points out changes to listed files, and asks about scripts that run by themselves and irreplaceable files.',
  posture: 'closed',
  rules: [selfRunning, gitSetting, irreplaceable, listed],
};

runAlone(guard, import.meta);
