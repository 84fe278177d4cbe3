// The builtins that change the shell itself.
import { resolve } from 'node:path';
import { absolute } from '../paths.ts';
import { isSecretName } from '../secrets.ts';
import { parseArguments } from './arguments.ts';
import { testCommand } from './conditions.ts';
import { Expander, splitAt } from './expand.ts';
import type { Frame, Shell } from './frame.ts';
import type { Invocation } from './invocation.ts';
import { record } from './invoke.ts';
import { formatted } from './outputs.ts';
import { lookUp } from './parameters.ts';
import { runFile, runText } from './scripts.ts';
import type { Assignment, Command, Statement } from './syntax.ts';
import { isKnown, isLiteral } from './unknowns.ts';
import { assign, either, exporting, type Flow, NOWHERE, success, type World } from './world.ts';

interface Step {
  shell: Shell;
  invocation: Invocation;
  world: World;
  frame: Frame;
}

export function applyAssignment({ name, value, elements, index, append }: Assignment, expander: Expander): void {
  if (name === undefined || (value === undefined && !elements)) return;
  let values: readonly string[] = elements ? expander.fields(elements) : [expander.text(value ?? [])];
  const old = append || index ? (lookUp(name, expander) ?? []) : [];
  expander.shell.spend(old.length / 50);
  if (index) {
    const position = expander.text(index);
    const isPlain = /^\d+$/.test(position) && Number(position) <= old.length && !append;
    values = isPlain
      ? old.toSpliced(Number(position), 1, ...values)
      : [expander.shell.unknowns.value({ label: `$${name}`, derivedFrom: [...old, ...values].join('\n') })];
  } else if (append) values = elements ? [...old, ...values] : [(old[0] ?? '') + values[0], ...old.slice(1)];
  // A secret that is loaded from a file stays an unknown, so it can be followed and never gets into a message.
  const isLoaded = /^(?:source|\.|eval)$/.test(expander.frame.parent?.program ?? '');
  if (isLoaded && isSecretName(name) && values[0] && isLiteral(values[0])) {
    values = [expander.shell.unknowns.variable(name)];
  }
  expander.world = assign(expander.world, name, values);
}

/** `export`, `local`, `declare` and `readonly` */
export function declare(
  shell: Shell,
  { site }: Statement,
  { keyword, assignments }: Extract<Command, { type: 'declare' }>,
  world: World,
  frame: Frame,
): Flow {
  const expander = new Expander(shell, frame, world);
  const words: string[] = [];
  for (const assignment of assignments) {
    applyAssignment(assignment, expander);
    const { name, value } = assignment;
    if (name !== undefined) words.push(value ? `${name}=${expander.world.variables.get(name)?.[0] ?? ''}` : name);
    for (const word of name === undefined ? expander.fields([value ?? []]) : []) {
      words.push(word);
      const [, quotedName, text = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
      if (quotedName) expander.world = assign(expander.world, quotedName, [text]);
    }
  }
  const args = parseArguments(words);
  let next = expander.world;
  for (const word of args.operands) {
    const name = word.split('=', 1)[0] ?? '';
    if (keyword === 'export' || args.has('-x')) next = exporting(next, name);
    if (keyword === 'export' || keyword === 'readonly' || args.has('-g', '-p')) continue;
    frame.locals?.add(name);
    if (word === name && frame.locals) next = assign(next, name, []);
    if (args.has('-n', '-i', '-l', '-u'))
      next = assign(next, name, [shell.unknowns.value({ label: `$${name}`, derivedFrom: word })]);
  }
  return record(shell, [keyword, ...words], { site }, world, frame, (invocation, inner) => {
    if (args.operands.length === 0 || args.has('-p'))
      inner.sink.text = shell.unknowns.value({ label: `$(${keyword})`, from: invocation });
    return either([next]);
  });
}

function enter(step: Step, folder: string | undefined, pushed = step.world.pushed): Flow {
  const { shell, world, frame, invocation } = step;
  const target = absolute(folder ?? shell.unknowns.value({ label: '$OLDPWD' }), world.cwd);
  // `cd` folds `..` before it follows symlinks, unless told otherwise.
  const known = isKnown(target) && (folder === undefined || isKnown(folder));
  const logical = invocation.args.includes('-P') ? shell.disk.resolve(target) : resolve(target);
  const cwd = known ? logical : folder !== undefined && !isKnown(folder.slice(0, 2)) ? folder : target;
  const moved = assign({ ...world, cwd, pushed }, 'OLDPWD', [world.cwd]);
  if (folder === '') return either([world]);
  const exists = known && frame.remote === undefined && shell.disk.kindOf(shell.disk.resolve(cwd)) === 'folder';
  return exists ? { ...success(moved), unlikely: [world] } : { ok: [moved], failed: [world] };
}

function changeFolder(step: Step): Flow {
  const [folder] = parseArguments(step.invocation.args).operands;
  return enter(step, folder === undefined || folder === '-' ? lookUp(folder ? 'OLDPWD' : 'HOME', step)?.[0] : folder);
}

function read({ shell, invocation, world }: Step): Flow {
  const args = parseArguments(invocation.args, { valued: '-a -d -n -N -p -t -u -i' });
  const array = invocation.program === 'read' ? args.value('-a') : (args.operands.at(-1) ?? invocation.args.at(-1));
  const names = array ? [array] : args.operands.length > 0 ? args.operands : ['REPLY'];
  const input = (args.has('-u') ? undefined : invocation.input)?.replace(/\n$/, '');
  const separators = invocation.program === 'read' ? (world.variables.get('IFS')?.[0] ?? ' \t') : '\n';
  const isLine =
    input !== undefined && isLiteral(input) && (separators === '\n' || !/[\n\\]/.test(input)) && !args.has('-n', '-N');
  const fields = isLine ? splitAt(separators, input).filter(Boolean) : [];
  const valuesFor = (name: string, index: number): string[] => {
    if (isLine && array) return fields;
    if (isLine && fields.length <= names.length) return [fields[index] ?? ''];
    if (isLine && names.length === 1) return [input.trim()];
    if (names.length === 1 && shell.unknowns.get(input ?? '')?.selection) return [input ?? ''];
    // What stands before the first `=` is a name, and gives no value away.
    const isName = separators === '=' && index === 0 && names.length > 1;
    return [shell.unknowns.value({ label: `$${name}`, derivedFrom: isName ? '' : (input ?? '') })];
  };
  return either([names.reduce((each, name, index) => assign(each, name, valuesFor(name, index)), world)]);
}

function set({ shell, invocation, world, frame }: Step): Flow {
  const { args } = invocation;
  if (args.length === 0) frame.sink.text = shell.unknowns.value({ label: '$(set)', from: invocation });
  let next = world;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] ?? '';
    if (word === '--' || !/^[-+]/.test(word))
      return either([
        { ...next, positional: [world.positional[0] ?? '', ...args.slice(word === '--' ? index + 1 : index)] },
      ]);
    const named = word.endsWith('o') ? args[++index] : undefined;
    if (word.includes('e') || named === 'errexit') next = { ...next, exitsOnError: word.startsWith('-') };
  }
  return either([next]);
}

