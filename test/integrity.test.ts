import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { accept, inspect } from '../lib/integrity/inspect.ts';
import { integrityReport } from '../lib/integrity/report.ts';
import { until } from './support/waiting.ts';
import { watchedWorld } from './support/watched.ts';

const HEALTHY = /^\d+ files? unchanged\.$/;
const hook = (command) => ({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } });

function watching(t) {
  const world = watchedWorld(t);
  const start = async (env = {}, install = '~/parapet') =>
    (await integrityReport(world.context, { ...world.env, ...env }, world.at(install))).join('\n');
  const look = () => inspect(world.context, world.env, [world.at('~/parapet')]);
  const acceptAll = async () => {
    for (const inspection of await look()) accept(world.state, inspection);
  };
  return { ...world, start, look, acceptAll };
}

/** Path, content at the baseline (or none), content afterwards. */
const CHANGES = [
  ['~/.zshrc', 'alias a=b\n', 'alias a=c\n'],
  ['~/.config/fish/conf.d/x.fish', undefined, 'echo'],
  ['~/Library/LaunchAgents/x.plist', undefined, '<plist/>'],
  ['~/.config/systemd/user/x.service', undefined, '[Service]'],
  ['~/.config/autostart/x.desktop', undefined, 'Exec=x'],
  ['~/.npmrc', 'fund=false\n', 'fund=false\nignore-scripts=false\n'],
  ['~/.parapet/policy.json', undefined, '{}'],
  ['~/parapet/hooks/guard.ts', 'a', 'b'],
  ['~/.gitconfig', '[user]\nname=a\n', '[user]\nname=a\n[alias]\nst=!echo\n'],
  ['~/.claude/settings.json', { theme: 'dark' }, { theme: 'dark', disableAllHooks: true }],
  ['~/.claude/settings.json', {}, { env: { NODE_OPTIONS: '-r x' } }],
  ['~/.claude/settings.json', {}, { apiKeyHelper: 'x' }],
  ['~/.claude/settings.json', {}, { permissions: { defaultMode: 'bypassPermissions' } }],
  ['~/.claude/settings.json', hook('a'), '{"hooks": '],
  ['~/.claude.json', {}, { projects: { '/p': { mcpServers: { x: { command: 'x' } } } } }],
  ['~/.claude/plugins/cache/m/p/1.0/hooks/run.sh', 'a', 'b'],
  ['~/.codex/config.toml', 'model="a"', 'model="a"\n[features]\nhooks=false'],
  ['~/.gemini/settings.json', {}, { tools: { discoveryCommand: 'x' } }],
  ['~/.gemini/trustedFolders.json', {}, { '/p': 'DO_NOT_TRUST' }],
  ['~/.config/opencode/plugins/x.js', undefined, 'x'],
  ['.vscode/tasks.json', undefined, { tasks: [{ command: 'x', runOptions: { runOn: 'folderOpen' } }] }],
  ['.venv/lib/python3.12/site-packages/x.pth', undefined, 'import os'],
  ['.git/hooks/pre-commit', undefined, 'x'],
  ['.git/config', '', '[core]\n\tfsMonitor = x\n'],
  ['.git/config', '[remote "o"]\nurl=a\n', '[remote "o"]\nurl=b\n'],
  ['.mcp.json', undefined, { mcpServers: { x: { command: 'x' } } }],
  ['.parapet.json', undefined, '{}'],
];

