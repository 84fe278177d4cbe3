// A log of lines that many processes append to at once, and that any of them may die while writing.

import { closeSync, fstatSync, openSync, readdirSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { attempt } from './attempt.ts';
import { makePrivateFolder, statOf } from './files.ts';

export interface Rotation {
  maxBytes: number;
  /** How many full files are kept besides the current one. */
  keep: number;
}

export const NEWLINE = 10;
// Under 128 KB, so that a block's text stays out of V8's large-object space, which costs system time.
const BLOCK_BYTES = 96 * 1024;
const ROTATED_SUFFIX = /^\.\d{16}-\d+$/;

/** Another process may rotate or prune a file away at any moment. */
function unlessGone<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function readAt(file: number, position: number, length: number, bytes = Buffer.allocUnsafe(length)): Buffer {
  return bytes.subarray(0, readSync(file, bytes, 0, length, position));
}

function openForAppending(path: string): number {
  const file = unlessGone(() => openSync(path, 'a+', 0o600));
  if (file !== undefined) return file;
  makePrivateFolder(dirname(path));
  return openSync(path, 'a+', 0o600);
}

/** `line` holds no line break. It goes out in one write, so lines of different writers never mix. */
export function appendLine(path: string, line: string, rotation: Rotation): void {
  const file = openForAppending(path);
  try {
    const { size, ino } = fstatSync(file);
    const isTorn = size > 0 && readAt(file, size - 1, 1)[0] !== NEWLINE;
    writeFileSync(file, isTorn ? `\n${line}\n` : `${line}\n`);
    if (size + line.length >= rotation.maxBytes && statOf(path)?.ino === ino) rotate(path, rotation);
  } finally {
    closeSync(file);
  }
}

// No lock is needed. Each rotation has a name of its own, so none overwrites another, and pruning counts bytes,
// so the sliver that two racing rotations leave pushes out no full file.
function rotate(path: string, { maxBytes, keep }: Rotation): void {
  const microseconds = Math.round((performance.timeOrigin + performance.now()) * 1000);
  const newest = Number(
    rotatedFiles(path)
      .at(-1)
      ?.substr(path.length + 1, 16) ?? 0,
  );
  unlessGone(() => renameSync(path, `${path}.${Math.max(microseconds, newest + 1)}-${process.pid}`));
  let kept = 0;
  for (const file of rotatedFiles(path).reverse()) {
    if (kept >= keep * maxBytes) rmSync(file, { force: true });
    else kept += statOf(file)?.size ?? 0;
  }
}

function rotatedFiles(path: string): string[] {
  const name = basename(path);
  return (unlessGone(() => readdirSync(dirname(path))) ?? [])
    .filter((other) => other.startsWith(name) && ROTATED_SUFFIX.test(other.slice(name.length)))
    .sort()
    .map((other) => path + other.slice(name.length));
}

/** The files of a log, oldest first, without those last written before `since`. */
export function logFiles(path: string, since = 0): string[] {
  // A file's time comes from a coarser clock than the times in its lines.
  return [...rotatedFiles(path), path].filter((file) => (statOf(file)?.mtimeMs ?? -Infinity) + 2000 >= since);
}

/** One file in blocks of whole lines, the last block first. A block is overwritten by the next. */
export function* blocksNewestFirst(path: string): Generator<Buffer> {
  const file = unlessGone(() => openSync(path, 'r'));
  if (file === undefined) return;
  try {
    let room = Buffer.alloc(0);
    for (let end = fstatSync(file).size, length = BLOCK_BYTES; end > 0;) {
      const start = Math.max(0, end - length);
      if (room.length < end - start) room = Buffer.allocUnsafe(end - start);
      const block = readAt(file, start, end - start, room);
      const firstLine = start === 0 ? 0 : block.indexOf(NEWLINE) + 1;
      if (start > 0 && (firstLine === 0 || firstLine === block.length)) {
        length *= 4;
        continue;
      }
      yield block.subarray(firstLine);
      [end, length] = [start + firstLine, BLOCK_BYTES];
    }
  } finally {
    closeSync(file);
  }
}

/** The JSON lines of a block that contain `needle`, the last first. Torn lines are passed over. */
export function* recordsIn(block: Buffer, needle = '{'): Generator<unknown> {
  for (let at = block.lastIndexOf(needle); at >= 0;) {
    const start = block.lastIndexOf(NEWLINE, at) + 1;
    const end = block.indexOf(NEWLINE, at);
    const record = attempt(() => JSON.parse(block.toString('utf8', start, end < 0 ? block.length : end).trim()));
    if (record) yield record;
    at = start === 0 ? -1 : block.lastIndexOf(needle, start - 1);
  }
}
