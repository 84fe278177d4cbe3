// Proves at each session start, offline and under the user's own policy, that the install gate still tells bad from good.
import type { Start } from '../lib/call.ts';
import type { ToolEvent } from '../lib/event.ts';
import type { Guard, Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import type { Finding } from '../lib/verdict/findings.ts';
import { judge } from '../lib/verdict/judge.ts';

const GATE = 'supply-chain-guard';
const KNOWN = [
  { kind: 'bad', command: 'npm install -g parapet-specimen-malware', expected: 'deny (supply-chain/malware)' },
  { kind: 'good', command: 'npm install -g parapet-specimen-clean', expected: 'pass' },
];

async function findingsFor(command: string, gate: Guard, { event, guards, loaded }: Start): Promise<Finding[]> {
  const call: ToolEvent = {
    ...event,
    kind: 'before-tool',
    tool: 'Bash',
    input: {},
    action: { type: 'shell', command },
  };
  const { findings } = await judge(call, guards, { rehearsal: true, only: [gate], loaded });
  // Asking for a scanner in front says nothing about the package.
  return findings.filter(({ rule }) => rule !== 'supply-chain/scanner-prefix');
}

export const guard: Notice = {
  name: 'supply-chain-guard-selftest',
  summary: 'Puts a known-bad and a known-good install through the install gate at each session start.',
  posture: 'safe',
  async onStart(start) {
    if (start.policy.guards[GATE] === 'off') return [];
    const gate = start.guards.find(({ name }) => name === GATE);
    if (!gate) return ['The install gate is not loaded, so installs go unchecked. Reinstall Parapet.'];
    const lines = KNOWN.map(async ({ kind, command, expected }) => {
      const [first] = await findingsFor(command, gate, start);
      const answer = first ? `${first.verdict} (${first.rule})` : 'pass';
      const line = `The install gate answered a known-${kind} install with ${answer}, not ${expected}. Do not rely on it; run \`parapet doctor\`.`;
      return answer === expected ? [] : [line];
    });
    return (await Promise.all(lines)).flat();
  },
};

runAlone(guard, import.meta);
