// What a file will hold after an edit, worked out only if a guard asks.
import { attempt } from '../attempt.ts';
import type { TextEdit } from '../event.ts';
import { withinLimit } from '../time-limit.ts';

export type LazyText = () => string | undefined;

// An edit may carry the caller's own regular expression, which can backtrack for ever.
const PROCESSOR_MS_FOR_AN_EDIT = 500;

/** Worked out once. Nothing if that fails, and guards then judge the edit by its fragment. */
export function lazyText(compute: LazyText): LazyText {
  let done: { text: string | undefined } | undefined;
  return () => {
    if (done) return done.text;
    // Set first, since a text can be made of itself, as in `sed 1d a > a`.
    done = { text: undefined };
    done.text = attempt(compute);
    return done.text;
  };
}

/** Nothing if the text before is not known, or the edit is too much work. `edit` may be cut off and run again. */
export const edited = (before: LazyText, edit: (text: string) => string | undefined): LazyText =>
  lazyText(() => {
    const text = before();
    return text === undefined ? undefined : withinLimit(() => edit(text), PROCESSOR_MS_FOR_AN_EDIT);
  });

/** Without the line ends; a final one does not start another line. */
export const linesOf = (text: string): string[] => (text === '' ? [] : text.replace(/\n$/, '').split('\n'));

export const textOfLines = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

const withPlainLineEnds = (text: string): string => text.replaceAll('\r\n', '\n');
const withStraightQuotes = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

function applyEdit(text: string, { from, to, everywhere }: TextEdit): string | undefined {
  if (from === '') return text.trim() === '' ? to : undefined;
  if (text.includes(from)) return everywhere ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  // Hosts forgive an edit that differs from the file only in its line ends or its style of quotes.
  const [plain, wanted] = [withPlainLineEnds(text), withPlainLineEnds(from)];
  const start = withStraightQuotes(plain).indexOf(withStraightQuotes(wanted));
  if (start < 0) return undefined;
  const result = applyEdit(plain, { from: plain.slice(start, start + wanted.length), to, everywhere: !!everywhere });
  return plain === text ? result : result?.replace(/\r?\n/g, '\r\n');
}

/** The text after a file tool's edits, or nothing if one of them finds no place. */
export const applyEdits = (text: string, edits: readonly TextEdit[]): string | undefined =>
  edits.reduce<string | undefined>((now, edit) => (now === undefined ? now : applyEdit(now, edit)), text);
