// Whether each host starts Parapet, and whether it really has.
import { lastFired } from '../../hook-fired-log.ts';
import { HOST_NAMES, HOSTS, type HostName } from '../../hosts/files.ts';
import { findTranscripts, transcriptsFolder } from '../../hosts/transcript.ts';
import { displayPath } from '../../paths.ts';
import { counted, shown } from '../../text.ts';
import { minuteOf } from '../../times.ts';
import { type ThisSession, thisSession } from '../../watching/this-session.ts';
import { tallySessions } from '../../watching/unjudged.ts';
import type { Where } from '../../wiring/index.ts';
import { hostProblems, hostStatus } from '../../wiring/status.ts';
import { riskyRules } from './allow-rules.ts';
import { type Check, ok, problem, type Result, warning } from './check.ts';

/** Calls since Claude Code last fired, which its own transcript shows and Parapet never saw. */
function missedSince(time: number, state: string, { home, env }: Where): number {
  const [latest] = tallySessions(state, findTranscripts(transcriptsFolder(home, env), time), time, 1);
  return latest?.unjudged.length ?? 0;
}

async function checkHost(host: HostName, state: string, where: Where): Promise<Result[]> {
  const { title, present, via, state: wiring } = hostStatus(host, where);
  const fired = lastFired(state, { where: ['host', host] });
  if (wiring === 'off') return [warning(`Parapet is switched off in ${title}.`, `parapet on ${host}`)];
  if (wiring === 'not installed') {
    const past = fired ? ` Hooks last fired in it at ${minuteOf(fired.time)}.` : '';
    const detail = `${title} is not wired, so its new sessions are not guarded.${past}`;
    return present ? [warning(detail, `parapet install ${host}`)] : [];
  }
  const problems = await hostProblems(host, where);
  if (problems.length > 0) return problems.map((detail) => problem(detail));
  const restart = `Start a new ${title} session, then run this again.`;
  if (!fired) return [warning(`${title} is wired (${via}), but has not fired yet.`, restart)];
  const missed = host === 'claude' ? missedSince(fired.time, state, where) : 0;
  const last = `last fired at ${minuteOf(fired.time)}`;
  if (missed > 0)
    return [
      problem(
        `${title} ${last}, and has run ${counted(missed, 'call')} unjudged since.`,
        `Start it without ${HOSTS[host].offFlags.join(' or ')}, and look at /hooks there.`,
      ),
    ];
  return [ok(`${title} is wired (${via}), and ${last}`)];
}

function sessionResult({ host, guarded }: ThisSession): Result {
  const subject = `This ${HOSTS[host].title} session`;
  if (guarded) return ok(`${subject} is guarded`);
  return warning(
    `${subject} is not guarded.`,
    `Mend what else is listed here, then restart it, or use \`parapet ${host}\`.`,
  );
}

export const hosts: Check = async ({ places }, env) => {
  const where = { ...places, env };
  const results = (await Promise.all(HOST_NAMES.map((host) => checkHost(host, places.state, where)))).flat();
  const isWired = HOST_NAMES.some((host) => hostStatus(host, where).state === 'on');
  const session = thisSession(places.state, where);
  const unwired =
    'No host starts Parapet by itself. Only a session that is given the hooks, as by `parapet claude`, is guarded.';
  return [
    ...(session ? [sessionResult(session)] : []),
    ...(isWired || session?.guarded ? [] : [problem(unwired, 'parapet install')]),
    ...results,
  ];
};

export const allowRules: Check = ({ places }, env) => {
  const found = HOST_NAMES.flatMap((host) => riskyRules(host, { ...places, env }));
  // Some hosts read another's settings too.
  const risky = [...new Map(found.map((each) => [`${each.file} ${each.rule}`, each])).values()];
  const files = [...new Set(risky.map(({ file }) => file))];
  const results = files.map((path) => {
    const lines = risky.filter(({ file }) => file === path).map(({ rule, risk }) => `${shown(rule, 80)} ${risk}`);
    const fix = 'Narrow or remove them: what Parapet does not stop runs without a prompt.';
    return warning([`In ${shown(displayPath(path, places))}:`, ...lines].join('\n'), fix);
  });
  return results.length > 0 ? results : [ok("none in the hosts' settings is risky")];
};
