// Reads the audit log. Lines are picked by their first keys, since parsing a million of them takes several seconds.
import { auditLogPath, type Decision } from '../audit-log.ts';
import { blocksNewestFirst, logFiles, recordsIn } from '../log-file.ts';
import { isInside } from '../paths.ts';

/** What a person did, as `override` names it in a line that is no verdict on a call. */
const ACTS = ['granted', 'off', 'on'] as const;

export type Head = Pick<Decision, 'time' | 'verdict' | 'guard' | 'rule' | 'override'>;

export interface Query {
  since?: number | undefined;
  until?: number | undefined;
  /** This folder, or any under it. */
  project?: string | undefined;
  guard?: string | undefined;
  rule?: string | undefined;
  verdict?: readonly string[] | undefined;
}

const TEXT = String.raw`"([^"\\\n]*(?:\\.[^"\\\n]*)*)"`;
const KEYS = ['time', 'verdict', 'guard', 'rule', 'override', 'project'];
const HEAD = new RegExp(`\\{"version":1${KEYS.map((key) => `,"${key}":${TEXT}`).join('')}`, 'y');

export const isAct = ({ override }: Pick<Decision, 'override'>): boolean => ACTS.some((act) => act === override);

function* blocksOf(state: string, since?: number): Generator<Buffer> {
  for (const file of logFiles(auditLogPath(state), since).reverse()) yield* blocksNewestFirst(file);
}

/** Visits the block's lines that fit the query, oldest first. */
function scannerFor(query: Query): (block: Buffer, visit: (head: Head, start: number, end: number) => void) => void {
  const from = new Date(query.since ?? 0).toISOString();
  const to = query.until === undefined ? 'Z' : new Date(query.until).toISOString();
  // Blocks are read as Latin-1, which is quickest and keeps offsets, so each distinct value is decoded here.
  const decoded = new Map<string, string>();
  const decode = (spelt = ''): string => {
    const text = decoded.get(spelt) ?? JSON.parse(`"${Buffer.from(spelt, 'latin1')}"`);
    // A copy of the key, since a slice would keep its whole block in memory.
    if (!decoded.has(spelt)) decoded.set(Buffer.from(spelt, 'latin1').toString('latin1'), text);
    return text;
  };
  return (block, visit) => {
    const text = block.toString('latin1');
    for (let start = 0, end = 0; start < text.length; start = end + 1) {
      end = text.indexOf('\n', start);
      if (end < 0) end = text.length;
      HEAD.lastIndex = start;
      const match = text[end - 1] === '}' ? HEAD.exec(text) : null;
      if (!match) continue;
      const { 1: time = '', 2: verdict = '', 3: guard = '', 5: override = '' } = match;
      if (time < from || time > to || (query.guard && guard !== query.guard)) continue;
      if (query.verdict && !query.verdict.includes(verdict)) continue;
      if (query.project && !isInside(decode(match[6]), query.project)) continue;
      const rule = decode(match[4]);
      if (query.rule && rule !== query.rule) continue;
      visit({ time, verdict: verdict as Head['verdict'], guard, rule, override }, start, end);
    }
  };
}

/** In no set order. For counting. */
export function forEachHead(state: string, query: Query, visit: (head: Head) => void): void {
  const scan = scannerFor(query);
  for (const block of blocksOf(state, query.since)) scan(block, visit);
}

/** Newest first, and lazily. */
export function* decisionsIn(state: string, query: Query = {}): Generator<Decision> {
  const scan = scannerFor(query);
  for (const block of blocksOf(state, query.since)) {
    const lines: Buffer[] = [];
    scan(block, (_, start, end) => lines.push(block.subarray(start, end)));
    for (const line of lines.reverse()) yield* recordsIn(line) as Generator<Decision>;
  }
}

/** The decision with this id, and each time that a person has allowed it since, oldest first. */
export function findDecision(state: string, id: string): { decision: Decision; grants: Decision[] } | undefined {
  const grants: Decision[] = [];
  for (const block of blocksOf(state)) {
    for (const record of recordsIn(block, `"id":${JSON.stringify(id)}`) as Generator<Decision>) {
      if (record.version !== 1 || record.id !== id) continue;
      if (record.override !== 'granted') return { decision: record, grants };
      grants.unshift(record);
    }
  }
  return undefined;
}
