// The `*** Begin Patch` format, read as leniently as Codex applies it.
import { Unreadable } from '../../limits.ts';
import { shown } from '../../text.ts';
import { edited, linesOf, textOfLines } from '../edited.ts';
import type { Recorder } from '../program.ts';

interface Section {
  action: string;
  path: string;
  movedTo?: string;
  body: string[];
}

interface Hunk {
  /** The `@@` lines: each is looked for in turn, and the change comes after the last. */
  anchors: string[];
  before: string[];
  after: string[];
  atEnd?: boolean;
}

const HEADER = /^\*\*\* (Add File|Delete File|Update File|Move to):(.*)$/s;
const END_OF_FILE = '*** End of File';

const unreadable = (cause: string): Unreadable =>
  new Unreadable('input/unreadable-patch', `The patch cannot be checked: ${cause}. Send it again, well formed.`);

function sectionsOf(patch: string): Section[] {
  let lines = patch.trim().split(/\r?\n/);
  if (lines[0]?.startsWith('<<')) lines = lines.slice(1, -1).join('\n').trim().split('\n');
  if (lines[0]?.trim() !== '*** Begin Patch') throw unreadable('it does not begin with "*** Begin Patch"');
  if (lines.at(-1)?.trim() !== '*** End Patch') throw unreadable('it does not end with "*** End Patch"');
  const sections: Section[] = [];
  for (const [index, line] of lines.slice(1, -1).entries()) {
    const section = sections.at(-1);
    // An indented header could also be a line of context. Taking it for a header misses no file.
    const [, action, rest = ''] = HEADER.exec(line.trim()) ?? [];
    const path = rest.trim();
    if (action && !path) throw unreadable(`line ${index + 2} names no file`);
    if (action === 'Move to' && section?.action === 'Update File' && !section.movedTo) section.movedTo = path;
    else if (action && action !== 'Move to') sections.push({ action, path, body: [] });
    else if (!action && section && belongsTo(section, line)) section.body.push(line);
    else if (line.trim()) throw unreadable(`line ${index + 2} is out of place (${shown(line, 60)})`);
  }
  return sections;
}

function belongsTo({ action }: Section, line: string): boolean {
  if (action === 'Update File') return /^(?:[ +-]|@@|$)/.test(line) || line.trim() === END_OF_FILE;
  return action === 'Add File' && line.startsWith('+');
}

function hunksOf(body: readonly string[]): Hunk[] {
  let hunk: Hunk = { anchors: [], before: [], after: [] };
  const hunks = [hunk];
  for (const line of body) {
    if (line.startsWith('@@')) {
      if (hunk.before.length + hunk.after.length > 0) {
        hunk = { anchors: [], before: [], after: [] };
        hunks.push(hunk);
      }
      if (line.slice(2).trim()) hunk.anchors.push(line.slice(3));
    } else if (line.trim() === END_OF_FILE) hunk.atEnd = true;
    else {
      if (line[0] !== '+') hunk.before.push(line.slice(1));
      if (line[0] !== '-') hunk.after.push(line.slice(1));
    }
  }
  return hunks;
}

// An exact match anywhere wins over one that differs in blanks.
const LIKENESSES = [(line: string) => line, (line: string) => line.trimEnd(), (line: string) => line.trim()];

function find(lines: readonly string[], wanted: readonly string[], from: number): number {
  for (const plain of LIKENESSES) {
    for (let start = from; start + wanted.length <= lines.length; start++) {
      if (wanted.every((line, index) => plain(line) === plain(lines[start + index] ?? ''))) return start;
    }
  }
  return -1;
}

function applyHunks(text: string, hunks: readonly Hunk[]): string | undefined {
  const lines = linesOf(text);
  const pieces: string[][] = [];
  const appended: string[][] = [];
  let copied = 0;
  for (const { anchors, before, after, atEnd } of hunks) {
    let from = copied;
    for (const anchor of anchors) {
      from = find(lines, [anchor], from) + 1;
      if (from === 0) return undefined;
    }
    if (before.length === 0) {
      appended.push(after);
      continue;
    }
    const earliest = atEnd ? Math.max(from, lines.length - before.length) : from;
    let start = find(lines, before, earliest);
    // A blank line that only parts one section from the next is not in the file.
    if (start < 0 && before.at(-1) === '' && after.at(-1) === '') {
      before.pop();
      after.pop();
      start = find(lines, before, earliest);
    }
    if (start < 0) return undefined;
    pieces.push(lines.slice(copied, start), after);
    copied = start + before.length;
  }
  return textOfLines([...pieces, lines.slice(copied), ...appended].flat());
}

export const addedLines = (lines: readonly string[]): string =>
  textOfLines(lines.filter((line) => line[0] === '+').map((line) => line.slice(1)));

export function recordPatch(patch: string, record: Pick<Recorder, 'write' | 'delete' | 'disk' | 'target'>): void {
  for (const { action, path, movedTo, body } of sectionsOf(patch)) {
    const fragment = addedLines(body);
    if (action === 'Add File') record.write(path, { content: () => fragment });
    else if (action === 'Delete File') record.delete(path);
    else {
      const source = record.target(path).path;
      const destination = record.target(movedTo ?? path).path;
      const content = edited(record.disk.textNow(source), (text) => applyHunks(text, hunksOf(body)));
      if (destination === source) record.write(path, { change: 'edit', content, fragment });
      else {
        record.write(movedTo ?? path, { content, fragment, copyOf: source });
        record.delete(path, { movedTo: destination });
      }
    }
  }
}
