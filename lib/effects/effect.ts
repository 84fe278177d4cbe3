// What a call would do to the world, whichever tool or program does it.
import type { Selection } from '../selection.ts';
import type { Invocation } from '../shell/invocation.ts';
import type { Install } from './installs/index.ts';
import type { Send } from './sends.ts';

export interface Target {
  /** Absolute, with `..` and symlinks resolved. For a selection, the folder that it starts from. May hold unknowns. */
  path: string;
  /** Absolute, before symlinks: `~/.ssh/key` stays so when `~/.ssh` is a link. Patterns should try both. */
  named: string;
  /** False when `path` holds an unknown that could be anything. */
  known: boolean;
  /** Only these paths under `path` are meant. */
  selection?: Selection | undefined;
  /** The machine or container that the path is on, if not this one. */
  remote?: string | undefined;
  /** Absent for a file tool. */
  invocation?: Invocation | undefined;
}

export interface Read extends Target {
  kind: 'read';
  /**
   * `print`: the content goes to the program's output. `copy`: it goes to another file or machine.
   * `load`: the program uses it and does not show it. `list`: only names and sizes are seen.
   */
  use: 'print' | 'copy' | 'load' | 'list';
  recursive: boolean;
}

export interface Write extends Target {
  kind: 'write';
  /** `create` leaves existing content alone (mkdir, touch); `attributes` is chmod and its kin. */
  change: 'replace' | 'append' | 'edit' | 'create' | 'attributes';
  recursive: boolean;
  /** The whole file as it will be afterwards, if that can be told. May hold unknowns. */
  content?: (() => string | undefined) | undefined;
  /** Text that goes into the file, for an edit whose result cannot be told: a sed program, a patch. */
  fragment?: string | undefined;
  /** The file or folder that is copied or moved here. */
  copyOf?: string | undefined;
  /** A symlink is made, with this target. */
  linkTo?: string | undefined;
  folder?: boolean | undefined;
}

export interface Delete extends Target {
  kind: 'delete';
  recursive: boolean;
  force: boolean;
  /** The content lives on at this path. */
  movedTo?: string | undefined;
  /** The target came from a glob that takes everything in this folder. */
  sweeps?: string | undefined;
}

/** Git throws away uncommitted work in the work tree that holds `path`. */
export interface Discard extends Target {
  kind: 'discard';
  /** Which work: edits not yet staged, staged ones, untracked files, ignored files. */
  loses: readonly ('unstaged' | 'staged' | 'untracked' | 'ignored')[];
  /** Relative to `path`. Empty for the whole tree. */
  pathspecs: readonly string[];
  /** Patterns that `git clean -e` spares. */
  spares?: readonly string[];
  /** `git clean` without `-d` leaves untracked folders alone. */
  sparesFolders?: boolean;
  /** Work that an earlier `git stash` or `git commit` in the same command has put away. */
  saved?: readonly Discard['loses'][number][];
}

export type FileEffect = Read | Write | Delete;
export type Effect = FileEffect | Discard | Install | Send;
export type EffectOf<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;
