// How commands talk to a person, or to a script.
import { createInterface } from 'node:readline/promises';
import { counted } from '../text.ts';
import type { Verdict } from '../verdict/outcome.ts';

/** `problem`: the command ran and found something wrong, or was refused. `usage`: it could not run as asked. */
export const EXIT = { ok: 0, problem: 1, usage: 2, interrupted: 130 } as const;

/** Ends the command with this message and no stack. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: number = EXIT.problem,
  ) {
    super(message);
  }
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export const VERDICT_COLOURS: Readonly<Record<Verdict, keyof typeof CODES>> = {
  deny: 'red',
  ask: 'yellow',
  note: 'cyan',
  pass: 'green',
};

export const paint = (style: keyof typeof CODES, text: string, stream: NodeJS.WriteStream = process.stdout): string =>
  stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb' ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;

export function print(...lines: string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export const printJson = (value: unknown): void => print(JSON.stringify(value, undefined, 2));

/** One line on a terminal that each call replaces; an empty text clears it. */
export function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 80) - 1)}`);
}

/** False when there is no terminal to ask on. Ctrl-C ends the command, where a no would let it go on. */
export async function confirm(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.once('SIGINT', () => {
    process.stderr.write('\n');
    process.exit(EXIT.interrupted);
  });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => undefined), closed]);
  terminal.close();
  if (answer === undefined) process.stderr.write('\n');
  return /^y(?:es)?$/i.test(answer?.trim() ?? '');
}

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** Runs a reader of the audit log, and says how many lines it passed over. */
export async function tellingDamage<Value>(read: (onDamage: () => void) => Value | Promise<Value>): Promise<Value> {
  let lines = 0;
  const value = await read(() => lines++);
  progress('');
  if (lines > 0) tell(`Passed over ${counted(lines, 'damaged line')} of the log.`);
  return value;
}

/** On standard error, which leaves standard output to JSON or to the command that is run. */
export function tell(sentence: string): void {
  process.stderr.write(`parapet: ${sentence}\n`);
}
