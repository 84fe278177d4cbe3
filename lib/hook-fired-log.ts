// Proof that the guards ran: one line for each event that Parapet answered. It holds no commands and no content.
import * as v from 'valibot';
import type { Event } from './event.ts';
import { appendLine, blocksNewestFirst, logFiles, recordsIn } from './log-file.ts';
import { headScanner, numberAt } from './log-heads.ts';
import { STORED_TIME } from './store.ts';

export interface Firing {
  host: string;
  sessionId: string;
  /** `external` is one of the user's other hooks, reporting through `parapet fired`. */
  event: Event['kind'] | 'external';
  callId?: string | undefined;
  tool?: string | undefined;
  project: string;
  guards: readonly string[];
}

export interface Fired extends Omit<Firing, 'guards'> {
  /** Milliseconds since 1970. */
  time: number;
  /** Absent when they are the same as for this session's last such event, up to a minute ago. */
  guards?: readonly string[];
}

const VERSION = 1;
const ROTATION = { maxBytes: 16 * 1024 * 1024, keep: 15 };
const RESTATE_GUARDS_MS = 60_000;
const MAX_REMEMBERED = 1000;
const FIRED = v.object({
  version: v.literal(VERSION),
  time: STORED_TIME,
  event: v.string(),
  project: v.string(),
  host: v.string(),
  sessionId: v.string(),
  callId: v.optional(v.string()),
  tool: v.optional(v.string()),
  guards: v.optional(v.array(v.string())),
});
// Leans on the order in which `recordFired` writes the fields.
const HEAD = v.pick(FIRED, ['event', 'project']);

export const firedLogPath = (state: string): string => `${state}/logs/hook-fired.jsonl`;

// The list of guards would be two thirds of every line.
const stated = new Map<string, { names: string; time: number }>();

/** Throws if the log cannot be written. */
export function recordFired(state: string, firing: Firing, time = Date.now()): void {
  const { event, project, host, sessionId, callId, tool } = firing;
  const key = `${state} ${sessionId} ${event}`;
  const names = firing.guards.join();
  const last = stated.get(key);
  const isRepeat = event.endsWith('-tool') && last?.names === names && Math.abs(time - last.time) < RESTATE_GUARDS_MS;
  const guards = isRepeat ? undefined : firing.guards;
  const line = JSON.stringify({ version: VERSION, time, event, project, host, sessionId, callId, tool, guards });
  appendLine(firedLogPath(state), line, ROTATION);
  if (stated.size > MAX_REMEMBERED) stated.clear();
  if (!isRepeat) stated.set(key, { names, time });
}

function* blocksSince(state: string, since: number): Generator<Buffer> {
  for (const file of logFiles(firedLogPath(state), since).reverse()) {
    for (const block of blocksNewestFirst(file)) {
      yield block;
      // A damaged time must not end the search.
      const oldest = /"time":(\d{13}),/.exec(block.toString('latin1', 0, 64))?.[1];
      if (Number(oldest) < since) return;
    }
  }
}

export interface FiredQuery {
  since?: number;
  /** Only lines with this value. The others are passed over without being parsed. */
  where?: [field: 'host' | 'sessionId' | 'event' | 'project', value: string];
  /** Only lines that name their guards. */
  withGuards?: boolean;
}

/** Newest first, and lazily: stop as soon as you have your answer. Damaged lines are passed over. */
export function* readFired(state: string, { since = 0, where, withGuards }: FiredQuery = {}): Generator<Fired> {
  const needle = where ? `"${where[0]}":${JSON.stringify(where[1])}` : withGuards ? '"guards":[' : undefined;
  for (const block of blocksSince(state, since)) {
    for (const record of recordsIn(block, needle)) {
      if (v.is(FIRED, record) && record.time >= since && (record.guards || !withGuards)) yield record as Fired;
    }
  }
}

export function lastFired(state: string, query: FiredQuery = {}): Fired | undefined {
  const [last] = readFired(state, query);
  return last;
}

/** Visits every judged tool call from `since` on, in no set order. For counting calls by period and project. */
export function forEachCall(state: string, since: number, visit: (time: number, project: string) => void): void {
  const timeIn = (block: Buffer, from: number): number => numberAt(block, from) || Number.NaN;
  const scan = headScanner({ timeIn, nextKey: 'host', read: (fields) => v.parse(HEAD, fields) });
  const offer = (head: v.InferOutput<typeof HEAD>, time: number): void => {
    if (head.event === 'before-tool' && time >= since) visit(time, head.project);
  };
  for (const block of blocksSince(state, since)) {
    scan(block, (head, time, start, end) => {
      if (head) return offer(head, time);
      for (const record of recordsIn(block.subarray(start, end))) if (v.is(FIRED, record)) offer(record, record.time);
    });
  }
}
