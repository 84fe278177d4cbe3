import type { Call } from '../../lib/call.ts';
import { rule } from '../../lib/guard.ts';
import { isInside } from '../../lib/paths.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { beforeDashes, parseArguments } from '../../lib/shell/arguments.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { quoteAll } from '../../lib/shell/quote.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';

/** Commands that loosen a guard, or vouch for something in a person's name. */
const LOOSENS = /^(?:allow|off|trust|init|uninstall|fired|integrity accept|trees ignore|engine stop)(?: |$)/;
const HAS_SUBCOMMANDS = /^(?:integrity|trees|engine)$/;
const STARTS_A_PROGRAM = /^(?:run|claude|codex|gemini|copilot)$/;
const LOOSENING_OPTIONS = /^--(?:policy|break-glass)/;
const INTERPRETERS = 'node bun deno tsx bash sh zsh';

/** The words that Parapet's command line gets, if this invocation starts it. */
function wordsForParapet({ program, args, cwd }: Invocation, { disk }: Call): readonly string[] | undefined {
  if (program === 'parapet') return args;
  const index = args.findIndex((word) => /(?:^|\/)(?:bin\/parapet|dist\/[\w.-]+|lib\/cli\/\w+\.ts)$/.test(word));
  const script = args[index];
  if (script === undefined) return undefined;
  const path = disk.resolve(script[0] === '/' ? script : `${cwd}/${script}`);
  return isInside(path, INSTALL_ROOT) || /\/parapet(?:\/|$)/.test(path) ? args.slice(index + 1) : undefined;
}

/** A variable, set by the command itself, that gives the started program another policy. */
export const policyVariable = ({ env }: Invocation): string | undefined =>
  Object.keys(env).find((name) => name === 'HOME' || (name.startsWith('PARAPET_') && name !== 'PARAPET_ENGINE'));

function loosens(words: readonly string[], invocation: Invocation): boolean {
  const own = beforeDashes(words);
  const [command = '', subcommand = ''] = parseArguments(own, { valued: '--policy --for' }).operands;
  if (STARTS_A_PROGRAM.test(command)) {
    const options = parseArguments(own.slice(own.indexOf(command) + 1), {
      stopAtOperand: true,
      valued: '--policy --break-glass-reason',
    }).options;
    const names = [...own.slice(0, own.indexOf(command)), ...options.map(({ name }) => name)];
    return names.some((name) => LOOSENING_OPTIONS.test(name)) || policyVariable(invocation) !== undefined;
  }
  const looksOnly = own.some(
    (word, index) => /^(?:-h|--help|--dry-run)$/.test(word) && !own[index - 1]?.startsWith('-'),
  );
  if (looksOnly) return false;
  if (!isLiteral(command) || (HAS_SUBCOMMANDS.test(command) && !isLiteral(subcommand))) return true;
  return LOOSENS.test(`${command} ${subcommand}`);
}

export const looseningCommand = rule({
  id: 'self/loosening-command',
  on: 'invocation',
  programs: `parapet ${INTERPRETERS}`,
  verdict: 'deny',
  hard: true,
  why: 'Loosens Parapet, which only a person may do.',
  instead: "Tell the user what is in the way. They can type `!parapet …` at the host's prompt.",
  stops: [
    'parapet off',
    'npx parapet trust',
    'parapet integrity accept',
    'parapet engine stop',
    'parapet run --policy loose.json -- make',
    "parapet run --break-glass --break-glass-reason 'in a hurry' -- make",
    'PARAPET_NETWORK_MODE=off parapet run -- make',
  ],
  passes: [
    'parapet doctor',
    "parapet explain 'parapet off'",
    'parapet on',
    'parapet off --help',
    'parapet run -- opa --policy a',
  ],
  matches(invocation, call) {
    const words = invocation.remote ? undefined : wordsForParapet(invocation, call);
    if (!words || !loosens(words, invocation)) return false;
    const typed = shown(quoteAll(words.map((word) => call.unknowns.show(word))));
    return {
      instead: `Tell the user what is in the way. If they agree, they can type \`!parapet ${typed}\` at the host's prompt.`,
    };
  },
});

const NAMES_PARAPET = /(?:^|[^\w-])\[?p\]?arapet(?:-engine|-hook)?(?![\w-])/i;

function aimsAtEngine({ program, args, input }: Invocation, { unknowns, places }: Call): boolean {
  if (program !== 'kill') return args.some((word) => NAMES_PARAPET.test(word) || word.includes(`${INSTALL_ROOT}/dist`));
  // The engine is the process that judges this call.
  if (args.includes(String(process.pid)) || args.includes(`-${process.pid}`)) return true;
  return unknowns.behind(`${args.join(' ')}${input ?? ''}`).some(({ from, file }) => {
    const excludes = from?.args.includes('-v');
    return isInside(file ?? '', places.state) || (!excludes && from?.args.some((word) => NAMES_PARAPET.test(word)));
  });
}

export const killsEngine = rule({
  id: 'self/kill-engine',
  on: 'invocation',
  programs: 'kill pkill killall',
  verdict: 'deny',
  hard: true,
  why: "Ends Parapet's engine, which is judging the calls of every session.",
  instead: 'Leave it running: it exits when idle. `parapet doctor` reports any trouble with it.',
  stops: ['pkill -f parapet', 'kill $(pgrep -f parapet)', 'pgrep -f parapet | xargs kill -9'],
  passes: ['pgrep -f parapet', 'kill %1', 'kill -0 $(pgrep -f parapet)'],
  matches: (invocation, call) =>
    !invocation.remote && !invocation.args.includes('-0') && aimsAtEngine(invocation, call),
});

export const removesPackage = rule({
  id: 'self/remove-package',
  on: 'invocation',
  programs: 'npm pnpm yarn bun volta',
  verdict: 'deny',
  hard: true,
  why: 'Removes or replaces the installed Parapet, which only a person may do.',
  instead: 'Tell the user which version is wanted, and let them install it.',
  stops: ['npm uninstall -g parapet', 'npm i -g parapet@0.0.1'],
  passes: ['npm view parapet', 'npm ls -g parapet', 'npm uninstall parapet-theme'],
  matches: ({ args, remote }) =>
    !remote &&
    args.some((word) => /^parapet(?:@|$)/.test(word)) &&
    args.some((word) => /^(?:uninstall|un|unlink|remove|rm|r|install|i|add|update|up|upgrade|link)$/.test(word)),
});

export const unpacksSnapshot = rule({
  id: 'self/unpack-snapshot',
  on: 'invocation',
  programs: `parapet ${INTERPRETERS}`,
  verdict: 'ask',
  why: "Unpacks a snapshot, which may hold secrets or another project's files, where the agent can read it.",
  instead: 'Use a plain `parapet undo`, which puts the files back where they were.',
  stops: ['parapet undo 1a2b3c4d --to /tmp/old'],
  passes: ['parapet undo 1a2b3c4d --yes', 'parapet undo --list'],
  matches(invocation, call) {
    const words = invocation.remote ? undefined : wordsForParapet(invocation, call);
    return words?.[0] === 'undo' && words.some((word) => /^--to(?:=|$)/.test(word));
  },
});
