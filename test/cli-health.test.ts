import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { riskOf } from '../lib/cli/health/allow-rules.ts';
import { addressPath } from '../lib/engine/address.ts';
import { recordFired } from '../lib/hook-fired-log.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { createFixture } from './support/fixture.ts';
import { appendCalls } from './support/transcripts.ts';

function setUp(t) {
  const world = createFixture();
  t.after(world.close);
  const run = (args, options) => {
    const { status, stdout } = world.cli([...args, '--json'], options);
    return { status, ...JSON.parse(stdout) };
  };
  const fire = (time) =>
    recordFired(
      `${world.home}/.parapet`,
      { host: 'claude', sessionId: 's', event: 'before-tool', project: world.project, guards: [] },
      time,
    );
  return { world, run, fire };
}

const said = ({ checks }, name) =>
  checks
    .filter(({ check }) => check === name)
    .map(({ state, detail, fix = '' }) => `${state}: ${detail} ${fix}`)
    .join('\n');

test('doctor names what a new user lacks, and passes once its fixes are made', (t) => {
  const { world, run, fire } = setUp(t);
  const before = run(['doctor']);
  assert.equal(before.status, 1);
  assert.match(
    said(before, 'hosts'),
    /^problem: No host starts Parapet.*\nwarning: Claude Code .* parapet install claude/,
  );
  assert.match(said(before, 'ignore-scripts'), /^warning/);
  assert.match(said(before, 'pre-push'), /^warning/);
  world.cli(['install', 'claude']);
  world.write('~/.npmrc', 'ignore-scripts=true\n');
  world.write('~/.yarnrc', 'ignore-scripts true\n');
  world.write('~/.yarnrc.yml', 'enableScripts: false\n');
  fire();
  const after = run(['doctor']);
  assert.equal(after.status, 0, JSON.stringify(after));
  for (const name of ['hosts', 'canaries', 'policy', 'node', 'git', 'scanners', 'ignore-scripts', 'allow-rules'])
    assert.match(said(after, name), /^ok/, name);
});

test('doctor finds each way in which a wired host goes unguarded', (t) => {
  const { world, run, fire } = setUp(t);
  world.cli(['install', 'claude']);
  fire(Date.now() - 3_600_000);
  appendCalls(`${world.home}/.claude/projects/app/bare.jsonl`, [{ id: 'a' }, { id: 'b' }]);
  world.setPolicy({ supplyChain: { scannerPrefix: 'sfw' } });
  world.write('.parapet.json', '{\n"holyFile": []\n}');
  world.cli(['off']);
  const first = run(['doctor']);
  assert.match(said(first, 'hosts'), /^problem: .* has run 2 calls unjudged since/);
  assert.match(said(first, 'switch'), /^problem: Parapet is off\. parapet on/);
  assert.match(said(first, 'scanners'), /^problem: The policy needs sfw/);
  assert.match(said(first, 'policy'), /^problem: .*\.parapet\.json:2: .*mean holyFiles/);
  world.write(
    '.claude/settings.local.json',
    JSON.stringify({ disableAllHooks: true, permissions: { allow: ['Bash(npm test:*)', 'Bash(python3:*)'] } }),
  );
  const second = run(['doctor']);
  assert.match(said(second, 'hosts'), /^problem: disableAllHooks in /);
  assert.match(
    said(second, 'allow-rules'),
    /^warning: In \.claude\/settings\.local\.json:\nBash\(python3:\*\) allows any code to run Narrow/,
  );
});

test('an allow rule is risky when anything may follow a powerful program', () => {
  const risky = [
    'Bash',
    'Bash(*)',
    'Bash(sudo *)',
    'Bash(/bin/bash -c:*)',
    'Bash(npx:*)',
    'Bash(rm -rf *)',
    'Bash(git:*)',
    'Read(~/**)',
    'Edit(//**)',
    `Bash(TOKEN=ghp_${'a1'.repeat(18)} make)`,
  ];
  const fine = [
    'Bash(git status:*)',
    'Bash(npx tsc:*)',
    'Bash(python3)',
    'Bash(rm -rf dist)',
    'Bash(ls:*)',
    'Read(~/notes/**)',
    'WebSearch',
  ];
  assert.deepEqual(
    [...risky, ...fine].filter((rule) => riskOf(rule)),
    risky,
  );
  assert.ok(riskOf('run_shell_command(curl)'));
});

test('status tells where Parapet is on', (t) => {
  const { world, run, fire } = setUp(t);
  assert.match(world.cli(['status']).stdout, /^Parapet \S+ is not wired into any host/);
  world.cli(['install', 'claude']);
  world.setPolicy({ guards: { 'foreground-guard': 'observe' } });
  fire();
  const { on, hosts, guards, lastDay } = run(['status']);
  assert.deepEqual(
    [on, hosts.find(({ host }) => host === 'claude').state, guards.observe, lastDay.calls],
    [true, 'on', ['foreground-guard'], 1],
  );
  world.cli(['off']);
  assert.match(
    world.cli(['status']).stdout,
    /is OFF until you run `parapet on`.*Claude Code: on \(hooks\), last fired/s,
  );
});

