// Watching, sleeping and asking again.
import type { Call } from '../../lib/call.ts';
import { perCall, type Rule, rule } from '../../lib/guard.ts';
import { asksForHelp, commandShown } from '../../lib/shell/command-table.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { startsAnother } from '../../lib/verdict/read-only.ts';
import { finding, holdsSession, howToWait, isListed, secondsIn } from './waiting.ts';
import { oneLook, watching } from './watchers.ts';

const IN_BACKGROUND = 'Run it in the background (run_in_background, or a trailing &), or bound it with `timeout 30 …`.';
const WAIT_ELSEWHERE = `Check once now and go on with other work. To wait, use the background (run_in_background or the Monitor tool), or bound the wait: \`timeout 60 bash -c '…'\`.`;
// Running these twice asks nothing twice.
const NO_QUESTION = /^(?:|:|true|false|echo|printf|date|cd|export|set|source|\.|wait|sleep|touch|mkdir|rm|cp|mv|tee)$/;
const CHANGES = /^(?:restart|reload|start|stop|up|apply|commit)$/;

const isSleep = ({ program }: Invocation): boolean => program === 'sleep';
const lengthOf = ({ args }: Invocation): number =>
  args.reduce((sum, arg) => sum + (arg[0] === '-' ? 0 : secondsIn(arg)), 0);

/** The first command that is run again after a sleep. If something was started in between, the two are a comparison. */
function repeatedAroundSleep(call: Call): Invocation | undefined {
  const sleepsBefore = new Map<string, number>();
  let sleeps = 0;
  for (const invocation of call.invocations) {
    const { program, args, cwd, remote, input, backgrounded } = invocation;
    if (backgrounded || program.includes('kill') || args.some((arg) => CHANGES.test(arg))) sleepsBefore.clear();
    else if (!holdsSession(invocation, call)) continue;
    else if (isSleep(invocation)) sleeps++;
    else if (!NO_QUESTION.test(program) && input === undefined && !startsAnother(invocation, call)) {
      const command = call.unknowns.show([remote, cwd, program, ...args].join('\0'));
      if ((sleepsBefore.get(command) ?? sleeps) < sleeps) return invocation;
      sleepsBefore.set(command, sleeps);
    }
  }
  return undefined;
}

/** For each sleep, its seconds and those of the sleeps just before it. */
const pauses = perCall((call) => {
  const totals = new Map<Invocation, number>();
  let previous: Invocation | undefined;
  for (const invocation of call.invocations) {
    const isAnother = previous && previous.site.offset !== invocation.site.offset && !previous.backgrounded;
    const before = previous && isAnother ? (totals.get(previous) ?? 0) : 0;
    if (isSleep(invocation)) totals.set(invocation, before + lengthOf(invocation));
    previous = invocation;
  }
  return totals;
});

export const POLLING_RULES: Rule[] = [
  rule({
    id: 'foreground/watch',
    verdict: 'deny',
    why: 'A watch or follow mode holds the session until it times out.',
    instead: IN_BACKGROUND,
    stops: [
      'gh run watch 456',
      'tail -fn50 app.log',
      'kubectl get pods -w',
      { command: 'mytool await 7', policy: { foreground: { watch: ['mytool await'] } } },
    ],
    passes: [
      'tail -n 50 app.log',
      'timeout 30 gh run watch 456',
      'docker compose -f dev.yml logs',
      'kubectl get pods -owide',
    ],
    on: 'invocation',
    matches(invocation, call) {
      const from = watching(invocation);
      if (from === undefined && !isListed(call.policy.foreground.watch, invocation)) return;
      if (asksForHelp(invocation) || !holdsSession(invocation, call)) return;
      const look = from === undefined ? undefined : oneLook(invocation, from);
      const isWhole = look && isLiteral(look) && shown(look, 200) === look;
      const wait = howToWait(IN_BACKGROUND, call);
      const instead = isWhole ? `Take one look with \`${look}\`. Need to keep watching? ${wait}` : wait;
      return finding(
        `${commandShown(invocation, call)} keeps watching, and holds the session while it does.`,
        instead,
        call,
      );
    },
  }),
  rule({
    id: 'foreground/sleep-loop',
    verdict: 'deny',
    why: 'A loop that sleeps holds the session while it polls.',
    instead: WAIT_ELSEWHERE,
    stops: ['until curl -s localhost:3000; do sleep 1; done', `bash -c 'while true; do sleep 5; done'`],
    passes: [
      `timeout 60 bash -c 'until curl -s localhost:3000; do sleep 1; done'`,
      'for f in a b; do echo sleep; done',
    ],
    on: 'invocation',
    programs: 'sleep',
    matches: (sleep, call) =>
      sleep.looped &&
      holdsSession(sleep, call) &&
      finding(
        `The loop around ${commandShown(sleep, call)} holds the session while it polls.`,
        howToWait(WAIT_ELSEWHERE, call),
        call,
      ),
  }),
  rule({
    id: 'foreground/long-sleep',
    verdict: 'deny',
    why: 'A long sleep, or one of unknown length, holds the session and does nothing.',
    instead: WAIT_ELSEWHERE,
    stops: ['sleep 10', 'sleep 1m && gh pr checks 1', 'sleep $DELAY', 'sleep 9; sleep 9'],
    passes: ['sleep 2 && curl localhost:8080', 'sleep 300 &', 'N=3; sleep $N'],
    on: 'invocation',
    programs: 'sleep',
    matches(sleep, call) {
      const seconds = pauses(call).get(sleep) ?? 0;
      if (seconds < call.policy.foreground.sleepFloorSeconds || asksForHelp(sleep) || !holdsSession(sleep, call))
        return;
      const length = Number.isNaN(seconds) ? 'an unknown time' : `${seconds} s`;
      return finding(
        `${commandShown(sleep, call)} leaves the session idle for ${length}.`,
        howToWait(WAIT_ELSEWHERE, call),
        call,
      );
    },
  }),
  rule({
    id: 'foreground/repeat',
    verdict: 'deny',
    why: 'A command that is repeated around a sleep is polling, written out.',
    instead: WAIT_ELSEWHERE,
    stops: ['gh pr checks 1; sleep 5; gh pr checks 1'],
    passes: ['curl localhost:8080; node server.js & sleep 2; curl localhost:8080', 'date; sleep 1; date'],
    on: 'call',
    matches(call) {
      const repeated = call.invocations.some(isSleep) && repeatedAroundSleep(call);
      return (
        repeated &&
        finding(
          `${commandShown(repeated, call)} is repeated around a sleep, which is polling.`,
          howToWait(WAIT_ELSEWHERE, call),
          call,
        )
      );
    },
  }),
];
