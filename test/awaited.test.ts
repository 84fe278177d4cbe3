// The hook after a command ends at once when nothing awaits it, and only then.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { GUARDS } from '../hooks/index.ts';
import { alertOf } from '../lib/awaited.ts';
import { readFired } from '../lib/hook-fired-log.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { DAY_MS, HOUR_MS } from '../lib/times.ts';
import { respond } from '../lib/verdict/respond.ts';
import { entriesFor } from '../lib/wiring/entries.ts';
import { createFixture } from './support/fixture.ts';

const POLICY = { guards: { 'supply-chain-guard': 'off' } };
const INSTALL = 'npm install --ignore-scripts';

async function session(t, needs = []) {
  const world = createFixture();
  t.after(world.close);
  world.reset(needs, POLICY);
  const state = `${world.home}/.parapet`;
  const folder = `${state}/awaited`;
  const cwd = needs.includes('in-worktree') ? `${world.project}/.claude/worktrees/other` : world.project;
  let calls = 0;

  /** Judges a command, and gives the hook that follows it, which says whether Parapet was started. */
  async function begin(command, session_id = 'one') {
    const tool_use_id = `call-${calls++}`;
    const call = { session_id, cwd, tool_use_id, tool_name: 'Bash', tool_input: { command } };
    const payload = Buffer.from(JSON.stringify({ ...call, hook_event_name: 'PreToolUse' }));
    await respond({ host: 'claude', env: world.env, payload }, GUARDS);
    return (stdout = '') => {
      const after = { ...call, hook_event_name: 'PostToolUse', tool_response: { stdout } };
      const { status, error } = world.hook(after, { args: ['after'], env: { PARAPET_ENGINE: 'off' } });
      assert.deepEqual([status, error], [0, undefined]);
      return [...readFired(state)].some(({ event, callId }) => event === 'after-tool' && callId === tool_use_id);
    };
  }
  const isHeard = async (command, sessionId?) => (await begin(command, sessionId))();
  function age(ms) {
    const then = new Date(Date.now() - ms);
    for (const name of ['.', ...fs.readdirSync(folder)]) fs.utimesSync(`${folder}/${name}`, then, then);
  }
  assert.equal(await isHeard('ls'), true, 'the first is a sign of life');
  return { world, state, folder, begin, isHeard, age };
}

test('an ordinary command starts nothing afterwards, and one that may install does', async (t) => {
  const { isHeard } = await session(t, ['in-worktree']);
  const table = [
    ['git status', false],
    [INSTALL, true],
    ['cat package.json | grep "npm install"', false],
    ['cd "$(cat where)" && /usr/bin/env sh -c "pnpm add left"', true],
    ['git commit -m "npm install"', false],
    ['tar xf ../kit.tgz -C kit && kit/setup.sh', true],
    ['git pull && sh build/release.sh', true],
    ['echo done', false],
  ];
  for (const [command, heard] of table) assert.equal(await isHeard(command), heard, command);
});

test('calls that end while an install runs do not take its turn', async (t) => {
  const { begin, isHeard } = await session(t);
  const [first, second] = [await begin(INSTALL), await begin(INSTALL)];
  assert.deepEqual([await isHeard('ls'), await isHeard('ls', 'two'), first(), second()], [true, true, true, true]);
  assert.equal(await isHeard('ls'), false);
});

test('an install that waits hours for a person is kept, and one that was refused is forgotten', async (t) => {
  const { begin, isHeard, age } = await session(t);
  const approved = await begin(INSTALL);
  age(10 * HOUR_MS);
  assert.deepEqual([await isHeard('ls', 'two'), approved()], [true, true]);
  for (const [wait, sessionId] of [
    [2 * HOUR_MS, 'one'],
    [2 * DAY_MS, 'two'],
  ]) {
    await begin(INSTALL);
    age(wait);
    assert.deepEqual([await isHeard('ls', sessionId), await isHeard('ls', sessionId)], [true, false]);
  }
});

test('a denied call is not awaited', async (t) => {
  const { begin, isHeard } = await session(t);
  await begin(`${INSTALL} && git push --force`);
  assert.equal(await isHeard('ls'), false);
});

test('malware found meanwhile, a quiet hour and a missing folder each let the hook through', async (t) => {
  const { state, folder, begin, isHeard, age } = await session(t);
  for (const meanwhile of [() => fs.writeFileSync(alertOf(state), ''), () => fs.rmdirSync(folder)]) {
    const end = await begin('ls');
    meanwhile();
    assert.equal(end(), true);
  }
  assert.deepEqual([await isHeard('ls'), await isHeard('ls')], [true, false]);
  age(2 * HOUR_MS);
  assert.deepEqual([await isHeard('ls'), await isHeard('ls')], [true, false]);
});

test('an install is heard of when its record cannot be written', async (t) => {
  const { folder, isHeard } = await session(t);
  fs.rmdirSync(folder);
  fs.writeFileSync(folder, '');
  assert.equal(await isHeard(INSTALL), true);
});

test('a large payload is read to its end, so that the host sees no broken pipe', async (t) => {
  const { begin } = await session(t);
  assert.equal((await begin('ls'))('x'.repeat(1_000_000)), true);
});

test('only hooks after a command may end at once, in the plugin as in the settings', () => {
  const plugin = ['hooks', 'skill-hooks'].map((name) => fs.readFileSync(`${INSTALL_ROOT}/hooks/${name}.json`, 'utf8'));
  const events = Object.assign({}, ...plugin.map((text) => JSON.parse(text).hooks));
  const wordsOf = ({ hooks }) => hooks[0].command.replace(/^.*parapet-hook["']? /, '');
  for (const [event, entry] of Object.entries(entriesFor('claude'))) {
    assert.equal(wordsOf(events[event][0]), wordsOf(entry), event);
    assert.equal(wordsOf(entry).includes('after'), event.startsWith('Post'), event);
  }
});
