// Rewrites a host's shell command so that it runs in the sandbox.
import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';
import { RUN_HOST } from '../hosts/run.ts';
import type { Policy } from '../policy/settings.ts';
import { messageOf, shown } from '../text.ts';
import { hostRuleFor } from './host-rules.ts';
import { launcherFor } from './launcher.ts';
import { wrap } from './wrap.ts';

export type Confinement = { rewrite: string } | { verdict: 'deny' | 'ask'; reason: string; rewrite?: string };

export const wantsSandbox = ({ network, sandbox }: Policy): boolean =>
  network.mode === 'sandbox' || sandbox.denyWrite.length > 0;

export const noSandbox = (error: unknown): string =>
  `The policy asks for a sandbox, and nothing runs without it: ${messageOf(error)}.`;

async function confineCommand(command: string, call: Call): Promise<Confinement> {
  // The host will hold its own rules only against the rewritten command.
  const held = hostRuleFor(command, call);
  const rule = held && `Your rule ${shown(held.text)} in ${shown(held.file)}`;
  if (held?.verdict === 'deny') return { verdict: 'deny', reason: `${rule} forbids this command.` };
  const rewrite = wrap(command, await launcherFor(call), call.event);
  return held ? { verdict: 'ask', reason: `${rule} asks before this command.`, rewrite } : { rewrite };
}

export function confine(call: Call): Maybe<Confinement | undefined> {
  const { action, host } = call.event;
  // `parapet run` starts the sandbox itself, with no shell in between.
  if (!wantsSandbox(call.policy) || host === RUN_HOST) return undefined;
  if (action.type === 'powershell')
    return { verdict: 'deny', reason: noSandbox('PowerShell cannot be wrapped. Use the bash tool') };
  if (action.type !== 'shell') return undefined;
  return confineCommand(action.command, call).catch(
    (error): Confinement => ({ verdict: 'deny', reason: noSandbox(error) }),
  );
}
