import { LIMITS } from '../limits.ts';
import { Expander } from './expand.ts';
import type { Frame, Shell } from './frame.ts';
import type { Command, Statement } from './syntax.ts';
import { isKnown } from './unknowns.ts';
import { anyOf, assign, either, type Flow, union, type World, widen } from './world.ts';

const MAX_NUMBERS_FOLLOWED = 12;

/** One pass through the body: the worlds that go round again, and those that break out. */
function pass(
  shell: Shell,
  body: readonly Statement[],
  worlds: readonly World[],
  frame: Frame,
): { again: readonly World[]; out: readonly World[] } {
  const jumps = { ...frame.jumps, break: [], continue: [] };
  const ends = anyOf(shell.run(body, worlds, { ...frame, looped: true, jumps }));
  return { again: union(ends, jumps.continue), out: jumps.break };
}

/** For a loop of unknown length: a second pass covers whatever the first one changed. */
function repeat(
  shell: Shell,
  start: readonly World[],
  round: (worlds: readonly World[]) => { again: readonly World[]; out: readonly World[] },
): Flow {
  const first = round(start);
  if (first.again.every((world) => start.includes(world))) return either(union(first.out, start));
  const later = widen(union(start, first.again), shell.unknowns, (steps) => shell.spend(steps));
  const second = round([later]);
  return either(union(union(first.out, second.out), second.again));
}

export function runFor(
  shell: Shell,
  { name, items, body }: Extract<Command, { type: 'for' }>,
  world: World,
  frame: Frame,
): Flow {
  const expander = new Expander(shell, frame, world);
  let values = items ? expander.fields(items) : world.positional.slice(1);
  if (values.length > MAX_NUMBERS_FOLLOWED && values.every((value) => /^\d+$/.test(value)))
    values = [shell.unknowns.name({ label: `$${name}` })];
  let worlds: readonly World[] = [expander.world];
  let out: readonly World[] = [];
  for (const value of values) {
    const isMany = !isKnown(value) || shell.unknowns.get(value) !== undefined;
    const entering = worlds.map((each) => assign(each, name, [value]));
    const round = (from: readonly World[]): ReturnType<typeof pass> =>
      pass(shell, body, from, isMany ? { ...frame, uncertain: true } : frame);
    const result = isMany ? { again: anyOf(repeat(shell, entering, round)), out: [] } : round(entering);
    out = union(out, result.out);
    worlds = result.again;
  }
  return either(union(out, worlds));
}

function startsWithRead([first]: readonly Statement[]): boolean {
  const { command } = first?.command.type === 'chain' ? first.command.first : (first ?? {});
  const part = command?.type === 'simple' ? command.words[0]?.[0] : undefined;
  return part?.type === 'text' && part.text === 'read';
}

export function runWhile(
  shell: Shell,
  { condition, body, until }: Extract<Command, { type: 'while' }>,
  start: readonly World[],
  outer: Frame,
): Flow {
  const round = (worlds: readonly World[], frame: Frame): ReturnType<typeof pass> => {
    const { ok, failed } = shell.run(condition, worlds, { ...frame, tested: true, looped: true });
    const { again, out } = pass(shell, body, until ? failed : ok, frame);
    return { again, out: union(out, until ? ok : failed) };
  };
  const frame = { ...outer, uncertain: true };
  const lines = startsWithRead(condition) ? outer.input?.split(/[\n\0]/).filter(Boolean) : undefined;
  if (!lines || lines.length === 0 || lines.length > LIMITS.globMatches)
    return repeat(shell, start, (worlds) => round(worlds, frame));
  let worlds = start;
  for (const input of lines) {
    const { again, out } = round(worlds, { ...frame, input });
    worlds = union(again, out);
  }
  return either(worlds);
}
