// What a session hears of the rescans, and the start of the worker.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { alertOf } from '../../awaited.ts';
import type { Context, Start } from '../../call.ts';
import type { Environment } from '../../event.ts';
import { remembered } from '../../once.ts';
import { INSTALL_ROOT, type Places } from '../../places.ts';
import { ownVariables } from '../../policy/load.ts';
import { aFewOf, counted } from '../../text.ts';
import { DAY_MS } from '../../times.ts';
import { isMalware } from '../packages.ts';
import { isDue, isOlder, rootsOf } from './coverage.ts';
import { projects, results, searches } from './records.ts';
import { findingName, folderName, headline, malwareLine, markReported, type Standing, standings } from './summary.ts';
import { FOLDERS_AT_START, type Tree, treesOfProject } from './trees.ts';
import { otherWorker } from './turn.ts';

const MOST_TREES = 3;

const searched = new WeakMap<Places, Tree[]>();

/** The project's trees, searched for once however many notices ask. */
export const treesAtStart = ({ places }: Start): Tree[] =>
  remembered(searched, places, () => treesOfProject(places.project, places.home, FOLDERS_AT_START));

/** The caller's environment without what the project set, which must not steer a scan of other projects. */
export function ownEnvironment(env: Environment, { loaded, places }: Context): Environment {
  const own = ownVariables(env, loaded).filter(([name]) => !name.endsWith('NODE_OPTIONS'));
  return { ...Object.fromEntries(own), HOME: places.home };
}

async function startWorker(start: Start): Promise<void> {
  const worker = spawn(process.execPath, [`${INSTALL_ROOT}/dist/start.cjs`, 'rescan', '--due'], {
    cwd: start.places.home,
    env: ownEnvironment(start.event.env, start),
    detached: true,
    stdio: 'ignore',
  });
  await once(worker, 'spawn');
  worker.unref();
}

function isSearchDue(start: Start, all: readonly Standing[]): boolean {
  const roots = rootsOf(start);
  if (roots.length + all.length === 0) return false;
  const last = searches.read(start.places.state, 'last');
  return !last || last.roots.join() !== roots.join() || isOlder(last.at, start.policy.supplyChain.rescan.everyHours);
}

function aFewLines(lines: string[], what: string): string[] {
  const more = lines.length - MOST_TREES;
  const rest = `${what} in ${counted(more, 'more tree')}: \`parapet rescan\` lists everything.`;
  return more > 0 ? [...lines.slice(0, MOST_TREES), rest] : lines;
}

function malwareLines(places: Places, all: readonly Standing[]): string[] {
  const infected = all.filter(({ malware }) => malware.length > 0);
  return aFewLines(
    infected.map(({ tree, malware }) => malwareLine(tree.folder, malware, places)),
    'MALWARE',
  );
}

function newsLines(all: readonly Standing[], places: Places): string[] {
  const lines = all.flatMap(({ tree, news }) => {
    const names = news.filter(({ id }) => !isMalware(id)).map(findingName);
    return names.length > 0 ? [`newly vulnerable in ${folderName(tree.folder, places)}: ${aFewOf(names)}`] : [];
  });
  return aFewLines(lines, 'new findings');
}

function ageOf(all: readonly Standing[], { policy }: Start): string {
  const oldest = Math.min(...all.map(({ result }) => (result?.failure ? Infinity : (result?.scannedAt ?? Infinity))));
  const age = Date.now() - oldest;
  const isStale = age > 2 * DAY_MS * Math.max(1, policy.supplyChain.rescan.everyHours / 24);
  return isStale ? `, as of ${Math.floor(age / DAY_MS)} days ago` : '';
}

export function answerAlert(places: Places): string[] {
  // Before the results are read, so that malware found in between raises it again.
  rmSync(alertOf(places.state), { force: true });
  return malwareLines(places, standings(places.state));
}

export async function reportAndRescan(start: Start): Promise<string[]> {
  const { places, policy, rehearsal } = start;
  const { state, project } = places;
  if (!rehearsal) rmSync(alertOf(state), { force: true });
  const all = standings(state, treesAtStart(start));
  const { damaged } = results.all(state);
  const workerIsOn = policy.guards['supply-chain-rescan-worker'] !== 'off';
  if (!rehearsal) {
    if (!projects.read(state, project)) projects.write(state, project, { path: project });
    const due = damaged.length > 0 || all.some(({ tree, result }) => isDue(tree, result, policy));
    if (workerIsOn && (due || isSearchDue(start, all)) && !otherWorker(state)) await startWorker(start);
    if (policy.guards['supply-chain-rescan'] === 'on') markReported(state, all);
  }
  const lost = damaged.length > 0 ? [`supply chain: ${counted(damaged.length, 'stored result')} cannot be read`] : [];
  if (all.length === 0) return lost;
  const first = headline(all, places) + ageOf(all, start) + (workerIsOn ? '' : '; rescans are off');
  return [first, ...lost, ...malwareLines(places, all), ...newsLines(all, places)];
}
