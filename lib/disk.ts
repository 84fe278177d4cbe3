// One call's view of the file system: each path is looked at once, and what the call would change lies on top.
import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { readText, statOf } from './files.ts';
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

/** What a disk needs of the file system, so that a test can stand in one that ignores case. */
export interface FileSystem {
  kindOf(path: string): Kind | undefined;
  /** The spelling that an existing path is stored under. */
  spelling(path: string): string;
}

export const REAL_FILE_SYSTEM: FileSystem = {
  kindOf(path) {
    const stats = statOf(path, lstatSync);
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) return 'link';
    if (stats.isDirectory()) return 'folder';
    return stats.isFile() ? 'file' : 'device';
  },
  spelling: (path) => realpathSync.native(path),
};

export class Disk {
  private readonly changes = new Map<string, Change>();
  private readonly resolved = new Map<string, string>();
  private later: Disk | undefined;

  constructor(
    private readonly system: FileSystem = REAL_FILE_SYSTEM,
    private readonly kinds = new Map<string, Kind | undefined>(),
  ) {}

  /** A second view, which takes the changes of the call being judged. */
  get after(): Disk {
    if (!this.later) {
      this.later = new Disk(this.system, this.kinds);
      for (const [path, change] of this.changes) this.later.changes.set(path, change);
      for (const [path, real] of this.resolved) this.later.resolved.set(path, real);
    }
    return this.later;
  }

  change(path: string, change: Change): void {
    if (change.linkTo !== undefined || change.copyOf !== undefined || this.kindOf(path) === 'link')
      this.resolved.clear();
    this.changes.set(path, change);
  }

  /** What is at this resolved path, without following a link there. */
  kindOf(path: string): Kind | undefined {
    const { change, source } = this.trace(path);
    return change ? change.kind : this.storedKind(source);
  }

  /** A file's text, or nothing if it is missing, unreadable, huge, or changed in a way that cannot be told. */
  text(path: string): string | undefined {
    return this.textNow(path)();
  }

  /** The text as of this point in the call, to be read later if anyone asks. */
  textNow(path: string): () => string | undefined {
    const { change, source } = this.trace(this.resolve(path));
    if (change) return change.content ?? (() => undefined);
    return () => attempt(() => readText(source, MAX_TEXT_BYTES));
  }

  namesIn(folder: string): string[] {
    const { source } = this.trace(folder);
    const names = new Set(attempt(() => readdirSync(source)));
    const prefix = folder === '/' ? folder : `${folder}/`;
    for (const [path, { kind }] of this.changes) {
      if (kind && path.startsWith(prefix) && !path.includes('/', prefix.length)) names.add(path.slice(prefix.length));
    }
    return [...names];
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
    return kind && !change && source === path && this.mayIgnoreCase
      ? (attempt(() => this.system.spelling(path)) ?? path)
      : path;
  }

  private get mayIgnoreCase(): boolean {
    return process.platform === 'darwin' || this.system !== REAL_FILE_SYSTEM;
  }

  private storedKind(path: string): Kind | undefined {
    if (!this.kinds.has(path)) this.kinds.set(path, this.system.kindOf(path));
    return this.kinds.get(path);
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

function attempt<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
