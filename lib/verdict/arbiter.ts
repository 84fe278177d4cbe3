// A second opinion from the user's own program, for a call that the analysis cannot see through. It can only tighten.

import { spawn } from 'node:child_process';
import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';
import { RUN_HOST } from '../hosts/run.ts';
import { ownVariables } from '../policy/load.ts';
import { signalGroup } from '../process-group.ts';
import { maskSecrets } from '../secrets.ts';
import { messageOf, shown } from '../text.ts';
import { doubtsAbout } from './doubts.ts';
import { STRICTNESS, type Verdict } from './outcome.ts';

export interface Ruling {
  verdict: Verdict;
  reason: string;
}

const MAX_ANSWER_CHARACTERS = 64 * 1024;

/** Secrets are masked, since an arbiter may well pass this on to a model. */
function analysisOf(
  { event, places, invocations, effects, unknowns }: Call,
  verdict: Verdict,
  doubts: string[],
): object {
  const text = (value: string): string => maskSecrets(unknowns.show(value));
  return {
    version: 1,
    host: event.host,
    command: event.action.type === 'shell' ? text(event.action.command) : undefined,
    cwd: places.cwd,
    project: places.project,
    unattended: event.unattended,
    verdict,
    doubts,
    invocations: invocations.map(({ program, path, args, cwd, remote }) => ({
      program: text(program),
      // Masked as one line, because it is often the word before a value that marks it as a secret.
      line: text([path, ...args].join(' ')),
      cwd: text(cwd),
      remote: remote && text(remote),
    })),
    effects: effects.map((effect) => ({
      kind: effect.kind,
      path: 'path' in effect ? text(effect.path) : undefined,
      destination: effect.kind === 'send' ? text(effect.destination) : undefined,
      program: effect.invocation && text(effect.invocation.program),
    })),
  };
}

/** It starts in the home folder, so that no relative name in the command leads into a repository. */
function hear(question: string, { policy, places, event, loaded }: Call): Promise<string> {
  const { command, timeoutMs } = policy.arbiter;
  const env = Object.fromEntries(ownVariables(event.env, loaded));
  const child = spawn('/bin/sh', ['-c', command], { cwd: places.home, env, detached: true });
  const heard = { stdout: '', stderr: '' };
  return new Promise((resolve, reject) => {
    const giveUp = (why: string): void => {
      reject(new Error(why));
      clearTimeout(timer);
      child.stdout.destroy();
      child.stderr.destroy();
      if (child.pid) signalGroup(child.pid, 'SIGKILL');
    };
    const timer = setTimeout(() => giveUp(`it did not answer within ${timeoutMs} ms`), timeoutMs);
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        heard[stream] += text;
        if (heard[stream].length > MAX_ANSWER_CHARACTERS) giveUp('it printed too much');
      });
    }
    child.on('error', (error) => giveUp(error.message));
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(heard.stdout);
      else reject(new Error(`it ended with ${code ?? signal}${heard.stderr && `: ${heard.stderr.trim()}`}`));
    });
    // An arbiter may answer without reading the question.
    child.stdin.on('error', () => {}).end(question);
  });
}

function rulingIn(answer: string): Ruling {
  const { verdict, reason } = JSON.parse(answer.trim()) ?? {};
  if (typeof verdict !== 'string' || !Object.hasOwn(STRICTNESS, verdict))
    throw new Error('its "verdict" is none of pass, note, ask and deny');
  return { verdict: verdict as Verdict, reason: shown(String(reason ?? 'It gave no reason.'), 400) };
}

async function consult(call: Call, verdict: Verdict, doubts: string[]): Promise<Ruling | undefined> {
  try {
    const ruling = rulingIn(await hear(`${JSON.stringify(analysisOf(call, verdict, doubts))}\n`, call));
    return STRICTNESS[ruling.verdict] > STRICTNESS[verdict] ? ruling : undefined;
  } catch (error) {
    // `parapet run` asks about every uncertain command as it is, so there only a deny is stricter.
    const asksAnyway = verdict === 'ask' || call.event.host === RUN_HOST;
    const reason = `The arbiter failed (${shown(messageOf(error), 200)}). A person can mend arbiter.command in the policy.`;
    return { verdict: asksAnyway ? 'deny' : 'ask', reason };
  }
}

/** A stricter verdict than the guards gave, or nothing. */
export function consultArbiter(call: Call, verdict: Verdict): Maybe<Ruling | undefined> {
  if (call.policy.arbiter.command === '' || call.rehearsal || verdict === 'deny') return undefined;
  const doubts = doubtsAbout(call);
  return doubts.length > 0 ? consult(call, verdict, doubts) : undefined;
}
