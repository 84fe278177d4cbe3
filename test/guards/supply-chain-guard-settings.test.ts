// The gate and what is configured: registries, tokens, trust, install scripts and scanners.
import assert from 'node:assert/strict';
import { statSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { guard } from '../../hooks/supply-chain-guard.ts';
import { guard as selftest } from '../../hooks/supply-chain-guard-selftest.ts';
import { Disk } from '../../lib/disk.ts';
import type { Gate } from '../../lib/guard.ts';
import { pin } from '../../lib/policy/trust.ts';
import { registryFilesIn } from '../../lib/supply-chain/gate/registry-files.ts';
import { missingSwitches, setSwitch } from '../../lib/supply-chain/ignore-scripts.ts';
import { contextOf } from '../../lib/verdict/judge.ts';
import { lock, RELEASES, start } from '../support/gate-samples.ts';
import { startNpmRegistry } from '../support/npm-registry.ts';
import { installSocket } from '../support/socket-cli.ts';

test("private names stay private, and the user's token goes to their own registry only", async (context) => {
  const world = await start(context);
  const own = await startNpmRegistry([
    { name: '@acme/core', version: '1.0.0', dependencies: { good: '1', native: '1' } },
  ]);
  context.after(() => own.close());
  own.token = world.env.ACME_TOKEN = 'acme-secret';
  world.write(
    '~/.npmrc',
    `${world.read('~/.npmrc')}@acme:registry=${own.url}\n${own.url.slice(5)}/:_authToken=\${ACME_TOKEN}\n`,
  );
  world.policy({ privateNames: ['native'] });
  await world.expect('npm i @acme/core', 'pass');
  assert.deepEqual(world.osv.asked(), ['good@1.0.0']);
  assert.ok(
    [...world.registry.requests, ...world.osv.requests].every(
      ({ headers, path }) => !headers.authorization && !path.includes('acme'),
    ),
  );
});

test("the user's proxy is used", async (context) => {
  const world = await start(context);
  const proxy = await startNpmRegistry(RELEASES);
  context.after(() => proxy.close());
  world.write('~/.npmrc', `${world.read('~/.npmrc')}proxy=${proxy.url}\n`);
  await world.judge('npm i good');
  assert.deepEqual(
    [proxy.requests.map(({ path }) => path), world.registry.requests],
    [['/good', '/v1/querybatch'], []],
  );
});

test('another registry is denied on the command line, and asks when a file names it', async (context) => {
  const world = await start(context);
  const other = await startNpmRegistry(RELEASES);
  context.after(() => other.close());
  for (const words of ['--registry', '--reg', '-registry', '--@s:registry', '--userconfig']) {
    await world.expect(`npm i good ${words} ${other.url}`, 'deny registry-switch');
  }
  await world.expect(`export NPM_CONFIG_REGISTRY=${other.url}; npx good`, 'deny registry-switch');
  await world.expect(`yarn add good --registry ${world.registry.url}`, 'pass');
  const files = [
    ['.npmrc', `@s:registry=${other.url}`, 'npx good'],
    ['.npmrc', `https-proxy=${other.url}`, 'npm i'],
    ['.yarnrc', `registry "${other.url}"`, 'yarn'],
    ['.yarnrc.yml', `npmScopes:\n  s:\n    npmRegistryServer: ${other.url}`, 'yarn dlx good'],
    ['bunfig.toml', `[install]\nregistry = { url = "${other.url}" }`, 'bun add good'],
    ['pnpm-workspace.yaml', `registries:\n  default: ${other.url}`, 'pnpm add good'],
  ];
  for (const [file = '', text = '', command = ''] of files) {
    world.write(file, text);
    await world.expect(command, 'ask foreign-registry', new RegExp(file));
    world.remove(file);
  }
  lock(world, { good: { resolved: other.tarballUrl('good', '1.0.0') } });
  world.commit();
  await world.expect('npm ci', 'ask foreign-registry', /package-lock\.json/);
  assert.deepEqual(other.requests, []);
});

test('a git dependency is accepted only as committed', async (context) => {
  const world = await start(context);
  const fork = (owner: string) =>
    lock(world, { fork: { resolved: `git+ssh://git@127.0.0.1/${owner}/fork.git#abc` } }, { fork: `${owner}/fork` });
  fork('ours');
  await world.expect('npm ci', 'deny source');
  world.commit();
  await world.expect('npm ci', 'pass');
  await world.expect('npm i good', 'pass');
  fork('theirs');
  await world.expect('npm i', 'deny source');
  await world.expect('npm rm fork', 'pass');
});

test('turning scripts on asks, and names the packages', async (context) => {
  const world = await start(context);
  await world.expect('npm i native good --ignore-scripts=false', 'ask install-scripts', /run code: native@1\.0\.0\./);
  world.write('~/.npmrc', `${world.read('~/.npmrc')}ignore-scripts=true\n`);
  world.write('.npmrc', 'ignore-scripts=false');
  await world.expect('npm i native', 'ask install-scripts', /\.npmrc turns install scripts on/);
  await world.expect('npm i native --ignore-scripts', 'pass');
});

test('ignore-scripts is set without disturbing the file', async (context) => {
  const world = await start(context);
  world.write('~/dotfiles/npmrc', '; mine\r\nignore-scripts = false\r\nfund=false', 0o640);
  world.remove('~/.npmrc');
  symlinkSync('dotfiles/npmrc', `${world.home}/.npmrc`);
  assert.equal((await missingSwitches(world.env))[0].client, 'npm');
  (await missingSwitches(world.env)).forEach(setSwitch);
  assert.equal(world.read('~/dotfiles/npmrc'), '; mine\r\nignore-scripts=true\r\nfund=false');
  assert.equal(statSync(`${world.home}/.npmrc`).mode & 0o777, 0o640);
  world.remove('~/.npmrc');
  (await missingSwitches(world.env)).forEach(setSwitch);
  assert.deepEqual(await missingSwitches(world.env), []);
});

test('scanners are put in front of the command, and replace no check', async (context) => {
  const world = await start(context);
  world.write(`${world.root}/bin/sfw`, '#!/bin/sh\nexec "$@"\n', 0o755);
  assert.equal(
    (await world.expect('cd . && CI=1 yarn add good', 'deny scanner-prefix')).rewrite,
    'cd . && CI=1 sfw yarn add good',
  );
  await world.expect('sfw yarn add evil', 'deny malware');
  assert.equal(await world.redirect('yarn add fresh'), 'sfw yarn add fresh@1.0.0');
  await world.expect('yarn test', 'pass');
  world.write(`${world.root}/bin/safe-chain`, '#!/bin/sh\nexec "$@"\n', 0o755);
  world.policy({ safeChain: true });
  assert.equal(await world.redirect('yarn add fresh'), 'sfw aikido-yarn add fresh@1.0.0');
  assert.equal((await world.expect('aikido-yarn add good', 'deny scanner-prefix')).rewrite, 'sfw aikido-yarn add good');
  await world.expect('sfw safe-chain yarn add good', 'pass');
  world.policy({ scannerPrefix: 'none' });
  await world.expect('yarn add good', 'pass');
});

test('the Socket CLI is a second feed', async (context) => {
  const world = await start(context);
  const socket = installSocket(`${world.root}/bin`, { alerts: { 'pkg:npm/good@1.0.0': ['malware'] } });
  await world.expect('yarn add good', 'pass');
  world.policy({ socket: true });
  await world.expect('yarn add good', 'deny malware', /socket:malware/);
  socket.set({ refuses: 429 });
  await world.expect('yarn add good', 'ask not-scanned', /Socket refused/);
});

test('a trusted file may name a registry, until it changes', async (context) => {
  const world = await start(context);
  const team = await startNpmRegistry([{ name: '@team/lib', version: '1.0.0' }]);
  context.after(() => team.close());
  world.write('.npmrc', `@team:registry=${team.url}`);
  const files = registryFilesIn(world.project, new Disk());
  pin(`${world.home}/.parapet`, new Map(files.map((path) => [path, world.read(path)])));
  await world.expect('yarn add @team/lib', 'pass');
  assert.deepEqual([team.requests.length, world.osv.asked()], [1, []]);
  world.write('.npmrc', `registry=${team.url}`);
  await world.expect('yarn add @team/lib', 'ask foreign-registry');
});

test("a scope stays private while its project's registry is not yet trusted", async (context) => {
  const world = await start(context);
  lock(world, { '@team/lib': {}, good: {} });
  world.write('.npmrc', '@team:registry=http://127.0.0.1:9/');
  await world.expect('npm ci', 'ask foreign-registry');
  assert.deepEqual(world.osv.asked(), ['good@1.0.0']);
});

test('the start notice speaks of install scripts, and the self-test only of a changed answer', async (context) => {
  const world = await start(context);
  const event = { ...world.eventOf(''), kind: 'session-start', source: 'startup' } as const;
  const startOf = (guards: Gate[]) => ({ ...contextOf(event, guards), event });
  assert.match(String(await guard.onStart?.(startOf([guard]))), /not turned off for npm/);
  (await missingSwitches(world.env)).forEach(setSwitch);
  assert.deepEqual(await guard.onStart?.(startOf([guard])), []);
  world.policy({ scannerPrefix: 'sfw' });
  assert.deepEqual(await selftest.onStart?.(startOf([guard])), []);
  for (const [answer, kind] of [
    [false, 'bad'],
    [true, 'good'],
  ] as const) {
    const broken = { ...guard, rules: guard.rules.map((rule) => ({ ...rule, matches: () => answer })) };
    assert.match(
      String(await selftest.onStart?.(startOf([broken]))),
      new RegExp(`^The install gate answered a known-${kind} install`),
    );
  }
  assert.deepEqual([world.registry.requests, world.osv.requests], [[], []]);
});