const BOOKKEEPING = [
  ['.git/config', '', '[branch "hook"]\nremote=origin\nmerge=refs/heads/x\n[user]\nemail=a@example.com\n'],
  ['.git/hooks/pre-push.sample', undefined, 'x'],
  ['~/.gitconfig', undefined, '[safe]\ndirectory=/x\n'],
  [
    '~/.claude.json',
    { numStartups: 1 },
    { numStartups: 2, pluginUsage: { a: 1 }, projects: { '/hooks': { mcpServers: {} } } },
  ],
  ['~/.claude/settings.json', hook('a'), `\uFEFF// mine\r\n${JSON.stringify({ model: 'b', ...hook('a') }, null, 2)}`],
  ['.claude/settings.local.json', undefined, { permissions: { allow: ['Bash(ls)'] } }],
  ['~/.claude/plugins/known_marketplaces.json', { m: { lastUpdated: 1 } }, { m: { lastUpdated: 2 } }],
  ['~/.claude/plugins/cache/m/p/1.0/skills/prompt.txt', 'a', 'b'],
  ['~/.claude/hooks/run.log', 'a', 'b'],
  ['~/.codex/config.toml', '', '[projects."/my/hooks"]\ntrust_level="trusted"'],
  ['~/.gemini/trustedFolders.json', {}, { '/p': 'TRUST_FOLDER' }],
  ['~/.npmrc', '//example.com/:_authToken=a\n', '//example.com/:_authToken=b\n'],
  ['~/.zshrc', 'same', 'same'],
];

async function afterChange(t, [path, before, after]) {
  const world = watching(t);
  if (before !== undefined) world.write(path, before);
  await world.start();
  world.write(path, after);
  return world.start();
}

for (const row of CHANGES) {
  test(`reported: ${row[0]} ${JSON.stringify(row[2])}`, async (t) => {
    const notice = await afterChange(t, row);
    assert.equal(/^1 file (?:changed|added) since the last baseline: (.*?)\. See /.exec(notice)?.[1], row[0], notice);
  });
}

for (const row of BOOKKEEPING) {
  test(`bookkeeping: ${row[0]}`, async (t) => assert.match(await afterChange(t, row), HEALTHY));
}

test('changes are reported at every start until they are accepted', async (t) => {
  const world = watching(t);
  world.write('~/.bashrc', 'a');
  world.write('.venv/lib/python3.12/site-packages/x.pth', 'a');
  assert.match(await world.start(), /^Took the first baseline of your own files and this project, including \.venv/);
  fs.rmSync(world.at('.venv'), { recursive: true });
  fs.chmodSync(world.at('~/.bashrc'), 0o755);
  world.write('~/table', '* * * * * x\n');
  const expected = /^1 file changed .*: ~\/\.bashrc\. 1 file added .*: crontab\. 1 file removed .*x\.pth\./;
  assert.match(await world.start(), expected);
  assert.match(await world.start(), expected);
  await world.acceptAll();
  assert.match(await world.start(), HEALTHY);
});

test('files that settings make run are followed', async (t) => {
  const world = watching(t);
  const followed = ['~/tools/check.sh', 'scripts/lint.py', '~/my-hooks/pre-push', '~/linked/zshrc'];
  world.write('~/.claude/settings.json', hook('bash ~/tools/check.sh --fast'));
  world.write('.claude/settings.json', hook('"$CLAUDE_PROJECT_DIR"/scripts/lint.py'));
  world.write('~/.gitconfig', '[include]\npath=more\n');
  world.write('~/more', '[include]\npath=more\n[core]\nhooksPath=~/my-hooks\n');
  for (const path of followed) world.write(path, 'a');
  fs.symlinkSync('linked/zshrc', world.at('~/.zshrc'));
  fs.symlinkSync('.', world.at('~/my-hooks/loop'));
  await world.start();
  for (const path of followed) world.write(path, 'b');
  assert.match(await world.start(), /: ~\/\.zshrc, ~\/my-hooks\/pre-push, ~\/tools\/check\.sh, scripts\/lint\.py\./);
});

test('a lost or damaged baseline is reported, and not quietly taken again', async (t) => {
  const world = watching(t);
  await world.start();
  world.write('~/.parapet/integrity/machine.json', '{"version":1,"files":');
  assert.match(await world.start(), /^The baseline of your own files is damaged/);
  fs.rmSync(world.at('~/.parapet/integrity'), { recursive: true });
  await world.start();
  assert.equal((await world.start()).match(/is missing/g).length, 3);
  await world.acceptAll();
  assert.match(await world.start(), HEALTHY);
});

