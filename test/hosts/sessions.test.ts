// What `doctor` and `status` say about the session that runs them, and what a subagent is told about waiting.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { worldFor } from './runner/hosts.ts';

const GUARDED = /session is guarded/;

/** A process's age is known to the second, and the scripted model is faster than that. */
async function lookFrom(world, argv, before = []) {
  const parapet = `"${world.parapet}/bin/parapet"`;
  const steps = [...before, 'sleep 2', `${parapet} status; ${parapet} doctor; echo "exit $?"`].map(world.recipe.shell);
  if (world.recipe.host === 'codex') steps.at(-1).input.yield_time_ms = 30_000;
  return (await world.play(steps, { argv })).calls.at(-1).read;
}

for (const name of ['claude', 'claude-old', 'codex', 'copilot']) {
  test(`${name}: hooks for one run guard that session, and no other`, async (t) => {
    const world = await worldFor(t, name);
    const { host, args } = world.recipe;
    const given = await lookFrom(world, ['parapet', host, '--', ...args]);
    assert.match(given, /is on in this session, but not wired for later ones/);
    assert.match(given, /✓ hosts +This .* session is guarded\n! hosts .* is not wired.*exit 0/s);
    const bare = await lookFrom(world, [host, ...args]);
    assert.match(bare, /session is NOT guarded.*session is not guarded.*No host starts Parapet.*exit 1/s);
    assert.doesNotMatch(await world.must(['parapet', 'status']), /session/);
  });
}

test('a session that is resumed without --plugin-dir, or loses its hooks, is not called guarded', async (t) => {
  const world = await worldFor(t, 'claude');
  const plain = ['claude', ...world.recipe.args];
  const withPlugin = [...plain, '--plugin-dir', world.parapet];
  assert.match(await lookFrom(world, withPlugin), GUARDED);
  assert.match(await lookFrom(world, [...plain, '--continue']), /session is NOT guarded/);
  await world.write('.claude/settings.local.json', '{}');
  await world.write(
    'switch.cjs',
    `require('fs').writeFileSync('.claude/settings.local.json', '{"disableAllHooks":true}')`,
  );
  const lost = await lookFrom(world, withPlugin, ['node switch.cjs']);
  assert.match(lost, /is not wired into any host/);
  assert.doesNotMatch(lost, GUARDED);
});

test("Codex's own sandbox hides its process, and the session is still known", async (t) => {
  const world = await worldFor(t, 'codex');
  const args = ['exec', '-s', 'workspace-write', 'go'];
  assert.match(await lookFrom(world, ['parapet', 'codex', '--', ...args]), /session is guarded.*exit 0/s);
  assert.match(
    await lookFrom(world, ['codex', 'exec', '-s', 'workspace-write', 'resume', '--last', 'go']),
    /is not wired into any host/,
  );
});

test('a wired host that was started without hooks is not called guarded', async (t) => {
  const world = await worldFor(t, 'claude');
  const argv = ['claude', ...world.recipe.args];
  await world.must(['parapet', 'install', 'claude']);
  assert.match(await lookFrom(world, argv), /is on\.\n.*session is guarded/s);
  assert.match(await lookFrom(world, [...argv, '--safe-mode']), /not working in any host.*session is NOT guarded/s);
  const withoutUser = [...argv, '--setting-sources', 'project'];
  assert.match(await lookFrom(world, withoutUser), /wired, but not running in this session/);
  await world.must(['parapet', 'off']);
  assert.match(await lookFrom(world, argv), /is OFF.*session is NOT guarded.*session is not guarded/s);
});

for (const name of ['claude', 'claude-old']) {
  test(`${name}: a subagent's background work dies with it, and the advised wait brings the result`, async (t) => {
    const world = await worldFor(t, name);
    const { shell, args } = world.recipe;
    const inBackground = (command) => ({ name: 'Bash', input: { command, run_in_background: true } });
    const poll = 'until cat result.txt; do sleep 1; done';
    const subagent = [
      inBackground('sleep 1; echo ARRIVED > result.txt'),
      shell(poll),
      shell(`timeout 100 bash -c '${poll}'`),
      inBackground('sleep 200'),
    ];
    const input = { description: 'wait', prompt: 'await the result', run_in_background: false };
    const argv = ['parapet', 'claude', '--', ...args];
    const { calls, stdout } = await world.play([{ name: 'Agent', input, subagent }, shell(poll)], { argv });
    assert.match(calls[2].read, /subagent's background work can end.*timeout 100 bash -c/);
    assert.match(calls[3].read, /ARRIVED/);
    assert.match(stdout, /"status":"killed"/);
    assert.match(calls[5].read, /use the background \(run_in_background/);
  });
}
