// parapet rescan, and parapet trees.
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { Context } from '../call.ts';
import { statOf } from '../files.ts';
import { isMalware, specOf } from '../supply-chain/packages.ts';
import { obstacleOf } from '../supply-chain/watch/contents.ts';
import { coverageOf } from '../supply-chain/watch/coverage.ts';
import { choices, projects, results } from '../supply-chain/watch/records.ts';
import {
  folderName,
  headline,
  malwareLine,
  markReported,
  type Standing,
  standings,
} from '../supply-chain/watch/summary.ts';
import {
  FOLDERS_IN_FULL,
  findTrees,
  keyOfTree,
  type Tree,
  treesIn,
  treesOfProject,
} from '../supply-chain/watch/trees.ts';
import { otherWorker } from '../supply-chain/watch/turn.ts';
import { knownTrees, rescan } from '../supply-chain/watch/worker.ts';
import { counted, shown } from '../text.ts';
import { isoOf } from '../times.ts';
import { contextHere } from './context.ts';
import { ago, hanging, table } from './layout.ts';
import { realPath, refuseUnknownSubcommand } from './options.ts';
import { CommandError, EXIT, examples, paint, print, printJson, progress } from './output.ts';

interface Options {
  due?: boolean;
  json?: boolean;
}

function linesOf({ tree, result, malware, news }: Standing, { places }: Context): string[] {
  const { findings = [], failure, packages = 0, unasked = 0 } = result ?? {};
  const size = counted(packages, 'package') + (unasked > 0 ? ` (and ${unasked} private, git or URL, not sent)` : '');
  const verdict = findings.length > 0 ? paint('yellow', counted(findings.length, 'finding')) : paint('green', 'clean');
  const state = failure ? `${paint('red', 'not scanned')}: ${shown(failure, 200)}` : `${size}, ${verdict}`;
  const rows = findings.map((finding) => [
    `  ${shown(specOf(finding))}`,
    paint(isMalware(finding.id) ? 'red' : 'yellow', shown(finding.id)),
    news.includes(finding) ? 'new' : '',
  ]);
  const alarm = malware.length > 0 ? [hanging('  ', malwareLine(tree.folder, malware, places))] : [];
  return [`${paint('bold', folderName(tree.folder, places))} (${tree.kind}): ${state}`, ...table(rows), ...alarm];
}

async function scanAndShow(context: Context, only: (tree: Tree) => boolean, json?: boolean): Promise<void> {
  const { places } = context;
  const onTree = (tree: Tree, done: number, total: number): void =>
    progress(`Scanning ${done + 1} of ${total}: ${folderName(tree.folder, places)}`);
  progress('Looking for dependency trees');
  const scanned = await rescan(context, { env: process.env, only, onTree }).finally(() => progress(''));
  if (!scanned)
    throw new CommandError(
      `Another rescan is running (process ${otherWorker(places.state)}). Try again when it has finished.`,
    );
  const all = standings(places.state)
    .filter(({ tree }) => only(tree))
    .sort((a, b) => a.tree.folder.localeCompare(b.tree.folder));
  if (all.some(({ result, news, malware }) => result?.failure || news.length + malware.length > 0))
    process.exitCode = EXIT.problem;
  if (json) {
    printJson(
      all.map(({ result, news }) => {
        const { folder, kind, packages, unasked, failure = null, findings = [] } = result ?? {};
        const marked = findings.map((finding) => ({
          ...finding,
          malware: isMalware(finding.id),
          new: news.includes(finding),
        }));
        return { folder, kind, packages, unasked, failure, findings: marked };
      }),
    );
  } else print(...all.flatMap((standing) => linesOf(standing, context)), hanging('', headline(all, places)));
  // A scheduled run's output may reach nobody, so its findings are still news at the next start.
  if (process.stdout.isTTY) markReported(places.state, all);
}

async function rescanNow({ due, json }: Options): Promise<void> {
  const context = contextHere();
  const { state, project, home } = context.places;
  if (due) return void (await rescan(context, { env: process.env }));
  if (treesOfProject(project, home, FOLDERS_IN_FULL).length > 0) projects.write(state, project, { path: project });
  await scanAndShow(context, () => true, json);
}

