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
import { confine } from '../sandbox/confine.ts';
import { saveBeforeLoss } from '../undo/save.ts';
import { consultArbiter } from './arbiter.ts';
import { type Finding, failure, findingsOf } from './findings.ts';
import { type Outcome, PASS, STRICTNESS, type Verdict } from './outcome.ts';
import { offState, takeAllowance } from './overrides.ts';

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

const MAX_REASONS = 4;

export function contextOf(
  session: Pick<Session, 'cwd' | 'projectDir' | 'env'>,
  guards: readonly Guard[],
  options: Options = {},
): Context {
  const places = placesOf(session, options.disk ?? new Disk());
  const loaded = options.loaded ?? loadPolicy(places, session.env, guards, options.extraPolicyFile);
  return { places, policy: loaded.policy, loaded, guards, rehearsal: options.rehearsal === true };
}

/** A person who approves lets the whole call run, so an ask names everything that is at stake. */
function reasonFor([first, ...rest]: readonly Finding[], id: string, ending?: string): string {
  if (!first) return '';
  const { guard, what, instead, rewrite, rule, verdict } = first;
  const others = new Set(
    rest
      .filter((other) => other.verdict === verdict && verdict !== 'deny' && other.what !== what)
      .map((other) => `Also${other.guard === guard ? '' : `, ${other.guard}`}: ${other.what}`),
  );
  const more = others.size >= MAX_REASONS ? `And ${others.size - MAX_REASONS + 1} more.` : '';
  const next =
    ending ?? `${instead}${rewrite && !instead.includes(rewrite) ? ` Run this instead: \`${rewrite}\`` : ''}`;
  return [`${guard}: ${what}`, ...[...others].slice(0, MAX_REASONS - 1), more, next.trim(), `[${rule}, decision ${id}]`]
    .filter(Boolean)
    .join(' ');
}

const ruled = (guard: string, { verdict, reason }: { verdict: Verdict; reason: string }): Finding => ({
  guard,
  rule: `${guard}/${verdict}`,
  verdict,
  hard: false,
  what: reason,
  instead: '',
});

const byStrictness = (a: Finding, b: Finding): number => STRICTNESS[b.verdict] - STRICTNESS[a.verdict];
const mayLose = ({ effects }: Call): boolean =>
  effects.some(({ kind }) => kind === 'write' || kind === 'delete' || kind === 'discard');

export async function judge(event: ToolEvent, guards: readonly Guard[], options: Options = {}): Promise<Judgement> {
  const disk = options.disk ?? new Disk();
  const context = contextOf(event, guards, { ...options, disk });
  const { places, policy, rehearsal } = context;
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
    judgement.call = { ...context, ...analyse(event, places, disk), event, memo: new Map() };
    judgement.findings = await findingsOf(judgement.call, gates);
  } catch (error) {
    const closed = gates.find((gate) => isGate(gate) && gate.posture === 'closed' && policy.guards[gate.name] === 'on');
    if (closed) judgement.findings = [failure(closed.name, error)];
  }
  const { call } = judgement;
  let standing = judgement.findings.filter(({ observed, verdict }) => !observed && verdict !== 'pass');
  const verdictNow = (): Verdict => standing[0]?.verdict ?? 'pass';
  const add = (finding: Finding): void => {
    standing = [...standing, finding].sort(byStrictness);
    judgement.findings.push(finding);
  };

  const ruling = call && (await consultArbiter(call, verdictNow()));
  if (ruling) add(ruled('arbiter', ruling));
  const stopped = standing[0];
  if (
    stopped &&
    stopped.verdict !== 'note' &&
    !stopped.hard &&
    !rehearsal &&
    takeAllowance(places.state, fingerprint(), event.callId)
  ) {
    standing = [];
    Object.assign(judgement, { decisive: stopped, override: 'allow' });
  }
  const confinement = call && verdictNow() !== 'deny' ? await confine(call) : undefined;
  if (confinement && 'verdict' in confinement) add(ruled('sandbox', confinement));

  const asks = standing.filter(({ verdict }) => verdict === 'ask');
  const nobodyToAsk = event.unattended || !event.holdsAsk;
  const mayBecomeNote = nobodyToAsk && asks.every(({ recoverableBy }) => recoverableBy);
  const askIsHeld = event.holdsAsk && !(event.unattended && asks.some(({ denyUnattended }) => denyUnattended));
  const mayGoAhead = verdictNow() !== 'deny' && (asks.length === 0 || mayBecomeNote || askIsHeld);
  const saved = call !== undefined && mayGoAhead && mayLose(call) && (rehearsal || (await saveBeforeLoss(call, id)));

  let verdict = verdictNow();
  let ending: string | undefined;
  if (verdict === 'ask' && mayBecomeNote && (saved || asks.every(({ recoverableBy }) => recoverableBy === 'git'))) {
    verdict = 'note';
    ending = asks.some(({ recoverableBy }) => recoverableBy === 'snapshot')
      ? `It goes ahead, and \`parapet undo ${id()}\` brings it back.`
      : 'It goes ahead, since git can bring it back.';
    judgement.override = 'unattended';
  } else if (verdict === 'ask' && !askIsHeld) {
    verdict = 'deny';
    ending = `${standing[0]?.instead} Nobody can be asked here; a person can let it through with \`parapet allow ${id()}\`.`;
  }
  judgement.decisive = standing[0] ?? judgement.decisive ?? judgement.findings[0];
  if (standing.length === 0 && judgement.decisive)
    judgement.override ||= judgement.decisive.observed ? 'observe' : 'bypass';
  const rewrite = verdict === 'deny' ? undefined : confinement?.rewrite;
  if (verdict !== 'pass' || rewrite)
    judgement.outcome = { verdict, message: standing.length > 0 ? reasonFor(standing, id(), ending) : '', rewrite };
  return judgement;
}

export const explainFinding = (finding: Finding, id: string): string => reasonFor([finding], id);
