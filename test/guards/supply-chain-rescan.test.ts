import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { results } from '../../lib/supply-chain/watch/records.ts';
import { otherWorker } from '../../lib/supply-chain/watch/turn.ts';
import { DAY_MS } from '../../lib/times.ts';
import { deferred, npmLock, watchedWorld } from '../support/rescans.ts';
import { installSocket } from '../support/socket-cli.ts';
import { until } from '../support/waiting.ts';

const only = 'supply-chain-rescan';
const MALWARE = { id: 'MAL-1', name: 'leaf', versions: ['1.0.0'] };
const FLAW = { id: 'GHSA-1', name: 'top' };

async function project(t, flaws) {
  const setup = await watchedWorld(t, flaws);
  const { world } = setup;
  const state = `${world.home}/.parapet`;
  world.write('package-lock.json', npmLock('top@1.0.0', 'leaf@1.0.0'));
  const start = async (env) => (await world.start({ only, env })).message;
  /** A start, and then the end of the worker that it began. */
  async function startAndSettle(env) {
    const began = Date.now();
    const message = await start(env);
    while (!results.all(state).values.some(({ triedAt }) => triedAt >= began) || otherWorker(state)) {
      assert.ok(Date.now() - began < 60_000, 'the worker did not finish');
      await pause(50);
    }
    return message;
  }
  function age(hours) {
    for (const result of results.all(state).values) {
      const then = Date.now() - hours * 3_600_000;
      results.write(state, `${result.kind} ${result.folder}`, { ...result, triedAt: then, scannedAt: then });
    }
  }
  return { ...setup, state, start, startAndSettle, age };
}

test('a version flagged after its install is reported in that session and at every start until it is gone', async (t) => {
  const { world, osv, start, startAndSettle, age } = await project(t);
  assert.equal(await startAndSettle(), 'supply chain: 0 trees, 0 new findings, 1 not scanned yet');
  assert.equal(await start(), 'supply chain: 1 tree, 0 new findings');
  assert.equal(osv.requests.length, 1);

  osv.flaws.push(MALWARE, FLAW);
  age(24 * 9);
  assert.equal(await startAndSettle(), 'supply chain: 1 tree, 0 new findings, as of 9 days ago');
  assert.match((await world.afterTool('ls', { only })).message, /^MALWARE in ~\/app: leaf@1.0.0 \(MAL-1\)/);
  assert.equal((await world.afterTool('ls', { only })).verdict, 'pass');
  assert.match(
    await start(),
    /^supply chain: 1 tree, 2 new findings\nMALWARE .*\nnewly vulnerable in ~\/app: top@1.0.0 \(GHSA-1\)$/,
  );
  assert.match(await start(), /^supply chain: 1 tree, 0 new findings\nMALWARE [^\n]*$/);

  world.write('node_modules/.package-lock.json', npmLock('leaf@1.0.0'));
  world.write('package-lock.json', npmLock('top@1.1.0'));
  await startAndSettle();
  assert.match(await start(), /0 new findings\nMALWARE/, 'it is still installed');
  rmSync(`${world.project}/node_modules`, { recursive: true });
  await startAndSettle();
  assert.equal(await start(), 'supply chain: 1 tree, 0 new findings');
});

test('no failure clears a finding, and a withdrawal does', async (t) => {
  const { world, osv, parapet, start } = await project(t, [MALWARE]);
  assert.equal((await parapet(['rescan'])).status, 1);
  await start();
  osv.fault = 503;
  assert.match((await parapet(['rescan'])).stdout, /not scanned: .*HTTP 503.*\n +leaf@1.0.0 +MAL-1/);
  assert.match(
    await start(),
    /^supply chain: 0 trees, 0 new findings, 1 not scanned \(~\/app: .*HTTP 503\)\)\nMALWARE/,
  );
  osv.fault = undefined;
  world.write('package-lock.json', '<<<<<<< HEAD\n');
  await parapet(['rescan']);
  assert.match(await start(), /merge conflict\)\nMALWARE/);
  world.write('package-lock.json', npmLock('leaf@1.0.0'));
  osv.flaws[0] = { ...MALWARE, withdrawn: true };
  assert.equal((await parapet(['rescan'])).status, 0);
  assert.equal(await start(), 'supply chain: 1 tree, 0 new findings');
});

test('one worker runs at a time, and a killed one loses nothing', async (t) => {
  const { world, osv, parapet, state } = await project(t, [MALWARE, { id: 'GHSA-2', name: 'other' }]);
  await parapet(['rescan']);
  world.write('web/package-lock.json', npmLock('other@1.0.0'));
  const stuck = deferred();
  osv.fault = ({ body }) =>
    body.queries.some((query) => query.package.name === 'leaf') ? (stuck.resolve() ?? 'timeout') : undefined;
  const first = parapet(['rescan']);
  await stuck.promise;
  assert.match(
    (await parapet(['rescan'])).stderr,
    new RegExp(`Another rescan is running \\(process ${first.child.pid}\\)`),
  );
  first.child.kill('SIGKILL');
  await first;
  assert.deepEqual(
    results
      .all(state)
      .values.flatMap(({ findings }) => findings.map(({ id }) => id))
      .sort(),
    ['GHSA-2', 'MAL-1'],
  );
  osv.fault = undefined;
  assert.match((await parapet(['rescan'])).stdout, /supply chain: 2 trees, 2 new findings/);
  assert.deepEqual(readdirSync(`${state}/rescan/workers`), []);
});

