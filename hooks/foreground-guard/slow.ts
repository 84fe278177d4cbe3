// Commands that the policy knows to be slow, about to run with too short a timeout.

import type { Call } from '../../lib/call.ts';
import { type Rule, rule } from '../../lib/guard.ts';
import { asksForHelp, commandShown } from '../../lib/shell/command-table.ts';
import { matchesText } from '../../lib/shell/globs.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { programAt } from '../../lib/shell/names.ts';
import { finding, holdsSession, howToWait } from './waiting.ts';

// Claude Code's figures, which its user can change with these variables.
const TIMEOUTS = { BASH_DEFAULT_TIMEOUT_MS: 120_000, BASH_MAX_TIMEOUT_MS: 600_000 };

const hostTimeout = (name: keyof typeof TIMEOUTS, { event }: Call): number => Number(event.env[name]) || TIMEOUTS[name];

/** The longest time that is registered for this invocation. A command's name may go on with subcommands. */
function millisecondsFor(invocation: Invocation, slow: [string, Record<string, number>][]): number {
  const times = slow.flatMap(([command, globs]) => {
    const [name = '', ...subcommands] = command.split(' ');
    const { program, args } = invocation;
    if (programAt(name) !== program || !subcommands.every((word) => args.includes(word))) return [];
    const fits = (glob: string): boolean => glob === '*' || args.some((arg) => matchesText(glob, arg));
    return Object.entries(globs).flatMap(([glob, time]) => (fits(glob) ? time : []));
  });
  return asksForHelp(invocation) ? 0 : Math.max(0, ...times);
}

const policy = { foreground: { slow: { make: { 'e2e*': 600_000 } } } };

export const slowCommand: Rule = rule({
  id: 'foreground/slow-command',
  verdict: 'deny',
  why: 'A command that is registered as slow would outlast the timeout of the call.',
  instead: 'Set the timeout that the command needs, or run it in the background.',
  stops: [{ command: 'make -C web e2e-smoke', policy }],
  passes: [
    { command: 'make lint', policy },
    { tool: 'Bash', input: { command: 'make e2e', timeout: 600_000 }, policy },
  ],
  on: 'call',
  matches(call) {
    const { action } = call.event;
    const slow = Object.entries(call.policy.foreground.slow);
    if (slow.length === 0 || action.type !== 'shell') return;
    // A statement counts once, however many values its words may have and however it is wrapped.
    const times = new Map<number, number>();
    let first: Invocation | undefined;
    for (const invocation of call.invocations) {
      const time = millisecondsFor(invocation, slow);
      if (time === 0 || !holdsSession(invocation, call)) continue;
      first ??= invocation;
      times.set(invocation.site.offset, Math.max(time, times.get(invocation.site.offset) ?? 0));
    }
    const needed = [...times.values()].reduce((sum, time) => sum + time, 0);
    const given = action.timeoutMs ?? hostTimeout('BASH_DEFAULT_TIMEOUT_MS', call);
    if (!first || given >= needed) return;
    const instead =
      needed > Math.max(hostTimeout('BASH_MAX_TIMEOUT_MS', call), given)
        ? `A timeout of ${needed} ms is past the host's limit, so run it in the background.`
        : `Set the timeout of the call to ${needed} ms, or run it in the background.`;
    const subject = commandShown(first, call) + (times.size > 1 ? ', with the slow commands after it,' : '');
    return finding(
      `${subject} needs up to ${needed} ms, and this call would time out after ${given} ms.`,
      `${instead} ${howToWait('', call)}`.trim(),
      call,
    );
  },
});
