// The gate against loopback registries and feeds, with the npm that runs the tests. test/clients has the other clients.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { type TestContext, test } from 'node:test';
import { ignoresScripts, setIgnoreScripts } from '../../lib/supply-chain/ignore-scripts.ts';
import { createGateWorld, type GateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startNpmRegistry } from '../support/npm-registry.ts';
import { installSocket } from '../support/socket-cli.ts';

const RELEASES = [
  { name: 'good', version: '1.0.0', bin: { 'good-cli': 'index.js' } },
  { name: 'evil', version: '1.0.0' },
  { name: 'fresh', version: '1.0.0' },
  { name: 'fresh', version: '1.0.1', ageDays: HOURS_4 },
  { name: 'create-fresh', version: '1.0.0' },
  { name: 'create-fresh', version: '2.0.0', ageDays: 3 },
  { name: 'parent', version: '1.0.0', dependencies: { fresh: '^1' } },
  { name: 'native', version: '1.0.0', scripts: { install: 'exit 1' } },
  { name: 'undated', version: '1.0.0', ageDays: null },
];

async function start(context: TestContext) {
  const world = await createGateWorld({ npm: RELEASES, flaws: [{ id: 'MAL-2026-9', name: 'evil' }] });
  context.after(() => world.close());
  return world;
}

function lock(world: GateWorld, entries: Record<string, object>, dependencies = {}) {
  const packages = Object.entries(entries).map(([name, entry]) => [
    `node_modules/${name}`,
    { version: '1.0.0', ...entry },
  ]);
  world.write('package.json', { dependencies });
  world.write('package-lock.json', {
    lockfileVersion: 3,
    packages: { '': { dependencies }, ...Object.fromEntries(packages) },
  });
}

/** Makes every cached answer an hour old. */
function age(world: GateWorld) {
  const folder = `${world.home}/.parapet/cache`;
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.json'),
  )) {
    const record = JSON.parse(readFileSync(`${folder}/${name}`, 'utf8'));
    writeFileSync(`${folder}/${name}`, JSON.stringify({ ...record, at: record.at - 3_600_000 }));
  }
}

test('every install of a chain is checked, and a redirect keeps the rest of the command', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good && yarn global add alias@npm:evil', 'deny malware', /evil@1\.0\.0 \(MAL-2026-9\)/);
  const rewrite = await world.redirect('cd . && yarn add "fresh@^1" 2>&1 | tail -3 && yarn create fresh app');
  assert.equal(rewrite, 'cd . && yarn add fresh@1.0.0 2>&1 | tail -3 && yarn create fresh@1.0.0 app');
  assert.match(await world.redirect('npm i parent && npm test'), /^npm i parent --before=\S+Z && npm test$/);
});

test('a binary that an earlier install provides is not looked up as a package', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good && npx good-cli', 'pass');
  await world.expect('npx good-cli', 'deny unknown-name');
});

test('scripts, installed binaries and rehearsals use no network and store nothing', async (context) => {
  const world = await start(context);
  world.write('node_modules/.bin/evil', '');
  for (const command of ['npx evil', 'npm test', 'yarn lint', 'uv run pytest']) await world.expect(command, 'pass');
  await world.expect('npm install evil', 'pass', undefined, { rehearsal: true });
  assert.deepEqual([world.registry.requests, world.osv.requests, world.exists('~/.parapet/cache')], [[], [], false]);
});

test('what the command changes first cannot be checked', async (context) => {
  const world = await start(context);
  lock(world, { evil: {} });
  world.commit();
  const split = [
    "sed -i 's/1/2/' package.json && npm install",
    'cp ../other.json package-lock.json; npm ci',
    'echo registry=x > .npmrc && npm i good',
    'npm pkg set dependencies.a=1 && npm i',
    'npm config set registry http://127.0.0.1:1 && npm i -g good',
    'git checkout other && npm ci',
    'git clone ../other app && cd app && npm install',
    'echo a > r.txt && pip install -r r.txt',
    'npm install "$PACKAGE"',
    'cd "$(cat where)" && npm ci',
  ];
  for (const command of split) await world.expect(command, 'deny split');
  for (const command of [
    'npm ci && echo {} > package.json',
    'git checkout -b new && npm ci',
    'echo x > notes.txt && npm ci',
  ]) {
    await world.expect(command, 'deny malware');
  }
  for (const command of [
    'rm package-lock.json && yarn',
    'mkdir app && cd app && npm init -y && yarn add good',
    'mkdir -p a/b && cd a/b && yarn add good',
  ]) {
    await world.expect(command, 'pass');
  }
});

