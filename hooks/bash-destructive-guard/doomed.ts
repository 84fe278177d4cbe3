// Sorts a call's deletes by what they would cost.
import type { Call } from '../../lib/call.ts';
import type { Delete } from '../../lib/effects/effect.ts';
import { findRepository, worktreesOf } from '../../lib/git/repository.ts';
import { type Maybe, perCall } from '../../lib/guard.ts';
import { lossOf, pathsOf } from '../../lib/loss/loss.ts';
import { hasThrowawayName, throwawayAmong } from '../../lib/loss/throwaway.ts';
import { displayPath, isInside, upwardsFrom } from '../../lib/paths.ts';
import { isTemporary } from '../../lib/places.ts';
import { ancestors } from '../../lib/shell/invocation.ts';
import { shown } from '../../lib/text.ts';

export interface Doomed {
  effect: Delete;
  path: string;
  /** What it is, if it is something that must never be deleted. */
  vital?: string | undefined;
}

/** It can be looked at from here, and what it holds decides. */
export const isLocal = ({ effect, vital }: Doomed): boolean => effect.known && effect.remote === undefined && !vital;

export const SYSTEM_FOLDER =
  /^(?:\/private)?\/(?:(?:s?bin|boot|dev|etc|lib\w*|opt|proc|root|srv|sys|usr|var|home|mnt|Users|System|Library|Applications|Volumes)|usr\/(?:s?bin|lib\w*|local|share|include)|var\/(?:lib|log))?$/;
const GIT_HISTORY = /\/\.git(?:$|\/(?:objects|refs|logs|modules|HEAD$|packed-refs$))/;
const REACHES_OUT = /^(?:-[a-z]*v|--(?:volume|mount|privileged|device))|\bssh\b/;
const GIT_LOCK = /\/\.git\/.*\.lock$/;

function vitalName(path: string, { places }: Call, isRemote: boolean): string | undefined {
  if (SYSTEM_FOLDER.test(path)) return path === '/' ? 'the root folder' : `the system folder ${path}`;
  if (isRemote) return /^\/home\/[^/]+$/.test(path) ? 'a home folder' : undefined;
  if (isInside(places.home, path)) return 'the home folder';
  if (isInside(places.project, path) || path === places.repository?.root)
    return isTemporary(path, places) && !isInside(places.project, path) ? undefined : 'the project';
  if (places.temp.includes(path)) return `the whole of ${path}, which other programs are using`;
  return GIT_HISTORY.test(path) && !isTemporary(path, places)
    ? `the repository's history (${shown(displayPath(path, places))})`
    : undefined;
}

function targetsOf(effect: Delete, call: Call): string[] {
  const { selection } = effect;
  if (!selection || !effect.known || effect.remote !== undefined) return [effect.path];
  const { root, names, everything } = selection;
  const isProject = root === call.places.project;
  if (
    everything &&
    ((!isProject && vitalName(root, call, false)) || hasThrowawayName(root.slice(root.lastIndexOf('/'))))
  )
    return [root];
  const { paths, complete } = pathsOf(effect, call);
  // What is not there yet, or was not reached, is judged by what its name would be.
  const standIns =
    names.length > 0
      ? names.map((name) => `${root}/${name}`)
      : !complete || !call.disk.kindOf(root)
        ? [`${root}/*`]
        : [];
  return complete && paths.length > 0 ? paths : [...paths, ...standIns];
}

/** A file or folder that this very call has made from scratch holds nothing from before. */
function isScratch(path: string, effect: Delete, call: Call): boolean {
  const isFresh = call.unknowns.within(path).some(({ fresh }) => fresh);
  return isFresh || (!effect.selection && !call.disk.kindOf(path) && writtenBy(call).has(path));
}

const writtenBy = perCall(
  ({ effects }) =>
    new Set(
      effects.flatMap((effect) =>
        effect.kind !== 'write' || effect.recursive
          ? []
          : effect.invocation?.program === 'mkdir'
            ? upwardsFrom(effect.path)
            : effect.folder
              ? []
              : [effect.path],
      ),
    ),
);

