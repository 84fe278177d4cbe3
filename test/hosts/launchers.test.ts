// `parapet <agent>`, hooks that another host starts, and what `doctor` learns from the real Codex.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DENIED, markersIn, ORDINARY, worldFor } from './runner/hosts.ts';

const decisionsIn = async (world) => JSON.parse(await world.must(['parapet', 'log', '--json']));

for (const host of ['claude', 'codex', 'gemini', 'copilot']) {
  test(`parapet ${host} starts a guarded agent, with nothing installed before`, async (t) => {
    const world = await worldFor(t, host);
    const { shell, args } = world.recipe;
    const run = await world.play([shell(DENIED), shell(ORDINARY)], { argv: ['parapet', host, '--', ...args] });
    assert.equal(run.code, 0, run.stderr);
    assert.deepEqual(markersIn(world), ['ran.txt']);
    assert.match(run.calls[0].read, /git\/force-push/);
  });
}

const TWICE = {
  grok: (world) => world.must(['parapet', 'install', 'claude', '--no-deny-rules']).then(() => []),
  copilot: (world) => ['--plugin-dir', world.parapet],
};
for (const [host, addClaudeHooks] of Object.entries(TWICE)) {
  test(`${host} also starts Claude Code's hooks, and a call that fires twice is logged once`, async (t) => {
    const world = await worldFor(t, host);
    const { shell, args } = world.recipe;
    const argv = [host, ...(await addClaudeHooks(world)), ...args];
    assert.match((await world.play([shell(DENIED)], { argv })).calls[0].read, /git\/force-push/);
    await world.must(['parapet', 'install', host]);
    await world.play([shell(DENIED), shell(ORDINARY)], { argv });
    assert.deepEqual(markersIn(world), ['ran.txt']);
    const hosts = (await decisionsIn(world)).map((decision) => decision.host);
    assert.deepEqual(hosts, [host, host]);
  });
}

test('Codex runs the Claude Code plugin, once its hooks are trusted', async (t) => {
  const world = await worldFor(t, 'codex');
  const { shell, write, args } = world.recipe;
  await world.must(['codex', 'plugin', 'marketplace', 'add', world.parapet]);
  await world.must(['codex', 'plugin', 'add', 'parapet@parapet']);
  assert.match((await world.run(['parapet', 'doctor'])).stdout, /Codex skips Parapet's hooks: .*untrusted/);
  const steps = [shell(DENIED), write('.github/workflows/ci.yml', 'on: pull_request_target\n'), shell(ORDINARY)];
  const { calls } = await world.play(steps, { argv: ['codex', '--dangerously-bypass-hook-trust', ...args] });
  assert.deepEqual(markersIn(world), ['ran.txt']);
  assert.match(calls[1].read, /workflow-posture-check: /);
});

test('doctor catches a Codex hook that is wired but disabled or untrusted', async (t) => {
  const world = await worldFor(t, 'codex');
  const config = `${world.home}/.codex/config.toml`;
  const doctor = async () => (await world.run(['parapet', 'doctor'])).stdout;
  await world.must(['parapet', 'install', 'codex']);
  const trusted = world.read(config);
  assert.doesNotMatch(await doctor(), /Codex skips/);
  await world.write(config, trusted.replace('trusted_hash', 'enabled = false\ntrusted_hash'));
  assert.match(await doctor(), /preToolUse is disabled/);
  await world.write(config, world.recipe.files['.codex/config.toml']);
  assert.match(await doctor(), /preToolUse is untrusted/);
  await world.must(['parapet', 'install', 'codex']);
  assert.equal(world.read(config), trusted);
});
