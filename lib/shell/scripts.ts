// Shell text that a command runs in its turn: `eval`, `sh -c`, script files and functions.
import { absolute, isInside } from '../paths.ts';
import { INSTALL_ROOT } from '../places.ts';
import type { Frame, Shell } from './frame.ts';
import type { Invocation } from './invocation.ts';
import { parse } from './parse.ts';
import type { Statement } from './syntax.ts';
import { isKnown } from './unknowns.ts';
import { anyOf, assign, Bindings, either, exportsOf, type Flow, startingIn, union, type World } from './world.ts';

const UNKNOWN_AS_COMMAND = /(?:^|[\n;&|(])[ \t]*[\u{100000}-\u{10bfff}]/u;
// Installed and generated tooling is a program like any other: its own clean-up is not the agent's doing.
const TOOLING =
  /^\/(?:usr\/(?!src\/)|s?bin\/|etc\/|nix\/|snap\/|opt\/(?:homebrew|local|\w*conda\d?)\/|Applications\/|Library\/|home\/linuxbrew\/)|\/node_modules\/|\/bin\/activate$|\/(?:configure|config\.status|libtool|gradlew|mvnw)$/;
const HOME_TOOLING =
  /^\/\.(?:nvm|cargo|rvm|rbenv|pyenv|sdkman|asdf|oh-my-zsh|local|bashrc|bash_profile|zshrc|zprofile|profile)\b|^\/(?:mini|ana)\w+\//;
const MAX_REENTRIES = 2;

function statementsOf(shell: Shell, invocation: Invocation, text: string): Statement[] {
  const revealed = shell.unknowns.reveal(text);
  if (UNKNOWN_AS_COMMAND.test(revealed)) invocation.unreadCode = text;
  shell.spend(revealed.length / 10);
  return parse(revealed);
}

/** In the same shell. */
export function runText(shell: Shell, invocation: Invocation, text: string, world: World, frame: Frame): Flow {
  return shell.run(statementsOf(shell, invocation, text), [world], { ...frame, parent: invocation });
}

/** In a new shell, which has only what was exported. */
export function runInNewShell(
  shell: Shell,
  invocation: Invocation,
  text: string,
  world: World,
  frame: Frame,
  start: Partial<World> = {},
): void {
  let variables: World['variables'] = new Bindings();
  for (const [name, value] of Object.entries(exportsOf(world)))
    variables = variables.with(name, value === undefined ? [] : [value]);
  // A variable that came from the environment is exported already, so a new value of it is passed on too.
  for (const [name, values] of world.variables.entries())
    if (Object.hasOwn(shell.env, name)) variables = variables.with(name, values);
  const functions = world.exported.reduce(
    (kept, name) => kept.with(name, world.functions.get(name)),
    startingIn('').functions,
  );
  const child = { ...startingIn(world.cwd), variables, functions, exported: world.exported, ...start };
  shell.runApart(statementsOf(shell, invocation, text), child, {
    ...frame,
    parent: invocation,
    tested: false,
    locals: undefined,
  });
}

/** Hands a script file's text to `run`, if it can be read and is the user's own. */
export function runFile<Result>(
  shell: Shell,
  invocation: Invocation,
  word: string,
  frame: Frame,
  run: (text: string, frame: Frame) => Result,
): Result | undefined {
  if (word === '/dev/stdin' && frame.input !== undefined) return run(frame.input, { ...frame, input: undefined });
  const named = absolute(word, invocation.cwd);
  if (frame.remote !== undefined || !isKnown(named)) return undefined;
  const { disk, home } = shell;
  const path = disk.resolve(named);
  const isTooling =
    path === `${INSTALL_ROOT}/bin/parapet` ||
    TOOLING.test(path) ||
    (isInside(named, home) && HOME_TOOLING.test(named.slice(home.length)));
  if ((isTooling && !disk.isChanged(path)) || frame.running.includes(path)) return undefined;
  const text = disk.text(path);
  if (text === undefined || text.includes('\0')) return undefined;
  shell.earn(path, text);
  return run(text, {
    ...frame,
    script: path.startsWith('/dev/fd/') ? frame.script : path,
    running: [...frame.running, path],
  });
}

export function callFunction(
  shell: Shell,
  { path: name, args }: Invocation,
  body: Statement,
  world: World,
  frame: Frame,
): Flow {
  if (frame.running.filter((running) => running === name).length >= MAX_REENTRIES) return either([world]);
  const returned: World[] = [];
  const locals = new Set<string>();
  const entry = { ...world, positional: [world.positional[0] ?? '', ...args] };
  const inner = { ...frame, locals, running: [...frame.running, name], jumps: { return: returned } };
  const ends = union(anyOf(shell.run([body], [entry], inner)), returned);
  const leave = (end: World): World =>
    end === entry
      ? world
      : {
          ...[...locals].reduce((each, local) => assign(each, local, world.variables.get(local)), end),
          positional: world.positional,
        };
  return either([...new Set(ends.map(leave))]);
}
