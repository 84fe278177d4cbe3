// Who, if anyone, lets a judged command run.

import { tell } from '../cli/output.ts';
import type { Finding } from '../verdict/findings.ts';
import type { Judgement } from '../verdict/judge.ts';
import { isStop } from '../verdict/outcome.ts';
import { type Brief, show } from './brief.ts';
import { askOnTerminal, hasTerminal } from './terminal.ts';

export interface Flags {
  yes?: boolean;
  policy?: string | undefined;
  /** Present only with `--break-glass`. */
  breakGlassReason?: string | undefined;
}

export interface Clearance {
  approver?: 'allowlist' | '--yes' | 'terminal' | 'break-glass' | 'off';
  refusal?: string;
}

const PHRASE = 'break glass';

/** A check that did not finish may have been about to find a hard deny. */
const isFinal = ({ hard, rule, observed, verdict }: Finding): boolean =>
  verdict === 'deny' && !observed && (hard || rule === 'parapet/failure');

async function breakGlass({ call, findings }: Judgement, { breakGlassReason }: Flags): Promise<Clearance> {
  if (!call || findings.some(isFinal)) return { refusal: 'No flag lifts this deny.' };
  if (breakGlassReason === undefined)
    return { refusal: "A person at a terminal can lift this deny with --break-glass --break-glass-reason '<why>'." };
  if (!hasTerminal()) return { refusal: '--break-glass needs a person at a terminal.' };
  const typed = await askOnTerminal(`Type "${PHRASE}" to run it all the same: `);
  return typed === PHRASE ? { approver: 'break-glass' } : { refusal: 'That was not the phrase.' };
}

async function confirm({ yes }: Flags): Promise<Clearance> {
  if (yes) return { approver: '--yes' };
  if (!hasTerminal()) return { refusal: 'It needs confirming, and there is no terminal to ask on. --yes confirms.' };
  return /^y(?:es)?$/i.test(await askOnTerminal('Run it? [y/N] '))
    ? { approver: 'terminal' }
    : { refusal: 'You said no.' };
}

export async function clear(judgement: Judgement, brief: Brief, flags: Flags): Promise<Clearance> {
  const { verdict, message } = judgement.outcome;
  if (isStop(verdict) || brief.signals.size > 0) {
    show(brief);
    return verdict === 'deny' ? breakGlass(judgement, flags) : confirm(flags);
  }
  if (!judgement.call) {
    tell('The guards are switched off, so this command was not judged.');
    return { approver: 'off' };
  }
  if (message) tell(message);
  return { approver: 'allowlist' };
}
