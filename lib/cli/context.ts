// The folder that a command was started in, as guards would see it.
import type { Context } from '../call.ts';
import type { Session } from '../event.ts';
import type { Guard } from '../guard.ts';
import { contextOf, type Options } from '../verdict/judge.ts';

let guards: readonly Guard[] = [];

/** The command line is handed the list of guards, since nothing in lib/ imports from hooks/. */
export function useGuards(list: readonly Guard[]): void {
  guards = list;
}

export function sessionHere(): Session {
  const cwd = process.cwd();
  return { host: 'cli', sessionId: 'cli', cwd, projectDir: cwd, env: process.env, unattended: false, holdsAsk: true };
}

export const contextHere = (options?: Options): Context => contextOf(sessionHere(), guards, options);
