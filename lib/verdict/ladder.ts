// From the guards' findings to one answer: the arbiter, overrides, the sandbox, snapshots, and who can be asked.
import type { Call } from '../call.ts';
import type { ToolEvent } from '../event.ts';
import { confine } from '../sandbox/confine.ts';
import { saveBeforeLoss } from '../undo/save.ts';
import { consultArbiter } from './arbiter.ts';
import type { Finding } from './findings.ts';
import type { Judgement } from './judge.ts';
import { STRICTNESS, type Verdict } from './outcome.ts';
import { takeAllowance } from './overrides.ts';

const MAX_REASONS = 4;

/** A person who approves lets the whole call run, so an ask names everything that is at stake. */
export function reasonFor([first, ...rest]: readonly Finding[], id: string, ending?: string): string {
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

const needs = (asks: readonly Finding[], way: Finding['recoverableBy']): boolean =>
  asks.some(({ recoverableBy }) => recoverableBy === way);

function goingAhead(asks: readonly Finding[], id: string): string {
  if (needs(asks, 'snapshot')) return `It goes ahead, and \`parapet undo ${id}\` brings it back.`;
  return `It goes ahead, since ${needs(asks, 'git') ? 'git can bring it back' : 'nothing is there to lose now'}.`;
}

/** Fills in the judgement's outcome. */
export async function climb(judgement: Judgement, event: ToolEvent): Promise<void> {
  const { call, id, fingerprint } = judgement;
  const { places, rehearsal } = judgement.context;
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
  if (verdict === 'ask' && mayBecomeNote && (saved || !needs(asks, 'snapshot'))) {
    verdict = 'note';
    ending = goingAhead(asks, id());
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
}
