// The ways in which text falls into words: by IFS, for `read`, and for xargs.
import { isKnown, type Unknowns } from './unknowns.ts';

export const DEFAULT_SEPARATORS = ' \t\n';

const classOf = (characters: string): string => `[${characters.replace(/[\\\]^-]/g, '\\$&')}]`;
const blanksIn = (separators: string): string => classOf(separators.replace(/[^ \t\n]/g, ''));

/** Its group is set for a separator that is no blank, and that therefore ends even an empty field. */
function delimiterFor(separators: string): RegExp {
  const [blank, other] = [blanksIn(separators), classOf(separators.replace(/[ \t\n]/g, ''))];
  return new RegExp(`(?=${classOf(separators)})${blank}*(?:(${other})${blank}*)?`, 'u');
}

const DEFAULT_DELIMITER = delimiterFor(DEFAULT_SEPARATORS);

/** The texts between delimiters, at even places; between them the separator, or nothing where it was only blanks. */
export const splitByIfs = (separators: string, text: string): (string | undefined)[] =>
  text.split(separators === DEFAULT_SEPARATORS ? DEFAULT_DELIMITER : delimiterFor(separators));

/** What `read` makes of a line. The last of `most` fields takes the rest of it. */
export function fieldsOfLine(separators: string, line: string, most: number): string[] {
  const isBlank = (character = ''): boolean =>
    character !== '' && /[ \t\n]/.test(character) && separators.includes(character);
  let [start, end] = [0, line.length];
  while (isBlank(line[start])) start++;
  while (end > start && isBlank(line[end - 1])) end--;
  const text = line.slice(start, end);
  const delimiters = [...text.matchAll(new RegExp(delimiterFor(separators), 'gu'))];
  const starts = [0, ...delimiters.map(({ index, 0: { length } }) => index + length)].filter((at) => at < text.length);
  return starts
    .slice(0, most)
    .map((at, index) =>
      text.slice(at, index === most - 1 && starts.length > most ? undefined : delimiters[index]?.index),
    );
}

const XARGS_PIECE = /"([^"\n]*)"|'([^'\n]*)'|\\(.?)|(["'])|([ \t]+)|([\n\0])|[^"'\\ \t\n\0]+/gs;

/** Without a delimiter xargs reads quotes and backslashes, and stops at a quote that is left open. */
function quotedItems(input: string, byLine: boolean, unknowns: Unknowns): string[] {
  const items: (string | undefined)[] = [undefined];
  for (const { 0: whole, 1: double, 2: single, 3: escaped, 4: open, 5: blank, 6: end, index } of input.matchAll(
    XARGS_PIECE,
  )) {
    const current = items.pop();
    if (open) {
      items.push(unknowns.value({ label: 'its input', derivedFrom: (current ?? '') + input.slice(index) }));
      break;
    }
    if (end || (blank && (!byLine || current === undefined))) items.push(current, undefined);
    else items.push((current ?? '') + (double ?? single ?? escaped ?? whole));
  }
  return items.filter((item) => item !== undefined);
}

export function xargsItems(
  input: string,
  delimiter: string | undefined,
  byLine: boolean,
  unknowns: Unknowns,
): string[] {
  if (delimiter === undefined) return quotedItems(input, byLine, unknowns);
  // The output of `find` is written as one unknown to a line, whatever would really part its paths.
  const lines = input.split('\n').filter(Boolean);
  if (lines.length > 0 && lines.every((line) => !isKnown(line) && unknowns.get(line))) return lines;
  const items = input.split(delimiter);
  return items.at(-1) === '' ? items.slice(0, -1) : items;
}
