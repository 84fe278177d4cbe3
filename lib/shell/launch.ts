// Follows a program into the commands that it starts.
import { absolute } from '../paths.ts';
import { type Arguments, parseArguments, syntaxesFor } from './arguments.ts';
import { decodeEscapes } from './escapes.ts';
import { parseFind } from './find.ts';
import type { Frame, Shell } from './frame.ts';
import { capturing, REMOTE_HOME } from './frame.ts';
import type { Invocation } from './invocation.ts';
import { runProgram } from './invoke.ts';
import { entryFor, unversioned } from './names.ts';
import { PARALLEL, PYTHON, XARGS } from './options.ts';
import { runFile, runInNewShell } from './scripts.ts';
import { xargsItems } from './splitting.ts';
import { isKnown } from './unknowns.ts';
import { assign, exporting, startingIn, type World } from './world.ts';
import { WRAPPERS, type Wrapper } from './wrappers.ts';

const SHELLS = /^(?:ba|z|da|k|mk|a|fi)?sh$/;
const SHELL_SCRIPT = /^(?!#!)|^#!.{0,100}?[/ ](?:ba|da|k|z)?sh\b/;
const MANAGER_VERBS =
  /^(?:a|i|x|add|install|ci|rm|remove|un|uninstall|unlink|link|ln|up|update|upgrade|create|init|test|build|start|pm|npm|env|config|set|why|info|view|ls|list|audit|patch|publish|pack|global|cache|store|version|workspaces|import|dedupe|rebuild|outdated|deploy|fetch|prune)$/;

const wrappersOf = new Map<string, { wrapper: Wrapper; subcommands: string[] }[]>();
for (const wrapper of WRAPPERS) {
  for (const [program = '', ...subcommands] of wrapper.names.split(', ').map((name) => name.split(' '))) {
    wrappersOf.set(program, [{ wrapper, subcommands }, ...(wrappersOf.get(program) ?? [])]);
  }
}

interface Unwrapped {
  own: Arguments;
  skipped: string[];
  command: string[];
}

/** The wrapper's own options from before and after its subcommands and operands, and the command that is left. */
function unwrap(words: readonly string[], wrapper: Wrapper, subcommands: readonly string[]): Unwrapped | undefined {
  const syntax = { ...wrapper, stopAtOperand: true };
  const own = parseArguments(words, syntax);
  const skipped: string[] = [];
  let command = own.operands;
  for (let index = 0; index < subcommands.length + (wrapper.skips ?? 0); index++) {
    if (index >= subcommands.length) skipped.push(command[0] ?? '');
    else if (command[0] !== subcommands[index]) return undefined;
    const rest = parseArguments(command.slice(1), syntax);
    own.options.push(...rest.options);
    command = rest.operands;
  }
  if (!wrapper.afterDashes || (wrapper.skips && !words.includes('--'))) return { own, skipped, command };
  return {
    own: parseArguments(words, wrapper),
    skipped,
    command: words.includes('--') ? words.slice(words.indexOf('--') + 1) : [],
  };
}

class Launch {
  constructor(
    private readonly shell: Shell,
    private readonly invocation: Invocation,
    private readonly world: World,
    private readonly frame: Frame,
  ) {}

  private start(words: readonly string[], changes: Partial<Frame> = {}, world = this.world): true {
    const { site, globs } = this.invocation;
    runProgram(this.shell, words, { site, globs }, world, { ...this.frame, parent: this.invocation, ...changes });
    return true;
  }

  private script(text: string, frame = this.frame, start: Partial<World> = {}, world = this.world): true {
    runInNewShell(this.shell, this.invocation, text, world, frame, start);
    return true;
  }

  wrapped(): boolean {
    const { program, args } = this.invocation;
    for (const { wrapper, subcommands } of entryFor(wrappersOf, program) ?? []) {
      const [first, second] = syntaxesFor(args, wrapper).flatMap((each) => unwrap(args, each, subcommands) ?? []);
      if (!first || (wrapper.needs && !first.own.has(...wrapper.needs.split(' ')))) continue;
      if (wrapper.inert?.split(' ').some((word) => first.own.has(word) || first.command[0] === word)) return false;
      // After an option that no table lists, the command may start a word later. Only one of the two prints.
      if (second && second.command.length > 0 && second.command.length !== first.command.length) {
        const aside = { ...capturing(this.frame, this.frame.sink.to), uncertain: true };
        new Launch(this.shell, this.invocation, this.world, aside).through(wrapper, second);
      }
      return this.through(wrapper, first);
    }
    return false;
  }

  private through(wrapper: Wrapper, { own, skipped, command: words }: Unwrapped): boolean {
    let world = wrapper.remote ? startingIn(REMOTE_HOME) : this.world;
    const folder = own.value(...(wrapper.folder?.split(' ') ?? []));
    if (folder) world = { ...world, cwd: this.shell.disk.resolve(absolute(folder, world.cwd)) };
    const cleared = wrapper.clears && (own.has('-i', '--ignore-environment') || words[0] === '-');
    const unset = wrapper.clears ? own.values('-u', '--unset') : [];
    for (const name of cleared ? [...world.exported, ...Object.keys(this.shell.env)] : unset)
      world = assign(world, name, []);
    let command = words;
    for (; wrapper.assigns && /^(?:[\w.-]+=|-$)/.test(command[0] ?? ''); command = command.slice(1)) {
      const [name = '', ...value] = command[0]?.split('=') ?? [];
      world = exporting(assign(world, name, [value.join('=')]), name);
    }
    const frame: Frame = {
      ...this.frame,
      remote: wrapper.remote ? skipped[0] || this.invocation.program : this.frame.remote,
      looped: this.frame.looped || wrapper.repeats === true,
      backgrounded:
        this.frame.backgrounded || wrapper.detaches === true || (wrapper.remote === true && own.has('-d', '--detach')),
    };
    const text = own.value(...(wrapper.text?.split(' ') ?? []));
    if (text !== undefined) return this.script([text, ...command].join(' '), frame, {}, world);
    const [first, ...rest] = command;
    if (first === undefined)
      return (
        wrapper.shell === true &&
        frame.input !== undefined &&
        this.script(frame.input, { ...frame, input: undefined }, {}, world)
      );
    if (wrapper.joins) return this.script(command.join(' '), frame, {}, world);
    const name =
      wrapper.package || this.invocation.program === 'corepack' ? first.replace(/(?<=.)(?:@[^/]*|==.*)$/, '') : first;
    return this.start([name, ...rest], { ...frame, parent: this.invocation }, world);
  }

  newShell(): boolean {
    const { args } = this.invocation;
    const own = parseArguments(
      args.map((word) => word.replace(/^\+(?=[a-zA-Z]+$)/, '-')),
      { valued: '-o -O --rcfile --init-file', stopAtOperand: true },
    );
    const [first, ...rest] = args.slice(args.length - own.operands.length);
    const exitsOnError = own.has('-e');
    const { input } = this.frame;
    if (own.has('-n', '--version', '--help')) return false;
    if (own.has('-c', '--command'))
      return this.script(first ?? '', this.frame, { exitsOnError, positional: rest.length > 0 ? rest : ['sh'] });
    if (first !== undefined && first !== '-' && !own.has('-s')) return this.file(first, rest, exitsOnError);
    return (
      input !== undefined &&
      this.script(
        input,
        { ...this.frame, input: undefined },
        { exitsOnError, positional: ['sh', ...(first === '-' ? rest : own.operands)] },
      )
    );
  }

  file(path: string, args: readonly string[], exitsOnError = false, needsShebang = false): boolean {
    const run = (text: string, frame: Frame): boolean =>
      (!needsShebang || SHELL_SCRIPT.test(text)) &&
      this.script(text, frame, { exitsOnError, positional: [path, ...args] });
    return runFile(this.shell, this.invocation, path, this.frame, run) ?? false;
  }

  xargs(): boolean {
    const isParallel = this.invocation.program === 'parallel';
    const own = parseArguments(this.invocation.args, isParallel ? PARALLEL : XARGS);
    const { unknowns } = this.shell;
    const listed = own.operands.indexOf(':::');
    const command = listed < 0 ? own.operands : own.operands.slice(0, listed);
    const usesBraces = own.has('-i', '--replace') || (isParallel && command.some((word) => word.includes('{}')));
    const mark = own.value('-I', '-J', '-i', '--replace') || (usesBraces ? '{}' : undefined);
    const input =
      (own.has('-a', '--arg-file') ? undefined : this.frame.input) ?? unknowns.value({ label: 'its input' });
    const given = own.has('-0', '--null') ? '\0' : own.value('-d', '--delimiter');
    const delimiter = given === undefined ? (isParallel ? '\n' : undefined) : decodeEscapes(given);
    const items =
      listed < 0 ? xargsItems(input, delimiter, mark !== undefined, unknowns) : own.operands.slice(listed + 1);
    const size = mark || isParallel ? 1 : Number(own.value('-n', '--max-args')) || items.length || 1;
    const batches = Array.from({ length: Math.ceil(items.length / size) || 1 }, (_, at) =>
      items.slice(at * size, (at + 1) * size),
    );
    for (const unknown of mark ? [] : unknowns.within(input)) unknown.many = true;
    // An unknown among known items can move them into other batches, or swallow them in a quote.
    if (listed < 0 && !isKnown(input) && items.some(isKnown))
      batches.push([unknowns.value({ label: 'its input', derivedFrom: input, many: true })]);
    for (const batch of batches) {
      const words = mark
        ? command.map((word) => word.replaceAll(mark, () => batch[0] ?? ''))
        : [...(command.length > 0 || isParallel ? command : ['echo']), ...batch];
      if (isParallel) this.script(words.join(' '), { ...this.frame, input: undefined });
      else this.start(words, { input: undefined });
    }
    return true;
  }

  find(): boolean {
    const { unknowns, disk } = this.shell;
    for (const { command, selection, label, action } of parseFind(this.invocation, disk)) {
      const symbol = unknowns.value({ label, selection, from: this.invocation });
      if (action === 'print') this.frame.sink.text += `${symbol}\n`;
      if (action !== 'run' && action !== 'run-there') continue;
      const there = (): World => ({ ...this.world, cwd: `${selection.root}/${unknowns.value({ label: '…' })}` });
      const words = command.map((word) => word.replaceAll('{}', symbol));
      this.start(words, { input: undefined }, action === 'run' ? this.world : there());
    }
    return true;
  }

  /** `python -m pip`, and `yarn prisma` for a package's binary. */
  shorthand(): boolean {
    const { program, args, cwd } = this.invocation;
    if (/^(?:python|pypy)[\d.]*$|^py$/.test(program)) {
      // What follows the module's name is the module's own.
      const at = args.findIndex((word) => /^-[bBdEiIOPqsSuvx]*m/.test(word));
      const end = at + (/^-[^m]*m$/.test(args[at] ?? '') ? 2 : 1);
      const own = parseArguments(args.slice(0, end), PYTHON);
      const name = own.has('-c', '-h', '-V') ? undefined : own.value('-m');
      return name !== undefined && this.start([name, ...args.slice(end)]);
    }
    if (program !== 'yarn' && program !== 'pnpm' && program !== 'bun') return false;
    const { operands } = parseArguments(args, {
      valued: '-F --filter -C --dir --cwd --reporter --loglevel --env-file',
      stopAtOperand: true,
    });
    const words = operands.slice(operands[0] === 'workspace' ? 2 : 0);
    const [name = '', ...rest] = words[0] === 'run' ? words.slice(1) : words;
    const isScript = (): boolean =>
      this.shell.disk
        .text(`${cwd}/package.json`)
        ?.match(/"scripts"\s*:\s*\{[^}]*/)?.[0]
        .includes(`"${name}"`) === true;
    return (
      /^[a-z][\w-]*$/.test(name) &&
      !MANAGER_VERBS.test(name) &&
      rest.length > 0 &&
      !isScript() &&
      this.start([name, ...rest])
    );
  }
}

/** Whether the invocation starts other commands, whose output is then its own. */
export function runInner(shell: Shell, invocation: Invocation, world: World, frame: Frame): boolean {
  const { program, path, args } = invocation;
  const launch = new Launch(shell, invocation, world, frame);
  if (SHELLS.test(unversioned(program)) || (!isKnown(program) && /^-(?:[eil]|il|li)?c$/.test(args[0] ?? '')))
    return launch.newShell();
  if (program === 'xargs' || program === 'parallel') return launch.xargs();
  if (program === 'find' || program === 'fd' || program === 'fdfind') return launch.find();
  return launch.wrapped() || launch.shorthand() || (path.includes('/') && launch.file(path, args, false, true));
}
