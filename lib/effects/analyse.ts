// From what a tool is about to do, to the invocations and effects that guards judge.
import type { Analysis } from '../call.ts';
import type { Disk } from '../disk.ts';
import type { Action, ToolEvent } from '../event.ts';
import { expandHome } from '../paths.ts';
import { parseArguments, readingsOf } from '../shell/arguments.ts';
import { entryFor } from '../shell/names.ts';
import { isKnown, Unknowns } from '../shell/unknowns.ts';
import { walk } from '../shell/walk.ts';
import { ARCHIVERS } from './archives.ts';
import { CHANGERS, recordWrite } from './changers.ts';
import { applyEdits, edited } from './edited.ts';
import { EDITORS } from './editors.ts';
import { GIT } from './git.ts';
import { INSTALLERS } from './installs/index.ts';
import { PATCHERS, recordPatch } from './patch.ts';
import type { Program } from './program.ts';
import { READERS, recordSearch } from './readers.ts';
import { FileRecording, type Ledger, Recording } from './recording.ts';
import { INTERPRETERS } from './scripts/index.ts';
import { recordSocketRedirections, SENDERS } from './sends.ts';
import { STARTERS } from './starters.ts';

const rowsOf = new Map<string, Program[]>();
for (const row of [
  READERS,
  CHANGERS,
  ARCHIVERS,
  GIT,
  EDITORS,
  PATCHERS,
  INTERPRETERS,
  INSTALLERS,
  SENDERS,
  STARTERS,
].flat()) {
  for (const name of row.names.split(' ')) rowsOf.set(name, [...(rowsOf.get(name) ?? []), row]);
}

function recordInvocation(record: Recording): void {
  const { invocation, unknowns } = record;
  const { program, args, redirections } = invocation;
  // A program that cannot be told, given these very flags, is most likely `$RM`.
  const name = !isKnown(program) && /^-(?:rf|fr)$/.test(args[0] ?? '') ? 'rm' : program;
  for (const row of entryFor(rowsOf, name) ?? [])
    for (const reading of row.partial || row.disputed ? readingsOf(args, row) : [parseArguments(args, row)])
      row.effects(reading, record);
  if (redirections.length === 0) return;
  for (const { direction, descriptor, target } of redirections) {
    const text = (): string | undefined => (descriptor === 1 ? unknowns.reveal(invocation.output) : undefined);
    if (direction === 'read') record.read(target, { use: readsWithoutShowing(program) ? 'load' : 'print' });
    else recordWrite(record, target, text, direction === 'append');
  }
  recordSocketRedirections(record);
}

const readsWithoutShowing = (program: string): boolean => /^(?:|read|mapfile|wc|\w+sum)$/.test(program);

function recordTool(action: Action, record: FileRecording, home: string): void {
  const at = (path: string): string => expandHome(path, home);
  if (action.type === 'read') for (const path of action.paths) record.read(at(path));
  else if (action.type === 'search') {
    const globs = action.glob === undefined ? [] : [action.glob];
    for (const path of action.paths.length > 0 ? action.paths : ['.'])
      recordSearch(record, at(path), action.showsContent ? 'print' : 'list', globs);
  } else if (action.type === 'write') record.write(at(action.path), { content: () => action.content });
  else if (action.type === 'delete') record.delete(at(action.path));
  else if (action.type === 'patch') recordPatch(action.text, record);
  else if (action.type === 'edit') {
    const { edits } = action;
    const { path } = record.target(at(action.path));
    const before = record.disk.kindOf(path) ? record.disk.textNow(path) : () => '';
    const content = edits && edited(before, (text) => applyEdits(text, edits));
    record.write(at(action.path), { change: 'edit', content, fragment: edits?.map(({ to }) => to).join('\n') });
  }
}

export function analyse(
  { action, env }: ToolEvent,
  { cwd, home }: { cwd: string; home: string },
  disk: Disk,
): Analysis {
  const unknowns = new Unknowns();
  const ledger: Ledger = { effects: [], env, disk: disk.after, unknowns };
  const { effects } = ledger;
  if (action.type !== 'shell') {
    recordTool(action, new FileRecording(ledger, cwd), home);
    return { invocations: [], effects, unknowns, disk, printed: '' };
  }
  const { invocations, printed } = walk(action.command, cwd, {
    env,
    home,
    unknowns,
    disk: ledger.disk,
    observe: (invocation, run) => recordInvocation(new Recording(ledger, invocation, run)),
  });
  return { invocations, effects, unknowns, disk, printed };
}
