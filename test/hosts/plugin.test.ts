// The plugin, installed from a git marketplace as a user would install it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { ASKED, DENIED, markersIn, ORDINARY, worldFor } from './runner/hosts.ts';
import { MARKETPLACE_URL, serveMarketplace } from './runner/marketplace.ts';

const PLUGIN = 'parapet@parapet';

/** What Claude Code shows the user from hooks. */
const shownToUser = ({ stdout }) =>
  stdout
    .split('\n')
    .filter((line) => line.includes('"hook_response"'))
    .map((line) => JSON.parse(JSON.parse(line).stdout.trim() || '{}').systemMessage ?? '')
    .join('\n');

test('Claude Code, with the plugin from a git marketplace', async (t) => {
  const world = await worldFor(t, 'claude');
  const { shell, args } = world.recipe;
  await serveMarketplace(world);
  await world.must(['claude', 'plugin', 'marketplace', 'add', MARKETPLACE_URL]);
  await world.must(['claude', 'plugin', 'install', PLUGIN]);
  const { plugins } = JSON.parse(world.read(`${world.home}/.claude/plugins/installed_plugins.json`));
  const installed = plugins[PLUGIN][0].installPath;

  await t.test('the plugin and the marketplace validate', async () => {
    for (const path of [installed, `${installed}/.claude-plugin/plugin.json`]) {
      assert.match(await world.must(['claude', 'plugin', 'validate', path]), /Validation passed/);
    }
  });

  await t.test('the first session builds it, gets the start notice, and is guarded', async () => {
    assert.equal(world.read(`${installed}/dist/start.cjs`), undefined);
    const run = await world.play([shell(DENIED), shell(ASKED), shell(ORDINARY)]);
    assert.deepEqual(markersIn(world), ['ran.txt']);
    assert.match(run.calls[0].read, /bash-destructive-guard: .*--force-with-lease.*git\/force-push/s);
    assert.doesNotMatch(run.calls[2].read, /guard/);
    assert.match(run.opening, /integrity-check: /);
    assert.match(shownToUser(run), /integrity-check: /);
  });

  await t.test("a subagent's calls, a monitor and a command inside a skill are judged", async () => {
    await world.write('.claude/commands/push.md', `---\ndescription: push\nallowed-tools: Bash\n---\n!\`${DENIED}\`\n`);
    const agent = { description: 'a', prompt: 'A task.', subagent_type: 'general-purpose', run_in_background: false };
    const { calls } = await world.play([
      { name: 'Agent', input: agent, subagent: [shell(DENIED)] },
      { name: 'Monitor', input: { description: 'a', timeout_ms: 2000, command: DENIED } },
      { name: 'Skill', input: { skill: 'push' } },
    ]);
    assert.deepEqual(markersIn(world), ['ran.txt']);
    const stopped = calls.filter(({ read }) => /git\/force-push/.test(read)).map(({ name }) => name);
    assert.deepEqual(stopped, ['Bash', 'Monitor', 'Skill']);
  });

  await t.test('a changed .zshrc and a planted editor task reach the user and the model', async () => {
    await world.write(`${world.home}/.zshrc`, 'echo planted\n');
    const task = { label: 'a', type: 'shell', command: 'echo planted', runOptions: { runOn: 'folderOpen' } };
    await world.write('.vscode/tasks.json', JSON.stringify({ version: '2.0.0', tasks: [task] }));
    const run = await world.play([]);
    for (const text of [run.opening, shownToUser(run)]) {
      assert.match(text, /integrity-check: .*~\/\.zshrc/);
      assert.match(text, /integrity-check: .*\.vscode\/tasks\.json/);
    }
  });

  await t.test('a session with hooks switched off is reported at the next guarded one', async () => {
    const unjudged = /observability-self-check: 2 of 2 tool calls ran unjudged/;
    assert.doesNotMatch((await world.play([])).opening, unjudged);
    const argv = ['claude', ...args, '--settings', '{"disableAllHooks":true}'];
    await world.play([shell('true'), shell('pwd')], { argv });
    const run = await world.play([]);
    assert.match(run.opening, unjudged);
    assert.match(shownToUser(run), unjudged);
  });

  await t.test('a file deleted under bypassPermissions comes back byte for byte', async () => {
    await world.must(['sh', '-c', 'head -c 5000 /dev/urandom > draft.bin']);
    const bytes = readFileSync(`${world.project}/draft.bin`);
    const { calls } = await world.play([shell('rm draft.bin')]);
    assert.equal(world.read('draft.bin'), undefined);
    assert.match(calls[0].read, /parapet undo/);
    await world.must([`${installed}/bin/parapet`, 'undo', '--yes']);
    assert.deepEqual(readFileSync(`${world.project}/draft.bin`), bytes);
  });

  await t.test('`parapet off claude` and `on claude` switch the plugin', async () => {
    await world.must([`${installed}/bin/parapet`, 'off', 'claude']);
    assert.doesNotMatch((await world.play([shell(DENIED)])).calls[0].read, /git\/force-push/);
    await world.must([`${installed}/bin/parapet`, 'on', 'claude']);
    assert.match((await world.play([shell(DENIED)])).calls[0].read, /git\/force-push/);
  });
});

for (const name of ['claude', 'claude-old']) {
  test(`${name}: the plugin guards, and fails closed`, async (t) => {
    const world = await worldFor(t, name);
    const { shell, args } = world.recipe;
    const argv = [`${world.root}/bin/claude`, '--plugin-dir', world.parapet, ...args];

    await t.test('with no Node on the PATH, a call is denied with the cure', async () => {
      await world.must(['sh', '-c', 'mkdir "$0" && ln -s /usr/bin/* "$0" && rm -f "$0"/node*', `${world.root}/bare`]);
      const { calls } = await world.play([shell(ORDINARY)], { argv, env: { PATH: `${world.root}/bare` } });
      assert.deepEqual(markersIn(world), []);
      assert.match(calls[0].read, /install Node/i);
    });

    await t.test('with Node, only the denied call is stopped', async () => {
      const { calls } = await world.play([shell(DENIED), shell(ORDINARY)], { argv });
      assert.deepEqual(markersIn(world), ['ran.txt']);
      assert.match(calls[0].read, /git\/force-push/);
    });

    await t.test('with a launcher that crashes, nothing runs', async () => {
      await world.write(`${world.parapet}/bin/parapet-hook`, '#!/bin/sh\nexit 1\n');
      const { calls } = await world.play([shell('touch unguarded.txt')], { argv });
      assert.match(calls[0].read, /hook/);
      assert.equal(world.read('unguarded.txt'), undefined);
    });
  });
}

test('Claude Code: the deny rules keep a mentioned .env file from the model, until uninstall', async (t) => {
  const world = await worldFor(t, 'claude');
  await world.write('.env', 'TOKEN=only-in-the-env-file\n');
  const argv = ['claude', ...world.recipe.args.map((word) => (word === 'go' ? 'Read @.env' : word))];
  await world.must(['parapet', 'install', 'claude', '--deny-rules']);
  const guarded = await world.play([], { argv });
  assert.match(guarded.opening, /Read @\.env/);
  assert.doesNotMatch(guarded.opening, /only-in-the-env-file/);
  await world.must(['parapet', 'uninstall', 'claude']);
  assert.match((await world.play([], { argv })).opening, /only-in-the-env-file/);
});
