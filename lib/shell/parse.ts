// Shell text to statements: within the limits, with its lines ended as bash ends them, and parsed only once.
import { LIMITS, pastLimit } from '../limits.ts';
import { commentLines, statementsIn } from './mvdan.ts';
import type { Statement } from './syntax.ts';

/**
 * The parser lets a backslash continue a comment, and bash does not. A blank after the backslash ends the line, so it
 * is added wherever a trial parse shows that the line's end is in a comment.
 */
function endComments(source: string): string {
  const mark = '\\\u{e000}';
  const marked = source.replace(/^((?:[^\n#]*[\s;&|(])?#[^\n]*)\\$/gm, `$1${mark}`);
  if (marked === source) return source;
  const comments = commentLines(marked);
  return source
    .split('\n')
    .map((line, index) => (comments.has(index) && line.endsWith('\\') ? `${line} ` : line))
    .join('\n');
}

function parseAnew(text: string, depth: number): Statement[] {
  if (text.length > LIMITS.commandCharacters)
    throw pastLimit(`The command is longer than ${LIMITS.commandCharacters} characters`);
  const lines = text.includes('\r\n') ? text.replaceAll('\\\r\n', '\\ \n').replaceAll('\r\n', '\n') : text;
  return statementsIn(lines.includes('\\\n') && lines.includes('#') ? endComments(lines) : lines, depth, parse);
}

const MAX_REMEMBERED = 200;
const MAX_REMEMBERED_LENGTH = 2000;
const remembered = new Map<string, Statement[]>();

/** Each command comes again after it has run, and agents repeat many. Nothing changes a parsed statement. */
export function parse(text: string, depth = 0): Statement[] {
  if (text.length > MAX_REMEMBERED_LENGTH) return parseAnew(text, depth);
  const statements = remembered.get(text) ?? parseAnew(text, depth);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(text, statements);
  return statements;
}
