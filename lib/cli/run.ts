// parapet run
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { endAs } from '../run/execute.ts';
import { runGuarded } from '../run/guarded.ts';
import { contextHere, sessionHere } from './context.ts';
import { CommandError, EXIT, examples, tell } from './output.ts';

interface Options {
  yes?: boolean;
  policy?: string;
  breakGlass?: boolean;
  breakGlassReason?: string;
}

async function run(
  words: string[],
  { yes = false, policy, breakGlass = false, breakGlassReason }: Options,
): Promise<void> {
  if (words[0] === '') throw new CommandError('The command is empty.', EXIT.usage);
  if (breakGlass ? !breakGlassReason?.trim() : breakGlassReason !== undefined)
    throw new CommandError("--break-glass and --break-glass-reason '<why>' go together.", EXIT.usage);
  const file = policy === undefined ? undefined : resolve(policy);
  const { guards, loaded } = contextHere();
  // The caller counts on this layer, so the command does not run without it.
  const problems = file ? contextHere({ extraPolicyFile: file }).loaded.problems : [];
  const own = problems.filter((problem) => !loaded.problems.includes(problem));
  if (own.length > 0) throw new CommandError(own.join('\n'), EXIT.usage);
  for (const problem of loaded.problems) tell(problem);
  endAs(await runGuarded(words, { yes, policy: file, breakGlassReason }, sessionHere(), guards));
}

export function register(program: Command): void {
  program
    .command('run')
    .description('judge a command, ask if it is risky, then run it')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the program and its arguments')
    .option('-y, --yes', 'confirm without asking; lifts no deny')
    .option('--policy <file>', 'add a policy layer')
    .option('--break-glass', 'lift a deny that is not hard, after a phrase typed on the terminal')
    .option('--break-glass-reason <why>', 'the reason to log for that')
    .passThroughOptions()
    .addHelpText('after', "\nThe exit code is the command's own, or 126 if it is refused.")
    .addHelpText(
      'after',
      examples('parapet run -- git status', 'parapet run --yes -- npm test', "parapet run -- sh -c 'make > build.log'"),
    )
    .action(run);
}
