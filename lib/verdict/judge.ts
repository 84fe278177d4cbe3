// From an event to a verdict: analyse it, ask the guards, then walk the ladder.
import type { Call, Context } from '../call.ts';
import { digest } from '../digest.ts';
import { Disk } from '../disk.ts';
import { analyse } from '../effects/analyse.ts';
import type { Session, ToolEvent } from '../event.ts';
import { type Guard, isGate } from '../guard.ts';
import { once } from '../once.ts';
import { placesOf } from '../places.ts';
import { type LoadedPolicy, loadPolicy } from '../policy/load.ts';
import { type Finding, failure, findingsOf } from './findings.ts';
import { climb } from './ladder.ts';
import { type Outcome, PASS } from './outcome.ts';
import { offState } from './overrides.ts';

export interface Options {
  /** Nothing is stored or fetched. */
  rehearsal?: boolean | undefined;
  /** Only these guards are asked. */
  only?: readonly Guard[] | undefined;
  extraPolicyFile?: string | undefined;
  /** Stand-ins for the real ones, for canaries. */
  loaded?: LoadedPolicy;
  disk?: Disk;
}

export interface Judgement {
  context: Context;
  /** Absent if the call could not be read, or Parapet is off. */
  call: Call | undefined;
  /** The strictest first, observed ones included. */
  findings: Finding[];
  outcome: Outcome;
  /** The finding to log, and why the verdict is not its own. */
  decisive: Finding | undefined;
  override: string;
  id(): string;
  fingerprint(): string;
}

export function contextOf(
  session: Pick<Session, 'cwd' | 'projectDir' | 'env'>,
  guards: readonly Guard[],
  options: Options = {},
  disk = new Disk(),
): Context {
  const places = placesOf(session, disk);
  const loaded = options.loaded ?? loadPolicy(places, session.env, guards, options.extraPolicyFile);
  return { places, policy: loaded.policy, loaded, guards, rehearsal: options.rehearsal === true };
}

/** Spelt out, because V8 is slow both to build and to read an object that is spread together. */
export function callOf(event: ToolEvent, { places, policy, loaded, guards, rehearsal }: Context, disk: Disk): Call {
  const { invocations, effects, unknowns, printed } = analyse(event, places, disk);
  return {
    places,
    policy,
    loaded,
    guards,
    rehearsal,
    invocations,
    effects,
    unknowns,
    disk,
    printed,
    event,
    memo: new Map(),
  };
}

export async function judge(event: ToolEvent, guards: readonly Guard[], options: Options = {}): Promise<Judgement> {
  const disk = options.disk ?? new Disk();
  const context = contextOf(event, guards, options, disk);
  const { places, policy } = context;
  const fingerprint = once(() =>
    digest(
      JSON.stringify([places.cwd, event.action.type === 'shell' ? event.action.command : [event.tool, event.input]]),
    ).slice(0, 32),
  );
  // A call that a host fires twice gets the same id both times.
  const id = once(() => digest(`${event.sessionId} ${event.callId ?? Math.random()} ${fingerprint()}`).slice(0, 8));
  const judgement: Judgement = {
    context,
    call: undefined,
    findings: [],
    outcome: PASS,
    decisive: undefined,
    override: '',
    id,
    fingerprint,
  };
  if (!options.loaded && offState(places.state)) return judgement;
  const gates = options.only ?? guards;
  try {
    judgement.call = callOf(event, context, disk);
    judgement.findings = await findingsOf(judgement.call, gates);
  } catch (error) {
    const closed = gates.find((gate) => isGate(gate) && gate.posture === 'closed' && policy.guards[gate.name] === 'on');
    if (closed) judgement.findings = [failure(closed.name, error)];
  }
  await climb(judgement, event);
  return judgement;
}
