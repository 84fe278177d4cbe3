// Judges the calls in Claude Code's transcripts as a rehearsal: nothing is run, fetched or logged.
import { attempt } from '../attempt.ts';
import { callText } from '../audit-log.ts';
import { Disk, REAL_FILE_SYSTEM, Seen } from '../disk.ts';
import type { Environment, ToolEvent } from '../event.ts';
import type { Guard } from '../guard.ts';
import { claude } from '../hosts/claude.ts';
import { callsIn, type PastCall, slugOf, type Transcript } from '../hosts/transcript.ts';
import { isInside, upwardsFrom } from '../paths.ts';
import type { LoadedPolicy } from '../policy/load.ts';
import { maskSecrets } from '../secrets.ts';
import { contextOf, judge, type Options } from '../verdict/judge.ts';
import type { Verdict } from '../verdict/outcome.ts';

interface Ruling {
  verdict: Verdict;
  guard: string;
  rule: string;
  call: string;
  reason: string;
}

export interface Replayed extends Ruling {
  time: string;
  sessionId: string;
  cwd: string;
  tool: string;
}

export interface Replay {
  sessions: number;
  calls: number;
  /** Calls whose input is not what their tool takes. They are not among `calls`. */
  unreadable: number;
  /** Every call that would not have passed in silence, oldest first. */
  findings: Replayed[];
}

export interface Setup {
  guards: readonly Guard[];
  env: Environment;
  since?: number | undefined;
  project?: string | undefined;
  onProgress?(calls: number, done: number): void;
}

// Most calls never wait. Those that do, wait for git.
const AT_ONCE = 8;
const LONGEST_REMEMBERED = 500;

const startedIn = ({ path }: Transcript, cwd: string): string =>
  upwardsFrom(cwd).find((folder) => path.includes(`/${slugOf(folder)}/`)) ?? cwd;

function eventOf({ tool, input, cwd }: PastCall, env: Environment): ToolEvent | undefined {
  const payload = { hook_event_name: 'PreToolUse', cwd, tool_name: tool, tool_input: input };
  return attempt(() => claude.toEvent(payload, env) as ToolEvent);
}

async function rulingOn(event: ToolEvent, guards: readonly Guard[], options: Options): Promise<Ruling | undefined> {
  // With its policy handed over, the judge rules even while Parapet is switched off.
  const { outcome, decisive } = await judge({ ...event, unattended: false }, guards, { ...options, rehearsal: true });
  if (!decisive || outcome.verdict === 'pass') return undefined;
  const { guard, rule, what } = decisive;
  return { verdict: outcome.verdict, guard, rule, call: callText(event), reason: maskSecrets(what) };
}

export async function replay(transcripts: readonly Transcript[], setup: Setup): Promise<Replay> {
  const { guards, since, project, onProgress } = setup;
  const result = { calls: 0, unreadable: 0, findings: [] as Replayed[] };
  const [sessions, seen] = [new Set<string>(), new Set<string>()];
  const projects = new Map<string, { env: Environment; loaded: LoadedPolicy }>();

  // Nothing runs, so the files stay as they are: a repeated call, path or question to git gets the same answer.
  const rulings = new Map<string, Promise<Ruling | undefined>>();
  const onDisk = new Seen();
  function ruleOnce(event: ToolEvent, loaded: LoadedPolicy): Promise<Ruling | undefined> {
    const key = JSON.stringify([event.projectDir, event.cwd, event.tool, event.input]);
    const ruling = rulings.get(key) ?? rulingOn(event, guards, { loaded, disk: new Disk(REAL_FILE_SYSTEM, onDisk) });
    if (key.length <= LONGEST_REMEMBERED) rulings.set(key, ruling);
    return ruling;
  }

  async function visit(call: PastCall, transcript: Transcript): Promise<void> {
    const { id, time, cwd, tool, outcome } = call;
    // A fork repeats its parent's calls.
    if (outcome === 'invalid' || (project && !isInside(cwd, project)) || seen.has(`${id} ${time}`)) return;
    seen.add(`${id} ${time}`);
    const projectDir = startedIn(transcript, cwd);
    const there = projects.get(projectDir) ?? {
      env: { ...setup.env, CLAUDE_PROJECT_DIR: projectDir },
      loaded: contextOf({ cwd: projectDir, projectDir, env: setup.env }, guards).loaded,
    };
    projects.set(projectDir, there);
    const event = eventOf(call, there.env);
    result[event ? 'calls' : 'unreadable']++;
    const { sessionId } = transcript;
    sessions.add(sessionId);
    const ruling = event && (await ruleOnce(event, there.loaded));
    if (ruling) result.findings.push({ time: new Date(time).toISOString(), ...ruling, sessionId, cwd, tool });
  }

  for (const [done, transcript] of transcripts.entries()) {
    onProgress?.(result.calls, done);
    const calls = callsIn(transcript.path, since);
    const drain = async (): Promise<void> => {
      for (const call of calls) await visit(call, transcript);
    };
    await Promise.all(Array.from({ length: AT_ONCE }, drain));
  }
  result.findings.sort((a, b) => a.time.localeCompare(b.time));
  return { sessions: sessions.size, ...result };
}
