// Paths that are chosen by a search, as by `find` or a very wide glob. They are listed only if a guard asks.
import type { Disk, Kind } from './disk.ts';
import { once } from './once.ts';
import { baseName } from './paths.ts';

export interface Listing {
  /** Absolute. */
  paths: string[];
  /** False if the search was cut short. */
  complete: boolean;
}

export interface Selection {
  /** The folder that the search starts from: absolute, perhaps with unknowns. */
  root: string;
  /** Globs, one of which every selected name matches. Empty if names are not what selects. */
  names: readonly string[];
  /** Nothing narrows it but the kind of file and the depth. */
  everything: boolean;
  list(): Listing;
}

export interface Entry {
  path: string;
  name: string;
  kind: Kind;
  depth: number;
}

const MAX_ENTRIES = 200_000;

/** Walks the tree under `root` without following links. */
export function search(
  root: string,
  disk: Disk,
  visit: (entry: Entry) => { take: boolean; descend: boolean },
  most: number = MAX_ENTRIES,
): Listing {
  const paths: string[] = [];
  const kind = disk.kindOf(root);
  const pending: Entry[] = kind ? [{ path: root, name: baseName(root), kind, depth: 0 }] : [];
  for (const entry of pending) {
    if (pending.length > most) return { paths, complete: false };
    const { take, descend } = visit(entry);
    if (take) paths.push(entry.path);
    if (!descend || entry.kind !== 'folder') continue;
    const prefix = entry.path === '/' ? '' : entry.path;
    for (const [name, kind] of disk.entriesIn(entry.path))
      pending.push({ path: `${prefix}/${name}`, name, kind, depth: entry.depth + 1 });
  }
  return { paths, complete: true };
}

/** The same selection with text after each path, as in `find … -exec rm {}.bak`. */
export const withSuffix = (selection: Selection, suffix: string): Selection => ({
  root: selection.root,
  names: suffix.includes('/') ? [baseName(suffix)] : selection.names.map((name) => name + suffix),
  everything: false,
  list: once(() => ({ ...selection.list(), paths: selection.list().paths.map((path) => path + suffix) })),
});
