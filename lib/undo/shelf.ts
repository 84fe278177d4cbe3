// The folder of snapshots. A name holds all that listing and pruning need, so neither opens a file.
import { readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from '../files.ts';
import type { Policy } from '../policy/settings.ts';
import { DAY_MS } from '../times.ts';

export interface Shelved {
  path: string;
  /** The id of the decision that let the call go ahead. */
  id: string;
  /** `undo`: newer work that an undo replaced. */
  origin: 'delete' | 'overwrite' | 'undo';
  time: number;
  bytes: number;
  restored: boolean;
}

export const MEGABYTE = 1024 * 1024;

const NAME = /^(\d{13})\.([\w-]+)\.(delete|overwrite|undo)\.(\d+)\.(saved|restored)$/;
const DRAFT = /^(\d{13})\.[\w-]+\.draft$/;
const DRAFT_LIFE_MS = 3_600_000;
const PRUNE_EVERY_MS = 600_000;
// Charging each snapshot this much at least also caps their number.
const LEAST_CHARGE = 128 * 1024;
const ROOM_AFTER_PRUNING = 0.9;

export const shelfOf = (state: string): string => `${state}/snapshots`;

export const shelvedPath = (folder: string, { time, id, origin, bytes, restored }: Omit<Shelved, 'path'>): string =>
  `${folder}/${time}.${id}.${origin}.${bytes}.${restored ? 'restored' : 'saved'}`;

export const draftPath = (folder: string, { time, id }: Omit<Shelved, 'path'>): string =>
  `${folder}/${time}.${id}.draft`;

const namesIn = (folder: string): string[] => (statOf(folder)?.isDirectory() ? readdirSync(folder) : []);

/** Newest first. */
export function shelved(folder: string, names = namesIn(folder)): Shelved[] {
  return names
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, time, id, origin, bytes, state] = NAME.exec(name) ?? [];
      if (!id) return [];
      const facts = { time: Number(time), bytes: Number(bytes), restored: state === 'restored' };
      return { path: `${folder}/${name}`, id, origin: origin as Shelved['origin'], ...facts };
    });
}

export function markRestored(snapshot: Shelved): void {
  renameSync(snapshot.path, shelvedPath(dirname(snapshot.path), { ...snapshot, restored: true }));
}

const chargeOf = ({ bytes }: Shelved): number => Math.max(bytes, LEAST_CHARGE);

/** Removes what is past the caps, never `spared`, and returns what the rest is charged. */
export function prune(folder: string, caps: Policy['undo'], spared?: Shelved, now = Date.now()): number {
  const names = namesIn(folder);
  const abandoned = names.filter((name) => Number(DRAFT.exec(name)?.[1]) < now - DRAFT_LIFE_MS);
  for (const name of abandoned) rmSync(`${folder}/${name}`, { force: true });
  const all = shelved(folder, names);
  const cap = caps.totalMegabytes * MEGABYTE;
  let total = all.reduce((sum, snapshot) => sum + chargeOf(snapshot), 0);
  const goal = total > cap ? cap * ROOM_AFTER_PRUNING : cap;
  // Routine overwrites must not crowd out the copy of something that was deleted.
  const isRoutine = (snapshot: Shelved): number => Number(snapshot.origin === 'overwrite');
  const isExpired = (snapshot: Shelved): number => Number(snapshot.time < now - caps.keepDays * DAY_MS);
  all.sort((a, b) => isExpired(b) - isExpired(a) || isRoutine(b) - isRoutine(a) || a.time - b.time);
  for (const snapshot of all) {
    if (total <= goal && !isExpired(snapshot)) break;
    if (snapshot.path === spared?.path) continue;
    rmSync(snapshot.path, { force: true });
    total -= chargeOf(snapshot);
  }
  return total;
}

let reckoning = { folder: '', total: 0, prunedAt: 0 };

/** Keeps the caps after a save, without listing the folder each time. */
export function keepWithinCaps(folder: string, caps: Policy['undo'], added: Shelved): void {
  reckoning.total += chargeOf(added);
  const isRecent = reckoning.folder === folder && added.time - reckoning.prunedAt < PRUNE_EVERY_MS;
  if (isRecent && reckoning.total <= caps.totalMegabytes * MEGABYTE) return;
  reckoning = { folder, total: prune(folder, caps, added), prunedAt: added.time };
}
