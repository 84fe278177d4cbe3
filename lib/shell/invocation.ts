import type { Environment } from '../event.ts';

export interface Redirection {
  direction: 'read' | 'write' | 'append';
  /** The file descriptor; `&>` counts as 1. */
  descriptor: number;
  target: string;
}

/**
 * One program that would run. Any text here may hold unknowns (see unknowns.ts).
 * A word that is one of several values gives one invocation for each, all with the same `site`.
 */
export interface Invocation {
  /** The base name, in lower case and with `gsed` as `sed`; empty for a bare redirection, as after `{ a; b; } > file`. */
  program: string;
  /** The first word as written, such as `./node_modules/.bin/tsc`. */
  path: string;
  args: readonly string[];
  cwd: string;
  /** Variables that the command itself sets or exports for this program; not the caller's environment. */
  env: Environment;
  /** What the command has assigned so far, exported or not. A variable that it has unset has no elements. */
  assigned: { get(name: string): readonly string[] | undefined };
  redirections: readonly Redirection[];
  /** What feeds standard input: a pipe, a here-document or a file. */
  input: string | undefined;
  /** What it prints: the text where that can be told, else an unknown that leads back here. */
  output: string;
  outputGoesTo: 'transcript' | 'pipe' | 'substitution' | 'file';
  /** The invocation that starts this one: `sudo`, `xargs`, `bash -c`, `python3`. */
  parent: Invocation | undefined;
  /** The statement that it comes from, as written, and where that begins in its own script. */
  site: { text: string; offset: number };
  /** The script file that holds it, if any. */
  script: string | undefined;
  /** The machine or container that it runs on, if not this one. */
  remote: string | undefined;
  looped: boolean;
  backgrounded: boolean;
  /** A call of a shell function from inside that function. */
  recursive: boolean;
  /** Text that this invocation would run as code, and that could not be read: `curl … | sh`, `eval "$x"`. */
  unreadCode?: string;
  /** For a word that came from a glob, the pattern. */
  globs?: ReadonlyMap<string, string> | undefined;
}

/** The wrappers and shells around an invocation, innermost first. */
export function ancestors({ parent }: Invocation): Invocation[] {
  return parent ? [parent, ...ancestors(parent)] : [];
}
