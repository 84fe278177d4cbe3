// Follows a command's control flow without running anything, and collects the programs that would run.
import { LIMITS, pastLimit } from '../limits.ts';
import { comparison } from './conditions.ts';
import { Expander } from './expand.ts';
import { capturing, type Frame, type Shell, type Sink, type Surroundings } from './frame.ts';
import { matchesText } from './globs.ts';
import type { Invocation } from './invocation.ts';
import { runRedirected, runSimple } from './invoke.ts';
import { runFor, runWhile } from './loops.ts';
import { parse } from './parse.ts';
import { runText } from './scripts.ts';
import type { Command, Statement } from './syntax.ts';
import { isLiteral } from './unknowns.ts';
import { declare } from './variables.ts';
import { anyOf, either, type Flow, joined, NOWHERE, startingIn, union, type World, widen } from './world.ts';

const MAX_WORLDS = 16;

type Of<Type extends Command['type']> = Extract<Command, { type: Type }>;

class Walker implements Shell {
  readonly invocations: Invocation[] = [];
  readonly transcript: Sink = { to: 'transcript', text: '' };
  readonly env: Shell['env'];
  readonly home: string;
  readonly disk: Shell['disk'];
  readonly unknowns: Shell['unknowns'];
  readonly observe: Shell['observe'];
  private steps = 0;
  private allowed: number = LIMITS.unearnedSteps;
  private readonly earnedBy = new Set<string>();
  private depth = 0;

  constructor({ env, home, disk, unknowns, observe }: Surroundings) {
    [this.env, this.home, this.disk, this.unknowns, this.observe] = [env, home, disk, unknowns, observe];
  }

