// A package manager would fetch packages, or let installed ones run their scripts.
import { resolve } from 'node:path';
import { type Arguments, parseArguments } from '../../shell/arguments.ts';
import type { Invocation } from '../../shell/invocation.ts';
import { isKnown } from '../../shell/unknowns.ts';
import type { Effect } from '../effect.ts';
import type { Recorder } from '../program.ts';

export type Client = 'npm' | 'pnpm' | 'yarn' | 'bun' | 'pip' | 'uv' | 'poetry' | 'pipx';

/**
 * `install`: the specs, and whatever the manifest lacks. `frozen`: exactly the lockfile.
 * `update` and `remove`: the specs are names, and what is missing gets installed too.
 * `scripts`: nothing is fetched, but installed packages get to run their install scripts.
 * `build`: a package is made from source, which installs only what its build needs.
 */
export type InstallAction = 'install' | 'frozen' | 'update' | 'remove' | 'scripts' | 'build';

export interface Install {
  kind: 'install';
  invocation: Invocation;
  client: Client;
  ecosystem: 'npm' | 'PyPI';
  action: InstallAction;
  /** `project` has a manifest and a lockfile, `environment` is pip's kind, and `temporary` is fetched to be run. */
  into: 'project' | 'environment' | 'global' | 'temporary';
  /** Where the client works, after `--prefix` and its kin. The project's root may lie above. May hold unknowns. */
  folder: string;
  /** The packages named, as the client reads them. May hold unknowns. */
  specs: readonly string[];
  /** Requirement files and scripts with inline dependencies, as written. */
  files: readonly string[];
  /** The inline metadata of a script on standard input. May hold unknowns. */
  script?: string | undefined;
  /** Spelled out in full, without those meant for a program that the client runs. */
  options: Arguments;
  /** The command is about something else, and installs only if the environment is out of date: `uv run`. */
  implicit: boolean;
  /** The effects that the same command has before this one. */
  earlier(): readonly Effect[];
}

export type InstallDetails = Pick<Install, 'action'> &
  Partial<Pick<Install, 'into' | 'folder' | 'specs' | 'files' | 'script' | 'implicit'>>;

const PYTHON_CLIENTS = new Set(['pip', 'uv', 'poetry', 'pipx']);
const FOLDER_OPTIONS: Record<Client, string[]> = {
  npm: ['--prefix', '-C'],
  pnpm: ['--dir', '--prefix', '-C'],
  yarn: ['--cwd'],
  bun: ['--cwd'],
  pip: [],
  uv: ['--directory', '--project'],
  poetry: ['--directory', '-C', '--project', '-P'],
  pipx: [],
};

export function folderOf(client: Client, options: Arguments, { cwd }: Invocation): string {
  const start = isKnown(cwd) || cwd.startsWith('/') ? cwd : `/${cwd}`;
  return resolve(start, ...FOLDER_OPTIONS[client].flatMap((name) => options.value(name) ?? []));
}

export function recordInstall(client: Client, options: Arguments, details: InstallDetails, record: Recorder): void {
  if (options.has('--help', '-h')) return;
  const { invocation, earlier } = record;
  const count = earlier.length;
  record.add({
    kind: 'install',
    invocation,
    client,
    ecosystem: PYTHON_CLIENTS.has(client) ? 'PyPI' : 'npm',
    into: 'project',
    folder: folderOf(client, options, invocation),
    specs: [],
    files: [],
    options,
    implicit: false,
    earlier: () => earlier.slice(0, count),
    ...details,
  });
}

/** Looks a verb up among blank-separated spellings. `up..update` stands for every prefix from the one to the other. */
export function verbTable<Meaning extends string>(table: Record<Meaning, string>): ReadonlyMap<string, Meaning> {
  const spellings = (entry: string): string[] => {
    const [shortest = '', full = shortest] = entry.split('..');
    return Array.from({ length: full.length - shortest.length + 1 }, (_, more) =>
      full.slice(0, shortest.length + more),
    );
  };
  const rows = Object.entries(table) as [Meaning, string][];
  return new Map(
    rows.flatMap(([meaning, list]) =>
      list
        .split(/\s+/)
        .flatMap(spellings)
        .map((verb) => [verb, meaning]),
    ),
  );
}

/** The options up to the first operand, added to those seen so far, and the words from that operand on. */
export function leading(words: readonly string[], valued: string, options: Arguments): string[] {
  const parsed = parseArguments(words, { valued, stopAtOperand: true });
  options.options.push(...parsed.options);
  return parsed.operands;
}

/** The same, for a verb that takes its options anywhere. */
export function anywhere(words: readonly string[], valued: string, options: Arguments): string[] {
  const parsed = parseArguments(words, { valued });
  options.options.push(...parsed.options);
  return parsed.operands;
}
