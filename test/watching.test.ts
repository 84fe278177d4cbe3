import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { recordFired } from '../lib/hook-fired-log.ts';
import { DAY_MS } from '../lib/times.ts';
import { auditFreshness, registryOf } from '../lib/watching/freshness.ts';
import { selfCheck } from '../lib/watching/self-check.ts';
import { appendCalls } from './support/transcripts.ts';
import { watchedWorld } from './support/watched.ts';

const GUARDS = [
  { name: 'gate', posture: 'closed', rules: [] },
  { name: 'starter', posture: 'safe', onStart() {} },
  { name: 'worker', posture: 'safe' },
];
const firing = { host: 'claude', sessionId: 's', project: '/p' };

function calendar(t) {
  const { context, state } = watchedWorld(t);
  const first = new Date().setHours(12) - 100 * DAY_MS;
  /** A session on that day, in which the given hooks fire. Gives the hooks that its start named. */
  const day = (n, fired = { 'before-tool': ['gate'] }) => {
    const now = first + n * DAY_MS;
    const quiet = auditFreshness(context, registryOf({ ...context, guards: GUARDS }), now);
    for (const [event, guards] of Object.entries({ 'session-start': ['starter'], ...fired })) {
      recordFired(state, { ...firing, event, guards }, now + 1000);
    }
    return quiet.map(({ name }) => name).join();
  };
  return { day, context };
}

test('a holiday is not silence', (t) => {
  const { day } = calendar(t);
  assert.deepEqual([day(0), day(1), day(60), day(61)], ['', '', '', '']);
});

test('a gate is named after three days of use without it, until it fires again', (t) => {
  const { day } = calendar(t);
  assert.deepEqual([day(0), day(1, {}), day(10, {}), day(20, {}), day(21), day(22)], ['', '', '', '', 'gate', '']);
});

test('a guard that was switched off is not expected, and gets a fresh start', (t) => {
  const { day, context } = calendar(t);
  day(0);
  context.policy.guards.gate = 'off';
  assert.deepEqual([day(1, {}), day(2, {}), day(3, {}), day(4, {})], ['', '', '', '']);
  context.policy.guards.gate = 'on';
  assert.equal(day(5), '');
});

test("a user's hook is held to its own number of days", (t) => {
  const { day, context } = calendar(t);
  context.policy.freshness.hooks = { lint: 1, never: 2 };
  const withLint = { 'before-tool': ['gate'], external: ['lint'] };
  assert.deepEqual([day(0, withLint), day(1), day(2, withLint), day(3)], ['', '', 'lint', 'never']);
});

function sessions(t) {
  const world = watchedWorld(t);
  let now = Date.now() - 3_600_000;
  const pathOf = (name) => world.at(`~/.claude/projects/${name.includes('/') ? '' : '-p/'}${name}.jsonl`);
  const start = (sessionId, { audited = true, source = 'startup' } = {}) => {
    now += 60_000;
    if (audited) auditFreshness(world.context, [], now);
    const event = { host: 'claude', sessionId, source, transcriptPath: pathOf(sessionId) };
    return selfCheck({ ...world.context, event }, now).join('\n');
  };
  const run = (sessionId, calls, judged, file = sessionId) => {
    now += 1000;
    const timed = calls.map((call) => ({ time: now, ...call }));
    appendCalls(pathOf(file), timed);
    for (const callId of judged)
      recordFired(world.state, { ...firing, sessionId, event: 'before-tool', callId, guards: ['gate'] }, now);
    return timed;
  };
  return { ...world, start, run };
}

test('a guarded session is healthy, whatever the host rejected, cancelled or left waiting', (t) => {
  const { start, run } = sessions(t);
  assert.equal(start('one'), '');
  const unhooked = [
    { id: 'b', error: '<tool_use_error>no such tool</tool_use_error>' },
    { id: 'c', error: 'Cancelled' },
    { id: 'd', pending: true },
  ];
  run('one', [{ id: 'a' }, ...unhooked], ['a']);
  assert.equal(start('two'), '1 of 1 recent tool call judged.');
});

test('a session without hooks is reported once, from any project, even if it reuses call ids', (t) => {
  const { start, run } = sessions(t);
  start('one');
  run('one', [{ id: 'a' }], ['a']);
  run('bare', [{ id: 'a' }, { id: 'b', tool: 'Write', error: 'Exit code 1' }], []);
  run('-never-guarded/other', [{ id: 'z' }], []);
  assert.match(start('-elsewhere/two'), /^2 of 2 tool calls ran unjudged in session bare \(Write, Bash; the last at /);
  assert.equal(start('three'), '');
});

test("hooks that stop halfway, and a subagent's calls, are seen", (t) => {
  const { start, run } = sessions(t);
  start('one');
  run('one', [{ id: 'a' }, { id: 'b' }], ['a']);
  run('one', [{ id: 'c' }, { id: 'd' }], ['c'], '-p/one/subagents/agent-1');
  assert.match(start('one', { source: 'resume' }), /^2 of 4 tool calls ran unjudged in session one/);
});

test("a fork is not blamed for its parent's calls", (t) => {
  const { start, run } = sessions(t);
  start('one');
  run('fork', run('one', [{ id: 'a' }], ['a']), []);
  assert.equal(start('fork', { source: 'fork' }), '1 of 1 recent tool call judged.');
});

test('a session from before the first start is mentioned without alarm', (t) => {
  const { start, run } = sessions(t);
  run('old', [{ id: 'a' }], []);
  assert.match(start('one'), /^1 tool call ran unjudged in the last session here, before Parapet's first start/);
  assert.equal(start('two'), '');
});

test('a freshness audit that no longer finishes is reported', (t) => {
  const { start } = sessions(t);
  start('one');
  start('two', { audited: false });
  assert.match(start('three', { audited: false }), /^hook-freshness-audit has stopped \(it last finished at /);
  assert.equal(start('four'), '');
});

test('a rehearsal stores nothing', (t) => {
  const { start, context, state } = sessions(t);
  context.rehearsal = true;
  start('one');
  assert.equal(existsSync(state), false);
});
