// `parapet integrity`, and `parapet fired` for the user's other hooks.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { structuredPatch } from 'diff';
import { Disk } from '../disk.ts';
import { recordFired } from '../hook-fired-log.ts';
import type { Change } from '../integrity/baseline.ts';
import { accept, everyInstall, type Inspection, inspect } from '../integrity/inspect.ts';
import { troublesOf } from '../integrity/report.ts';
import { displayPath, expandHome, isInside } from '../paths.ts';
import { type Places, placesOf } from '../places.ts';
import { counted, shown } from '../text.ts';
import { contextHere, sessionHere } from './context.ts';
import { refuseUnknownSubcommand } from './options.ts';
import { CommandError, EXIT, examples, paint, print, printJson } from './output.ts';

interface Review {
  places: Places;
  inspections: Inspection[];
  isChosen(path: string): boolean;
  changes: Change[];
}

const COLOURS = { added: 'green', changed: 'yellow', removed: 'red' } as const;
const NONE_OF_THOSE = 'No watched file at those paths has changed. `parapet integrity` lists the changes.';
const DIFF_TIMEOUT_MS = 3000;
// A payload may sit far to the right, out of sight in an editor, so lines are not cut short.
const LONGEST_LINE = 1_000_000;

async function review(names: string[]): Promise<Review> {
  const context = contextHere();
  const { places } = context;
  const inspections = await inspect(context, process.env, everyInstall(places.state));
  const disk = new Disk();
  const wanted = names
    .map((name) => resolve(expandHome(name, places.home)))
    .flatMap((path) => [path, disk.resolve(path, false)]);
  const isChosen = (path: string): boolean =>
    names.length === 0 || names.includes(path) || wanted.some((top) => isInside(path, top));
  const changes = inspections.flatMap((inspection) => inspection.changes).filter(({ path }) => isChosen(path));
  return { places, inspections, isChosen, changes };
}

const headingOf = ({ change, path }: Change, places: Places): string =>
  `${paint(COLOURS[change], change.padEnd(7))}  ${shown(displayPath(path, places), 500)}`;

function diffOf({ change, before, after }: Change): string[] {
  const [old, now] = [change === 'added' ? '' : before, change === 'removed' ? '' : after];
  if (old === undefined || now === undefined)
    return ["(No text is kept of Parapet's code, or of binary or large files.)"];
  if (old === now)
    return [change === 'changed' ? '(Only a masked secret, the encoding or the executable bit differs.)' : '(Empty.)'];
  const hunks = structuredPatch('', '', old, now, '', '', { context: 2, timeout: DIFF_TIMEOUT_MS })?.hunks;
  if (!hunks) return ['(Too much differs to show line by line.)'];
  return hunks
    .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
    .map((line) => shown(line, LONGEST_LINE));
}

const paintDiff = (line: string): string => paint(line[0] === '+' ? 'green' : line[0] === '-' ? 'red' : 'dim', line);

async function show(names: string[], json: boolean, withDiff: boolean): Promise<void> {
  const { places, inspections, changes } = await review(names);
  const problems = inspections.flatMap((inspection) => troublesOf(inspection, places));
  const hasBaseline = inspections.some(({ state }) => state !== 'never-taken');
  if (!withDiff && changes.length + problems.length > 0) process.exitCode = EXIT.problem;
  if (json) {
    const rows = changes.map((row) => ({
      path: row.path,
      change: row.change,
      diff: withDiff ? diffOf(row) : undefined,
    }));
    return printJson({ hasBaseline, changes: rows, problems });
  }
  for (const change of changes)
    print(headingOf(change, places), ...(withDiff ? [...diffOf(change).map(paintDiff), ''] : []));
  print(...problems);
  if (!hasBaseline)
    print('There is no baseline yet. The next session start takes one, and so does `parapet integrity accept`.');
  else if (changes.length > 0)
    print(
      `${withDiff ? '' : '`parapet integrity diff` shows how. '}If all is expected, run \`parapet integrity accept\`.`,
    );
  else if (problems.length === 0)
    print(names.length > 0 ? NONE_OF_THOSE : 'Nothing has changed since the last baseline.');
}

async function acceptChanges(names: string[], json: boolean): Promise<void> {
  const { places, inspections, isChosen, changes } = await review(names);
  if (names.length > 0 && changes.length === 0) throw new CommandError(NONE_OF_THOSE);
  // An upgrade is left for the next session start to announce.
  const isDue = ({ state }: Inspection): boolean =>
    state === 'compared' || (names.length === 0 && state !== 'other-release');
  const due = inspections.filter(isDue);
  for (const inspection of due) accept(places.state, inspection, isChosen);
  const baselinesTaken = due.filter(({ state }) => state !== 'compared').length;
  if (json) return printJson({ accepted: changes.map(({ path, change }) => ({ path, change })), baselinesTaken });
  print(...changes.map((change) => headingOf(change, places)));
  if (baselinesTaken > 0) print(`Took ${counted(baselinesTaken, 'new baseline')}.`);
  if (changes.length > 0 || baselinesTaken === 0) print(`Accepted ${counted(changes.length, 'change')}.`);
}

function fired(name: string): void {
  const { state, project } = placesOf(sessionHere(), new Disk());
  const sessionId = process.env.CLAUDE_CODE_SESSION_ID ?? '';
  recordFired(state, { host: 'cli', sessionId, event: 'external', project, guards: [name] });
}

export function register(program: Command): void {
  const integrity = program
    .command('integrity')
    .description('review changes to files that run by themselves')
    .hook('preSubcommand', refuseUnknownSubcommand)
    .addHelpText('after', examples('parapet integrity', 'parapet integrity diff', 'parapet integrity accept ~/.zshrc'));
  integrity
    .command('check', { isDefault: true })
    .description('list what was added, changed or removed; exits with 1 if anything was')
    .option('--json', 'print JSON')
    .action(({ json }) => show([], json, false));
  integrity
    .command('diff')
    .description('show the changes, with secrets masked')
    .argument('[paths...]', 'only these files or folders')
    .option('--json', 'print JSON')
    .action((names, { json }) => show(names, json, true));
  integrity
    .command('accept')
    .description('take the changes into the baseline')
    .argument('[paths...]', 'only these files or folders')
    .option('--json', 'print JSON')
    .action((names, { json }) => acceptChanges(names, json));
  program
    .command('fired')
    .description('record that one of your other hooks ran, for hook-freshness-audit')
    .argument('<name>', "the hook's name in the policy key freshness.hooks")
    .addHelpText('after', examples('parapet fired format-on-save'))
    .action(fired);
}
