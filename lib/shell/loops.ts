import { LIMITS } from '../limits.ts';
import { Expander } from './expand.ts';
import type { Frame, Shell } from './frame.ts';
import type { Command, Statement } from './syntax.ts';
import { isKnown, isLiteral } from './unknowns.ts';
import { anyOf, assign, differences, either, type Flow, union, type World, widen } from './world.ts';

const MAX_NUMBERS_FOLLOWED = 12;

/** The worlds that go round again, and those that break out. */
interface Pass {
  again: readonly World[];
  out: readonly World[];
}

function pass(shell: Shell, body: readonly Statement[], worlds: readonly World[], frame: Frame): Pass {
  const jumps = { ...frame.jumps, break: [], continue: [] };
  const ends = anyOf(shell.run(body, worlds, { ...frame, looped: true, jumps }));
  return { again: union(ends, jumps.continue), out: jumps.break };
}

/**
 * For a loop of unknown length: further passes cover whatever the earlier ones changed, until nothing new changes.
 * `own` names the variables that each pass sets afresh.
 */
function repeat(
  shell: Shell,
  start: readonly World[],
  own: readonly string[],
  round: (worlds: readonly World[]) => Pass,
): Pass {
  const spend = (steps: number): void => shell.spend(steps);
  let { again, out } = round(start);
  if (again.every((world) => start.includes(world))) return { again: start, out };
  let seen = union(start, again);
  for (let covered = 0; ;) {
    const changed = differences(seen, spend).filter((name) => !own.includes(name));
    if (changed.length <= covered) return { again, out };
    covered = changed.length;
    again = [widen(seen, shell.unknowns, spend)];
    const next = round(again);
    [seen, out] = [union(seen, next.again), union(out, next.out)];
  }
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
  for (const word of values) {
    // In a folder that is not known, a glob has not been expanded.
    const isPattern = !isKnown(world.cwd) && isKnown(word) && !word.startsWith('/') && expander.globs?.has(word);
    const value = isPattern ? shell.unknowns.value({ label: word, derivedFrom: word }) : word;
    const isMany = !isKnown(value) || shell.unknowns.get(value) !== undefined;
    const inner = isMany ? { ...frame, uncertain: true } : frame;
    const round = (from: readonly World[]): Pass =>
      pass(
        shell,
        body,
        from.map((each) => assign(each, name, [value])),
        inner,
      );
    const result = isMany ? repeat(shell, worlds, [name], round) : round(worlds);
    out = union(out, result.out);
    worlds = result.again;
  }
  return either(union(out, worlds));
}

/** The plain words of a `read` that a condition starts with, among which are the variables that it sets. */
function readIn([first]: readonly Statement[]): string[] | undefined {
  const { command } = first?.command.type === 'chain' ? first.command.first : (first ?? {});
  const words =
    command?.type === 'simple' ? command.words.map(([part]) => (part?.type === 'text' ? part.text : '')) : [];
  return words[0] === 'read' ? words.slice(1) : undefined;
}

export function runWhile(
  shell: Shell,
  { condition, body, until }: Extract<Command, { type: 'while' }>,
  start: readonly World[],
  outer: Frame,
): Flow {
  const round = (worlds: readonly World[], frame: Frame): Pass => {
    const { ok, failed } = shell.run(condition, worlds, { ...frame, tested: true, looped: true });
    const { again, out } = pass(shell, body, until ? failed : ok, frame);
    return { again, out: union(out, until ? ok : failed) };
  };
  const frame = { ...outer, uncertain: true };
  const own = readIn(condition);
  const lines = own && outer.input?.replace(/[\n\0]$/, '').split(/[\n\0]/);
  if (!own || !lines || lines.length > LIMITS.globMatches) {
    const { again, out } = repeat(shell, start, own ?? [], (worlds) => round(worlds, frame));
    return either(union(out, again));
  }
  let worlds = start;
  for (const input of lines) {
    const line = (from: readonly World[]): Pass => round(from, { ...frame, input });
    const { again, out } = isLiteral(input) ? line(worlds) : repeat(shell, worlds, own, line);
    worlds = union(again, out);
  }
  // The read that meets the end of the input empties its variables.
  const ended = lines.every(isLiteral)
    ? shell.run(condition, worlds, { ...frame, input: '', tested: true }).failed
    : [];
  return either(union(worlds, ended));
}