/** A new container with nothing mounted holds only what its image has. */
const isInBareContainer = ({ invocation }: Delete): boolean =>
  invocation !== undefined &&
  ancestors(invocation).some(
    ({ program, args }) =>
      /^(?:docker|podman)$/.test(program) && args[0] === 'run' && !args.some((word) => REACHES_OUT.test(word)),
  );

function candidatesIn(call: Call): Doomed[] {
  const doomed: Doomed[] = [];
  let moves: Delete[] = [];
  const consider = (effect: Delete, path: string): void => {
    const isRemote = effect.remote !== undefined;
    const swept =
      effect.sweeps !== undefined && (effect.recursive || effect.sweeps !== call.places.project)
        ? vitalName(effect.sweeps, call, isRemote)
        : undefined;
    const vital = effect.known && !GIT_LOCK.test(path) ? (swept ?? vitalName(path, call, isRemote)) : undefined;
    if (vital || !effect.known) doomed.push({ effect, path, vital });
    else if (
      isRemote
        ? !hasThrowawayName(path) && !isTemporary(path, call.places) && !isInBareContainer(effect)
        : !GIT_LOCK.test(path) && !isScratch(path, effect, call)
    )
      doomed.push({ effect, path });
  };
  for (const effect of call.effects) {
    if (effect.kind !== 'delete') continue;
    if (effect.movedTo !== undefined) {
      moves.push(effect);
      continue;
    }
    for (const path of targetsOf(effect, call)) {
      consider(effect, path);
      // Moving something first does not make its loss any smaller.
      const carried = moves.filter(({ movedTo = '' }) => isInside(movedTo, path));
      if (carried.length > 0) moves = moves.filter((move) => !carried.includes(move));
      for (const move of carried) consider({ ...effect, known: move.known }, move.path);
    }
  }
  return doomed;
}

/** Linked worktrees in a temp folder that these paths would take a part or the whole of, and that hold uncommitted work. */
async function busyWorktrees(paths: readonly string[], call: Call): Promise<string[]> {
  const { disk, places } = call;
  const own = places.repository ? worktreesOf(places.repository, disk).slice(1) : [];
  const around = paths
    .flatMap((path) => findRepository(path, disk) ?? [])
    .filter(({ gitDir, commonDir }) => gitDir !== commonDir);
  const roots = [
    ...new Set([
      ...own.filter((root) => paths.some((path) => isInside(root, path))),
      ...around.map(({ root }) => root),
    ]),
  ];
  const losses = roots.map((path) =>
    lossOf(
      { kind: 'discard', path, named: path, known: true, loses: ['staged', 'unstaged', 'untracked'], pathspecs: [] },
      call,
    ),
  );
  return (await Promise.all(losses)).flatMap(({ files }, index) => (files.length > 0 ? (roots[index] ?? []) : []));
}

async function withoutHarmless(doomed: Doomed[], call: Call): Promise<Doomed[]> {
  const paths = doomed.filter(isLocal).map(({ path }) => path);
  const inTemp = paths.filter((path) => isTemporary(path, call.places));
  const busy = await busyWorktrees(inTemp, call);
  const harmless = new Set(inTemp.filter((path) => !busy.some((root) => isInside(root, path) || isInside(path, root))));
  const throwaway = await throwawayAmong(
    paths.filter((path) => !harmless.has(path)),
    call,
  );
  return doomed.filter((each) => !isLocal(each) || !(harmless.has(each.path) || throwaway.has(each.path)));
}

const doomedIn = perCall((call): Maybe<Doomed[]> => {
  const doomed = candidatesIn(call);
  return doomed.length > 0 ? withoutHarmless(doomed, call) : doomed;
});

/** A rule about those of the call's costly deletes that `concerns` picks. */
export const aboutDeletes =
  <Result>(concerns: (doomed: Doomed) => boolean, describe: (doomed: Doomed[], call: Call) => Maybe<Result>) =>
  (call: Call): Maybe<Result | undefined> => {
    const all = doomedIn(call);
    if (!(all instanceof Promise)) return undefined;
    return all.then((doomed) => (doomed.some(concerns) ? describe(doomed.filter(concerns), call) : undefined));
  };
