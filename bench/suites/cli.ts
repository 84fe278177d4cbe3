// Commands that read history. Targets: `log` and `report` under 2 s on a million decisions, `replay` 2,000 calls a second.
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { auditLogPath } from '../../lib/audit-log.ts';
import { recordFired } from '../../lib/hook-fired-log.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { appendCalls } from '../../test/support/transcripts.ts';
import { CLI, median, ms, table, timeProcess } from '../measure.ts';

const DECISIONS = 1_000_000;
const REPLAYED = 20_000;
const BATCH = 10_000;
const SPAN_MS = 28 * 86_400_000;

/** Copies of a line that the real hook wrote, so that their size is true. Every one of them is also a judged call. */
function fillLogs(world) {
  const state = `${world.home}/.parapet`;
  world.hook(world.payloadOf('git push --force origin main'), { env: { PARAPET_ENGINE: 'off' } });
  const real = JSON.parse(readFileSync(auditLogPath(state), 'utf8'));
  const firing = {
    host: 'claude',
    sessionId: 's',
    event: 'before-tool',
    tool: 'Bash',
    project: world.project,
    guards: [],
  };
  const start = Date.now() - SPAN_MS;
  for (let first = 0; first < DECISIONS; first += BATCH) {
    const lines = Array.from({ length: BATCH }, (_, index) => {
      const n = first + index;
      const time = start + Math.floor((n * SPAN_MS) / DECISIONS);
      recordFired(state, { ...firing, callId: `toolu_${n}` }, time);
      const varied = {
        verdict: ['deny', 'ask', 'note'][n % 3],
        rule: `family/rule-${n % 40}`,
        id: n.toString(16).padStart(8, '0'),
      };
      return `${JSON.stringify({ ...real, time: new Date(time).toISOString(), ...varied })}\n`;
    });
    appendFileSync(auditLogPath(state), lines.join(''));
  }
}

/** Half file calls and half shell commands, or shell commands alone, which is the worst case. */
function callOf(n, commands, withFiles, project) {
  const file_path = `${project}/src/file-${n}.js`;
  if (withFiles && n % 4 === 0) return { tool: 'Read', input: { file_path } };
  if (withFiles && n % 4 === 1) return { tool: 'Edit', input: { file_path, old_string: 'a', new_string: 'b' } };
  // No two are alike, so that none is answered from memory.
  return { input: { command: `${commands[(withFiles ? n >> 2 : n) % commands.length]} # ${n}` } };
}

function fillTranscripts(world, withFiles) {
  const commands = readFileSync(new URL('../commands.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const folder = `${world.home}/.claude/projects/${world.project.replace(/[^A-Za-z0-9]/g, '-')}`;
  rmSync(folder, { recursive: true, force: true });
  for (let first = 0; first < REPLAYED; first += 200) {
    const calls = Array.from({ length: 200 }, (_, index) => {
      const n = first + index;
      const call = callOf(n, commands, withFiles, world.project);
      return { id: `toolu_${n}`, ...call, cwd: world.project, output: 'a line of output\n'.repeat(100) };
    });
    appendCalls(`${folder}/session-${first}.jsonl`, calls);
  }
}

export async function run() {
  const world = createFixture();
  const time = (args, exit = 0) => {
    const runs = [1, 2, 3].map(() => timeProcess([CLI, ...args], { cwd: world.project, env: world.env }));
    if (runs.some(({ status }) => status !== exit)) throw new Error(`parapet ${args.join(' ')}: ${runs[0].stderr}`);
    return median(runs.map((each) => each.time));
  };
  const row = (args, exit?) => [`\`${args.join(' ').replaceAll('|', '\\|')}\``, ms(time(args, exit))];
  try {
    const light = [row(['status']), row(['doctor'], 1), row(['policy', 'explain']), row(['log']), row(['report'])];
    table('Commands, for a new user', ['parapet', 'ms'], light);
    const replays = [true, false].map((withFiles) => {
      fillTranscripts(world, withFiles);
      const replay = time(['replay']);
      return [
        `${REPLAYED} ${withFiles ? 'file and shell' : 'shell'} calls`,
        ms(replay),
        Math.round((1000 * REPLAYED) / replay),
      ];
    });
    table('Replay', ['transcripts', 'ms', 'calls a second'], replays);
    fillLogs(world);
    const heavy = [
      ['log'],
      ['log', '--verdict', 'deny', '--rule', 'family/none'],
      ['log', '--jq', 'select(.rule == "family/rule-7")'],
      ['decision', 'explain', '00000000'],
      ['report'],
      ['status'],
    ];
    table(
      'Commands, on a million decisions and a million calls',
      ['parapet', 'ms'],
      heavy.map((args) => row(args)),
    );
  } finally {
    world.close();
  }
}
