// Puts a snapshot back, after saving whatever stands in its way.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from '../files.ts';
import { upwardsFrom } from '../paths.ts';
import { type Entry, entriesUnder, entryAt } from './entries.ts';
import { markRestored } from './shelf.ts';
import { piecesOf, type Snapshot, writeSnapshot } from './snapshot.ts';
import { runSteps } from './steps.ts';

export interface Step {
  entry: Snapshot['entries'][number];
  /** Where it goes. */
  path: string;
  /** `replace`: something else is there now. */
  action: 'create' | 'replace';
}

const NO_LIMIT = { bytes: Infinity, entries: Infinity };

function isSame(saved: Step['entry'], now: Entry, snapshot: Snapshot): boolean {
  if (saved.kind !== now.kind) return false;
  if (saved.kind !== 'file') return saved.linkTo === now.linkTo;
  if (saved.mode !== now.mode || saved.bytes !== now.bytes) return false;
  let done = 0;
  for (const piece of piecesOf(snapshot.path, saved.offset, saved.bytes)) {
    if (!piece.equals(Buffer.concat([...piecesOf(now.path, done, piece.length)]))) return false;
    done += piece.length;
  }
  return true;
}

/** What differs from the disk, folders before what they hold. With `into`, paths are laid out under that folder. */
export function planRestore(snapshot: Snapshot, into = ''): Step[] {
  const made = new Set<string>();
  return snapshot.entries
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .flatMap((entry): Step[] => {
      const path = into + entry.path;
      const isInNewFolder = upwardsFrom(dirname(path)).some((folder) => made.has(folder));
      const isThere = !isInNewFolder && statOf(path, fs.lstatSync) !== undefined;
      const now = isThere ? entryAt(path) : undefined;
      if (now && isSame(entry, now, snapshot)) return [];
      if (entry.kind === 'folder') made.add(path);
      return [{ entry, path, action: isThere ? 'replace' : 'create' }];
    });
}

// A link that has taken a folder's place would send the files somewhere that the preview did not show.
function checkWayTo(steps: Step[]): void {
  const restored = new Set(steps.map(({ path }) => path));
  for (const parent of new Set(steps.map(({ path }) => dirname(path)))) {
    for (const folder of upwardsFrom(parent).reverse()) {
      const stats = restored.has(folder) ? undefined : statOf(folder, fs.lstatSync);
      if (!stats) break;
      if (stats.isDirectory()) continue;
      throw new Error(`${folder} is no longer a folder. Move it away, or restore elsewhere with --to <folder>.`);
    }
  }
}

// A file comes back with today's time, so that build tools see that it has changed.
function putBack({ entry, path, action }: Step, snapshot: Snapshot): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  if (entry.kind === 'folder') {
    if (action === 'replace') fs.unlinkSync(path);
    fs.mkdirSync(path, { mode: entry.mode | 0o700 });
    return;
  }
  const draft = `${dirname(path)}/.parapet-undo-${process.pid}`;
  try {
    if (entry.linkTo !== undefined) fs.symlinkSync(entry.linkTo, draft);
    else {
      fs.writeFileSync(draft, '', { mode: 0o600, flag: 'wx' });
      for (const piece of piecesOf(snapshot.path, entry.offset, entry.bytes)) fs.appendFileSync(draft, piece);
      fs.chmodSync(draft, entry.mode);
    }
    if (action === 'replace' && entryAt(path)?.kind === 'folder') fs.rmSync(path, { recursive: true });
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

async function saveNewerWork(snapshot: Snapshot, steps: Step[]): Promise<string | undefined> {
  const inTheWay = steps.filter(({ action }) => action === 'replace').map(({ path }) => path);
  if (inTheWay.length === 0) return undefined;
  const entries = await runSteps(entriesUnder(inTheWay, NO_LIMIT));
  if (!entries) throw new Error('Newer work has a name that is not UTF-8 and cannot be saved. Nothing was restored.');
  const id = randomBytes(4).toString('hex');
  const about = { project: snapshot.project, cause: `parapet undo ${snapshot.id}`, leftOut: { inGit: 0, tooLarge: 0 } };
  await runSteps(writeSnapshot(dirname(snapshot.path), { id, origin: 'undo' }, about, entries));
  return id;
}

/** Looks at the disk afresh. `savedAs` is the id of the snapshot that holds what was replaced. */
export async function restore(
  snapshot: Snapshot,
  into = '',
  onStep?: (done: number, total: number) => void,
): Promise<{ steps: Step[]; savedAs: string | undefined }> {
  const steps = planRestore(snapshot, into);
  checkWayTo(steps);
  const savedAs = await saveNewerWork(snapshot, steps);
  for (const [index, step] of steps.entries()) {
    putBack(step, snapshot);
    onStep?.(index + 1, steps.length);
  }
  // Last and from the inside out, since a folder may be read-only.
  for (const { entry, path } of steps.toReversed()) if (entry.kind === 'folder') fs.chmodSync(path, entry.mode);
  if (!into) markRestored(snapshot);
  return { steps, savedAs };
}
