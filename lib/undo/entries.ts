// The files, folders and links that stand at some paths.
import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import type { Steps } from './steps.ts';

export interface Entry {
  path: string;
  kind: 'file' | 'folder' | 'link';
  mode: number;
  /** Zero, except for a file. */
  bytes: number;
  linkTo?: string | undefined;
}

export interface Room {
  bytes: number;
  entries: number;
}

const UNDECODABLE = '\uFFFD';

/** Nothing for a missing path, or for a pipe, socket or device, which hold no content. Throws if it cannot look. */
export function entryAt(path: string): Entry | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return undefined;
  const mode = stats.mode & 0o7777;
  if (stats.isFile()) return { path, kind: 'file', mode, bytes: stats.size };
  if (stats.isDirectory()) return { path, kind: 'folder', mode, bytes: 0 };
  return stats.isSymbolicLink() ? { path, kind: 'link', mode, bytes: 0, linkTo: readlinkSync(path) } : undefined;
}

/**
 * Everything at and under `roots`, without following links.
 * Nothing if that takes more than `room`, or holds a name that is not UTF-8 and so could not be put back.
 * What is `elsewhere` is not even looked at.
 */
export function* entriesUnder(
  roots: readonly string[],
  room: Room,
  isSkipped: (entry: Entry) => boolean = () => false,
  elsewhere: ReadonlySet<string> = new Set(),
): Steps<Entry[] | undefined> {
  const entries = new Map<string, Entry>();
  const waiting = [...roots];
  let bytes = 0;
  for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
    if (entries.has(path) || elsewhere.has(path)) continue;
    const entry = entryAt(path);
    if ((entry ? entry.linkTo : path)?.includes(UNDECODABLE)) return undefined;
    if (!entry || isSkipped(entry)) continue;
    bytes += entry.bytes;
    if (bytes > room.bytes || entries.size === room.entries) return undefined;
    entries.set(path, entry);
    if (entry.kind === 'folder') for (const name of readdirSync(path)) waiting.push(`${path}/${name}`);
    yield;
  }
  return [...entries.values()];
}
