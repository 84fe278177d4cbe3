// Adds to and removes from JSON that a person keeps. jsonc-parser's own `modify` reformats the neighbouring lines;
// here every other character stays, so that removing an entry gives back the text from before it was added.
import {
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';

export type { JSONPath, Node };

/** Throws, with the line, for anything but an object. Comments and trailing commas are fine. */
export function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true });
  const [fault] = errors;
  if (fault) {
    const line = text.slice(0, fault.offset).split('\n').length;
    throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(fault.error)})`);
  }
  if (tree?.type !== 'object') throw new Error('it does not hold a JSON object');
  return tree;
}

export const nodeAt = (text: string, path: JSONPath): Node | undefined => findNodeAtLocation(treeOf(text), path);

const endOf = (node: Node): number => node.offset + node.length;

export const textOf = (text: string, node: Node): string => text.slice(node.offset, endOf(node));

export const replaced = (text: string, node: Node, written: string): string =>
  text.slice(0, node.offset) + written + text.slice(endOf(node));

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';

/** Where the comma after a value is, if it has one. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Where the white space before `offset` begins, stopping at a line's end so that the line keeps its own blanks. */
function gapBefore(text: string, offset: number): number {
  const start = text.slice(0, offset).trimEnd().length;
  const lineEnd = text.slice(start, offset).search(/\r?\n[ \t]*$/);
  return lineEnd < 0 ? start : start + lineEnd;
}

/** Adds a last member to an object, or with no key a last item to an array, in the style of its neighbours. */
export function appended(text: string, parent: Node, key: string | undefined, value: unknown): string {
  const last = parent.children?.at(-1);
  const inside = textOf(text, parent).slice(1, -1);
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, parent.offset);
  const oneLine = !inside.includes('\n') && (last !== undefined || (!!parent.parent && !text.trim().includes('\n')));
  const sharesLine = !last || !text.slice(parent.offset, last.offset).includes('\n');
  const indent = sharesLine ? outer + step : indentAt(text, last.offset);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const entry = oneLine
    ? `${last ? ' ' : ''}${label}${JSON.stringify(value)}`
    : `\n${label}${JSON.stringify(value, null, step)}`.replaceAll('\n', eol + indent);
  const at = gapBefore(text, endOf(parent) - 1);
  if (!last) return text.slice(0, at) + entry + (oneLine || inside.includes('\n') ? '' : eol + outer) + text.slice(at);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${entry},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${entry}${text.slice(at)}`;
}

/** Removes a value, with its key, its comma and the white space before it. Comments beside it stay. */
export function removed(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const gap = gapBefore(text, node.offset);
  // Taking the line break too would put whatever shares the value's line into a comment that ends the line before.
  const afterComment = text.slice(text.lastIndexOf('\n', gap - 1) + 1, gap).includes('//');
  const start = afterComment && !/^,?[ \t]*\r?\n/.test(text.slice(endOf(node))) ? node.offset : gap;
  const [before, after] = [text.slice(0, start), text.slice(endOf(node))];
  if (comma === undefined) return before + after;
  const without = (part: string, at: number): string => part.slice(0, at) + part.slice(at + 1);
  return comma < start ? without(before, comma) + after : before + without(after, comma - endOf(node));
}