test('policy explain gives each value with the layer that set it', (t) => {
  const { world, run } = setUp(t);
  world.setPolicy({ supplyChain: { minAgeDays: 20, osvUrl: 'http://dev:hunter2pass@127.0.0.1:9' } });
  world.write('.parapet.json', JSON.stringify({ holyFiles: ['migrations/**'], supplyChain: { minAgeDays: 1 } }));
  const { settings, loosened } = run(['policy', 'explain'], { env: { PARAPET_NETWORK_MODE: 'off' } });
  const layerOf = (key) => settings.filter((each) => each.key === key).flatMap(({ value, source }) => [value, source]);
  assert.deepEqual(layerOf('supplyChain.minAgeDays'), [20, `${world.home}/.parapet/policy.json`]);
  assert.deepEqual(layerOf('holyFiles'), [['migrations/**'], `${world.project}/.parapet.json`]);
  assert.deepEqual(layerOf('network.mode'), ['off', 'PARAPET_NETWORK_MODE']);
  assert.deepEqual(layerOf('supplyChain.rescan.everyHours'), [24, 'default']);
  assert.doesNotMatch(JSON.stringify(settings), /hunter2pass/);
  assert.match(loosened.join(), /would loosen supplyChain\.minAgeDays/);
  const { status, stderr } = world.cli(['policy', 'explain', 'supplyChain.minAge']);
  assert.deepEqual([status, /Did you mean supplyChain.minAgeDays/.test(stderr)], [2, true]);
});

test('slash commands pre-approve only what loosens nothing, and expand no shell', async (t) => {
  const { world } = setUp(t);
  const names = readdirSync(`${INSTALL_ROOT}/commands`).map((file) => file.replace('.md', ''));
  assert.deepEqual(names.sort(), ['configure', 'doctor', 'explain', 'report', 'scan', 'setup', 'toggle', 'undo']);
  for (const name of names) {
    const text = readFileSync(`${INSTALL_ROOT}/commands/${name}.md`, 'utf8');
    assert.doesNotMatch(text, /!`/, name);
    for (const tool of /^allowed-tools: (.*)$/m.exec(text)[1].split(', ')) {
      const [, command] = /^Bash\((parapet [\w -]+?)(?::\*)?\)$/.exec(tool);
      assert.equal((await world.judge(command)).verdict, 'pass', command);
    }
  }
  for (const command of ['off', 'allow 3fa9c2d1', 'trust', 'trees ignore .', 'integrity accept']) {
    assert.equal((await world.judge(`parapet ${command}`)).verdict, 'deny', command);
  }
});

test('status does not call a host on whose hooks cannot run', (t) => {
  const { world } = setUp(t);
  world.cli(['install', 'claude']);
  world.write('.claude/settings.local.json', '{"disableAllHooks": true}');
  assert.match(world.cli(['status']).stdout, /is not working in any host.*Claude Code: not working\. disableAllHooks/s);
});

test('a Codex session is guarded only if this very call was judged', (t) => {
  const { world, run } = setUp(t);
  const firing = { host: 'codex', sessionId: 's', callId: 'c', event: 'before-tool', project: '', guards: [] };
  recordFired(`${world.home}/.parapet`, firing);
  // As in its sandbox, no process can be seen.
  const PATH = `${dirname(world.write('~/bin/ps', '#!/bin/sh\n', 0o755))}:${world.env.PATH}`;
  const guarded = (CODEX_SESSION_ID, CODEX_TOOL_CALL_ID) =>
    run(['status'], { env: { PATH, CODEX_SESSION_ID, CODEX_TOOL_CALL_ID } }).session?.guarded;
  assert.deepEqual([guarded('s', 'c'), guarded('s', 'later'), guarded('other', 'c')], [true, undefined, false]);
});

test('what a sandbox keeps doctor and status from seeing is not called a problem, or absent', (t) => {
  const { world, run, fire } = setUp(t);
  world.cli(['install', 'claude']);
  fire();
  const report = run(['doctor'], { env: { TMPDIR: `${world.root}/none`, PARAPET_ENGINE: 'off' } });
  assert.equal(report.status, 0);
  assert.match(said(report, 'ignore-scripts'), /^warning: .* could not be told here: .*mkdtemp.* your own terminal/);
  assert.match(world.cli(['status']).stdout, /Engine +not running/);
  world.write(addressPath(`${world.home}/.parapet`), '9 made up 1 0\n');
  assert.match(world.cli(['status']).stdout, /Engine +out of reach from here/);
});
