// One payload in, one answer out, and the logs written. The engine and the one-shot process both come through here.

import { attempt } from '../attempt.ts';
import { callText, isRecorded, recordDecision } from '../audit-log.ts';
import type { Context } from '../call.ts';
import { answerCanary, CANARY_HOST } from '../canary/canaries.ts';
import type { Environment, Event, ToolEvent } from '../event.ts';
import { isTable } from '../fields.ts';
import { type Guard, isGate } from '../guard.ts';
import { recordFired } from '../hook-fired-log.ts';
import type { Answer, Payload } from '../hosts/adapter.ts';
import { adapterFor } from '../hosts/index.ts';
import { LIMITS, pastLimit, Unreadable } from '../limits.ts';
import { messageOf, shown } from '../text.ts';
import { failure } from './findings.ts';
import { contextOf, type Judgement, judge } from './judge.ts';
import { reasonFor } from './ladder.ts';
import { expectReport, reportAfterTool, reportStart } from './notices.ts';
import type { Outcome } from './outcome.ts';
import { offState } from './overrides.ts';

export interface Request {
  host: string;
  env: Environment;
  payload: Uint8Array;
}

export interface Response extends Answer {
  /** Work that can wait until the answer is on its way. */
  afterwards?(): void;
}

const UTF8 = new TextDecoder();
const SECOND_FIRING_MS = 2000;
let lastFiring = { key: '', time: 0 };

function payloadIn(bytes: Uint8Array): Payload {
  if (bytes.length > LIMITS.payloadBytes) throw pastLimit(`The payload is larger than ${LIMITS.payloadBytes} bytes`);
  // The parser's own message would quote the payload.
  const payload = attempt(() => JSON.parse(UTF8.decode(bytes)));
  if (isTable(payload)) return payload;
  throw new Unreadable(
    'input/bad-payload',
    'The payload is empty, cut short or not a JSON object, so the call cannot be checked. Try it again.',
  );
}

function logDecision(event: ToolEvent, judgement: Judgement): void {
  const { context, decisive, outcome, override } = judgement;
  const { state, project, cwd, repository } = context.places;
  if (!decisive || (event.callId && isRecorded(state, judgement.id()))) return;
  const { guard, rule, hard } = decisive;
  const { host, sessionId, tool } = event;
  const id = judgement.id();
  const reason = outcome.message || reasonFor([decisive], id);
  const where = { project, id, host, sessionId, cwd, repo: repository?.root };
  recordDecision(state, {
    verdict: outcome.verdict,
    guard,
    rule,
    override,
    ...where,
    tool,
    call: callText(event),
    reason,
    hard,
    fingerprint: judgement.fingerprint(),
  });
}

function logFiring(event: Event, { places }: Context, guards: readonly string[]): void {
  const { host, sessionId, kind } = event;
  const { callId, tool } = kind === 'session-start' ? { callId: undefined, tool: undefined } : event;
  const firing = { key: `${sessionId} ${kind} ${callId}`, time: Date.now() };
  if (callId && firing.key === lastFiring.key && firing.time - lastFiring.time < SECOND_FIRING_MS) return;
  lastFiring = firing;
  recordFired(places.state, { host, sessionId, event: kind, callId, tool, project: places.project, guards });
}

/** A log that cannot be written changes no verdict. The next session start reports it. */
function quietly(write: () => void): string | undefined {
  try {
    write();
    return undefined;
  } catch (error) {
    return `Parapet cannot write its logs (${shown(messageOf(error), 200)}). Calls are still judged.`;
  }
}

async function outcomeOf(
  event: Event,
  guards: readonly Guard[],
  only?: readonly Guard[],
): Promise<{ outcome: Outcome; log?(): void }> {
  if (event.kind === 'before-tool') {
    const judgement = await judge(event, guards, { only });
    const { context, outcome, call } = judgement;
    quietly(() => logDecision(event, judgement));
    if (call && event.action.type === 'shell' && outcome.verdict !== 'deny') expectReport(call);
    const ran = (guard: Guard): boolean => isGate(guard) && context.policy.guards[guard.name] !== 'off';
    const names = (): string[] =>
      call || !offState(context.places.state) ? (only ?? guards).filter(ran).map(({ name }) => name) : [];
    return { outcome, log: () => logFiring(event, context, names()) };
  }
  const context = contextOf(event, guards);
  if (event.kind !== 'session-start') {
    const { outcome, ran } = await reportAfterTool(event, context, only);
    return { outcome, log: () => logFiring(event, context, ran) };
  }
  const { outcome, ran } = await reportStart(event, context, only);
  const problem = quietly(() => logFiring(event, context, ran));
  return { outcome: problem ? { verdict: 'note', message: `${outcome.message}\n${problem}` } : outcome };
}

export async function respond(
  { host, env, payload: bytes }: Request,
  guards: readonly Guard[],
  only?: readonly Guard[],
): Promise<Response> {
  try {
    const payload = payloadIn(bytes);
    if (host === CANARY_HOST) return await answerCanary(payload, guards);
    const adapter = adapterFor(host, payload, env);
    const event = adapter.toEvent(payload, env);
    if (!event) return { exit: 0, text: '' };
    const { outcome, log } = await outcomeOf(event, guards, only);
    const { exit, text } = adapter.toAnswer(outcome, payload);
    return { exit, text, afterwards: () => log && quietly(log) };
  } catch (error) {
    const { what, instead, rule } = failure('parapet', error);
    const [alone] = only ?? [];
    return alone && alone.posture !== 'closed'
      ? { exit: 0, text: '' }
      : { exit: 2, text: `${alone?.name ?? 'parapet'}: ${`${what} ${instead}`.trim()} [${rule}]` };
  }
}
