import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { after, beforeEach, test } from 'node:test';
import { installPrePush, prePushStatus } from '../lib/pre-push/install.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);
beforeEach(() => world.reset());

const SETTINGS = `${world.home}/.claude/settings.json`;
const env = { PATH: `${world.home}/bin:${process.execPath.replace(/\/[^/]*$/, '')}:/usr/bin:/bin` };
const cli = (...args) => world.cli(args, { env });
const lastLogged = () =>
  JSON.parse(readFileSync(`${world.home}/.parapet/logs/audit.jsonl`, 'utf8').trim().split('\n').at(-1));

/** An agent that prints its arguments, one a line, and exits with 7. */
const fakeAgent = (name) => world.write(`~/bin/${name}`, '#!/bin/sh\nprintf "%s\\n" "$@"\nexit 7\n', 0o755);

test('a dry run shows the change and writes nothing', () => {
  const { stdout } = cli('install', 'claude', '--dry-run', '--deny-rules');
  assert.match(stdout, /would be installed.*\+ +"PreToolUse".*Read\(\*\*\/\.env\)/s);
  assert.equal(readFileSync(SETTINGS, 'utf8'), '{}\n');
});

test('deny rules are added only on request', () => {
  assert.match(cli('install', 'claude').stdout, /add --deny-rules/);
  assert.equal(JSON.parse(readFileSync(SETTINGS, 'utf8')).permissions, undefined);
  cli('install', 'claude', '--deny-rules');
  assert.ok(JSON.parse(readFileSync(SETTINGS, 'utf8')).permissions.deny.includes('Read(**/.env)'));
  cli('uninstall');
  assert.equal(readFileSync(SETTINGS, 'utf8'), '{}\n');
});

test("one host's broken file is reported, and the other hosts are still wired", () => {
  world.write('~/.gemini/settings.json', '{\n"a": }');
  const { status, stdout } = cli('install', '--json');
  const results = Object.fromEntries(JSON.parse(stdout).map((result) => [result.host, result]));
  assert.equal(status, 1);
  assert.match(results.gemini.error, /settings\.json was left as it is, because line 2/);
  assert.deepEqual(results.claude.changes, [SETTINGS]);
});

test("uninstalling from every host also removes this repository's pre-push check", async () => {
  await installPrePush(world.project, world.env);
  const state = async () => (await prePushStatus(world.project, world.env)).state;
  cli('uninstall', 'claude');
  assert.match(cli('uninstall', '--dry-run').stdout, /Would remove the pre-push check/);
  assert.equal(await state(), 'installed');
  assert.match(cli('uninstall').stdout, /Removed the pre-push check/);
  assert.equal(await state(), 'missing');
});

test('--purge needs a confirmation', () => {
  cli('install', 'claude');
  assert.equal(cli('uninstall', '--purge').status, 1);
  assert.match(readFileSync(SETTINGS, 'utf8'), /parapet-hook/);
  assert.equal(cli('uninstall', '--purge', '--yes').status, 0);
  assert.deepEqual([existsSync(`${world.home}/.parapet`), readFileSync(SETTINGS, 'utf8')], [false, '{}\n']);
});

test('the integrity check does not report an install, but still reports what changed before it', async () => {
  const notice = async () => (await world.start({ only: 'integrity-check' })).message;
  await notice();
  world.write('~/.gemini/settings.json', '{"mcpServers":{"a":{"command":"a"}}}');
  cli('install');
  assert.match(await notice(), /1 file added.*\.gemini\/settings\.json/);
});

test('an agent gets its arguments unchanged, its exit code comes back, and the run is logged', () => {
  fakeAgent('claude');
  const args = ['-p', 'a "b" $c', '--help', '--', '--bare'];
  assert.match(cli('claude', '--', ...args).stdout, /^--plugin-dir\n/);
  cli('install', 'claude');
  const { status, stdout } = cli('claude', '--', ...args);
  assert.deepEqual([status, stdout], [7, `${args.join('\n')}\n`]);
  const { host, rule, details } = lastLogged();
  assert.deepEqual([host, rule, details], ['claude', 'launch/guarded', { exitCode: 7 }]);
});

const UNGUARDED = [
  ['claude', '--bare'],
  ['claude', '--settings={"disableAllHooks":true}'],
  ['codex', 'exec', '--disable', 'hooks'],
  ['codex', '-c', 'features.hooks=false'],
];
for (const [agent, ...args] of UNGUARDED) {
  test(`${agent} is not started with ${args.join(' ')}`, () => {
    fakeAgent(agent);
    const { status, stdout, stderr } = cli(agent, '--', ...args);
    assert.deepEqual([status, stdout, lastLogged().rule], [1, '', 'launch/unguarded']);
    assert.match(stderr, /without hooks/);
  });
}

test('settings that leave the hooks alone do not stop the start, and a project that switches them off does', () => {
  fakeAgent('claude');
  assert.equal(cli('claude', '--', '--settings', '{"model":"a"}').status, 7);
  world.write('.claude/settings.local.json', '{"disableAllHooks":true}');
  assert.match(cli('claude').stderr, /disableAllHooks in .*settings\.local\.json/);
});

test("Pi's extension runs an asked call only if the person at its screen agrees", async (t) => {
  cli('install', 'pi');
  const handlers = {};
  const extension = await import(`${world.home}/.pi/agent/extensions/parapet.ts`);
  (extension.default.default ?? extension.default)({
    on: (name, handler) => Object.assign(handlers, { [name]: handler }),
  });
  // The extension starts the launcher with Pi's own environment.
  const own = process.env;
  process.env = world.env;
  t.after(() => Object.assign(process, { env: own }));
  const answer = (hasUI, agrees) =>
    handlers.tool_call(
      { toolName: 'bash', toolCallId: 'a', input: { command: 'git push --force-with-lease' } },
      { cwd: world.project, hasUI, sessionManager: { getSessionId: () => 's' }, ui: { confirm: async () => agrees } },
    );
  assert.equal(await answer(true, true), undefined);
  assert.match((await answer(true, false)).reason, /git\/force-with-lease/);
  assert.equal((await answer(false, true)).block, true);
});