test('roots are searched, each package is asked about once, and private names stay home', async (t) => {
  const { world, osv, parapet, configure } = await project(t);
  configure({ privateNames: ['acme-*'], rescan: { roots: ['~/code'] } });
  world.write('~/.npmrc', '@mine:registry=http://127.0.0.1:9/\n');
  world.write('~/code/a/.npmrc', '@team:registry=http://127.0.0.1:9/\n');
  world.write(
    '~/code/a/package-lock.json',
    npmLock('top@1.0.0', 'acme-ui@1.0.0', '@mine/a@1.0.0', '@team/a@1.0.0', '@open/a@1.0.0'),
  );
  for (const folder of ['node_modules/x', 'test/fixtures/x', '.cache/x'])
    world.write(`~/code/a/${folder}/package-lock.json`, npmLock('skipped@1.0.0'));
  const report = JSON.parse((await parapet(['rescan', '--json'])).stdout);
  assert.deepEqual(
    report.map(({ packages, unasked }) => [packages, unasked]),
    [
      [2, 0],
      [2, 3],
    ],
  );
  assert.deepEqual(osv.asked().sort(), ['@open/a@1.0.0', 'leaf@1.0.0', 'top@1.0.0']);
  rmSync(`${world.home}/code`, { recursive: true });
  assert.match((await parapet(['rescan'])).stdout, /supply chain: 1 tree,/);
});

test("a scope is private whichever client's settings give it a registry", async (t) => {
  const { world, osv, parapet } = await project(t);
  const url = 'http://127.0.0.1:9/';
  const formats = {
    '.yarnrc.yml': (scope) => `npmScopes:\n  ${scope}:\n    npmRegistryServer: ${url}\n`,
    '.yarnrc': (scope) => `"@${scope}:registry" "${url}"\n`,
    'bunfig.toml': (scope) => `[install.scopes]\n${scope} = { url = "${url}", token = "$TOKEN" }\n`,
    'pnpm-workspace.yaml': (scope) => `registries:\n  '@${scope}': ${url}\n`,
  };
  const files = Object.entries({
    ...formats,
    '~/.yarnrc.yml': formats['.yarnrc.yml'],
    '~/.yarnrc': formats['.yarnrc'],
    '~/.bunfig.toml': formats['bunfig.toml'],
    '~/.config/pnpm/rc': (scope) => `@${scope}:registry=${url}\n`,
  });
  for (const [index, [path, text]] of files.entries()) world.write(path, text(`s${index}`));
  world.write('package-lock.json', npmLock('@open/a@1.0.0', ...files.map((_, index) => `@s${index}/a@1.0.0`)));
  await parapet(['rescan']);
  assert.deepEqual(osv.asked(), ['@open/a@1.0.0']);
  world.write('bunfig.toml', '[install.scopes');
  assert.match((await parapet(['rescan'])).stdout, /not scanned: bunfig.toml cannot be read/);
  assert.deepEqual(osv.asked(), ['@open/a@1.0.0']);
});

test("a project's variables do not steer the worker", async (t) => {
  const { world, start, startAndSettle } = await project(t, [MALWARE]);
  const env = { PARAPET_SUPPLY_CHAIN_PRIVATE_NAMES: 'leaf', HTTP_PROXY: 'http://127.0.0.1:9' };
  world.write('.claude/settings.json', JSON.stringify({ env }));
  await startAndSettle(env);
  assert.match(await start(env), /MALWARE/);
});

test('a damaged result is reported and scanned afresh', async (t) => {
  const { parapet, state, start, startAndSettle } = await project(t, [MALWARE]);
  await parapet(['rescan']);
  for (const name of readdirSync(`${state}/rescan/results`)) writeFileSync(`${state}/rescan/results/${name}`, '{"vers');
  assert.match(await startAndSettle(), /1 stored result cannot be read/);
  assert.match(await start(), /^supply chain: 1 tree, 1 new finding\nMALWARE/);
});

test('Socket is used within the daily allowance and the quota', async (t) => {
  const { world, osv, parapet, configure } = await project(t);
  const alerts = { 'pkg:npm/leaf@1.0.0': ['malware'] };
  const socket = installSocket(`${world.home}/bin`, { alerts, quota: 50 });
  configure({ rescan: { feed: 'socket', socketUnitsPerDay: 150 } });
  const rescan = async () => (await parapet(['rescan'], { PATH: `${world.home}/bin:${world.env.PATH}` })).stdout;
  assert.match(await rescan(), /not scanned: the Socket account has too little quota/);
  socket.set({ alerts });
  // The allowance starts afresh at midnight, UTC.
  await until(() => Date.now() % DAY_MS < DAY_MS - 30_000);
  assert.match(await rescan(), /2 packages, 1 finding\n +leaf@1.0.0 +socket:malware/);
  assert.match(await rescan(), /not scanned: .*socketUnitsPerDay\n +leaf@1.0.0 +socket:malware/);
  assert.deepEqual([socket.calls().filter((call) => call.startsWith('package')).length, osv.requests], [1, []]);
});

test('a project without a lockfile starts no worker, and neither does a policy that turns it off', async (t) => {
  const { world, state, start, configure } = await project(t);
  configure({}, { guards: { 'supply-chain-rescan-worker': 'off' } });
  assert.match(await start(), /1 not scanned yet; rescans are off$/);
  configure();
  rmSync(`${world.project}/package-lock.json`);
  assert.equal(await start(), '');
  await pause(500);
  assert.equal(existsSync(`${state}/rescan/workers`), false);
});

test('the worker runs on its own', async (t) => {
  const { world } = await project(t);
  world.setPolicy({});
  const input = JSON.stringify({ hook_event_name: 'SessionStart', cwd: world.project });
  const args = ['--import', 'tsx', 'hooks/supply-chain-rescan-worker.ts'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: INSTALL_ROOT, env: world.env, input, encoding: 'utf8' });
  assert.match(JSON.parse(stdout).systemMessage, /1 not scanned \(~\/app: the request to 127.0.0.1:9 failed/);
});
