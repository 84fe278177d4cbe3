// What a session start says about the fingerprints. It takes first baselines, and accepts nothing else but an upgrade.
import type { Environment } from '../event.ts';
import { displayPath } from '../paths.ts';
import type { Places } from '../places.ts';
import { aFewOf, counted, shown } from '../text.ts';
import { type Change, knownInstalls, readBaseline } from './baseline.ts';
import { accept, type Inspection, type Inspector, inspect } from './inspect.ts';
import { MAX_FILES_IN_A_FOLDER } from './scan.ts';
import { installPart } from './watched.ts';

const TITLES = { machine: 'your own files', project: 'this project', install: "Parapet's code" };
const NAMED_AT_MOST = 5;

const namesOf = (paths: string[], places: Places): string =>
  aFewOf(
    paths.map((path) => displayPath(path, places)),
    NAMED_AT_MOST,
  );

function changeSentences(changes: Change[], places: Places): string[] {
  return (['changed', 'added', 'removed'] as const).flatMap((kind) => {
    const paths = changes.filter(({ change }) => change === kind).map(({ path }) => path);
    if (paths.length === 0) return [];
    return `${counted(paths.length, 'file')} ${kind} since the last baseline: ${namesOf(paths, places)}.`;
  });
}

/** What keeps a part from being compared in full. */
export function troublesOf({ part, state, now }: Inspection, places: Places): string[] {
  const lost = `The baseline of ${TITLES[part.kind]} is ${state}, so changes there cannot be seen. Once a person has checked the files, \`parapet integrity accept\` takes a new one.`;
  const crowded = `Only the first ${MAX_FILES_IN_A_FOLDER} files are fingerprinted in ${namesOf(now.crowded, places)}. Narrow it with the policy key integrity.ignore.`;
  return [...(state === 'missing' || state === 'damaged' ? [lost] : []), ...(now.crowded.length > 0 ? [crowded] : [])];
}

function upgradeSentences({ part, state, baseline, release }: Inspection, places: Places): string[] {
  if (part.kind !== 'install' || (state !== 'other-release' && state !== 'never-taken')) return [];
  // A plugin's new release arrives in a new folder.
  const [latest] = knownInstalls(places.state);
  const earlier = baseline ?? (latest ? readBaseline(places.state, installPart(latest)) : undefined);
  if (typeof earlier !== 'object') return [];
  if (earlier.release === release) return [`Parapet now runs from ${shown(displayPath(part.folder, places))}.`];
  return [`Parapet went from version ${shown(earlier.release ?? '?')} to ${shown(release ?? '?')}.`];
}

function firstBaselineSentences(inspections: Inspection[], places: Places): string[] {
  const taken = inspections.filter(({ state, part }) => state === 'never-taken' && part.kind !== 'install');
  if (taken.length === 0) return [];
  // Whatever a fresh clone brought along is about to count as accepted, so it is named this once.
  const brought = taken.flatMap(({ part, now }) => (part.kind === 'project' ? [...now.files.keys()] : []));
  const named = brought.filter((path) => !path.endsWith('/.git/config')).sort();
  const including = named.length > 0 ? `, including ${namesOf(named, places)}` : '';
  return [`Took the first baseline of ${taken.map(({ part }) => TITLES[part.kind]).join(' and ')}${including}.`];
}

export async function integrityReport(inspector: Inspector, env: Environment, install?: string): Promise<string[]> {
  const { places, rehearsal } = inspector;
  const inspections = await inspect(inspector, env, install ? [install] : undefined);
  const news = [
    ...firstBaselineSentences(inspections, places),
    ...inspections.flatMap((inspection) => upgradeSentences(inspection, places)),
  ];
  const fresh = inspections.filter(({ state }) => state === 'never-taken' || state === 'other-release');
  if (!rehearsal) for (const inspection of fresh) accept(places.state, inspection);
  const changes = changeSentences(
    inspections.flatMap((inspection) => inspection.changes),
    places,
  );
  const next = 'See `parapet integrity diff`; if all is expected, a person runs `parapet integrity accept`.';
  const lines = [
    ...(changes.length > 0 ? [[...changes, next].join(' ')] : []),
    ...inspections.flatMap((inspection) => troublesOf(inspection, places)),
    ...(news.length > 0 ? [news.join(' ')] : []),
  ];
  const total = inspections.reduce((sum, { now }) => sum + now.files.size, 0);
  return lines.length > 0 ? lines : [`${counted(total, 'file')} unchanged.`];
}
