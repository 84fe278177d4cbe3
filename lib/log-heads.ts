// Scans a log by its lines' heads: the fields after the time, which few lines differ in. Each distinct head is parsed
// once and then known by its bytes, since even making a string of every line takes longer than all the rest.
import { attempt } from './attempt.ts';
import { NEWLINE } from './log-file.ts';

export interface Layout<Head> {
  /** The time whose JSON fills this range, or NaN. */
  timeIn(block: Buffer, from: number, to: number): number;
  /** The key that follows the head. */
  nextKey: string;
  /** Is given each distinct head as parsed JSON, and throws if it is damaged. */
  read(fields: unknown): Head;
}

/** `head` is missing if the line is damaged, or not laid out as Parapet writes it. */
type Visit<Head> = (head: Head | undefined, time: number, start: number, end: number) => void;

/** A radix tree. A branch holds the bytes of any leaf under it, all of which agree before `at`. */
interface Tree<Head> {
  bytes: DataView;
  at: number;
  branches: (Tree<Head> | undefined)[] | undefined;
  head: Head | undefined;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const OPENING = viewOf(Buffer.from('{"version":1,"time":'));
const [COMMA, ZERO, CLOSING_BRACE] = [44, 48, 125];

/** The digits from this offset on. */
export function numberAt(block: Buffer, offset: number): number {
  let number = 0;
  for (let at = offset; ; at++) {
    const digit = (block[at] ?? 0) - ZERO;
    if (digit < 0 || digit > 9) return number;
    number = number * 10 + digit;
  }
}

/** Compares four bytes at a time. */
function standsAt(wanted: DataView, view: DataView, from: number, end: number): boolean {
  const last = wanted.byteLength - 4;
  if (from + last + 4 > end) return false;
  for (let at = 0; at < last; at += 4) if (wanted.getInt32(at, true) !== view.getInt32(from + at, true)) return false;
  return wanted.getInt32(last, true) === view.getInt32(from + last, true);
}

/** No leaf is the start of another, since each ends at its first `nextKey`. */
function withLeaf<Head>(tree: Tree<Head> | undefined, leaf: Tree<Head>): Tree<Head> {
  if (!tree) return leaf;
  let at = 0;
  while (at < tree.at && tree.bytes.getUint8(at) === leaf.bytes.getUint8(at)) at++;
  const isUnder = at === tree.at;
  const branches = (isUnder && tree.branches) || [];
  if (!isUnder) branches[tree.bytes.getUint8(at)] = tree;
  branches[leaf.bytes.getUint8(at)] = withLeaf(branches[leaf.bytes.getUint8(at)], leaf);
  return { bytes: tree.bytes, at, branches, head: undefined };
}

/** Visits a block's lines, oldest first. */
export function headScanner<Head>({
  timeIn,
  nextKey,
  read,
}: Layout<Head>): (block: Buffer, visit: Visit<Head>) => void {
  const closing = `,"${nextKey}":`;
  let root: Tree<Head> | undefined;

  function learn(rest: Buffer): Head | undefined {
    const length = rest.indexOf(closing);
    if (length < 0) return undefined;
    const head = attempt(() => read(JSON.parse(`{${rest.subarray(0, length)}}`)));
    const bytes = viewOf(Buffer.from(rest.subarray(0, length + closing.length)));
    root = withLeaf(root, { bytes, at: bytes.byteLength, branches: undefined, head });
    return head;
  }

  function headIn(block: Buffer, view: DataView, from: number, end: number): Head | undefined {
    let tree = root;
    while (tree?.branches) tree = tree.branches[block[from + tree.at] ?? 0];
    return tree && standsAt(tree.bytes, view, from, end) ? tree.head : learn(block.subarray(from, end));
  }

  return (block, visit) => {
    const view = viewOf(block);
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(NEWLINE, start);
      if (end < 0) end = block.length;
      const from = start + OPENING.byteLength;
      let to = from;
      while (to < end && block[to] !== COMMA) to++;
      const isWhole = block[end - 1] === CLOSING_BRACE && standsAt(OPENING, view, start, end);
      const time = isWhole ? timeIn(block, from, to) : Number.NaN;
      visit(Number.isNaN(time) ? undefined : headIn(block, view, to + 1, end), time, start, end);
    }
  };
}
