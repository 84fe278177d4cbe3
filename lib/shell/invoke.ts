// One simple command: its words, its redirections, and the function, builtin or program that it starts.
import { absolute } from '../paths.ts';
import { BUILTINS } from './builtins.ts';
import { Expander } from './expand.ts';
import { capturing, type Frame, type Shell } from './frame.ts';
import type { Invocation, Redirection } from './invocation.ts';
import { runInner } from './launch.ts';
import { programAt } from './names.ts';
import { fileContent, outputOf } from './outputs.ts';
import { callFunction, runInNewShell } from './scripts.ts';
import type { Redirect, Simple, Statement } from './syntax.ts';
import { isKnown } from './unknowns.ts';
import { applyAssignment } from './variables.ts';
import { assign, either, exporting, exportsOf, type Flow, success, type World } from './world.ts';

type Written = Pick<Invocation, 'site'> & Partial<Pick<Invocation, 'redirections' | 'globs'>>;

function redirect(redirects: readonly Redirect[], expander: Expander): { redirections: Redirection[]; frame: Frame } {
  const { shell } = expander;
  const redirections: Redirection[] = [];
  let { frame } = expander;
  for (const { operator, descriptor, word } of redirects) {
    if (operator === 'document' || operator === 'string') {
      const input = expander.text(word) + (operator === 'string' ? '\n' : '');
      if (descriptor === 0) frame = { ...frame, input };
      continue;
    }
    for (const target of expander.fields([word])) {
      const isDescriptor = operator === 'duplicate' && /^\d*-?$/.test(target);
      if (descriptor === 1 && (isDescriptor ? target === '2' : /^\/dev\/(?:stderr|tty)$/.test(target)))
        frame = { ...frame, sink: shell.transcript };
      else if (descriptor === 1 && !isDescriptor && target !== '/dev/stdout') frame = capturing(frame, 'file');
      else if (descriptor === 0 && !isDescriptor)
        frame = { ...frame, input: fileContent(shell, absolute(target, expander.world.cwd)) };
      if (!isDescriptor)
        redirections.push({ direction: operator === 'duplicate' ? 'write' : operator, descriptor, target });
    }
  }
  return { redirections, frame };
}

/** Records one invocation around `work`, which prints its output to the frame that it is given. */
export function record(
  shell: Shell,
  words: readonly string[],
  written: Written,
  world: World,
  frame: Frame,
  work: (invocation: Invocation, inner: Frame) => Flow,
): Flow {
  const [path = '', ...args] = words;
  const invocation: Invocation = {
    program: programAt(path),
    path,
    args,
    cwd: world.cwd,
    env: exportsOf(world),
    assigned: world.variables,
    redirections: written.redirections ?? [],
    input: frame.input,
    output: '',
    outputGoesTo: frame.sink.to,
    parent: frame.parent,
    site: written.site,
    script: frame.script,
    remote: frame.remote,
    looped: frame.looped,
    backgrounded: frame.backgrounded,
    recursive: frame.running.includes(path),
    globs: written.globs,
  };
  shell.spend(2 + world.exported.length / 10);
  shell.invocations.push(invocation);
  const inner = capturing(frame, frame.sink.to);
  const flow = work(invocation, inner);
  invocation.output = inner.sink.text;
  shell.observe(invocation, (command, cwd = '.') => {
    const there = { ...world, cwd: shell.disk.resolve(absolute(cwd, world.cwd)) };
    const below = { ...inner, parent: invocation, input: undefined, uncertain: true };
    if (typeof command === 'string') runInNewShell(shell, invocation, command, there, below);
    else runProgram(shell, command, { site: written.site }, there, below);
  });
  const { text } = inner.sink;
  // In a folder that is not known, a glob has not been expanded.
  const isUncertain = frame.uncertain || (written.globs !== undefined && !isKnown(world.cwd));
  const isCertain = !isUncertain || frame.sink.to === 'transcript' || text === '';
  frame.sink.text += isCertain
    ? text
    : shell.unknowns.value({
        label: `$(${invocation.program} …)`,
        derivedFrom: text,
        reveal: () => shell.unknowns.reveal(text),
      });
  return flow;
}