test('the policy sets the floor and its exemptions', async (context) => {
  const world = await start(context);
  world.policy({ minAgeDays: 2 });
  await world.expect('yarn add create-fresh', 'pass');
  await world.expect('yarn add fresh', 'deny age', /2-day floor/);
  world.policy({ ageExempt: ['fresh', 'evil'] });
  await world.expect('yarn add parent', 'pass');
  await world.expect('yarn add evil', 'deny malware');
});

test('the bypass takes only the version that fixes a real advisory, and only past the age floor', async (context) => {
  const world = await start(context);
  world.osv.flaws.push(
    { id: 'GHSA-fix', name: 'fresh', fixed: '1.0.1' },
    { id: 'GHSA-other', name: 'good', fixed: '1.0.1' },
    { id: 'GHSA-early', name: 'fresh', versions: ['0.1.0'], fixed: '1.0.0' },
    { id: 'GHSA-gone', name: 'fresh', fixed: '1.0.1', withdrawn: true },
  );
  const { findings } = await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh@1.0.1', 'pass');
  assert.match(findings[0]?.what ?? '', /bypassed for fresh@1\.0\.1, which fixes GHSA-fix/);
  for (const id of ['GHSA-other', 'GHSA-early', 'GHSA-gone', 'GHSA-none', '1']) {
    await world.expect(`PARAPET_ADVISORY=${id} yarn add fresh@1.0.1`, 'deny age', /PARAPET_ADVISORY does not apply/);
  }
  await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh create-fresh', 'deny age', /create-fresh@2/);
  await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh evil', 'deny malware');
  world.env.PARAPET_ADVISORY = 'GHSA-fix';
  await world.expect('yarn add fresh@1.0.1', 'deny age');
});

test('a failed scan asks, and is a note only for a lockfile that was clean before', async (context) => {
  const world = await start(context);
  lock(world, { good: {} });
  world.commit();
  await world.expect('yarn add undated', 'ask not-scanned', /no publish time/);
  world.policy({ timeoutSeconds: 1 });
  for (const fault of [429, 403, 500, 'garbage', 'reset', 'timeout'] as const) {
    world.osv.fault = fault;
    await world.expect('npm ci', 'ask not-scanned');
  }
  world.policy();
  Object.assign(world.osv, { fault: undefined, unfinished: true });
  await world.expect('npm ci', 'ask not-scanned', /unfinished/);
  world.osv.unfinished = false;
  await world.expect('npm ci', 'pass');
  age(world);
  world.osv.fault = 503;
  await world.expect('npm ci', 'note partly-checked', /unchanged since it was scanned clean/);
  lock(world, { good: {}, fresh: {} });
  await world.expect('npm ci', 'ask not-scanned');
  world.write('package-lock.json', '<<<<<<< HEAD\n');
  await world.expect('npm ci', 'ask not-scanned', /merge conflict/);
});

test('a registry that never answers ends at the deadline, and known malware is still denied', async (context) => {
  const world = await start(context);
  world.registry.fault = 500;
  await world.expect('npm i evil@1.0.0', 'deny malware');
  world.policy({ timeoutSeconds: 1 });
  world.registry.fault = 'timeout';
  await world.expect('npm i good', 'ask not-scanned', /in time/);
});

test('answers are reused for minutes, not for ever', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good', 'pass');
  world.registry.requests.length = world.osv.requests.length = 0;
  await world.expect('yarn add good', 'pass');
  assert.deepEqual([world.registry.requests, world.osv.requests], [[], []]);
  age(world);
  world.osv.flaws.push({ id: 'MAL-2026-8', name: 'good' });
  await world.expect('yarn add good', 'deny malware');
  world.osv.flaws.pop();
  world.registry.publish({ name: 'good', version: '1.0.1', ageDays: 0 });
  age(world);
  await world.expect('yarn add good', 'deny age', /0 minutes ago/);
});

test('a large lockfile takes batched requests', async (context) => {
  const world = await start(context);
  lock(world, Object.fromEntries(Array.from({ length: 2000 }, (_, number) => [`package-${number}`, {}])));
  world.commit();
  await world.expect('npm ci', 'pass');
  assert.deepEqual([world.osv.requests.length, world.osv.asked().length, world.registry.requests.length], [2, 2000, 0]);
});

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
  assert.equal(await ignoresScripts(world.env), false);
  setIgnoreScripts(world.env);
  assert.equal(world.read('~/dotfiles/npmrc'), '; mine\r\nignore-scripts=true\r\nfund=false');
  assert.equal(statSync(`${world.home}/.npmrc`).mode & 0o777, 0o640);
  world.remove('~/.npmrc');
  setIgnoreScripts(world.env);
  assert.equal(await ignoresScripts(world.env), true);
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
