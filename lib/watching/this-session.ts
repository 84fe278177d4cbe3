// Whether the agent session that started this process is guarded. Settings cannot say: hooks can be given for one run,
// and a wired host can be started without them. Only the hook-fired log can.
import { spawnSync } from 'node:child_process';
import type { Environment } from '../event.ts';
import { readFired } from '../hook-fired-log.ts';
import { HOST_NAMES, HOSTS, type HostName } from '../hosts/files.ts';
import { offState } from '../verdict/overrides.ts';
import type { Where } from '../wiring/index.ts';
import { offSwitches } from '../wiring/off-switches.ts';

export interface ThisSession {
  host: HostName;
  guarded: boolean;
}

// What hosts tell the commands that they run.
const SESSION_VARIABLES: Partial<Record<HostName, string>> = {
  claude: 'CLAUDE_CODE_SESSION_ID',
  codex: 'CODEX_SESSION_ID',
  copilot: 'COPILOT_AGENT_SESSION_ID',
};
// Hooks can be unloaded in mid-session, so an older firing proves nothing.
const PROOF_LASTS_MS = 60_000;
const PROCESS = /^ *(\d+) +(\d+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+) (.*?)(?: -.*)?$/gm;

const hostStartedBy = (command: string): HostName | undefined =>
  HOST_NAMES.find((host) => HOSTS[host].programs.some((name) => `/${command} `.includes(`/${name} `)));

/** The nearest host among this process's ancestors, with the latest time at which it can have started. */
function hostAbove(env: Environment): { host: HostName; started: number } | undefined {
  const columns = ['pid=', 'ppid=', 'etime=', 'args='].flatMap((column) => ['-o', column]);
  const { stdout } = spawnSync('ps', ['-Aww', ...columns], { env, encoding: 'utf8', maxBuffer: 2 ** 26 });
  const rows = new Map([...(stdout ?? '').matchAll(PROCESS)].map((row) => [Number(row[1]), row]));
  for (let row = rows.get(process.ppid); row; row = rows.get(Number(row[2]))) {
    rows.delete(Number(row[1]));
    const [days = 0, hours = 0, minutes = 0, seconds = 0] = row.slice(3, 7).map((part) => Number(part ?? 0));
    const host = hostStartedBy(row[7] ?? '');
    if (host) return { host, started: Date.now() - (((days * 24 + hours) * 60 + minutes) * 60 + seconds) * 1000 };
  }
  return undefined;
}

/** Nothing outside a session, or when there is proof neither way. */
export function thisSession(state: string, where: Where): ThisSession | undefined {
  const { env } = where;
  if (!Object.values(SESSION_VARIABLES).some((name) => env[name])) return undefined;
  // One agent can start another, and a resumed session keeps its id, so the variable alone is not enough.
  const above = hostAbove(env);
  // Codex's sandbox hides its process, but it names the very call.
  const host = above?.host ?? 'codex';
  const sessionId = env[SESSION_VARIABLES[host] ?? ''];
  if (!sessionId) return undefined;
  const firings = [...readFired(state, { since: above?.started ?? 0, where: ['sessionId', sessionId] })].filter(
    (fired) => fired.host === host,
  );
  if (firings.length === 0 || offState(state)) return { host, guarded: false };
  const isProven = firings.some(
    ({ time, callId }) =>
      Date.now() - time < PROOF_LASTS_MS && (above || (callId && callId === env.CODEX_TOOL_CALL_ID)),
  );
  return isProven && offSwitches(host, where).length === 0 ? { host, guarded: true } : undefined;
}
