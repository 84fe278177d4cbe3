// Scans the known trees again. Each result is saved as it arrives, so a worker that is killed loses nothing.
import { rmSync } from 'node:fs';
import { type Flagged, newSince } from '../../../security/audit-diff.ts';
import { alertOf } from '../../awaited.ts';
import type { Context, Start } from '../../call.ts';
import type { Environment } from '../../event.ts';
import { statOf, writeAtomically } from '../../files.ts';
import { messageOf } from '../../text.ts';
import { contextOf } from '../../verdict/judge.ts';
import { type NpmConfig, userNpmConfig } from '../npm-config.ts';
import { isMalware, keyOf } from '../packages.ts';
import { contentsOf, flaggedBy } from './contents.ts';
import { coverageOf, isDue, rootsOf } from './coverage.ts';
import { type Feed, openFeed } from './feeds.ts';
import { ownEnvironment } from './notices.ts';
import { baselines, choices, projects, type Result, reported, results, searches } from './records.ts';
import { headline, standings } from './summary.ts';
import { FOLDERS_IN_FULL, findTrees, keyOfTree, stampOf, type Tree, treeAt, treesOfProject } from './trees.ts';
import { inTurn } from './turn.ts';

type Owned = Tree & { project: string };

export interface Run {
  env: Environment;
  /** Which trees to scan. Without it, those that are due. */
  only?(tree: Tree): boolean;
  onTree?(tree: Tree, done: number, total: number): void;
}

/** Every tree of the projects that were seen, of the roots, and of earlier scans and choices. */
export function knownTrees(context: Context): Owned[] {
  const { state, home } = context.places;
  const ownedBy = (project: string, trees: Tree[]): Owned[] => trees.map((tree) => ({ ...tree, project }));
  const still = (place: Pick<Owned, 'kind' | 'folder'>, project: string): Owned[] =>
    ownedBy(project, [treeAt(place) ?? []].flat());
  const underRoots = rootsOf(context).flatMap((root) => findTrees(root, FOLDERS_IN_FULL));
  // Later entries win, and know better whose project a tree is.
  const trees = [
    ...underRoots.map((tree) => ({ ...tree, project: tree.folder })),
    ...choices.all(state).values.flatMap((choice) => still(choice, choice.folder)),
    ...results.all(state).values.flatMap((result) => still(result, result.project)),
    ...projects
      .all(state)
      .values.sort((a, b) => a.path.length - b.path.length)
      .flatMap(({ path }) => ownedBy(path, treesOfProject(path, home, FOLDERS_IN_FULL))),
  ];
  return [...new Map(trees.map((tree) => [keyOfTree(tree), tree])).values()];
}

function forgetWhatIsGone(state: string, trees: readonly Tree[]): void {
  const present = new Set(trees.map(keyOfTree));
  const [seen, stored] = [projects.all(state), results.all(state)];
  for (const { path } of seen.values) if (!statOf(path)) projects.remove(state, path);
  for (const key of stored.values.map(keyOfTree).filter((key) => !present.has(key))) {
    for (const shelf of [results, reported, baselines]) shelf.remove(state, key);
  }
  for (const { path } of [...seen.damaged, ...stored.damaged]) rmSync(path, { force: true });
}

/** A tree is scanned under its own project's policy, which may keep names private. */
function contextFor({ project }: Owned, context: Context, env: Environment): Context {
  return contextOf({ cwd: project, projectDir: project, env }, context.guards);
}

const identityOf = (finding: Flagged): string => `${keyOf(finding)} ${finding.id}`;

async function scanTree(tree: Owned, last: Result | undefined, context: Context, tools: Tools): Promise<Result> {
  const { folder, kind, project } = tree;
  const attempt = { folder, kind, project, stamp: stampOf(tree), triedAt: Date.now() };
  try {
    if (context.policy.guards['supply-chain-rescan-worker'] === 'off') throw new Error('its policy turns rescans off');
    const { npm, feed } = await tools.ready;
    const { askable, unasked, failure: unread } = await contentsOf(tree, context, tools.env, npm);
    const scan = await feed(askable, context);
    const unscanned = new Set(scan.unscanned.map(keyOf));
    const asked = new Set(askable.map(keyOf));
    // Only a full answer, or a lockfile that no longer holds the version, clears a finding.
    const kept = (last?.findings ?? []).filter((old) => (asked.has(keyOf(old)) ? unscanned.has(keyOf(old)) : unread));
    const findings = newSince([], [...flaggedBy(scan, askable), ...kept], identityOf);
    const failure = unread ?? scan.failure;
    const scannedAt = failure ? last?.scannedAt : attempt.triedAt;
    return { ...attempt, scannedAt, failure, packages: askable.length, unasked, findings };
  } catch (error) {
    return { packages: 0, unasked: 0, findings: [], ...last, ...attempt, failure: messageOf(error) };
  }
}

interface Tools {
  env: Environment;
  ready: Promise<{ npm: NpmConfig; feed: Feed }>;
}

async function scanAll(context: Context, { env, only, onTree }: Run, beat: () => void): Promise<Result[]> {
  const { state } = context.places;
  const trees = knownTrees(context);
  forgetWhatIsGone(state, trees);
  const uncovered = trees.filter((tree) => coverageOf(tree, state) === 'uncovered');
  searches.write(state, 'last', { at: Date.now(), roots: rootsOf(context), uncovered });
  const queue = trees
    .filter((tree) => coverageOf(tree, state) === 'scan')
    .map((tree) => ({ tree, last: results.read(state, keyOfTree(tree)) }))
    .filter(({ tree, last }) => (only ? only(tree) : isDue(tree, last, context.policy)))
    // Longest unscanned first, so that a quota goes round.
    .sort((a, b) => (a.last?.scannedAt ?? 0) - (b.last?.scannedAt ?? 0));
  const scanned: Result[] = [];
  let tools: Tools | undefined;
  for (const { tree, last } of queue) {
    beat();
    onTree?.(tree, scanned.length, queue.length);
    tools ??= { env, ready: userNpmConfig(env).then((npm) => ({ npm, feed: openFeed(env, npm) })) };
    const result = await scanTree(tree, last, contextFor(tree, context, env), tools);
    results.write(state, keyOfTree(tree), result);
    const added = newSince((last?.findings ?? []).map(identityOf), result.findings, identityOf);
    if (added.some(({ id }) => isMalware(id))) writeAtomically(alertOf(state), '');
    scanned.push(result);
  }
  return scanned;
}

/** The results of this run, or nothing if another worker is running. */
export const rescan = (context: Context, run: Run): Promise<Result[] | undefined> =>
  inTurn(context.places.state, (beat) => scanAll(context, run, beat));

export async function scanAndWait(start: Start): Promise<string[]> {
  const { state, project } = start.places;
  projects.write(state, project, { path: project });
  const scanned = await rescan(start, { env: ownEnvironment(start.event.env, start) });
  return [scanned ? headline(standings(state), start.places) : 'supply chain: another rescan is running'];
}
