// Proof that the guards ran: one line for each event that Parapet answered. It holds no commands and no content.
import type { Event } from './event.ts';
import { appendLine, blocksNewestFirst, logFiles, recordsIn } from './log-file.ts';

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
// Leans on the order in which `recordFired` writes the fields: parsing a million lines takes several times as long.
const CALL_LINE = /\{"version":1,"time":(\d+),"event":"before-tool","project":("[^"\\\n]*(?:\\.[^"\\\n]*)*")/g;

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
      const oldest = /"time":(\d+),/.exec(block.toString('latin1', 0, 64))?.[1];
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

/** Newest first, and lazily: stop as soon as you have your answer. */
export function* readFired(state: string, { since = 0, where, withGuards }: FiredQuery = {}): Generator<Fired> {
  const needle = where ? `"${where[0]}":${JSON.stringify(where[1])}` : withGuards ? '"guards":[' : undefined;
  for (const block of blocksSince(state, since)) {
    for (const record of recordsIn(block, needle)) {
      const fired = record as Fired & { version: unknown };
      if (fired.version === VERSION && fired.time >= since && (fired.guards || !withGuards)) yield fired;
    }
  }
}

export function lastFired(state: string, query: FiredQuery = {}): Fired | undefined {
  const [last] = readFired(state, query);
  return last;
}

/** Visits every judged tool call from `since` on, in no set order. For counting calls by period and project. */
export function forEachCall(state: string, since: number, visit: (time: number, project: string) => void): void {
  let quoted = '""';
  let project = '';
  for (const block of blocksSince(state, since)) {
    for (const { 1: time, 2: spelt = '""' } of block.toString('latin1').matchAll(CALL_LINE)) {
      if (spelt !== quoted) [quoted, project] = [spelt, JSON.parse(Buffer.from(spelt, 'latin1').toString())];
      if (Number(time) >= since) visit(Number(time), project);
    }
  }
}
