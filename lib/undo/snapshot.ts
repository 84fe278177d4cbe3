// A snapshot is one file: the saved files' bytes end to end, then a line of JSON that describes them.
// It gets its name only when it is whole, so a kill leaves either all of it or a draft that nothing reads.
import { closeSync, openSync, readSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import { attempt } from '../attempt.ts';
import { makePrivateFolder, statOf } from '../files.ts';
import { blocksNewestFirst } from '../log-file.ts';
import { faultOf, messageOf } from '../text.ts';
import type { Entry } from './entries.ts';
import { draftPath, type Shelved, shelvedPath } from './shelf.ts';
import type { Steps } from './steps.ts';

export interface About {
  project: string;
  /** The command or tool, masked and shortened. */
  cause: string;
  /** How many files were at stake and are not in the snapshot. */
  leftOut: { inGit: number; tooLarge: number };
}

export interface Snapshot extends About, Shelved {
  entries: (Entry & { offset: number })[];
}

const VERSION = 1;
const CHUNK_BYTES = 1024 * 1024;
const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const MANIFEST = v.object({
  version: v.literal(VERSION),
  project: v.string(),
  cause: v.string(),
  leftOut: v.object({ inGit: count, tooLarge: count }),
  entries: v.array(
    v.object({
      path: v.pipe(v.string(), v.startsWith('/')),
      kind: v.picklist(['file', 'folder', 'link']),
      mode: count,
      bytes: count,
      linkTo: v.optional(v.string()),
    }),
  ),
});

/** Exactly `bytes` bytes of a file from `offset` on, in pieces. Throws if it has fewer. */
export function* piecesOf(path: string, offset: number, bytes: number): Generator<Buffer> {
  const file = openSync(path, 'r');
  try {
    for (let done = 0; done < bytes;) {
      const piece = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, bytes - done));
      const read = readSync(file, piece, 0, piece.length, offset + done);
      if (read === 0) throw new Error(`${path} is shorter than expected`);
      done += read;
      yield piece.subarray(0, read);
    }
  } finally {
    closeSync(file);
  }
}

// Two snapshots of one millisecond still sort in the order that they were taken.
let lastTime = 0;

export function* writeSnapshot(
  folder: string,
  { id, origin }: Pick<Shelved, 'id' | 'origin'>,
  about: About,
  entries: readonly Entry[],
): Steps<Shelved> {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const manifest = Buffer.from(`\n${JSON.stringify({ version: VERSION, ...about, entries })}\n`);
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, manifest.length);
  const shelved = { id, origin, time: lastTime, bytes, restored: false };
  const draft = draftPath(folder, shelved);
  if (!statOf(folder)) makePrivateFolder(folder);
  const file = openSync(draft, 'wx', 0o600);
  try {
    for (const entry of entries) {
      if (entry.bytes > 0) for (const piece of piecesOf(entry.path, 0, entry.bytes)) yield writeFileSync(file, piece);
    }
    writeFileSync(file, manifest);
    const path = shelvedPath(folder, shelved);
    renameSync(draft, path);
    return { ...shelved, path };
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(file);
  }
}

/** Throws, naming the file, if it is damaged or from a later release. */
export function readSnapshot(shelved: Shelved): Snapshot {
  try {
    if (statOf(shelved.path)?.size !== shelved.bytes) throw new Error('it is not the size that it was saved with');
    const [block = Buffer.alloc(0)] = blocksNewestFirst(shelved.path);
    const line = block.subarray(block.lastIndexOf('\n', -2) + 1);
    const {
      success,
      output: manifest,
      issues,
    } = v.safeParse(
      MANIFEST,
      attempt(() => JSON.parse(line.toString())),
    );
    if (!success) throw new Error(faultOf(issues[0]));
    let offset = 0;
    const entries = manifest.entries.map((entry) => {
      offset += entry.bytes;
      return { ...entry, offset: offset - entry.bytes };
    });
    // Otherwise files would come back with each other's bytes.
    if (offset + 1 + line.length !== shelved.bytes) throw new Error('its list of files does not add up to its size');
    return { ...shelved, ...manifest, entries };
  } catch (error) {
    throw new Error(`${shelved.path} cannot be read: ${messageOf(error)}`);
  }
}