/** A program on the disk, as a wrapper would start it: no function or builtin of the shell is in reach. */
export function runProgram(shell: Shell, words: readonly string[], written: Written, world: World, frame: Frame): Flow {
  return record(shell, words, written, world, frame, (invocation, inner) => {
    if (!shell.nested(() => runInner(shell, invocation, world, inner))) inner.sink.text = outputOf(invocation, shell);
    // What follows `mktemp ||` is another way to make the same name, or an exit.
    return invocation.program === 'mktemp' ? { ...success(world), unlikely: [world] } : either([world]);
  });
}

function dispatch(
  shell: Shell,
  words: readonly string[],
  written: Written,
  world: World,
  frame: Frame,
  skipFunctions = false,
): Flow {
  const [name = '', ...args] = words;
  const body = skipFunctions ? undefined : world.functions.get(name);
  if (body) {
    return record(shell, words, written, world, frame, (invocation, inner) => {
      // No program of this name runs, so no rule about one applies.
      invocation.program = `${name}()`;
      return callFunction(shell, invocation, body, world, inner);
    });
  }
  if ((name === 'command' || name === 'builtin') && !args.slice(0, 2).some((word) => /^-p?[vV]/.test(word))) {
    const start = args.findIndex((word) => !word.startsWith('-'));
    if (start >= 0) return shell.nested(() => dispatch(shell, args.slice(start), written, world, frame, true));
  }
  const builtin = BUILTINS.get(name);
  if (!builtin) return runProgram(shell, words, written, world, frame);
  return record(shell, words, written, world, frame, (invocation, inner) =>
    builtin({ shell, invocation, world, frame: inner }),
  );
}

export function runSimple(
  shell: Shell,
  { redirects, site }: Statement,
  command: Simple,
  world: World,
  outer: Frame,
): Flow {
  const expander = new Expander(shell, outer, world);
  const words = expander.fields(command.words);
  const { redirections, frame } = redirect(redirects, expander);
  const before = expander.world;
  const substitutions = shell.invocations.length;
  for (const assignment of command.assignments) applyAssignment(assignment, expander);
  const written = { site, redirections, globs: expander.globs };
  if (words.length === 0) {
    if (redirections.length === 0)
      return substitutions === shell.invocations.length
        ? { ...success(expander.world), unlikely: [world] }
        : either([expander.world]);
    return record(shell, [], written, expander.world, frame, (_, inner) => {
      // `$(< file)` gives the file's content.
      if (frame.sink.to === 'substitution') inner.sink.text = frame.input ?? '';
      return either([expander.world]);
    });
  }
  if (command.assignments.length === 0) return dispatch(shell, words, written, before, frame);
  // Assignments before a command last only as long as it does.
  const names = command.assignments.map(({ name = '' }) => name);
  const during = names.reduce(exporting, expander.world);
  const restore = (after: World): World =>
    after === during
      ? before
      : {
          ...names.reduce((each, name) => assign(each, name, before.variables.get(name)), after),
          exported: before.exported,
        };
  const { ok, failed } = dispatch(shell, words, written, during, frame);
  return ok === failed ? either(ok.map(restore)) : { ok: ok.map(restore), failed: failed.map(restore) };
}

/** A group, loop or the like with redirections of its own. They are recorded as an invocation with no program. */
export function runRedirected(
  shell: Shell,
  { redirects, site }: Statement,
  world: World,
  outer: Frame,
  work: (frame: Frame) => Flow,
): Flow {
  const { redirections, frame } = redirect(redirects, new Expander(shell, outer, world));
  return redirections.length === 0
    ? work(frame)
    : record(shell, [], { site, redirections }, world, frame, (_, inner) => work(inner));
}
