// What sed, awk and their kin have in common: they print their files changed, or change them in place.
import { isLiteral } from '../../shell/unknowns.ts';
import { edited } from '../edited.ts';
import type { Recorder } from '../program.ts';

export type Edit = (text: string) => string | undefined;

interface Filter {
  /** Present for an edit in place: the suffix of the backup, or empty for none. */
  inPlace?: string | undefined;
  /** The program. */
  fragment: string;
  /** What the program does to a text, if that can be told. */
  edit?: Edit | undefined;
}

export function recordFilter(files: readonly string[], record: Recorder, { inPlace, fragment, edit }: Filter): void {
  const { disk, unknowns, invocation } = record;
  const change: Edit = (text) => (isLiteral(text) && isLiteral(fragment) ? edit?.(text) : undefined);
  const named = files.filter((file) => file !== '-');
  if (inPlace === undefined) {
    for (const file of named) record.read(file);
    const output = edit && named.length <= 1 ? unknowns.get(invocation.output) : undefined;
    if (!output) return;
    const input = (): string | undefined => invocation.input && unknowns.reveal(invocation.input);
    output.reveal ??= edited(named[0] ? disk.textNow(record.target(named[0]).path) : input, change);
    return;
  }
  for (const file of named) {
    const { path } = record.target(file);
    const before = disk.textNow(path);
    record.read(file, { use: 'load' });
    if (inPlace && !inPlace.includes('*')) record.write(file + inPlace, { content: before, copyOf: path });
    record.write(file, { change: 'edit', content: edited(before, change), fragment });
  }
}
