// `parapet explain`: how a command is understood, and what the verdict would be. Nothing runs.
import { readFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { Call } from '../call.ts';
import type { Effect } from '../effects/effect.ts';
import { displayPath } from '../paths.ts';
import { ancestors } from '../shell/invocation.ts';
import { quote } from '../shell/quote.ts';
import { shown } from '../text.ts';
import { judge } from '../verdict/judge.ts';
import { contextHere, sessionHere } from './context.ts';
import { CommandError, EXIT, examples, paint, print, printJson, tell, VERDICT_COLOURS } from './output.ts';

const MAX_LINES = 40;

function invocationsOf({ invocations, unknowns }: Call): {
  program: string;
  args: string[];
  cwd: string;
  depth: number;
  remote?: string | undefined;
  looped: boolean;
  backgrounded: boolean;
}[] {
  return invocations.map((invocation) => {
    const { path, args, cwd, remote, looped, backgrounded } = invocation;
    return {
      program: unknowns.show(path),
      args: args.map((word) => unknowns.show(word)),
      cwd: unknowns.show(cwd),
      depth: ancestors(invocation).length,
      remote,
      looped,
      backgrounded,
    };
  });
}

function describe(effect: Effect, { unknowns }: Call): { kind: string; target: string; how: string[] } {
  const { kind } = effect;
  if (kind === 'install')
    return { kind, target: unknowns.show([effect.invocation.path, ...effect.invocation.args].join(' ')), how: [] };
  if (kind === 'send') return { kind, target: unknowns.show(effect.destination), how: [] };
  const flags = {
    ...effect,
    unknown: !effect.known,
    selected: effect.selection,
    moved: 'movedTo' in effect && effect.movedTo,
  };
  const manner =
    kind === 'read' ? [effect.use] : kind === 'write' ? [effect.change] : kind === 'discard' ? effect.loses : [];
  const marks = ['recursive', 'force', 'unknown', 'selected', 'moved', 'remote'].filter(
    (mark) => flags[mark as keyof typeof flags],
  );
  return { kind, target: unknowns.show(effect.path), how: [...manner, ...marks] };
}

function section(title: string, lines: readonly string[]): void {
  const more = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more`] : [];
  print(
    paint('bold', title),
    ...(lines.length > 0 ? [...lines.slice(0, MAX_LINES), ...more] : ['none']).map((line) => `  ${line}`),
  );
}

function commandIn(words: string[]): string {
  const [first = ''] = words;
  if (words.length === 1 && first === '-') return new TextDecoder().decode(readFileSync(0));
  if (first.startsWith('-')) throw new CommandError(`explain has no option ${shown(first)}.`, EXIT.usage);
  // Of several words, one with a blank in it was quoted when it was typed.
  return words.length === 1 ? first : words.map((word) => (/\s/.test(word) ? quote(word) : word)).join(' ');
}

async function explain(words: string[], { json }: { json?: boolean }): Promise<void> {
  const command = commandIn(words);
  const { guards, places, loaded } = contextHere();
  const event = {
    ...sessionHere(),
    kind: 'before-tool',
    tool: 'Bash',
    input: { command },
    action: { type: 'shell', command },
  } as const;
  const { call, outcome, findings } = await judge(event, guards, { rehearsal: true, loaded });
  const invocations = call ? invocationsOf(call) : [];
  const effects = call?.effects.map((effect) => describe(effect, call)) ?? [];
  // Nothing was logged, so there is no decision to look up.
  const reason = outcome.message.replace(/, decision \w+\]$/, ']');
  for (const problem of loaded.problems) tell(problem);
  if (json) return printJson({ verdict: outcome.verdict, reason, invocations, effects, findings });
  const aside = (notes: readonly (string | false | undefined)[]): string =>
    notes.some(Boolean) ? paint('dim', `  (${shown(notes.filter(Boolean).join(', '))})`) : '';
  section(
    'Invocations',
    invocations.map(({ program, args, cwd, depth, remote, looped, backgrounded }) => {
      const line = [program || '(redirection)', ...args.map((word) => (/\s|^$/.test(word) ? `'${word}'` : word))].join(
        ' ',
      );
      return (
        '  '.repeat(depth) +
        shown(line, 200) +
        aside([
          remote ? `on ${remote}` : cwd !== places.cwd && `in ${displayPath(cwd, places)}`,
          looped && 'looped',
          backgrounded && 'in the background',
        ])
      );
    }),
  );
  section(
    'Effects',
    effects.map(({ kind, target, how }) => `${kind} ${shown(displayPath(target, places), 200)}${aside(how)}`),
  );
  print(
    `${paint('bold', 'Verdict')} ${paint(VERDICT_COLOURS[outcome.verdict], outcome.verdict)}`,
    ...(reason ? [`  ${reason}`] : []),
  );
  if (effects.some(({ kind }) => kind === 'install'))
    print(paint('dim', '  No registry or feed was asked. The hook also checks the packages themselves.'));
}

export function register(program: Command): void {
  program
    .command('explain')
    .description('show how a command is understood and judged, without running it')
    .argument('<command...>', 'the command, in single quotes, or - to read it from standard input')
    .option('--json', 'print JSON')
    .allowUnknownOption()
    .addHelpText('after', examples("parapet explain 'rm -rf build/'", 'parapet explain --json - < command.txt'))
    .action(explain);
}
