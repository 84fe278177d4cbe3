// Reads the audit log.
import * as v from 'valibot';
import { auditLogPath, DECISION, type Decision } from '../audit-log.ts';
import { textAt } from '../fields.ts';
import { blocksNewestFirst, logFiles, recordsIn } from '../log-file.ts';
import { headScanner, type Layout, numberAt } from '../log-heads.ts';
import { isInside } from '../paths.ts';
import { faultOf, shown } from '../text.ts';

/** What a person did, as `override` names it in a line that is no verdict on a call. */
const ACTS = ['granted', 'off', 'on'] as const;

const HEAD = v.pick(DECISION, ['verdict', 'guard', 'rule', 'override', 'project']);
export type Head = v.InferOutput<typeof HEAD>;

export interface Query {
  since?: number | undefined;
  until?: number | undefined;
  /** This folder, or any under it. */
  project?: string | undefined;
  guard?: string | undefined;
  rule?: string | undefined;
  verdict?: readonly string[] | undefined;
}

/** Called for each line that is passed over because it is no decision. */
export type OnDamage = () => void;

type Visit = (head: Head, time: number, start: number, end: number) => void;

const TIME_LENGTH = '"2027-01-31T14:00:00.000Z"'.length;
const Z = 90;

export const isAct = ({ override }: Pick<Decision, 'override'>): boolean => ACTS.some((act) => act === override);

function* blocksOf(state: string, since?: number): Generator<Buffer> {
  for (const file of logFiles(auditLogPath(state), since).reverse()) yield* blocksNewestFirst(file);
}

function decisionIn(line: Buffer, onDamage?: OnDamage): Decision | undefined {
  const [record] = recordsIn(line);
  if (v.is(DECISION, record)) return record;
  if (line.toString().trim()) onDamage?.();
  return undefined;
}

const fits = ({ guard, rule, verdict, project }: Head, query: Query): boolean =>
  (!query.guard || guard === query.guard) &&
  (!query.rule || rule === query.rule) &&
  (!query.verdict || query.verdict.includes(verdict)) &&
  (!query.project || isInside(project, query.project));

/** Reads quoted ISO times, and calls `Date.parse` only when the hour changes. */
function clock(): Layout<Head>['timeIn'] {
  let [hour, began] = [-1, 0];
  return (block, from, to) => {
    if (to - from !== TIME_LENGTH || block[to - 2] !== Z) return Number.NaN;
    const at = from + 1;
    const month = numberAt(block, at) * 100 + numberAt(block, at + 5);
    const now = (month * 100 + numberAt(block, at + 8)) * 100 + numberAt(block, at + 11);
    if (now !== hour) [hour, began] = [now, Date.parse(`${block.toString('latin1', at, at + 13)}:00Z`)];
    return began + (numberAt(block, at + 14) * 60 + numberAt(block, at + 17)) * 1000 + numberAt(block, at + 20);
  };
}

/** Visits the block's lines that fit the query, oldest first. */
function scannerFor(query: Query, onDamage?: OnDamage): (block: Buffer, visit: Visit) => void {
  const { since = 0, until = Infinity } = query;
  const wanted = (head: Head): Head | false => fits(head, query) && head;
  const scan = headScanner({ timeIn: clock(), nextKey: 'id', read: (fields) => wanted(v.parse(HEAD, fields)) });
  return (block, visit) => {
    const offer = (head: Head | false, time: number, start: number, end: number): void => {
      if (head && time >= since && time <= until) visit(head, time, start, end);
    };
    scan(block, (head, time, start, end) => {
      if (head !== undefined) return offer(head, time, start, end);
      // Damaged, or saved again by another program.
      const whole = decisionIn(block.subarray(start, end), onDamage);
      if (whole) offer(wanted(whole), Date.parse(whole.time), start, end);
    });
  };
}

/** In no set order. For counting. */
export function forEachHead(state: string, query: Query, visit: Visit, onDamage?: OnDamage): void {
  const scan = scannerFor(query, onDamage);
  for (const block of blocksOf(state, query.since)) scan(block, visit);
}

/** Newest first, and lazily. */
export function* decisionsIn(state: string, query: Query = {}, onDamage?: OnDamage): Generator<Decision> {
  const scan = scannerFor(query, onDamage);
  for (const block of blocksOf(state, query.since)) {
    const lines: Buffer[] = [];
    scan(block, (_head, _time, start, end) => lines.push(block.subarray(start, end)));
    for (const line of lines.reverse()) {
      const decision = decisionIn(line, onDamage);
      if (decision) yield decision;
    }
  }
}

/**
 * The decision with this id, and each time that a person has allowed it since, oldest first.
 * Throws if its only record is damaged.
 */
export function findDecision(state: string, id: string): { decision: Decision; grants: Decision[] } | undefined {
  const grants: Decision[] = [];
  let damaged: string | undefined;
  for (const block of blocksOf(state)) {
    for (const record of recordsIn(block, JSON.stringify(id))) {
      if (textAt(record, 'id') !== id) continue;
      const { success, output, issues } = v.safeParse(DECISION, record);
      if (!success) damaged = faultOf(issues[0]);
      else if (output.override === 'granted') grants.unshift(output);
      else return { decision: output, grants };
    }
  }
  if (damaged === undefined) return undefined;
  throw new Error(`The record of decision ${shown(id)} cannot be read: ${damaged}.`);
}