const jump =
  (kind: keyof Frame['jumps']) =>
  ({ invocation, world, frame }: Step): Flow => {
    const target = frame.jumps[kind];
    target?.push(world);
    // A jump out of several loops is followed as if it might also go on from here.
    return target && (kind === 'return' || invocation.args.length === 0) ? NOWHERE : either([world]);
  };

function source({ shell, invocation, world, frame }: Step): Flow {
  const [path = '', ...args] = invocation.args;
  const positional = args.length > 0 ? [world.positional[0] ?? '', ...args] : world.positional;
  return (
    runFile(shell, invocation, path, frame, (text, inner) => {
      const returned: World[] = [];
      const { ok, failed } = runText(
        shell,
        invocation,
        text,
        { ...world, positional },
        { ...inner, jumps: { return: returned } },
      );
      return either(
        [...new Set([...ok, ...failed, ...returned])].map((end) => ({ ...end, positional: world.positional })),
      );
    }) ?? either([world])
  );
}

const TABLE: Record<string, (step: Step) => Flow> = {
  cd: changeFolder,
  pushd: (step) =>
    enter(step, parseArguments(step.invocation.args).operands[0], [...step.world.pushed, step.world.cwd]),
  popd: (step) =>
    step.world.pushed.length > 0
      ? enter(step, step.world.pushed.at(-1), step.world.pushed.slice(0, -1))
      : either([step.world]),
  exit: () => NOWHERE,
  return: jump('return'),
  break: jump('break'),
  continue: jump('continue'),
  set,
  read,
  mapfile: read,
  readarray: read,
  source,
  '.': source,
  test: ({ invocation, world }) => testCommand(invocation.args, world),
  '[': ({ invocation, world }) => testCommand(invocation.args.slice(0, -1), world),
  eval: ({ shell, invocation, world, frame }) => runText(shell, invocation, invocation.args.join(' '), world, frame),
  shift({ invocation, world }) {
    const { positional } = world;
    // An unknown may stand for any number of words.
    return either([
      isKnown(positional[1] ?? '')
        ? { ...world, positional: positional.toSpliced(1, Number(invocation.args[0] ?? 1)) }
        : world,
    ]);
  },
  unset({ invocation, world }) {
    const args = parseArguments(invocation.args);
    const forget = (each: World, name: string): World =>
      args.has('-f') ? { ...each, functions: each.functions.with(name, undefined) } : assign(each, name, []);
    return either([args.operands.reduce(forget, world)]);
  },
  getopts({ shell, invocation, world }) {
    const names = [invocation.args[1] ?? '', 'OPTARG', 'OPTIND'];
    return either([
      names.reduce((each, name) => assign(each, name, [shell.unknowns.value({ label: `$${name}` })]), world),
    ]);
  },
  printf({ shell, invocation, world, frame }) {
    const [flag, name = '', ...rest] = invocation.args;
    if (flag === '-v') return either([assign(world, name, [formatted(rest, shell)])]);
    frame.sink.text = formatted(invocation.args, shell);
    return either([world]);
  },
  trap({ invocation, world, frame }) {
    const [text, signal] = parseArguments(invocation.args, { stopAtOperand: true }).operands;
    if (text && signal && text !== '-') frame.traps.push({ text, invocation, world });
    return either([world]);
  },
};

export const BUILTINS: ReadonlyMap<string, (step: Step) => Flow> = new Map(Object.entries(TABLE));
