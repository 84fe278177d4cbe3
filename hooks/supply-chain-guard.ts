// Checks what an install would really bring in, transitive packages included, before it runs.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { rules } from './supply-chain-guard/rules.ts';

export const guard: Gate = {
  name: 'supply-chain-guard',
  summary: 'Checks every package that an install would bring in for malware, age and source.',
  posture: 'closed',
  rules,
  async onStart({ event }) {
    const { describeMissing, missingSwitches } = await import('../lib/supply-chain/ignore-scripts.ts');
    const missing = await missingSwitches(event.env);
    return missing.length > 0 ? [`${describeMissing(missing)} \`parapet init\` turns them off.`] : [];
  },
};

runAlone(guard, import.meta);