function list({ json }: Options): void {
  const context = contextHere();
  const { places } = context;
  const found = [...treesOfProject(places.project, places.home, FOLDERS_IN_FULL), ...knownTrees(context)];
  const trees = [...new Map(found.map((tree) => [keyOfTree(tree), tree])).values()]
    .sort((a, b) => a.folder.localeCompare(b.folder))
    .map((tree) => {
      const { scannedAt, failure } = results.read(places.state, keyOfTree(tree)) ?? {};
      const { folder, kind, lockfiles, manifests } = tree;
      return {
        folder,
        kind,
        files: [...lockfiles, ...manifests],
        coverage: coverageOf(tree, places.state),
        scannedAt,
        failure,
      };
    });
  if (json) {
    printJson(trees.map(({ scannedAt, ...tree }) => ({ ...tree, scannedAt: isoOf(scannedAt) })));
    return;
  }
  const rows = trees.map(({ folder, kind, coverage, scannedAt, failure }) => {
    const scanning = failure
      ? paint('red', `not scanned: ${shown(failure)}`)
      : scannedAt
        ? `scanned ${ago(scannedAt)}`
        : 'not scanned yet';
    return [
      folderName(folder, places),
      kind,
      { scan: scanning, ignore: paint('dim', 'ignored'), uncovered: paint('yellow', 'nothing scans it') }[coverage],
    ];
  });
  print(...(rows.length > 0 ? table(rows) : ['No dependency trees are known.']));
}

/** Those under a folder, or the one that a file belongs to. */
function treesAt(path: string): Tree[] {
  if (!statOf(path)) throw new CommandError(`${shown(path)} does not exist.`, EXIT.usage);
  const holds = ({ folder, lockfiles, manifests }: Tree): boolean =>
    [...lockfiles, ...manifests].some((name) => join(folder, name) === path);
  const trees = statOf(path)?.isDirectory() ? findTrees(path, FOLDERS_IN_FULL) : treesIn(dirname(path)).filter(holds);
  if (trees.length === 0) throw new CommandError(`There is no dependency tree at ${shown(path)}.`, EXIT.usage);
  return trees;
}

async function scan(path: string, { json }: Options): Promise<void> {
  const context = contextHere();
  const { places } = context;
  const found = treesAt(path);
  for (const tree of found.filter(obstacleOf)) {
    console.error(`${folderName(tree.folder, places)} (${tree.kind}) cannot be scanned: ${obstacleOf(tree)}.`);
    process.exitCode = EXIT.problem;
  }
  const chosen = found.filter((tree) => !obstacleOf(tree));
  for (const { folder, kind } of chosen)
    choices.write(places.state, keyOfTree({ folder, kind }), { folder, kind, choice: 'scan' });
  const keys = new Set(chosen.map(keyOfTree));
  if (keys.size > 0) await scanAndShow(context, (tree) => keys.has(keyOfTree(tree)), json);
  else if (json) printJson([]);
}

function ignore(path: string, { json }: Options): void {
  const { places } = contextHere();
  // A folder never takes a tree out of the scans: that needs the tree's own file.
  const isFolder = statOf(path)?.isDirectory();
  const chosen = treesAt(path)
    .filter((tree) => !isFolder || coverageOf(tree, places.state) !== 'scan')
    .map(({ folder, kind }) => ({ folder, kind }));
  if (chosen.length === 0)
    throw new CommandError(`Every tree at ${shown(path)} is scanned. To stop scanning one, name its lockfile.`);
  for (const tree of chosen) choices.write(places.state, keyOfTree(tree), { ...tree, choice: 'ignore' });
  if (json) printJson(chosen);
  else print(...chosen.map(({ folder, kind }) => `Ignoring ${folderName(folder, places)} (${kind}).`));
}

export function register(program: Command): void {
  program
    .command('rescan')
    .description('scan every known dependency tree for malware and vulnerabilities')
    .option('--due', 'only the trees that are due, and print nothing: what a session starts')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      `\nExits 1 for malware, a new finding or a tree that was not scanned.\n${examples('parapet rescan')}`,
    )
    .action(rescanNow);
  const trees = program
    .command('trees')
    .description('list dependency trees, and choose which are scanned')
    .hook('preSubcommand', refuseUnknownSubcommand)
    .addHelpText('after', examples('parapet trees', 'parapet trees scan services/api', 'parapet trees ignore docs'));
  trees
    .command('list', { isDefault: true })
    .description('list the known trees')
    .option('--json', 'print JSON')
    .action(list);
  const choosing = (name: string, description: string): Command =>
    trees
      .command(name)
      .description(description)
      .argument('<path>', 'a folder, or a lockfile or manifest', realPath)
      .option('--json', 'print JSON');
  choosing('scan', 'scan these trees now, and at every rescan').action(scan);
  choosing('ignore', 'stop reporting that nothing scans these trees').action(ignore);
}
