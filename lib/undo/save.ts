// Saves what a call is about to destroy.
import { dirname } from 'node:path';
import { callText } from '../audit-log.ts';
import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';
import { lossOf, lossUnder } from '../loss/loss.ts';
import { looksThrowaway, throwawayAmong } from '../loss/throwaway.ts';
import { isInside, upwardsFrom } from '../paths.ts';
import { shown } from '../text.ts';
import { type Entry, entriesUnder, entryAt } from './entries.ts';
import { keepWithinCaps, MEGABYTE, shelfOf } from './shelf.ts';
import { type About, writeSnapshot } from './snapshot.ts';
import { type Stakes, stakesOf } from './stakes.ts';
import { runSteps, type Steps } from './steps.ts';

interface Haul {
  entries: Entry[];
  leftOut: About['leftOut'];
}

/** Up to here, copying everything is about as quick as asking git what it has. */
const SMALL = { bytes: 2 * MEGABYTE, entries: 200 };
const MAX_FILES = 20_000;
const LISTING_ROOM = { bytes: Infinity, entries: 200_000 };

const isContent = ({ kind }: Entry): boolean => kind !== 'folder';
const bytesOf = (entries: Entry[]): number => entries.reduce((sum, { bytes }) => sum + bytes, 0);
const capOf = ({ policy: { undo } }: Call): number => Math.min(undo.snapshotMegabytes, undo.totalMegabytes) * MEGABYTE;
const isSmall = (entries: Entry[], call: Call): boolean =>
  entries.length <= SMALL.entries && bytesOf(entries) <= Math.min(SMALL.bytes, capOf(call));

function* shelve({ entries, leftOut }: Haul, stakes: Stakes, call: Call, id: () => string): Steps<boolean> {
  const { event, places, policy } = call;
  if (entries.length > 0) {
    const origin = stakes.deletes || stakes.discards.length > 0 ? 'delete' : 'overwrite';
    const cause = shown(event.action.type === 'shell' ? callText(event) : event.tool, 200);
    const folder = shelfOf(places.state);
    const saved = yield* writeSnapshot(
      folder,
      { id: id(), origin },
      { project: places.project, cause, leftOut },
      entries,
    );
    keepWithinCaps(folder, policy.undo, saved);
  }
  return stakes.complete && leftOut.tooLarge === 0;
}

/** Everything under the roots but the throwaway folders inside them, and the files that are `inGit`. */
async function entriesWorthSaving(
  roots: string[],
  inGit: Set<string>,
  call: Call,
  room = LISTING_ROOM,
): Promise<Entry[] | undefined> {
  const { project } = call.places;
  const cleared = new Set(roots);
  const doubtful: string[] = [];
  const setAside = ({ path, kind }: Entry): boolean =>
    kind === 'folder' &&
    !cleared.has(path) &&
    looksThrowaway(path, isInside(path, project) ? project : dirname(path), call) &&
    doubtful.push(path) > 0;
  const plain = await runSteps(entriesUnder(roots, room, setAside, inGit));
  const throwaway = await throwawayAmong(doubtful, call);
  const kept = doubtful.filter((path) => !throwaway.has(path));
  const rest = await runSteps(entriesUnder(kept, room, undefined, inGit));
  return plain && rest && [...new Map([...plain, ...rest].map((entry) => [entry.path, entry])).values()];
}

async function keptByGit(deleted: string[], call: Call): Promise<Set<string>> {
  const loss = await lossUnder(deleted, call);
  const inGit = new Set(loss.files);
  for (const path of loss.unrestorable) inGit.delete(path);
  return inGit;
}

/** Leaves out what git has, and then the largest files: a data set should not cost the notes beside it their copy. */
function trimmed(entries: Entry[], inGit: Set<string>, call: Call): Haul {
  const needed = entries
    .filter((entry) => isContent(entry) && !inGit.has(entry.path))
    .sort((a, b) => a.bytes - b.bytes);
  let room = capOf(call);
  const fitting = needed.slice(0, MAX_FILES).filter(({ bytes }) => {
    room -= bytes;
    return room >= 0;
  });
  return {
    entries: fitting.length > 0 ? [...entries.filter((entry) => !isContent(entry)), ...fitting] : [],
    leftOut: { inGit: inGit.size, tooLarge: needed.length - fitting.length },
  };
}

/** `git clean` takes untracked folders too, and a private one must not come back open to all. */
function foldersAbove(files: string[], tops: string[]): Entry[] {
  const folders = new Set([...new Set(files.map(dirname))].flatMap(upwardsFrom));
  const isBelowTop = (folder: string): boolean => tops.some((top) => folder !== top && isInside(folder, top));
  return [...folders].filter(isBelowTop).flatMap((folder) => entryAt(folder) ?? []);
}

async function saveAtLeisure(
  stakes: Stakes,
  throwaway: Maybe<Set<string>>,
  call: Call,
  id: () => string,
): Promise<boolean> {
  const [skipped, ...losses] = await Promise.all([throwaway, ...stakes.discards.map((effect) => lossOf(effect, call))]);
  const deleted = stakes.paths.filter((path) => !skipped.has(path));
  const discarded = losses.flatMap(({ unrestorable }) => unrestorable);
  const roots = [...deleted, ...discarded];
  const small = await entriesWorthSaving(roots, new Set(), call, { ...LISTING_ROOM, entries: SMALL.entries });
  // In a large tree, looking at each file that git has would be most of the work.
  const inGit = small ? undefined : await keptByGit(deleted, call);
  const found = inGit ? await entriesWorthSaving(roots, inGit, call) : small;
  if (!found) return false;
  const listed = new Set(found.map(({ path }) => path));
  const tops = stakes.discards.map(({ path }) => path);
  const entries = [...found, ...foldersAbove(discarded, tops).filter(({ path }) => !listed.has(path))];
  const haul =
    small && isSmall(entries, call)
      ? whole(entries)
      : trimmed(entries, inGit ?? (await keptByGit(deleted, call)), call);
  const complete = stakes.complete && losses.every((loss) => loss.complete);
  return runSteps(shelve(haul, { ...stakes, complete }, call, id));
}

const whole = (entries: Entry[]): Haul => ({ entries, leftOut: { inGit: 0, tooLarge: 0 } });

function save(call: Call, id: () => string): Maybe<boolean> {
  const stakes = stakesOf(call);
  const { paths, discards } = stakes;
  if (paths.length === 0 && discards.length === 0) return stakes.complete;
  const shelf = shelfOf(call.places.state);
  if (!call.policy.undo.enabled || paths.some((path) => isInside(shelf, path))) return false;
  const throwaway = throwawayAmong(paths, call);
  if (discards.length === 0 && paths.length <= SMALL.entries && !(throwaway instanceof Promise)) {
    const entries = [...new Set(paths)].flatMap((path) => (throwaway.has(path) ? [] : (entryAt(path) ?? [])));
    if (entries.every(isContent) && isSmall(entries, call)) return runSteps(shelve(whole(entries), stakes, call, id));
  }
  return saveAtLeisure(stakes, throwaway, call, id);
}

/** Whether everything at stake can now be had back. Never throws: a full disk must not stop an ordinary write. */
export function saveBeforeLoss(call: Call, decisionId: () => string): Maybe<boolean> {
  try {
    const saved = save(call, decisionId);
    return saved instanceof Promise ? saved.catch(() => false) : saved;
  } catch {
    return false;
  }
}
