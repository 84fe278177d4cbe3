// Reading files that people save, and writing Parapet's own.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

const MAX_TEXT_BYTES = 128 * 1024 * 1024;
const UTF8 = new TextDecoder();

export type Decode = (bytes: Uint8Array) => string;

/** Without its byte order mark. */
export const utf8: Decode = (bytes) => UTF8.decode(bytes);

/** Nothing, for a path that is missing or cannot be reached. */
export function statOf(path: string, stat: typeof statSync = statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A regular file's text, or nothing if there is no such file. Never opens a pipe. */
export function readText(path: string, { maxBytes = MAX_TEXT_BYTES, decode = utf8 } = {}): string | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > maxBytes) throw new Error(`${path} is larger than the limit of ${maxBytes} bytes`);
  return decode(readFileSync(path));
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A reader sees the old content or the new, whenever the writer dies. */
export function writeAtomically(path: string, content: string | Uint8Array, mode = 0o600): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  makePrivateFolder(dirname(path));
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
