import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { findProgram } from '../lib/programs.ts';
import { networkOf, request } from '../lib/supply-chain/http.ts';
import { NotScanned } from '../lib/supply-chain/not-scanned.ts';
import * as npm from '../lib/supply-chain/npm-config.ts';
import { fetchAdvisory, fixedVersions, scanWithOsv } from '../lib/supply-chain/osv.ts';
import { isListed, isPrivate } from '../lib/supply-chain/packages.ts';
import { outputOf } from '../lib/supply-chain/run.ts';
import { scanWithSocket } from '../lib/supply-chain/socket.ts';
import { startLoopback } from './support/loopback.ts';
import { startOsv } from './support/osv-server.ts';
import { installSocket } from './support/socket-cli.ts';

const home = mkdtempSync(`${tmpdir()}/parapet-feeds-`);
after(() => rmSync(home, { recursive: true }));

const soon = (ms = 20_000) => ({ network: {}, deadline: Date.now() + ms });
const item = (name, version = '1.0.0', ecosystem = 'npm') => ({ ecosystem, name, version });
const notScanned = (pattern) => (error) => error instanceof NotScanned && pattern.test(error.message);

async function serving(t, starting) {
  const server = await starting;
  t.after(() => server.close());
  return server;
}

test('a token goes to the first origin only', async (t) => {
  const other = await serving(
    t,
    startLoopback(() => ({ body: 'there' })),
  );
  const first = await serving(
    t,
    startLoopback(() => ({ status: 302, headers: { location: other.url } })),
  );
  assert.equal((await request(first.url, { ...soon(), authorization: 'Bearer t' })).text, 'there');
  assert.deepEqual(
    [first, other].map(({ requests }) => requests[0].headers.authorization),
    ['Bearer t', undefined],
  );
});

test('endless redirects and oversized answers are refused, also when compressed', async (t) => {
  const loop = await serving(
    t,
    startLoopback(() => ({ status: 302, headers: { location: '/again' } })),
  );
  await assert.rejects(request(loop.url, soon()), notScanned(/redirects more than/));
  const packed = { body: gzipSync('x'.repeat(5000)), headers: { 'content-encoding': 'gzip' } };
  const big = await serving(
    t,
    startLoopback(() => packed),
  );
  assert.equal((await request(big.url, soon())).text.length, 5000);
  await assert.rejects(request(big.url, { ...soon(), maxBytes: 1000 }), NotScanned);
});

test("the user's proxy is used, except for the hosts that it exempts", async (t) => {
  const proxy = await serving(
    t,
    startLoopback(() => ({ body: 'proxied' })),
  );
  const origin = await serving(
    t,
    startLoopback(() => ({ body: 'direct' })),
  );
  const via = async (env) => (await request(origin.url, { ...soon(), network: networkOf(env) })).text;
  assert.equal(await via({ HTTP_PROXY: proxy.url }), 'proxied');
  assert.equal(await via({ HTTP_PROXY: proxy.url, NO_PROXY: 'a.example, 127.0.0.1' }), 'direct');
});

test('OSV is asked in batches, by version and normal name, and every page is read', async (t) => {
  const osv = await serving(
    t,
    startOsv([
      { id: 'MAL-1', name: 'p7', versions: ['1.0.0'] },
      { id: 'GHSA-1', name: 'p7' },
      { id: 'MAL-2', name: 'p8', versions: ['2.0.0'] },
      { id: 'PYSEC-1', name: 'top-level', ecosystem: 'PyPI' },
    ]),
  );
  osv.pageSize = 1;
  const packages = [...Array.from({ length: 1999 }, (_, n) => item(`p${n}`)), item('Top_Level', '1.0', 'PyPI')];
  const scan = await scanWithOsv(packages, { url: osv.url, ...soon() });
  assert.deepEqual(Object.fromEntries(scan.found), {
    'npm:p7@1.0.0': ['MAL-1', 'GHSA-1'],
    'PyPI:top-level@1.0': ['PYSEC-1'],
  });
  assert.deepEqual([scan.unscanned, osv.requests.length], [[], 3]);
});

for (const [fault, cause] of [
  [429, /quota/],
  [403, /refused/],
  [503, /HTTP 503/],
  ['timeout', /in time/],
  ['garbage', /cannot be understood/],
  ['reset', /failed/],
  ['unfinished', /unfinished/],
]) {
  test(`an OSV fault (${fault}) leaves the package unscanned`, async (t) => {
    const osv = await serving(t, startOsv());
    Object.assign(osv, fault === 'unfinished' ? { unfinished: true } : { fault });
    const scan = await scanWithOsv([item('a')], { url: osv.url, ...soon(fault === 'timeout' ? 100 : undefined) });
    assert.deepEqual(scan.unscanned, [item('a')]);
    assert.match(scan.failure, cause);
  });
}

