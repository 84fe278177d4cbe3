// What a delete, an overwrite or a discard would take away, and how much of it git could give back.
import type { Call } from '../call.ts';
import type { Delete, Discard, Write } from '../effects/effect.ts';
import { findRepository } from '../git/repository.ts';
import { gitOnce } from '../git/run.ts';
import { perCall } from '../guard.ts';
import { remembered } from '../once.ts';
import { baseName } from '../paths.ts';
import { search } from '../selection.ts';
import { matchesText } from '../shell/globs.ts';
import { isKnown, isLiteral } from '../shell/unknowns.ts';
import { looksThrowaway } from './throwaway.ts';

/** Paths are absolute. In a discard, a whole ignored folder may be one entry. */
export interface Loss {
  files: string[];
  unrestorable: string[];
  /** False if there may be more: a path is unknown or remote, the listing was cut short, or git did not answer. */
  complete: boolean;
}

const UNTOLD: Loss = { files: [], unrestorable: [], complete: false };
// Git holds each file against each of them, so with more it is quicker to ask about everything.
const MAX_PATHSPECS = 32;
const STATUS = ['status', '--porcelain', '-z', '--no-renames'];

/** The paths that an effect names, with a selection spelt out. A plain delete takes no folder that holds anything. */
export function pathsOf(effect: Delete | Write, { disk }: Pick<Call, 'disk'>): { paths: string[]; complete: boolean } {
  if (!effect.selection) return { paths: [effect.path], complete: isLiteral(effect.path) };
  const { paths, complete } = effect.selection.list();
  return { paths: effect.recursive ? paths : paths.filter((path) => disk.kindOf(path) !== 'folder'), complete };
}

/** The files at or under these paths that the index holds as they are now. */
async function keptByGit(root: string, paths: readonly string[], call: Call): Promise<string[]> {
  const pathspecs = paths.length > MAX_PATHSPECS ? [] : paths.map((path) => `:(literal)${path}`);
  const linesFrom = async (args: string[]) => (await gitOnce(call, root, [...args, '--', ...pathspecs])).split('\0');
  // `ls-files --modified` would tell both, but looks at files far beyond the pathspecs, and on one thread.
  const [tracked, status] = await Promise.all([
    linesFrom(['ls-files', '-z', '-v']),
    linesFrom([...STATUS, '--ignore-submodules=dirty', '-uno']),
  ]);
  const changed = new Set(status.filter((line) => line[1] !== ' ').map((line) => `H ${line.slice(3)}`));
  // Any other letter marks a conflict, or a file whose changes git was told to overlook.
  return tracked.filter((line) => line[0] === 'H' && !changed.has(line)).map((line) => `${root}/${line.slice(2)}`);
}

async function measureUnder(paths: readonly string[], call: Call): Promise<Loss> {
  const { disk } = call;
  const files = new Set<string>();
  const byRepository = new Map<string, string[]>();
  let complete = true;
  for (const path of new Set(paths)) {
    const listing = search(path, disk, ({ kind }) => ({ take: kind !== 'folder', descend: true }));
    for (const file of listing.paths) files.add(file);
    complete &&= listing.complete;
    // A repository that goes with the path cannot restore it.
    const root = listing.paths.length > 0 ? findRepository(path, disk)?.root : undefined;
    if (root !== undefined && root !== path) remembered(byRepository, root, () => []).push(path);
  }
  const answers = [...byRepository].map(([root, group]) => keptByGit(root, group, call).catch(() => []));
  const kept = new Set((await Promise.all(answers)).flat());
  return { files: [...files], unrestorable: [...files].filter((file) => !kept.has(file)), complete };
}

const measured = perCall(() => new Map<object | string, Promise<Loss>>());

/** Everything at or under these resolved paths. A guard and the snapshot after it share the walk. */
export const lossUnder = (paths: readonly string[], call: Call): Promise<Loss> =>
  remembered(measured(call), paths.join('\0'), () => measureUnder(paths, call));

async function discarded(effect: Discard, call: Call): Promise<Loss> {
  const { path, pathspecs, spares = [], saved = [] } = effect;
  const root = findRepository(path, call.disk)?.root;
  if (root === undefined) return { ...UNTOLD, complete: call.disk.kindOf(path) !== undefined };
  const loses = effect.loses.filter((work) => !saved.includes(work));
  const wantsOthers = loses.includes('untracked') || loses.includes('ignored');
  const options = [
    wantsOthers ? (effect.sparesFolders ? '-unormal' : '-uall') : '-uno',
    ...(loses.includes('ignored') ? ['--ignored=matching'] : []),
  ];
  const args = [...STATUS, '--ignore-submodules=all', ...options, '--', ...(pathspecs.every(isKnown) ? pathspecs : [])];
  const isLost = (state: string, name: string): boolean => {
    if (state !== '??' && state !== '!!')
      return (loses.includes('staged') && /^[^ D]/.test(state)) || (loses.includes('unstaged') && /[^ D]$/.test(state));
    const bare = name.replace(/\/$/, '');
    if (
      (effect.sparesFolders && bare !== name) ||
      spares.some((glob) => [bare, ...bare.split('/')].some((part) => matchesText(glob.replace(/^\/|\/$/g, ''), part)))
    )
      return false;
    return state === '??'
      ? loses.includes('untracked') && baseName(name) !== '.DS_Store'
      : !looksThrowaway(`${root}/${bare}`, root, call);
  };
  const lines = (await gitOnce(call, path, args)).split('\0').filter(Boolean);
  const files = lines
    .filter((line) => isLost(line.slice(0, 2), line.slice(3)))
    .map((line) => `${root}/${line.slice(3).replace(/\/$/, '')}`);
  return { files, unrestorable: files, complete: true };
}

async function measure(effect: Delete | Write | Discard, call: Call): Promise<Loss> {
  if (!effect.known || effect.remote !== undefined) return UNTOLD;
  if (effect.kind === 'discard') return discarded(effect, call).catch(() => UNTOLD);
  const { paths, complete } = pathsOf(effect, call);
  const loss = await lossUnder(paths, call);
  return { ...loss, complete: complete && loss.complete };
}

/** Never rejects. For many deletes at once, `lossUnder` asks git only once. */
export const lossOf = (effect: Delete | Write | Discard, call: Call): Promise<Loss> =>
  remembered(measured(call), effect, () => measure(effect, call));
