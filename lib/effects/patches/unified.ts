// Unified diffs, as `patch` and `git apply` apply them.
import { basename, join } from 'node:path';
import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from 'diff';
import { GIT_OPTIONS } from '../../git/command.ts';
import { Unreadable } from '../../limits.ts';
import { absolute, upwardsFrom } from '../../paths.ts';
import { type Arguments, parseArguments } from '../../shell/arguments.ts';
import { isLiteral, UNKNOWN } from '../../shell/unknowns.ts';
import { messageOf, shown } from '../../text.ts';
import { edited } from '../edited.ts';
import type { Program, Recorder } from '../program.ts';
import { addedLines } from './apply-patch.ts';

const SYMLINK_MODE = '120000';
// How many lines of context `patch` lets differ.
const FUZZ = 2;

const under = (folder: string, path: string): string => absolute(path, folder);

const stripped = (name: string, parts: string): string =>
  parts === '0' ? name : name.split(/\/+/).slice(Number(parts)).join('/');

/** The text of a diff in a file, or on standard input. Empty if it cannot be told. */
function diffText(file: string, folder: string, record: Recorder): string {
  if (file === '-') return record.unknowns.reveal(record.invocation.input ?? '');
  record.read(under(folder, file), { use: 'load' });
  return record.unknowns.reveal(record.disk.text(record.target(under(folder, file)).path) ?? '');
}

/** Sets each hunk's line counts to what follows it, as `git apply --recount` does. */
const recounted = (diff: string): string =>
  diff.replace(
    /^@@ -(\d+)\S* \+(\d+)\S* @@.*\n((?:(?!--- .*\n\+\+\+ )(?:[ +\\-].*)?\r?\n)*)/gm,
    (_, before: string, after: string, body: string) => {
      const count = (lines: RegExp): number => body.match(lines)?.length ?? 0;
      return `@@ -${before},${count(/^[ \n-]/gm)} +${after},${count(/^[ \n+]/gm)} @@\n${body}`;
    },
  );

function filesIn(diff: string, args: Arguments): StructuredPatch[] {
  try {
    const files = parsePatch(args.has('--recount') ? recounted(diff) : diff);
    return args.has('-R', '--reverse') ? files.map((file) => reversePatch(file)) : files;
  } catch (error) {
    throw new Unreadable(
      'input/unreadable-patch',
      `The diff cannot be checked: ${shown(messageOf(error))}. Correct it, or edit the files directly.`,
    );
  }
}

function recordFile(file: StructuredPatch, pathOf: (name: string) => string, record: Recorder, output?: string): void {
  const path = (name: string | undefined, absent = false): string | undefined =>
    absent || name === undefined || name === '/dev/null' ? undefined : pathOf(name);
  const oldPath = path(file.oldFileName, file.isCreate);
  const newPath = path(file.newFileName, file.isDelete);
  if (newPath === undefined) {
    if (oldPath !== undefined) record.delete(oldPath);
    return;
  }
  const exists = (name: string): boolean => record.disk.kindOf(record.target(name).path) !== undefined;
  const moves = file.isRename || file.isCopy;
  // `--- a.orig` and `+++ a` both mean the one file of the two that is there.
  const source = oldPath !== undefined && (moves || (!exists(newPath) && exists(oldPath))) ? oldPath : newPath;
  const destination = output ?? (moves ? newPath : source);
  const resolved = record.target(source).path;
  const fragment = addedLines(file.hunks.flatMap(({ lines }) => lines));
  const content = edited(exists(source) ? record.disk.textNow(resolved) : () => '', (text) => {
    const result = file.hunks.length > 0 || file.isGit ? applyPatch(text, file, { fuzzFactor: FUZZ }) : false;
    return result === false || file.isBinary ? undefined : result;
  });
  if (file.newMode === SYMLINK_MODE) record.write(destination, { linkTo: fragment.trimEnd() });
  else if (destination !== source) record.write(destination, { content, fragment, copyOf: resolved });
  else record.write(destination, { change: exists(source) ? 'edit' : 'replace', content, fragment });
  if (file.isRename) record.delete(source, { movedTo: record.target(destination).path });
}

/** A diff that another program makes may change anything in the folder. */
function recordUnread(diff: string, folder: string, record: Recorder): void {
  if (!isLiteral(diff)) record.write(`${folder}/${UNKNOWN}`, { change: 'edit' });
}

export const DIFF_APPLIERS: Program[] = [
  {
    names: 'patch',
    valued: `-p --strip -i --input -d --directory -o --output -r --reject-file -B --prefix -D --ifdef -F --fuzz -g --get
      -V --version-control -Y --basename-prefix -z --suffix`,
    switches: '--dry-run --reverse --check',
    effects(args, record) {
      const output = args.value('-o', '--output');
      if (args.has('--dry-run', '--check', '-C') || output === '-') return;
      const folder = args.value('-d', '--directory') ?? '.';
      const [named, patchFile = args.value('-i', '--input') ?? '-'] = args.operands;
      const strip = args.value('-p', '--strip');
      const diff = diffText(patchFile, folder, record);
      const files = filesIn(diff, args).filter(({ newFileName }) => newFileName !== undefined);
      for (const file of files) {
        const pathOf = (name: string): string =>
          under(folder, named ?? (strip ? stripped(name, strip) : basename(name)));
        recordFile(file, pathOf, record, output && under(folder, output));
      }
      if (named !== undefined && files.length === 0) {
        record.write(under(folder, output ?? named), { change: 'edit', fragment: diff });
      } else if (files.length === 0) recordUnread(diff, folder, record);
    },
  },
  {
    names: 'git',
    ...GIT_OPTIONS,
    effects(git, record) {
      if (git.operands[0] !== 'apply') return;
      const args = parseArguments(git.operands.slice(1), {
        valued: '-p -C --directory --include --exclude --whitespace --build-fake-ancestor',
        switches: '--cached --check --stat --numstat --summary --apply --reverse --recount',
      });
      if (args.has('--cached') || (args.has('--check', '--stat', '--numstat', '--summary') && !args.has('--apply')))
        return;
      const folder = record.target(git.values('-C').reduce(under, '.')).path;
      const top = upwardsFrom(folder).find((above) => record.disk.kindOf(join(above, '.git'))) ?? folder;
      for (const patchFile of args.operands.length > 0 ? args.operands : ['-']) {
        const diff = diffText(patchFile, folder, record);
        const files = filesIn(diff, args).filter(({ newFileName }) => newFileName !== undefined);
        if (files.length === 0) recordUnread(diff, under(folder, args.value('--directory') ?? '.'), record);
        for (const file of files) {
          // The names in git's own diffs start at the top of the work tree.
          const base = under(file.isGit ? top : folder, args.value('--directory') ?? '.');
          recordFile(file, (name) => under(base, stripped(name, args.value('-p') ?? '1') || name), record);
        }
      }
    },
  },
];
