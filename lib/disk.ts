// One call's view of the file system: each path is looked at once, and what the call would change lies on top.

import { type Dirent, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { attempt } from './attempt.ts';
import { readText, statOf } from './files.ts';
import { remembered } from './once.ts';
import { upwardsFrom } from './paths.ts';

export type Kind = 'file' | 'folder' | 'link' | 'device';

/** What stands at a path once the call has got this far. */
export interface Change {
  /** Absent once the path is deleted. */
  kind: Kind | undefined;
  content?: (() => string | undefined) | undefined;
  linkTo?: string | undefined;
  /** What was copied or moved here. */
  copyOf?: string | undefined;
}

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const MAX_TEXT_BYTES = 8 * 1024 * 1024;
// Their targets depend on the process that looks.
const OWN_DESCRIPTORS = /^\/(?:dev\/(?:std\w+|fd)|proc\/(?:self|thread-self))$/;

// Where Linux mounts Windows and removable disks, which ignore case.
const FOREIGN_DISKS = /^\/(?:mnt|media|run\/media)\//;

/** What a disk needs of the file system, so that a test can stand in one that ignores case. */
export interface FileSystem {
  kindOf(path: string): Kind | undefined;
  /** The spelling that an existing path is stored under. */
  spelling(path: string): string;
}

function kindFrom(entry: Stats | Dirent): Kind {
  if (entry.isSymbolicLink()) return 'link';
  if (entry.isDirectory()) return 'folder';
  return entry.isFile() ? 'file' : 'device';
}

export const REAL_FILE_SYSTEM: FileSystem = {
  kindOf(path) {
    const stats = statOf(path, lstatSync);
    return stats && kindFrom(stats);
  },
  spelling(path) {
    if (process.platform === 'darwin') return realpathSync.native(path);
    const [folder, name] = [dirname(path), basename(path)];
    const names = readdirSync(folder);
    return `${folder}/${names.includes(name) ? name : (names.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name)}`;
  },
};

/** What has been found out about the stored files. Views may share it only while no file can change. */
export class Seen {
  readonly kinds = new Map<string, Kind | undefined>();
  readonly gitAnswers = new Map<string, Promise<string>>();
}

export class Disk {
  private readonly changes = new Map<string, Change>();
  private readonly resolved = new Map<string, string>();
  private readonly added = new Map<string, Map<string, Kind>>();
  private later: Disk | undefined;
  /** This view was asked for some file's text, whether or not there was any. */
  hasReadText = false;

  constructor(
    private readonly system: FileSystem = REAL_FILE_SYSTEM,
    readonly seen: Seen = new Seen(),
  ) {}

  /** A second view, which takes the changes of the call being judged. */
  get after(): Disk {
    if (!this.later) {
      this.later = new Disk(this.system, this.seen);
      for (const [path, change] of this.changes) this.later.change(path, change);
      for (const [path, real] of this.resolved) this.later.resolved.set(path, real);
    }
    return this.later;
  }

  change(path: string, change: Change): void {
    if (change.linkTo !== undefined || change.copyOf !== undefined || this.kindOf(path) === 'link')
      this.resolved.clear();
    this.changes.set(path, change);
    if (!change.kind) return;
    const cut = path.lastIndexOf('/');
    const folder = path.slice(0, cut) || '/';
    this.added.set(folder, (this.added.get(folder) ?? new Map()).set(path.slice(cut + 1), change.kind));
  }

  /** What is at this resolved path, without following a link there. */
  kindOf(path: string): Kind | undefined {
    const { change, source } = this.trace(path);
    return change ? change.kind : this.storedKind(source);
  }

  /** A file's text, or nothing if it is missing, unreadable, huge, or changed in a way that cannot be told. */
  text(path: string): string | undefined {
    this.hasReadText = true;
    return this.textNow(path)();
  }

  /** The text as of this point in the call, to be read later if anyone asks. */
  textNow(path: string): () => string | undefined {
    const { change, source } = this.trace(this.resolve(path));
    if (change) return change.content ?? (() => undefined);
    return () => attempt(() => readText(source, { maxBytes: MAX_TEXT_BYTES }));
  }

  /** Whether the call itself has changed what stands at this resolved path. */
  isChanged(path: string): boolean {
    return this.changes.has(path);
  }

  entriesIn(folder: string): Map<string, Kind> {
    const entries = new Map<string, Kind>();
    const stored = attempt(() => readdirSync(this.trace(folder).source, { withFileTypes: true }));
    for (const entry of stored ?? []) entries.set(entry.name, kindFrom(entry));
    // What the call deletes stays listed: the delete may not happen, and a listing must not miss anything.
    for (const [name, kind] of this.added.get(folder) ?? []) entries.set(name, kind);
    return entries;
  }

  namesIn(folder: string): string[] {
    return [...this.entriesIn(folder).keys()];
  }

  /** An absolute path as the kernel would read it: links and `..` resolved, in the disk's own case. */
  resolve(path: string, followLast = true): string {
    if (followLast) return this.follow(path, { links: 0 });
    const cut = path.lastIndexOf('/');
    const name = path.slice(cut + 1);
    if (name === '' || name === '.' || name === '..') return this.resolve(path);
    const unfollowed = `${this.resolve(path.slice(0, cut)).replace(/\/$/, '')}/${name}`;
    return this.kindOf(unfollowed) === 'link' ? unfollowed : this.resolve(unfollowed);
  }

  private follow(path: string, budget: { links: number }): string {
    if (path === '' || path === '/') return '/';
    if (path.length > MAX_PATH_LENGTH) return path;
    let real = this.resolved.get(path);
    if (real === undefined) {
      const cut = path.lastIndexOf('/');
      real = this.step(this.follow(path.slice(0, Math.max(cut, 0)), budget), path.slice(cut + 1), budget);
      this.resolved.set(path, real);
    }
    return real;
  }

  private step(folder: string, name: string, budget: { links: number }): string {
    if (name === '' || name === '.') return folder;
    if (name === '..') return folder.slice(0, folder.lastIndexOf('/')) || '/';
    const path = folder === '/' ? `/${name}` : `${folder}/${name}`;
    if (OWN_DESCRIPTORS.test(path)) return path;
    const { change, source } = this.trace(path);
    const kind = change ? change.kind : this.storedKind(source);
    if (kind === 'link' && budget.links++ < MAX_LINKS) {
      const target = change?.linkTo ?? attempt(() => readlinkSync(source)) ?? name;
      return this.follow(target.startsWith('/') ? target : `${folder}/${target}`, budget);
    }
    return kind && !change && source === path && this.mayIgnoreCase(path)
      ? (attempt(() => this.system.spelling(path)) ?? path)
      : path;
  }

  private mayIgnoreCase(path: string): boolean {
    return process.platform === 'darwin' || this.system !== REAL_FILE_SYSTEM || FOREIGN_DISKS.test(path);
  }

  private storedKind(path: string): Kind | undefined {
    const { kinds } = this.seen;
    // Asking for a path below a file costs an exception.
    return remembered(kinds, path, () => (kinds.get(dirname(path)) === 'file' ? undefined : this.system.kindOf(path)));
  }

  /** The change made to this very path, or else the stored path whose content it holds. */
  private trace(path: string): { change?: Change; source: string } {
    if (this.changes.size === 0) return { source: path };
    for (const folder of upwardsFrom(path)) {
      const change = this.changes.get(folder);
      if (change && folder === path) return { change, source: change.copyOf ?? path };
      if (change?.copyOf) return { source: change.copyOf + path.slice(folder.length) };
      if (change && !change.kind) return { change, source: path };
    }
    return { source: path };
  }
}
