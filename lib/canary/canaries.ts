// Proof that each gate still answers: one call that it must stop and one that it must pass, in a made-up home folder.
import { Disk } from '../disk.ts';
import type { ToolEvent } from '../event.ts';
import { type Example, type Gate, type Guard, isGate } from '../guard.ts';
import type { Answer, Payload } from '../hosts/adapter.ts';
import { claude } from '../hosts/claude.ts';
import { upwardsFrom } from '../paths.ts';
import { policyFrom } from '../policy/load.ts';
import { messageOf, shown } from '../text.ts';
import { type Judgement, judge } from '../verdict/judge.ts';
import type { Verdict } from '../verdict/outcome.ts';
import { describeExample, payloadFor, staged, stagedPath } from './examples.ts';

/** `parapet-hook canary` answers `{guard, stops}` with the outcome as JSON, and logs nothing. */
export const CANARY_HOST = 'canary';

export interface Canary {
  gate: Gate;
  stops: boolean;
  example: Example;
  expected: Verdict;
}

const STAGE = { home: '/home/parapet-canary', project: '/home/parapet-canary/app' };

export function canariesOf(gate: Gate): Canary[] {
  const [rule] = gate.rules;
  if (!rule) return [];
  return [
    { gate, stops: true, example: rule.stops[0] ?? '', expected: rule.verdict },
    { gate, stops: false, example: rule.passes[0] ?? '', expected: 'pass' },
  ];
}

export function rehearse(example: Example, guards: readonly Guard[], only?: readonly Guard[]): Promise<Judgement> {
  const full = staged(example, STAGE);
  const disk = new Disk();
  for (const [name, text] of Object.entries({ 'README.md': '', ...full.files })) {
    const [file = '', ...folders] = upwardsFrom(stagedPath(name, STAGE));
    for (const folder of folders) if (folder.startsWith(STAGE.home)) disk.change(folder, { kind: 'folder' });
    disk.change(file, { kind: 'file', content: () => text });
  }
  const env = { HOME: STAGE.home, CLAUDE_PROJECT_DIR: STAGE.project };
  const event = claude.toEvent(payloadFor(full, STAGE), env) as ToolEvent;
  return judge(event, guards, { rehearsal: true, only, disk, loaded: policyFrom(full.policy, guards) });
}

export const describeFailure = ({ gate, example, expected }: Canary, answer: string): string =>
  `${gate.name}: its canary \`${shown(describeExample(example))}\` got ${answer}, not ${expected}. Do not rely on this guard; reinstall Parapet.`;

async function check(canary: Canary, guards: readonly Guard[]): Promise<string[]> {
  const answer = await rehearse(canary.example, guards, [canary.gate]).then(
    ({ outcome, decisive }) => (decisive?.rule === 'parapet/failure' ? `a crash (${decisive.what})` : outcome.verdict),
    (error) => `a crash (${shown(messageOf(error))})`,
  );
  return answer === canary.expected ? [] : [describeFailure(canary, answer)];
}

export async function failedCanaries(gates: readonly Gate[], guards: readonly Guard[]): Promise<string[]> {
  return (await Promise.all(gates.flatMap(canariesOf).map((canary) => check(canary, guards)))).flat();
}

export async function answerCanary({ guard, stops }: Payload, guards: readonly Guard[]): Promise<Answer> {
  const canary = guards
    .filter(isGate)
    .flatMap(canariesOf)
    .find((each) => each.gate.name === guard && each.stops === stops);
  if (!canary) throw new Error('there is no such canary');
  const { outcome, decisive } = await rehearse(canary.example, guards, [canary.gate]);
  if (decisive?.rule === 'parapet/failure') throw new Error(decisive.what);
  return { exit: 0, text: JSON.stringify(outcome) };
}
