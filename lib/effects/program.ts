// What a program does with its arguments is a row in a table. This is the shape of a row.
import type { Disk } from '../disk.ts';
import type { Environment } from '../event.ts';
import type { Arguments, Syntax } from '../shell/arguments.ts';
import type { Invocation } from '../shell/invocation.ts';
import type { Unknowns } from '../shell/unknowns.ts';
import type { Delete, Effect, Read, Target, Write } from './effect.ts';

type Details<Full> = Partial<Omit<Full, keyof Target | 'kind'>>;

/** Paths are words as the program gets them: relative to its folder, and perhaps with unknowns. */
export interface Recorder {
  readonly invocation: Invocation;
  /** The caller's environment; `invocation.env` has what the command adds. */
  readonly env: Environment;
  readonly disk: Disk;
  readonly unknowns: Unknowns;
  /** What the command has done before this invocation. */
  readonly earlier: readonly Effect[];
  target(path: string, followLast?: boolean): Target;
  /** Defaults: printed, not recursive. */
  read(path: string, details?: Details<Read>): void;
  /** Defaults: replaced, not recursive. */
  write(path: string, details?: Details<Write>): void;
  /** Defaults: neither recursive nor forced. */
  delete(path: string, details?: Details<Delete>): void;
  add(effect: Effect): void;
  /** The program runs this shell text, or this argument list, in its own folder or in `cwd`. */
  run(command: string | readonly string[], cwd?: string): void;
}

export interface Program extends Syntax {
  /** Separated by blanks. A name also covers its numbered forms: `python` covers `python3.12`. */
  names: string;
  /** It has more options than `valued` lists, so `effects` is called for each way to read them. */
  partial?: boolean;
  effects(args: Arguments, record: Recorder): void;
}
