// Checks what an install would really bring in, transitive packages included, before it runs.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { rules } from './supply-chain-guard/rules.ts';

const SCRIPTS_ON =
  "npm runs packages' install scripts, because ignore-scripts is not set. `parapet init` sets it, as does `npm config set ignore-scripts true`.";

export const guard: Gate = {
  name: 'supply-chain-guard',
  summary: 'Checks every package that an install would bring in for malware, age and source.',
  posture: 'closed',
  rules,
  async onStart({ event }) {
    const { ignoresScripts } = await import('../lib/supply-chain/ignore-scripts.ts');
    return (await ignoresScripts(event.env)) ? [] : [SCRIPTS_ON];
  },
};

runAlone(guard, import.meta);
