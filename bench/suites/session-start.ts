// The whole SessionStart hook with every guard on, for a new user and for a heavy one. Targets: 200 ms warm, 1 s cold.
import { rmSync } from 'node:fs';
import { recordFired } from '../../lib/hook-fired-log.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { appendCalls } from '../../test/support/transcripts.ts';
import { HOOK, median, ms, table, timeProcess, warmEngine } from '../measure.ts';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const transcript = (world, id) => `${world.home}/.claude/projects/-app/${id}.jsonl`;
const firing = (world, sessionId, callId) => ({
  host: 'claude',
  sessionId,
  event: 'before-tool',
  callId,
  tool: 'Bash',
  project: world.project,
  guards: ['bash-destructive-guard'],
});

/** A year of use: a long log, many transcripts, a large ~/.claude.json, plugins and shell add-ons. */
function furnish(world) {
  const lastMonth = Date.now() - 30 * 86_400_000;
  times(200_000, (n) =>
    recordFired(`${world.home}/.parapet`, firing(world, `old-${n >> 9}`, `call-${n}`), lastMonth + n),
  );
  times(500, (n) => appendCalls(transcript(world, `old-${n}`), [{ id: 'call', time: lastMonth }]));
  const project = { mcpServers: {}, history: times(100, (n) => ({ display: `prompt ${n} `.repeat(8), pasted: {} })) };
  world.write(
    '~/.claude.json',
    JSON.stringify({ projects: Object.fromEntries(times(200, (n) => [`/p/${n}`, project])) }),
  );
  times(2000, (n) =>
    world.write(`~/.claude/plugins/cache/m/p${n % 20}/1/${n < 60 ? 'hooks' : 'skills'}/${n}.sh`, 'true\n'),
  );
  times(300, (n) => world.write(`~/.oh-my-zsh/custom/plugins/p${n % 5}/${n}.zsh`, 'alias a=b\n'.repeat(300)));
}

let sessions = 0;

/** A start that follows a guarded session of `calls` calls. */
function timeStart(world, calls, env = {}) {
  const last = `session-${sessions++}`;
  appendCalls(
    transcript(world, last),
    times(calls, (n) => ({ id: `call-${n}`, output: 'x'.repeat(4000) })),
  );
  times(calls, (n) => recordFired(`${world.home}/.parapet`, firing(world, last, `call-${n}`)));
  const payload = {
    hook_event_name: 'SessionStart',
    source: 'startup',
    session_id: 'next',
    cwd: world.project,
    transcript_path: transcript(world, 'next'),
  };
  const options = { input: JSON.stringify(payload), cwd: world.project, env: { ...world.env, ...env } };
  const { stdout, time } = timeProcess([HOOK, 'claude'], options);
  if (!stdout.includes(`${calls} of ${calls} recent`) || stdout.includes('could not look')) throw new Error(stdout);
  return time;
}

export async function run() {
  const rows = [];
  for (const [user, calls] of [
    ['new', 20],
    ['heavy', 1000],
  ]) {
    const world = createFixture();
    try {
      if (user === 'heavy') furnish(world);
      const first = times(3, () => {
        for (const name of ['integrity', 'watchers'])
          rmSync(`${world.home}/.parapet/${name}`, { recursive: true, force: true });
        return timeStart(world, calls, { PARAPET_ENGINE: 'off' });
      });
      const cold = times(5, () => {
        world.cli(['engine', 'stop']);
        return timeStart(world, calls);
      });
      await warmEngine(world);
      const warm = times(15, () => timeStart(world, calls));
      rows.push([user, calls, ...[warm, cold, first].map((runs) => ms(median(runs)))]);
    } finally {
      world.close();
    }
  }
  table(
    'Session start, median ms',
    ['User', 'Calls to check', 'Engine warm', 'Engine stopped', 'First baseline'],
    rows,
  );
}
