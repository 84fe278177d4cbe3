// Did the guards run for what the host says it did, and is the freshness audit still running?
import { dirname } from 'node:path';
import * as v from 'valibot';
import type { Start } from '../call.ts';
import { transcriptsIn } from '../hosts/transcript.ts';
import { lenientStore, STORED_TIME } from '../store.ts';
import { aFewOf, counted } from '../text.ts';
import { minuteOf } from '../times.ts';
import { lastAudit } from './freshness.ts';
import { type SessionTally, tallySessions } from './unjudged.ts';

// Only folders where a guarded session has started are read: Parapet may be enabled for some projects alone.
const RECORD = lenientStore(1, v.object({ firstRanAt: STORED_TIME, ranAt: STORED_TIME, folders: v.array(v.string()) }));
const MAX_FOLDERS = 30;
// The two watchers of one start run moments apart.
const SAME_START_MS = 10_000;

function unjudgedLine(tallies: SessionTally[]): string[] {
  const calls = tallies.flatMap(({ unjudged }) => unjudged);
  const [last] = calls;
  if (!last) return [];
  const total = tallies.reduce((sum, tally) => sum + tally.calls, 0);
  const sessions = aFewOf(tallies.map(({ sessionId }) => sessionId.slice(0, 8)));
  const tools = aFewOf([...new Set(calls.map(({ tool }) => tool))]);
  return [
    `${calls.length} of ${counted(total, 'tool call')} ran unjudged in ${tallies.length === 1 ? 'session' : 'sessions'} ${sessions} (${tools}; the last at ${minuteOf(last.time)}). Hooks were off or failing: see \`parapet doctor\`, and \`parapet replay\` for what would have been stopped.`,
  ];
}

function transcriptLines(tallies: SessionTally[], firstRanAt: number): string[] {
  const gaps = tallies.filter(({ unjudged }) => unjudged.length > 0);
  const recent = gaps.filter(({ unjudged }) => unjudged.some(({ time }) => time >= firstRanAt));
  if (recent.length > 0) return unjudgedLine(recent);
  if (gaps[0]) {
    const calls = counted(gaps[0].unjudged.length, 'tool call');
    return [`${calls} ran unjudged in the last session here, before Parapet's first start. See \`parapet replay\`.`];
  }
  const total = tallies.reduce((sum, tally) => sum + tally.calls, 0);
  return total > 0 ? [`${total} of ${counted(total, 'recent tool call')} judged.`] : [];
}

function auditLines({ places, policy }: Start, previousStart: number | undefined): string[] {
  if (policy.guards['hook-freshness-audit'] === 'off') return ['hook-freshness-audit is switched off.'];
  const audited = lastAudit(places.state);
  if (previousStart === undefined || (audited ?? 0) >= previousStart - SAME_START_MS) return [];
  const last = audited ? `it last finished at ${minuteOf(audited)}` : 'there is no record of a run';
  return [`hook-freshness-audit has stopped (${last}), so a quiet guard would go unnoticed. See \`parapet doctor\`.`];
}

export function selfCheck(start: Start, now = Date.now()): string[] {
  const { event, places, rehearsal } = start;
  const path = `${places.state}/watchers/self-check.json`;
  const record = RECORD.read(path);
  const known = record?.folders ?? [];
  const since = Math.min(record?.ranAt ?? now, now);
  const here = event.host === 'claude' && event.transcriptPath ? [dirname(event.transcriptPath)] : [];
  const firstVisit = here.filter((folder) => !known.includes(folder));
  // A fork's own transcript opens with a copy of its parent's.
  const earlier = transcriptsIn(firstVisit).filter(
    ({ sessionId }) => event.source !== 'fork' || sessionId !== event.sessionId,
  );
  const tallies = [
    ...tallySessions(places.state, transcriptsIn(known, since - SAME_START_MS), since),
    ...tallySessions(places.state, earlier, 0, 1),
  ];
  const firstRanAt = record?.firstRanAt ?? now;
  const folders = [...new Set([...here, ...known])].slice(0, MAX_FOLDERS);
  if (!rehearsal) RECORD.write(path, { firstRanAt, ranAt: now, folders });
  return [...transcriptLines(tallies, firstRanAt), ...auditLines(start, record?.ranAt)];
}