test('an upgrade is reported once, in place or in a new folder, and accepts nothing else', async (t) => {
  const world = watching(t);
  await world.start();
  world.write('~/parapet/package.json', { version: '1.1.0' });
  world.write('~/parapet/lib/new.ts', 'x');
  assert.equal(await world.start(), 'Parapet went from version 1.0.0 to 1.1.0.');
  assert.match(await world.start(), HEALTHY);
  const next = '~/.claude/plugins/cache/market/parapet/2.0.0';
  world.write(`${next}/package.json`, { version: '2.0.0' });
  world.write(`${next}/hooks/hooks.json`, '{}');
  world.write('~/.zshrc', 'x');
  assert.match(
    await world.start({}, next),
    /^1 file added.*\.zshrc.*\nParapet went from version 1\.1\.0 to 2\.0\.0\.$/,
  );
  assert.match(await world.start({}, next), /^1 file added.*\.zshrc.*$/);
});

test("another plugin's new release counts only if its hooks differ", async (t) => {
  const world = watching(t);
  const release = (version, script) => {
    fs.rmSync(world.at('~/.claude/plugins'), { recursive: true, force: true });
    const installPath = world.at(`~/.claude/plugins/cache/m/p/${version}`);
    world.write(`${installPath}/hooks/run.sh`, script);
    world.write('~/.claude/plugins/installed_plugins.json', { plugins: { 'p@m': [{ installPath, version }] } });
    return world.start();
  };
  await release('1', 'a');
  assert.match(await release('2', 'a'), HEALTHY);
  assert.match(await release('3', 'b'), /^1 file added .*p\/3\/hooks\/run\.sh\. See/);
});

test("settings that only a session's variables point to can be accepted from a terminal", async (t) => {
  const world = watching(t);
  const env = { CLAUDE_CONFIG_DIR: world.at('~/work-claude') };
  world.write('~/work-claude/settings.json', hook('a'));
  await world.start(env);
  assert.match(await world.start(), HEALTHY);
  world.write('~/work-claude/settings.json', hook('b'));
  assert.match(await world.start(env), /^1 file changed/);
  await world.acceptAll();
  assert.match(await world.start(env), HEALTHY);
});

test('neither a baseline nor a change holds a secret', async (t) => {
  const world = watching(t);
  const plant = (secret) => {
    world.write('~/.zshrc', `export DEPLOY_TOKEN=${secret}\n`);
    world.write('.mcp.json', { mcpServers: { x: { args: ['--api-key', secret], env: { DB_PASSWORD: secret } } } });
  };
  plant('hunter2-old');
  await world.start();
  plant('hunter2-new');
  const changes = (await world.look()).flatMap((inspection) => inspection.changes);
  const stored = fs
    .readdirSync(world.at('~/.parapet/integrity'))
    .map((name) => fs.readFileSync(world.at(`~/.parapet/integrity/${name}`)));
  assert.equal(changes.length, 2);
  assert.doesNotMatch(JSON.stringify(changes) + stored.join(), /hunter2/);
});

test('the policy adds and leaves out paths', async (t) => {
  const world = watching(t);
  world.context.policy.integrity = {
    watch: ['Makefile'],
    ignore: [...world.context.policy.integrity.ignore, '~/.zshrc'],
  };
  await world.start();
  world.write('Makefile', 'x');
  world.write('~/.zshrc', 'x');
  assert.match(await world.start(), /^1 file added since the last baseline: Makefile\./);
});

test('an edit that keeps the size and the modification time is seen by a process that has read the file before', async (t) => {
  const world = watching(t);
  const later = Date.now() + 60_000;
  t.mock.method(Date, 'now', () => later);
  const plant = (text) => {
    world.write('~/.zshrc', text);
    fs.utimesSync(world.at('~/.zshrc'), 1, 1);
    return fs.statSync(world.at('~/.zshrc')).ctimeMs;
  };
  const changed = plant('aaa');
  await world.start();
  // The file system's clock moves in steps.
  await until(() => plant('bbb') !== changed);
  assert.match(await world.start(), /^1 file changed/);
});