test('an advisory gives the versions that fix one package', async (t) => {
  const osv = await serving(
    t,
    startOsv([
      { id: 'GHSA-1', name: 'a', fixed: '1.0.1' },
      { id: 'GHSA-1', name: 'b', fixed: '2.0.0' },
    ]),
  );
  assert.deepEqual(fixedVersions(await fetchAdvisory('GHSA-1', { url: osv.url, ...soon() }), item('a')), ['1.0.1']);
  assert.equal(await fetchAdvisory('GHSA-2', { url: osv.url, ...soon() }), undefined);
});

test("Socket's JSON decides, and what it leaves out or refuses is not clean", async () => {
  const socket = installSocket(`${home}/bin`, {
    alerts: { 'pkg:npm/@s/a@1.0.0': ['malware'], 'pkg:npm/b@1.0.0': ['troll'] },
    unknown: ['pkg:npm/c@1.0.0'],
  });
  const scanned = (PATH) =>
    scanWithSocket(
      ['@s/a', 'b', 'c'].map((name) => item(name)),
      { env: { HOME: home, PATH }, ...soon() },
    );
  const scan = await scanned(`${home}/bin`);
  assert.deepEqual([[...scan.found], scan.unscanned], [[['npm:@s/a@1.0.0', ['socket:malware']]], [item('c')]]);
  socket.set({ refuses: 429 });
  const refused = await scanned(`${home}/bin`);
  assert.deepEqual(
    [refused.unscanned.length, refused.failure],
    [3, 'Socket refused: Socket API error: Rate limit exceeded'],
  );
  assert.match((await scanned(home)).failure, /not on PATH/);
});

test("a project's own programs are never run, and a slow one is ended", async () => {
  installSocket(`${home}/node_modules/.bin`);
  assert.equal(findProgram('socket', { PATH: `.:${home}/node_modules/.bin` }), undefined);
  const hanging = outputOf(process.execPath, ['-e', 'setTimeout(() => {}, 9000)'], {
    cwd: home,
    env: {},
    ...soon(100),
  });
  await assert.rejects(hanging, notScanned(/did not answer in time/));
});

test("npm's configuration is layered as npm layers it", async () => {
  mkdirSync(`${home}/etc`);
  writeFileSync(`${home}/etc/npmrc`, 'registry=https://global.example\nhttps-proxy=http://proxy.example\n');
  const lines = [
    '@acme:registry=https://acme.example/npm',
    'registry=https://user.example',
    '; comment',
    '//acme.example/npm/:_authToken=${TOKEN}',
  ];
  writeFileSync(`${home}/.npmrc`, `\uFEFF${lines.join('\r\n')}\r\n`);
  const env = { HOME: home, TOKEN: 'abc', npm_config_prefix: home };
  const config = await npm.userNpmConfig(env);
  assert.deepEqual(
    ['a', '@acme/a'].map((name) => npm.registryFor(config, name)),
    ['https://user.example/', 'https://acme.example/npm/'],
  );
  assert.deepEqual(npm.privateScopes(config), ['@acme']);
  assert.equal(npm.npmNetwork(config, env).httpsProxy, 'http://proxy.example');
  const urls = [
    'https://acme.example/npm/@acme%2fa',
    'https://acme.example/npm-other/a',
    'https://acme.example.evil.example/npm/a',
  ];
  assert.deepEqual(
    urls.map((url) => npm.authorizationFor(config, url)),
    ['Bearer abc', undefined, undefined],
  );
  const overridden = await npm.userNpmConfig({ ...env, NPM_CONFIG_REGISTRY: 'https://env.example' });
  assert.equal(
    npm.registryFor(npm.withProject(overridden, { registry: 'https://project.example' })),
    'https://env.example/',
  );
});

test('names are listed by name, scope or prefix', () => {
  const names = ['@acme/a', '@acme-labs/a', 'acme-ui', 'acme', 'exact', 'exactly'];
  assert.deepEqual(
    names.filter((name) => isListed(item(name), ['@acme', 'acme-*', 'exact'])),
    ['@acme/a', 'acme-ui', 'exact'],
  );
  assert.ok(isPrivate(item('Acme_Core', '1', 'PyPI'), ['acme.*'], []));
});
