// The `parapet` command.
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Guard } from '../guard.ts';
import { messageOf } from '../text.ts';
import { AGENTS } from '../wiring/launch.ts';
import { useGuards } from './context.ts';
import { register as doctor } from './doctor.ts';
import { register as engine } from './engine.ts';
import { register as explain } from './explain.ts';
import { register as history } from './history.ts';
import { register as integrity } from './integrity.ts';
import { register as launch } from './launch.ts';
import { CommandError, EXIT, examples, tell } from './output.ts';
import { register as overrides } from './overrides.ts';
import { register as policy } from './policy.ts';
import { register as prePush } from './pre-push.ts';
import { register as replay } from './replay.ts';
import { register as report } from './report.ts';
import { register as run } from './run.ts';
import { register as setup } from './setup.ts';
import { register as status } from './status.ts';
import { register as supplyChain } from './supply-chain.ts';
import { register as undo } from './undo.ts';
import { register as wiring } from './wiring.ts';

// In the order that help lists them.
const AREAS: readonly ((program: Command) => void)[] = [
  // Setting up
  wiring,
  launch,
  setup,
  // Looking
  status,
  doctor,
  explain,
  policy,
  history,
  report,
  replay,
  // Acting
  undo,
  integrity,
  run,
  overrides,
  supplyChain,
  // Machinery
  prePush,
  engine,
];

const PASS_ARGUMENTS_ON: readonly string[] = ['run', 'pre-push', ...AGENTS];

function explained(error: unknown): string {
  const { syscall } = error as NodeJS.ErrnoException;
  if (syscall === 'uv_cwd') return 'The current folder no longer exists. Change to another, and try again.';
  return syscall ? `${messageOf(error)}. \`parapet doctor\` may tell how to mend it.` : messageOf(error);
}

export async function runCommandLine(args: readonly string[], guards: readonly Guard[]): Promise<void> {
  useGuards(guards);
  // A reader such as `head` may leave early.
  process.stdout.on('error', () => process.exit());
  const program = new Command('parapet')
    .description('Small guards between an AI coding agent and the machine.')
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', examples("parapet explain 'git push --force'", 'parapet doctor', 'parapet log 10'))
    .addHelpText('after', '\nExit codes: 0 all is well, 1 a problem or a refusal, 2 wrong usage.')
    .hook('preAction', (_, command) => {
      // An unset shell variable must not mean "any snapshot" or "this folder".
      if (args.includes('') && !PASS_ARGUMENTS_ON.includes(command.name()))
        throw new CommandError('An argument is empty.', EXIT.usage);
    })
    .exitOverride();
  for (const register of AREAS) register(program);
  try {
    await program.parseAsync(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
    else {
      tell(explained(error));
      process.exitCode = error instanceof CommandError ? error.exitCode : EXIT.problem;
    }
  }
}
