// Holds the tool calls in the host's transcripts against the hook-fired log.
import { readFired } from '../hook-fired-log.ts';
import { callsIn, type PastCall, type Transcript } from '../hosts/transcript.ts';

export interface SessionTally {
  sessionId: string;
  calls: number;
  /** Newest first. */
  unjudged: PastCall[];
}

const MAX_SESSIONS = 20;
const MAX_CALLS_IN_A_SESSION = 2000;
// The host may stamp a call after its hook has started.
const CLOCK_SLACK_MS = 600_000;

/** A call that was rejected, cancelled or is still waiting need not have reached a hook. */
function callsThatRan(transcripts: Transcript[], since: number): PastCall[] {
  const calls = [];
  for (const { path } of transcripts) {
    for (const call of callsIn(path, since)) {
      if (call.outcome === 'ran' && calls.push({ ...call, input: undefined }) === MAX_CALLS_IN_A_SESSION) return calls;
    }
  }
  return calls;
}

function judgedIds(state: string, sessionId: string, calls: PastCall[]): Set<string | undefined> {
  const since = Math.min(...calls.map(({ time }) => time)) - CLOCK_SLACK_MS;
  const ids = new Set<string | undefined>();
  let ran: readonly string[] | undefined;
  for (const { event, callId, guards } of [...readFired(state, { since, where: ['sessionId', sessionId] })].reverse()) {
    if (event !== 'before-tool') continue;
    ran = guards ?? ran;
    // While Parapet is off, calls are logged with no guards.
    if (ran?.length !== 0) ids.add(callId);
  }
  return ids;
}

/** The newest sessions that made calls from `since` on. `transcripts` are newest first. */
export function tallySessions(
  state: string,
  transcripts: Transcript[],
  since: number,
  most = MAX_SESSIONS,
): SessionTally[] {
  // A fork repeats its parent's calls, which were logged under the parent's id.
  const identity = ({ id, time }: PastCall): string => `${id} ${time}`;
  const judged = new Set<string>();
  const sessions = [];
  for (const sessionId of new Set(transcripts.map((transcript) => transcript.sessionId))) {
    const own = transcripts.filter((transcript) => transcript.sessionId === sessionId);
    const calls = callsThatRan(own, since);
    if (calls.length === 0) continue;
    const ids = judgedIds(state, sessionId, calls);
    for (const call of calls) if (ids.has(call.id)) judged.add(identity(call));
    if (sessions.push({ sessionId, calls }) === most) break;
  }
  const counted = new Set<string>();
  return sessions.map(({ sessionId, calls }) => {
    const own = calls.filter((call) => !counted.has(identity(call)) && counted.add(identity(call)));
    return { sessionId, calls: own.length, unjudged: own.filter((call) => !judged.has(identity(call))) };
  });
}
