// What surrounds a statement while it is walked, and what the parts of the walker ask of each other.
import type { Disk } from '../disk.ts';
import type { Environment } from '../event.ts';
import type { Invocation } from './invocation.ts';
import type { Statement } from './syntax.ts';
import type { Unknowns } from './unknowns.ts';
import type { Flow, World } from './world.ts';

/** Collects what is printed to one place. */
export interface Sink {
  to: Invocation['outputGoesTo'];
  text: string;
}

export interface Frame {
  readonly input: string | undefined;
  readonly sink: Sink;
  /** What is printed here may not be printed, or may be printed many times. */
  readonly uncertain: boolean;
  readonly parent: Invocation | undefined;
  readonly script: string | undefined;
  readonly remote: string | undefined;
  readonly looped: boolean;
  readonly backgrounded: boolean;
  /** `set -e` does not apply. */
  readonly tested: boolean;
  /** The functions and script files that are running. */
  readonly running: readonly string[];
  /** Worlds that jump out of the innermost loop or function. */
  readonly jumps: { break?: World[]; continue?: World[]; return?: World[] };
  readonly locals: Set<string> | undefined;
  /** Text that `trap` runs when this shell ends. */
  readonly traps: { text: string; invocation: Invocation; world: World; exits: World[] }[];
}

export type RunInner = (command: string | readonly string[], cwd?: string) => void;

export interface Surroundings {
  env: Environment;
  home: string;
  /** Has the changes of every invocation that was observed so far. */
  disk: Disk;
  unknowns: Unknowns;
  /** Told of each invocation once its output is known. */
  observe(invocation: Invocation, run: RunInner): void;
}

export interface Shell extends Surroundings {
  readonly invocations: Invocation[];
  readonly transcript: Sink;
  /** Raises the limit by the length of a script, once for each. */
  earn(source: string, text: string): void;
  /** Counts work towards the limit. */
  spend(steps: number): void;
  run(statements: readonly Statement[], worlds: readonly World[], frame: Frame): Flow;
  /** Runs them in a process of their own, traps included. */
  runApart(statements: readonly Statement[], world: World, frame: Frame): void;
  nested<Result>(work: () => Result): Result;
}

/** What a builtin is given. */
export interface Step {
  shell: Shell;
  invocation: Invocation;
  world: World;
  frame: Frame;
}

/** The frame for a command whose output is collected, and the sink that collects it. */
export function capturing(frame: Frame, to: Sink['to']): Frame {
  return { ...frame, sink: { to, text: '' }, uncertain: false };
}

/** Stands for the home folder of another machine or a container. */
export const REMOTE_HOME = '/home/remote';
