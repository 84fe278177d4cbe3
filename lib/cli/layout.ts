// Columns, shares and times, as commands show them.
import { stripVTControlCharacters } from 'node:util';
import { counted } from '../text.ts';
import { DAY_MS } from '../times.ts';

const NUMBER = /^(?:<?[\d.,]+%?|-|)$/;
const NARROWEST_CUT = 24;

const widthOf = (cell: string): number => stripVTControlCharacters(cell).length;

// A terminal with no window, as in CI or a container, has 0 columns.
const roomAfter = (used: number): number =>
  process.stdout.isTTY ? Math.max(NARROWEST_CUT, (process.stdout.columns || 80) - used) : Infinity;

/** Columns of numbers are set to the right. With `cut`, the last column, which must be plain, is cut to the terminal. */
export function table(rows: readonly (readonly string[])[], { cut = false, headed = false } = {}): string[] {
  const columns = (rows[0] ?? []).map((_, index) => {
    const cells = rows.map((row) => stripVTControlCharacters(row[index] ?? ''));
    const width = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
    return { width, isNumber: headed && cells.slice(1).every((cell) => NUMBER.test(cell)) };
  });
  const used = columns.slice(0, -1).reduce((sum, { width }) => sum + width + 2, 0);
  const room = cut ? roomAfter(used) : Infinity;
  return rows.map((row) =>
    columns
      .map(({ width, isNumber }, index) => {
        const cell = row[index] ?? '';
        const padding = ' '.repeat(width - widthOf(cell));
        if (index === columns.length - 1 && cell.length > room) return `${cell.slice(0, room - 1)}…`;
        return isNumber ? padding + cell : cell + padding;
      })
      .join('  ')
      .trimEnd(),
  );
}

/** On a terminal, breaks `text` at blanks and indents what follows the first line to just after `lead`. */
export function hanging(lead: string, text: string): string {
  const indent = widthOf(lead);
  const room = roomAfter(indent + 1);
  const wrap = (line: string): string[] =>
    line.length > room ? (line.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? []) : [line];
  return (
    lead +
    text
      .split('\n')
      .flatMap(wrap)
      .join(`\n${' '.repeat(indent)}`)
  );
}

/** Labels, with their values beside them. Rows without a value are left out. */
export function fields(rows: readonly (readonly [string, string | undefined])[]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length)) + 2;
  return rows.flatMap(([label, value]) => (value ? [hanging(label.padEnd(width), value)] : []));
}

export const figure = (value: number): string => String(value).replace(/\B(?=(?:\d{3})+$)/g, ',');

export function share(part: number, whole: number): string {
  if (whole === 0) return '-';
  const percent = (100 * part) / whole;
  return part > 0 && percent < 0.01 ? '<0.01%' : `${percent.toFixed(2)}%`;
}

export function ago(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 120) return `${counted(minutes, 'minute')} ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} hours ago`
    : `${Math.floor((Date.now() - time) / DAY_MS)} days ago`;
}
