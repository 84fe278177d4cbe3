// A write or delete, taken apart into the files that it changes. `rm -r`, `cp -r` and `find -exec` name only a folder.
import type { Call } from './call.ts';
import type { Disk } from './disk.ts';
import type { Delete, Write } from './effects/effect.ts';
import type { Install } from './effects/installs/install.ts';
import type { Match } from './guard.ts';
import { remembered } from './once.ts';
import { baseName, displayPath, isInside, upwardsFrom } from './paths.ts';
import { isTemporary } from './places.ts';
import { type Selection, search } from './selection.ts';
import { matchesText } from './shell/globs.ts';
import { shown } from './text.ts';

export type Change = Write | Delete;

/** For a rule's `on`. */
export const CHANGES: Change['kind'][] = ['write', 'delete'];

const MAX_PATHS_LOOKED_AT = 5000;
const SAMPLES = /\/(?:node_modules|_{0,2}(?:test-?)?fixtures?_{0,2}|testdata|tests?|examples?|templates?)\//;

function filesFrom(start: string, disk: Disk): string[] {
  let seen = 0;
  return search(start, disk, ({ kind }) => ({ take: kind !== 'folder', descend: ++seen < MAX_PATHS_LOOKED_AT })).paths;
}

function reachesInside(effect: Change, disk: Disk): boolean {
  if (!effect.known) return false;
  if (effect.selection) return true;
  if (effect.kind === 'write') return effect.recursive && effect.copyOf !== undefined && effect.change === 'replace';
  return effect.recursive && disk.kindOf(effect.path) === 'folder';
}

const selected = new WeakMap<Selection, Set<string>>();

function selects(selection: Selection, path: string, recursive: boolean): boolean {
  const { names } = selection;
  return (recursive ? upwardsFrom(path) : [path]).some((step) => {
    // The name alone mostly says no, and spares the search.
    if (names.length > 0 && !names.some((glob) => matchesText(glob.toLowerCase(), baseName(step).toLowerCase())))
      return false;
    return remembered(selected, selection, () => new Set(selection.list().paths)).has(step);
  });
}

function changesAt(place: string, effect: Change, { disk }: Call): Change[] {
  const single = (path: string) => ({ path, named: path, selection: undefined, recursive: false });
  if (effect.kind === 'write' && effect.copyOf !== undefined && !effect.selection) {
    const source = effect.copyOf;
    return filesFrom(source + place.slice(effect.path.length), disk).map((copyOf) => ({
      ...effect,
      ...single(effect.path + copyOf.slice(source.length)),
      change: 'replace',
      folder: false,
      copyOf,
      content: () => disk.text(copyOf),
    }));
  }
  const { selection } = effect;
  return filesFrom(place, disk)
    .filter((path) => !selection || selects(selection, path, effect.recursive))
    .map((path) => ({ ...effect, ...single(path), content: undefined }));
}

/**
 * Puts `judge` to the change itself and, if it reaches into a folder, to each file that it changes at one of `places`.
 * Those may end in a pattern. Only they are looked at, so deleting `node_modules` costs no walk.
 */
export function judgeChange(
  effect: Change,
  call: Call,
  places: (folder: string) => string[],
  judge: (change: Change, call: Call) => Match,
): Match {
  if (effect.remote) return false;
  const whole = !effect.selection && judge(effect, call);
  if (whole || !reachesInside(effect, call.disk)) return whole;
  // A plain change at or under a place has been judged as a whole.
  const reached = places(effect.path).filter((place) => effect.selection || isInside(place, effect.path));
  const starts = new Set(reached.map((place) => place.replace(/\/[^/]*\*.*$|\/$/, '')));
  for (const start of starts) {
    const place = isInside(effect.path, start) ? effect.path : start;
    for (const change of isInside(place, effect.path) ? changesAt(place, effect, call) : []) {
      const match = judge(change, call);
      if (match) return match;
    }
  }
  return false;
}

/** It only makes a folder, or deletes what is not there. */
export const isIdle = (change: Change, { disk }: Call): boolean =>
  change.kind === 'write'
    ? change.folder === true && change.copyOf === undefined
    : change.known && disk.kindOf(change.path) === undefined;

export const changesItsFolder = ({ into, implicit, invocation, options }: Install): boolean =>
  into === 'project' && !implicit && !invocation.remote && !options.has('--dry-run');

/** In a temp folder or among a project's samples, a file with a telling name is only an exhibit. */
export const isExhibit = (path: string, { places }: Call): boolean =>
  isTemporary(path, places) ||
  (isInside(path, places.project) && !path.includes('/.git/') && SAMPLES.test(path.slice(places.project.length)));

/** The file's whole text afterwards: empty once deleted, and nothing if it cannot be told. */
export function textAfter(change: Change, { disk, unknowns }: Call): string | undefined {
  if (change.kind === 'delete') return '';
  const keepsText = change.change === 'attributes' || (change.change === 'create' && disk.kindOf(change.path));
  if (keepsText) return disk.text(change.path);
  const text = change.content?.() ?? ((change.copyOf ?? change.linkTo) ? disk.after.text(change.path) : undefined);
  return text && unknowns.reveal(text);
}

export const describePath = (path: string, { unknowns, places }: Call): string =>
  shown(unknowns.show(displayPath(path, places)));

/** `This deletes ~/.zshrc`, to be completed. */
export function describeChange(change: Change, call: Call): string {
  const exists = call.disk.kindOf(change.path) !== undefined;
  const verb = change.kind === 'delete' ? 'removes' : exists ? 'changes' : 'creates';
  return `This ${verb} ${describePath(change.named, call)}`;
}
