// The builtins that change the shell itself.
import { resolve } from 'node:path';
import { absolute } from '../paths.ts';
import { parseArguments } from './arguments.ts';
import { testCommand } from './conditions.ts';
import type { Frame, Step } from './frame.ts';
import { formatted } from './outputs.ts';
import { lookUp } from './parameters.ts';
import { runFile, runText } from './scripts.ts';
import { isKnown } from './unknowns.ts';
import { read, shift, unset } from './variables.ts';
import { assign, either, type Flow, NOWHERE, success, type World } from './world.ts';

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

function withGlobbing(world: World, options: readonly string[], on: boolean): World {
  const named = options.filter((option) => /^(?:no|null|dot)glob$/.test(option));
  const others = world.globbing.filter((option) => !named.includes(option));
  return named.length > 0 ? { ...world, globbing: (on ? [...others, ...named] : others).sort() } : world;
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
    if (word.includes('f') || named === 'noglob') next = withGlobbing(next, ['noglob'], word.startsWith('-'));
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
        [...new Set([...ok, ...failed, ...returned])].map((end) =>
          end.positional === positional ? { ...end, positional: world.positional } : end,
        ),
      );
    }) ?? either([world])
  );
}

const TABLE: Record<string, (step: Step) => Flow> = {
  cd: changeFolder,
  pushd: (step) =>
    enter(step, parseArguments(step.invocation.args).operands[0], [...step.world.pushed, step.world.cwd]),
  popd(step) {
    const { pushed } = step.world;
    const isWhole = step.shell.unknowns.get(pushed.at(-1) ?? '')?.label === '$DIRSTACK';
    return pushed.length > 0
      ? enter(step, pushed.at(-1), isWhole ? pushed : pushed.slice(0, -1))
      : either([step.world]);
  },
  exit({ world, frame }) {
    for (const trap of frame.traps) trap.exits.push(world);
    return NOWHERE;
  },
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
  shift,
  unset,
  shopt({ invocation, world }) {
    const args = parseArguments(invocation.args);
    return either([args.has('-s', '-u') ? withGlobbing(world, args.operands, args.has('-s')) : world]);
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
    if (text && signal && text !== '-') frame.traps.push({ text, invocation, world, exits: [] });
    return either([world]);
  },
};

export const BUILTINS: ReadonlyMap<string, (step: Step) => Flow> = new Map(Object.entries(TABLE));
