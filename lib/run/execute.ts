// Starts a program as if the caller had: the same arguments, streams and signals.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Environment } from '../event.ts';
import { statOf } from '../files.ts';
import { signalGroup } from '../process-group.ts';
import type { Launcher } from '../sandbox/launcher.ts';
import { hasTerminal } from './terminal.ts';

export interface Ending {
  /** As a shell would report it. */
  exitCode: number;
  signal?: NodeJS.Signals;
  /** Why the program could not be started. */
  failure?: string;
}

type Slot = 'inherit' | 'ignore' | 'pipe';

const PASSED_ON = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGALRM', 'SIGWINCH'] as const;
const FROM_THE_TERMINAL: readonly string[] = ['SIGINT', 'SIGQUIT', 'SIGWINCH'];
const NAMES_A_DESCRIPTOR = /(?:^|=)(\/(?:dev|proc\/self)\/fd\/(\d{1,3}))$/;

/** The standard streams, and the descriptors that arguments name, as in `diff <(a) <(b)`. */
function streamsFor(words: readonly string[]): Slot[] {
  const slots: Slot[] = ['inherit', 'inherit', 'inherit'];
  for (const word of words) {
    const [, path, descriptor] = NAMES_A_DESCRIPTOR.exec(word) ?? [];
    if (path && statOf(path)) slots[Number(descriptor)] = 'inherit';
  }
  return Array.from(slots, (slot) => slot ?? 'ignore');
}

interface Started {
  child: ReturnType<typeof spawn>;
  pass(signal: NodeJS.Signals): void;
}

/** The launcher sets aside the variables that would load code into Parapet's own Node. */
const callersOwn = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).map(([name, value]) => [name.replace(/^PARAPET_CALLER_/, ''), value]));

function startBeside([program = '', ...args]: readonly string[], env: Environment): Started {
  // The terminal signals the program itself, and a second interrupt makes many programs skip their clean-up.
  const delivered = hasTerminal() ? FROM_THE_TERMINAL : [];
  const child = spawn(program, args, { env, stdio: streamsFor(args) });
  return { child, pass: (signal) => delivered.includes(signal) || child.kill(signal) };
}

/** A signal would kill bubblewrap, and the program with it. So it is kept out of reach, and the program is signalled. */
function startInBubblewrap(
  [bwrap = '', ...options]: readonly string[],
  words: readonly string[],
  env: Environment,
): Started {
  const streams = streamsFor(words);
  const own = ['--chdir', process.cwd(), '--new-session', '--info-fd', String(streams.length), '--'];
  // The shell gives a program that cannot be started its usual exit code.
  const args = [...options, ...own, '/bin/sh', '-c', 'exec "$0" "$@"', ...words];
  const child = spawn(bwrap, args, { env, stdio: [...streams, 'pipe'], detached: true });
  let info = '';
  child.stdio[streams.length]?.on('data', (chunk) => {
    info += chunk;
  });
  const pass = (signal: NodeJS.Signals): void => {
    const leader = Number(/"child-pid": *(\d+)/.exec(info)?.[1]);
    if (!(leader > 1 && signalGroup(leader, signal)) && signal !== 'SIGWINCH') child.kill(signal);
  };
  return { child, pass };
}

export async function execute(words: readonly string[], env: Environment, sandbox?: Launcher): Promise<Ending> {
  let started: Started | undefined;
  // Listening comes first: a signal in between would end Parapet and leave the program running.
  const pass = (signal: NodeJS.Signals): void => started?.pass(signal);
  for (const signal of PASSED_ON) process.on(signal, pass);
  try {
    started =
      sandbox?.kind === 'bwrap'
        ? startInBubblewrap(sandbox.words, words, callersOwn(env))
        : startBeside([...(sandbox?.words ?? []), ...words], callersOwn(env));
    const [code, signal] = (await once(started.child, 'exit')) as [number, NodeJS.Signals | null];
    return signal ? { exitCode: 128 + constants.signals[signal], signal } : { exitCode: code };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOENT'
      ? { exitCode: 127, failure: 'command not found' }
      : { exitCode: 126, failure: `cannot be started (${code})` };
  } finally {
    for (const signal of PASSED_ON) process.off(signal, pass);
    started?.child.stdio.at(-1)?.destroy();
  }
}

/** A calling shell stops its script only if the program was killed by the interrupt, not if it exited with 130. */
export function endAs({ exitCode, signal }: Ending): void {
  process.exitCode = exitCode;
  if (signal === 'SIGINT' || signal === 'SIGTERM' || signal === 'SIGHUP') process.kill(process.pid, signal);
}
