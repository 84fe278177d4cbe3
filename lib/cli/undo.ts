// `parapet undo`
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { Disk } from '../disk.ts';
import { filesOfAllHosts } from '../hosts/files.ts';
import { displayPath, isInside } from '../paths.ts';
import { INSTALL_ROOT, type Places } from '../places.ts';
import { projectPolicyPath } from '../policy/load.ts';
import { quote } from '../shell/quote.ts';
import { aFewOf, counted, messageOf, shown } from '../text.ts';
import { minuteOf } from '../times.ts';
import { planRestore, restore, type Step } from '../undo/restore.ts';
import { prune, type Shelved, shelfOf, shelved } from '../undo/shelf.ts';
import { readSnapshot, type Snapshot } from '../undo/snapshot.ts';
import { contextHere } from './context.ts';
import { CommandError, confirm, EXIT, examples, paint, print, printJson, progress, tell } from './output.ts';

interface Options {
  list?: boolean;
  all?: boolean;
  yes?: boolean;
  to?: string;
  json?: boolean;
}

const ROWS_AT_MOST = 30;

function sizeOf(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

function summaryOf({ id, time, project, cause, restored, leftOut, entries }: Snapshot) {
  const files = entries.filter(({ kind }) => kind !== 'folder').map(({ path }) => path);
  const bytes = entries.reduce((sum, entry) => sum + entry.bytes, 0);
  return { id, time: new Date(time).toISOString(), project, cause, restored, leftOut, bytes, files: files.sort() };
}

/** Newest first. One that is damaged is named and passed over. */
function* snapshotsOf(all: Shelved[], project: string | undefined): Generator<Snapshot> {
  for (const entry of all) {
    try {
      const snapshot = readSnapshot(entry);
      if (project === undefined || snapshot.project === project) yield snapshot;
    } catch (error) {
      tell(messageOf(error));
    }
  }
}

function rowOf(snapshot: Snapshot, places: Places): string {
  const { id, bytes, files, cause, restored } = summaryOf(snapshot);
  const names = files.map((path) => displayPath(path, places));
  const facts = `${minuteOf(snapshot.time)}  ${sizeOf(bytes).padStart(7)}  ${shown(cause, 30).padEnd(30)}`;
  return `${paint('bold', id)}  ${facts}  ${aFewOf(names, 1)}${restored ? paint('dim', ' (restored)') : ''}`;
}

function list(snapshots: Snapshot[], places: Places, { all, json }: Options): void {
  if (json) printJson(snapshots.map(summaryOf));
  else if (snapshots.length > 0) print(...snapshots.map((snapshot) => rowOf(snapshot, places)));
  else print(all ? 'There are no snapshots.' : 'This project has no snapshots. --all lists those of every project.');
}

function choose(all: Shelved[], id: string | undefined, project: string | undefined): Snapshot {
  if (id !== undefined) {
    const matches = all.filter((snapshot) => snapshot.id.startsWith(id));
    const [match] = matches;
    if (!match)
      throw new CommandError(
        `No snapshot has the id ${shown(id)}. It may have expired; see \`parapet undo --list --all\`.`,
      );
    if (matches.some((other) => other.id !== match.id))
      throw new CommandError(`Several snapshots' ids begin with '${shown(id)}'.`, EXIT.usage);
    return readSnapshot(match);
  }
  const waiting = all.filter(({ restored, origin }) => !restored && origin !== 'undo');
  // A call that was refused after all has left a snapshot with nothing to put back.
  for (const snapshot of snapshotsOf(waiting, project)) if (planRestore(snapshot).length > 0) return snapshot;
  throw new CommandError('There is nothing to undo here. `parapet undo --list --all` shows every snapshot.');
}

function preview({ id, time, cause, leftOut }: Snapshot, steps: Step[], places: Places): void {
  const rows = steps.slice(0, ROWS_AT_MOST).map(({ action, path, entry }) => {
    const name = `${shown(displayPath(path, places), 200)}${entry.kind === 'folder' ? '/' : ''}`;
    const link = entry.linkTo === undefined ? '' : ` -> ${shown(entry.linkTo)}`;
    return `  ${paint(action === 'create' ? 'green' : 'yellow', action.padEnd(7))}  ${name}${link}`;
  });
  print(`Snapshot ${paint('bold', id)}, saved ${minuteOf(time)} before: ${shown(cause, 200)}`, ...rows);
  if (steps.length > rows.length) print(`  and ${steps.length - rows.length} more (--json lists them all)`);
  if (leftOut.inGit > 0)
    print(`Left out: ${counted(leftOut.inGit, 'file')} that git has. \`git restore <path>\` brings them back.`);
  if (leftOut.tooLarge > 0) print(paint('red', `Not saved: ${counted(leftOut.tooLarge, 'file')} past the size limit.`));
  if (steps.some(({ action }) => action === 'replace')) print('What is replaced is saved first.');
}

function showProgress(done: number, total: number): void {
  if (done % 100 === 0 || done === total) progress(done === total ? '' : `Restoring ${done} of ${total}`);
}

// An agent may run this command, and an older policy or settings file may be a looser one.
function governsGuards(steps: Step[], places: Places): boolean {
  const hosts = filesOfAllHosts(places, process.env).map(({ path }) => path);
  const disk = new Disk();
  const governing = [places.state, projectPolicyPath(places), ...hosts].map((path) => disk.resolve(path));
  if (!isInside(places.project, INSTALL_ROOT)) governing.push(INSTALL_ROOT);
  const isGoverning = ({ path }: Step): boolean => governing.some((top) => isInside(path, top));
  return steps.some(isGoverning);
}

async function isApproved(steps: Step[], places: Places, { yes, json }: Options): Promise<boolean> {
  if (!yes) return !json && confirm('Restore?');
  if (process.stdin.isTTY || !governsGuards(steps, places)) return true;
  throw new CommandError(
    "This snapshot holds Parapet's or a host's settings, so a person must restore it in a terminal.",
  );
}

async function undo(id: string | undefined, options: Options): Promise<void> {
  if (options.list && (id || options.yes || options.to))
    throw new CommandError('--list restores nothing, so it takes no id, --yes or --to.', EXIT.usage);
  const { places, policy } = contextHere();
  prune(shelfOf(places.state), policy.undo);
  const all = shelved(shelfOf(places.state));
  const project = options.all ? undefined : places.project;
  if (options.list) return list([...snapshotsOf(all, project)], places, options);
  const snapshot = choose(all, id, project);
  const into = options.to ? new Disk().resolve(resolve(options.to)).replace(/^\/$/, '') : '';
  const steps = planRestore(snapshot, into);
  if (!options.json) preview(snapshot, steps, places);
  const isWanted = steps.length > 0 && (await isApproved(steps, { ...places, project: snapshot.project }, options));
  const done = isWanted ? await restore(snapshot, into, showProgress) : undefined;
  if (options.json) {
    const changes = (done?.steps ?? steps).map(({ action, path, entry }) => ({ action, path, kind: entry.kind }));
    return printJson({
      ...summaryOf(snapshot),
      restored: snapshot.restored || !!done,
      changes,
      savedAs: done?.savedAs,
    });
  }
  if (steps.length === 0) return print('Everything in it is already in place.');
  const again = `parapet undo ${snapshot.id}${into && ` --to ${quote(into)}`} --yes`;
  if (!done) return print(`Nothing was changed. \`${again}\` restores it.`);
  const back = done.savedAs ? ` \`parapet undo ${done.savedAs}\` brings back what was replaced.` : '';
  print(`Restored ${counted(done.steps.length, 'path')}.${back}`);
}

export function register(program: Command): void {
  program
    .command('undo')
    .description('bring back files that a call deleted, discarded or overwrote')
    .argument('[id]', "a snapshot's id, or the start of it (default: the latest loss in this project)")
    .option('-l, --list', 'list snapshots')
    .option('-a, --all', 'look in every project')
    .option('-y, --yes', 'restore without asking')
    .option('--to <folder>', 'restore under this folder instead of in place')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet undo', 'parapet undo --list', 'parapet undo 3f9a1c2e --yes'))
    .addHelpText('after', '\nExits with 1 when there is nothing to undo, or it could not be restored.')
    .action(undo);
}