  earn(source: string, text: string): void {
    if (!this.earnedBy.has(source)) this.allowed = Math.min(LIMITS.steps, this.allowed + text.length);
    this.earnedBy.add(source);
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > this.allowed) throw pastLimit('The command expands to more work than can be followed');
  }

  nested<Result>(work: () => Result): Result {
    if (++this.depth > LIMITS.nesting) throw pastLimit(`The command is nested more than ${LIMITS.nesting} deep`);
    const result = work();
    this.depth--;
    return result;
  }

  run(statements: readonly Statement[], start: readonly World[], frame: Frame): Flow {
    let flow: Flow = { ok: start, failed: [] };
    let worlds = start;
    let ended = false;
    for (const statement of statements) {
      flow = this.statement(statement, worlds, frame);
      const { command, negated } = statement;
      if (!frame.tested && !negated && command.type === 'simple' && flow.failed.some((world) => world.exitsOnError)) {
        flow = { ok: flow.ok, failed: flow.failed.filter((world) => !world.exitsOnError) };
      }
      const next = anyOf(flow);
      // What follows a bare `exit` is judged all the same: an alias or a typing slip would make it run.
      if (next.length === 0 && command.type === 'simple' && frame.script === undefined) ended = true;
      else worlds = next;
    }
    return ended ? NOWHERE : flow;
  }

  runApart(statements: readonly Statement[], world: World, outer: Frame): void {
    const frame: Frame = { ...outer, traps: [], jumps: {} };
    const ends = anyOf(this.run(statements, [world], frame));
    const own = frame.traps.length;
    for (const [index, trap] of frame.traps.entries()) {
      // A trap may set another, or itself again.
      if (index >= own && frame.traps.findIndex(({ text }) => text === trap.text) < index) continue;
      const last = this.bounded(union(ends, [...trap.exits]));
      for (const end of last.length > 0 ? last : [trap.world]) runText(this, trap.invocation, trap.text, end, frame);
    }
  }

  private bounded(worlds: readonly World[]): readonly World[] {
    if (worlds.length <= MAX_WORLDS) return worlds;
    const folders = [...new Set(worlds.map(({ cwd }) => cwd))];
    const groups =
      folders.length > MAX_WORLDS / 2 ? [worlds] : folders.map((folder) => worlds.filter(({ cwd }) => cwd === folder));
    return groups.map((group) => widen(group, this.unknowns, (steps) => this.spend(steps)));
  }

  private statement(statement: Statement, all: readonly World[], outer: Frame): Flow {
    const worlds = this.bounded(all);
    this.spend(worlds.length);
    let flow = NOWHERE;
    const frame =
      statement.background || worlds.length > 1
        ? { ...outer, backgrounded: outer.backgrounded || statement.background, uncertain: true }
        : outer;
    this.nested(() => {
      const { command, redirects } = statement;
      if (command.type !== 'simple' && redirects.length === 0) flow = this.command(command, statement, worlds, frame);
      else {
        for (const world of worlds) {
          const next =
            command.type === 'simple'
              ? runSimple(this, statement, command, world, frame)
              : runRedirected(this, statement, world, frame, (inner) =>
                  this.command(command, statement, [world], inner),
                );
          flow = flow === NOWHERE ? next : joined(flow, next);
        }
      }
    });
    if (statement.background) return either(worlds);
    return statement.negated ? { ok: flow.failed, failed: flow.ok } : flow;
  }

  private command(
    command: Exclude<Command, { type: 'simple' }>,
    statement: Statement,
    worlds: readonly World[],
    frame: Frame,
  ): Flow {
    const each = (step: (world: World) => Flow): Flow => worlds.map(step).reduce(joined, NOWHERE);
    if (worlds.length === 0) return NOWHERE;
    switch (command.type) {
      case 'group':
        return this.run(command.body, worlds, frame);
      case 'chain':
        return this.chain(command, worlds, frame);
      case 'if': {
        const { ok, failed, unlikely = [] } = this.run(command.condition, worlds, { ...frame, tested: true });
        const branch = ok.length > 0 && failed.length > 0 ? { ...frame, uncertain: true } : frame;
        this.judgeOnly(command.otherwise, unlikely, frame);
        return joined(this.run(command.body, ok, branch), this.run(command.otherwise, failed, branch));
      }
      case 'subshell':
        for (const world of worlds) this.runApart(command.body, world, frame);
        return either(worlds);
      case 'pipeline':
        for (const world of worlds) this.pipeline(command.body, world, frame);
        return either(worlds);
      case 'while':
        return runWhile(this, command, worlds, frame);
      case 'for':
        return each((world) => runFor(this, command, world, frame));
      case 'case':
        return each((world) => this.branches(command, world, frame));
      case 'function':
        return each((world) => either([{ ...world, functions: world.functions.with(command.name, command.body) }]));
      case 'declare':
        return each((world) => declare(this, statement, command, world, frame));
      case 'expression':
        return each((world) => {
          const expander = new Expander(this, frame, world);
          return comparison(command.test, expander.evaluate(command), expander.world);
        });
    }
  }

  private judgeOnly(statements: readonly Statement[], worlds: readonly World[], frame: Frame): void {
    if (worlds.length > 0) this.run(statements, worlds, { ...capturing(frame, frame.sink.to), jumps: {} });
  }

  private chain({ first, links }: Of<'chain'>, worlds: readonly World[], frame: Frame): Flow {
    const tested = { ...frame, tested: true };
    let flow = this.statement(first, worlds, tested);
    for (const { onSuccess, statement } of links) {
      const [taken, skipped] = onSuccess ? [flow.ok, flow.failed] : [flow.failed, flow.ok];
      if (!onSuccess && taken.length === 0) this.judgeOnly([statement], flow.unlikely ?? [], frame);
      const next = this.statement(statement, taken, skipped.length > 0 ? { ...tested, uncertain: true } : tested);
      const unlikely = union(flow.unlikely ?? [], next.unlikely ?? []).slice(0, MAX_WORLDS);
      flow = onSuccess
        ? { ok: next.ok, failed: this.bounded(union(skipped, next.failed)), unlikely }
        : { ok: this.bounded(union(skipped, next.ok)), failed: next.failed };
    }
    return flow;
  }

  private pipeline(stages: readonly Statement[], world: World, frame: Frame): void {
    let { input } = frame;
    for (const [index, stage] of stages.entries()) {
      const inner = { ...(index < stages.length - 1 ? capturing(frame, 'pipe') : frame), input };
      this.runApart([stage], world, inner);
      input = inner.sink.text;
    }
  }

  private branches({ word, branches }: Of<'case'>, world: World, frame: Frame): Flow {
    const expander = new Expander(this, frame, world);
    const subject = expander.text(word);
    let ends: readonly World[] = [];
    let fallen: readonly World[] = [];
    let untaken: readonly World[] = [world];
    for (const { patterns, body, fallsThrough } of branches) {
      const texts = patterns.map((pattern) => expander.pattern(pattern));
      const isCertain = isLiteral(subject + texts.join(''));
      const matches = texts.includes('*') || (isCertain && texts.some((text) => matchesText(text, subject)));
      const entering = union(fallen, matches || !isCertain ? untaken : []);
      const left = anyOf(this.run(body, entering, isCertain ? frame : { ...frame, uncertain: true }));
      if (matches && !fallsThrough) untaken = [];
      fallen = fallsThrough ? left : [];
      ends = union(ends, left);
    }
    return either(union(ends, untaken));
  }
}

export function walk(
  command: string,
  cwd: string,
  surroundings: Surroundings,
): { invocations: Invocation[]; printed: string } {
  const walker = new Walker(surroundings);
  walker.earn('', command);
  walker.runApart(parse(command), startingIn(cwd), {
    input: undefined,
    sink: walker.transcript,
    uncertain: false,
    parent: undefined,
    script: undefined,
    remote: undefined,
    looped: false,
    backgrounded: false,
    tested: false,
    running: [],
    jumps: {},
    locals: undefined,
    traps: [],
  });
  return { invocations: walker.invocations, printed: walker.transcript.text };
}
