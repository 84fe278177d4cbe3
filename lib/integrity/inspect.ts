// Holds each part against its baseline.
import * as v from 'valibot';
import type { Context } from '../call.ts';
import type { Environment } from '../event.ts';
import { readText, statOf } from '../files.ts';
import { matchesPath } from '../path-patterns.ts';
import { INSTALL_ROOT } from '../places.ts';
import { lenientStore } from '../store.ts';
import {
  acceptedFiles,
  type Baseline,
  type Change,
  changesSince,
  knownInstalls,
  readBaseline,
  writeBaseline,
} from './baseline.ts';
import { type Scan, scan } from './scan.ts';
import { installPart, type Part, type Root, VIEWS, watchedParts } from './watched.ts';

export type Inspector = Pick<Context, 'places' | 'policy' | 'loaded' | 'rehearsal'>;

export interface Inspection {
  part: Part;
  now: Scan;
  /** `other-release`: the baseline is of another version of Parapet, so its files are not compared. */
  state: 'compared' | 'never-taken' | 'missing' | 'damaged' | 'other-release';
  baseline?: Baseline;
  release?: string | undefined;
  changes: Change[];
}

const MAX_MOVED_ROOTS = 200;
const MOVED = lenientStore(1, v.object({ roots: v.array(v.object({ path: v.string(), view: v.picklist(VIEWS) })) }));

/** A session's variables can move settings elsewhere. Remembering where lets a terminal without them accept a change. */
function withRemembered(moved: Root[], { places, rehearsal }: Inspector): Root[] {
  const record = `${places.state}/watchers/moved-settings.json`;
  const remembered = MOVED.read(record)?.roots ?? [];
  const fresh = moved.filter(({ path }) => !remembered.some((root) => root.path === path) && statOf(path));
  const roots = [...fresh, ...remembered].slice(0, MAX_MOVED_ROOTS);
  if (fresh.length > 0 && !rehearsal) MOVED.write(record, { roots });
  return roots;
}

function releaseIn(folder: string): string | undefined {
  return /"version":\s*"([^"]+)"/.exec(readText(`${folder}/package.json`) ?? '')?.[1];
}

async function inspectPart(part: Part, { places, policy, loaded }: Inspector, env: Environment): Promise<Inspection> {
  const { ignore } = policy.integrity;
  const isIgnored = (path: string): boolean => ignore.length > 0 && matchesPath(ignore, path, places);
  // A repository must not choose which `git` and `crontab` run.
  const PATH = `${loaded.repoVariables.has('PATH') ? '' : (env.PATH ?? '')}:/usr/bin:/bin`;
  const now = await scan({ part, home: places.home, env: { HOME: places.home, PATH } }, isIgnored);
  const release = part.kind === 'install' ? releaseIn(part.folder) : undefined;
  const baseline = readBaseline(places.state, part);
  const seen = { part, now, release, changes: [] };
  if (typeof baseline === 'string') return { ...seen, state: baseline };
  if (release && release !== baseline.release) return { ...seen, baseline, state: 'other-release' };
  const changes = changesSince(baseline, now).filter(({ path }) => !isIgnored(path));
  return { ...seen, baseline, changes, state: 'compared' };
}

/** The user's files, the project's, and those of each copy of Parapet in `installs`. Changes no baseline. */
export function inspect(inspector: Inspector, env: Environment, installs = [INSTALL_ROOT]): Promise<Inspection[]> {
  const { machine, project, moved } = watchedParts(inspector, env);
  machine.roots.push(...withRemembered(moved, inspector));
  const parts = [machine, project, ...installs.map(installPart)];
  return Promise.all(parts.map((part) => inspectPart(part, inspector, env)));
}

/** The command line may be another copy of Parapet than the one that a host runs. */
export const everyInstall = (state: string): string[] =>
  [...new Set([INSTALL_ROOT, ...knownInstalls(state)])].filter((folder) => statOf(folder));

export function accept(state: string, inspection: Inspection, isChosen = (_path: string) => true): void {
  const { part, now, release, baseline } = inspection;
  writeBaseline(state, part, { release, files: acceptedFiles(baseline?.files ?? {}, now, isChosen) });
}
