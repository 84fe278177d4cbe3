// Questions go to the terminal itself, so that the command's own streams are left alone and no pipe can answer.
import { closeSync, openSync, writeSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';

const TERMINAL = '/dev/tty';
const INTERRUPTIONS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** An agent's child can often open the agent's terminal too. It has none of its streams there, and must not wait. */
export function hasTerminal(): boolean {
  if (![0, 1, 2].some((descriptor) => isatty(descriptor))) return false;
  try {
    closeSync(openSync(TERMINAL, 'r+'));
    return true;
  } catch {
    return false;
  }
}

/** The line that the person types; empty if they interrupt or hang up. */
export function askOnTerminal(question: string): Promise<string> {
  const descriptor = openSync(TERMINAL, 'r+');
  const keys = new ReadStream(descriptor);
  return new Promise((resolve) => {
    const finish = (line: string): void => {
      // At once: the next line belongs to the command.
      keys.destroy();
      for (const signal of INTERRUPTIONS) process.off(signal, giveUp);
      resolve(line.trim());
    };
    const giveUp = (): void => finish('');
    for (const signal of INTERRUPTIONS) process.on(signal, giveUp);
    writeSync(descriptor, question);
    keys.setEncoding('utf8').once('data', finish).once('end', giveUp).once('error', giveUp);
  });
}
