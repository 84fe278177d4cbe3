// One `parapet run`: judge the command, walk the ladder, start it, and log the attempt.
import { callText, recordDecision } from '../audit-log.ts';
import { tell } from '../cli/output.ts';
import type { Session, ToolEvent } from '../event.ts';
import type { Guard } from '../guard.ts';
import { RUN_HOST } from '../hosts/run.ts';
import { noSandbox, wantsSandbox } from '../sandbox/confine.ts';
import { type Launcher, launcherFor } from '../sandbox/launcher.ts';
import { quoteAll } from '../shell/quote.ts';
import { messageOf, shown } from '../text.ts';
import { saveBeforeLoss } from '../undo/save.ts';
import { type Judgement, judge } from '../verdict/judge.ts';
import { type Brief, briefOn } from './brief.ts';
import { type Clearance, clear, type Flags } from './clearance.ts';
import { type Ending, execute } from './execute.ts';

const REFUSED: Ending = { exitCode: 126 };

interface Attempt {
  event: ToolEvent;
  judgement: Judgement;
  brief: Brief;
  clearance: Clearance;
  flags: Flags;
}

/** False, after saying so, if the log cannot be written. */
function log({ event, judgement, brief, clearance, flags }: Attempt, exitCode?: number): boolean {
  const { state, project, cwd, repository } = judgement.context.places;
  const { decisive, outcome } = judgement;
  const { approver, refusal } = clearance;
  const asked = approver === '--yes' || approver === 'terminal';
  try {
    recordDecision(state, {
      verdict: refusal ? 'deny' : asked ? 'ask' : outcome.verdict,
      guard: decisive?.guard ?? RUN_HOST,
      rule: decisive?.rule ?? `run/${refusal ? 'refused' : asked ? 'confirmed' : approver}`,
      override: approver === 'break-glass' ? approver : judgement.override,
      ...{ project, id: judgement.id(), host: RUN_HOST, sessionId: event.sessionId, cwd, repo: repository?.root },
      tool: event.tool,
      call: callText(event),
      reason: [outcome.message, refusal].filter(Boolean).join(' '),
      hard: decisive?.hard ?? false,
      fingerprint: judgement.fingerprint(),
      details: {
        git: brief.git,
        signals: [...brief.signals.keys()],
        preview: brief.preview,
        approver,
        user: event.env.SUDO_USER ?? event.env.USER,
        breakGlassReason: flags.breakGlassReason,
        exitCode,
      },
    });
    return true;
  } catch (error) {
    tell(`This attempt cannot be logged: ${shown(messageOf(error), 200)}.`);
    return false;
  }
}

/** Nobody is asked about a command that could not be started anyway. */
async function sandboxFor({ call }: Judgement): Promise<{ launcher?: Launcher; refusal?: string }> {
  if (!call || !wantsSandbox(call.policy)) return {};
  return launcherFor(call).then(
    (launcher) => ({ launcher }),
    (error) => ({ refusal: noSandbox(error) }),
  );
}

export async function runGuarded(
  words: readonly string[],
  flags: Flags,
  session: Session,
  guards: readonly Guard[],
): Promise<Ending> {
  const action = { type: 'shell', command: quoteAll(words) } as const;
  const event: ToolEvent = {
    ...session,
    host: RUN_HOST,
    kind: 'before-tool',
    tool: 'parapet run',
    input: words,
    action,
  };
  // That guard is about a host's time limit on a call, and here there is none.
  const only = guards.filter(({ name }) => name !== 'foreground-guard');
  const judgement = await judge(event, guards, { only, extraPolicyFile: flags.policy });
  const [brief, { launcher, refusal }] = await Promise.all([briefOn(judgement, event), sandboxFor(judgement)]);
  const clearance = refusal ? { refusal } : await clear(judgement, brief, flags);
  const record: Attempt = { event, judgement, brief, clearance, flags };
  if (clearance.refusal) {
    tell(`Not run. ${clearance.refusal}`);
    log(record);
    return REFUSED;
  }
  if (clearance.approver === 'break-glass' && judgement.call) {
    if (!log(record)) return REFUSED;
    // Files may have changed while the question was open.
    judgement.call.memo.clear();
    await saveBeforeLoss(judgement.call, judgement.id);
  }
  const ending = await execute(words, session.env, launcher);
  const hint =
    words.length === 1 && /\s/.test(action.command) ? ' For a line of shell, use: parapet run -- sh -c …' : '';
  if (ending.failure) tell(`${shown(words[0] ?? '')}: ${ending.failure}.${hint}`);
  log(record, ending.exitCode);
  return ending;
}
