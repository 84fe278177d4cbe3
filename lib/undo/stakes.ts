// Which paths a call would delete or overwrite. Asks neither git nor anything slow.
import type { Call } from '../call.ts';
import type { Delete, Discard, Write } from '../effects/effect.ts';
import { pathsOf } from '../loss/loss.ts';
import { isInside } from '../paths.ts';
import { isTemporary } from '../places.ts';
import { search } from '../selection.ts';

export interface Stakes {
  /** They exist, and are not temp files. */
  paths: string[];
  discards: Discard[];
  deletes: boolean;
  /** False if there may be more: a path is unknown or remote, or a listing was cut short. */
  complete: boolean;
}

function mayLose(effect: Delete | Write, { effects }: Call): boolean {
  // A file tool's edit names the text that it replaces. A program's, such as `sed -i`, can empty the file.
  if (effect.kind === 'write') return effect.change === 'replace' || (effect.change === 'edit' && !!effect.invocation);
  const { movedTo } = effect;
  if (movedTo === undefined) return true;
  // What is moved and then deleted is still at its old path when the snapshot is taken.
  return effects.some(
    (other) =>
      other.kind === 'delete' && !other.movedTo && (isInside(movedTo, other.path) || isInside(other.path, movedTo)),
  );
}

/** A copy into a folder that exists replaces only the files of the same name. */
function replacedIn(folder: string, source: string, { disk }: Call): { paths: string[]; complete: boolean } {
  const counterpart = (path: string): string => folder + path.slice(source.length);
  const { paths, complete } = search(source, disk, ({ path }) => {
    const kind = disk.kindOf(counterpart(path));
    return { take: kind !== 'folder', descend: kind === 'folder' };
  });
  return { paths: paths.map(counterpart), complete };
}

export function stakesOf(call: Call): Stakes {
  const { disk, places } = call;
  const stakes: Stakes = { paths: [], discards: [], deletes: false, complete: true };
  for (const effect of call.effects) {
    if (effect.kind === 'discard' && !isTemporary(effect.path, places)) stakes.discards.push(effect);
    if ((effect.kind !== 'delete' && effect.kind !== 'write') || !mayLose(effect, call)) continue;
    if (!effect.known || effect.remote !== undefined) {
      stakes.complete = false;
      continue;
    }
    const isMerge = effect.kind === 'write' && effect.copyOf && disk.kindOf(effect.path) === 'folder';
    const { paths, complete } = isMerge
      ? replacedIn(effect.path, effect.copyOf as string, call)
      : pathsOf(effect, call);
    stakes.complete &&= complete || isTemporary(effect.path, places);
    const takesFolders = effect.kind === 'delete' && effect.recursive;
    for (const path of paths) {
      const kind = isTemporary(path, places) ? undefined : disk.kindOf(path);
      if (!kind || kind === 'device' || (kind === 'folder' && !takesFolders)) continue;
      stakes.paths.push(path);
      stakes.deletes ||= effect.kind === 'delete';
    }
  }
  return stakes;
}
