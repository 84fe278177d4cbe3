import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { flawOf, newSince } from '../../security/audit-diff.ts';
import { startNpmRegistry } from '../support/npm-registry.ts';
import { npmLock, watchedWorld } from '../support/rescans.ts';

const only = 'npm-audit-on-install';
const fixture = (path) => readFileSync(new URL(`../fixtures/lockfiles/${path}`, import.meta.url), 'utf8');

async function project(t, flaws, releases = []) {
  const setup = await watchedWorld(t, flaws);
  const registry = await startNpmRegistry(releases);
  t.after(registry.close);
  const env = { npm_config_registry: registry.url, npm_config_update_notifier: 'false' };
  const after = async (command) =>
    (await setup.world.afterTool(command, { only, env })).message.replaceAll(`${only}: `, '');
  async function npm(...args) {
    await promisify(execFile)('npm', [...args, '--no-audit'], {
      cwd: setup.world.project,
      env: { ...setup.world.env, ...env },
    });
    return after(`npm ${args.join(' ')} && npm test`);
  }
  return { ...setup, registry, after, npm };
}

test('a flaw is new once, whichever version carries it', () => {
  const flagged = (name, version, id) => ({ ecosystem: 'npm', name, version, id });
  const now = [
    flagged('a', '1.0.1', 'X'),
    flagged('a', '1.0.1', 'Y'),
    flagged('a', '2.0.0', 'Y'),
    flagged('b', '1.0.0', 'X'),
  ];
  assert.deepEqual(newSince([flawOf(flagged('a', '1.0.0', 'X'))], now, flawOf), [now[1], now[3]]);
});

test('with the real npm, only what an install adds is reported', async (t) => {
  const { world, osv, registry, npm } = await project(t);
  const marker = `${world.home}/script-ran`;
  registry.publish(
    { name: 'old', version: '1.0.0' },
    { name: 'top', version: '1.0.0', dependencies: { '@s/leaf': '1' } },
    { name: '@s/leaf', version: '1.0.0', marker },
  );
  registry.audit = [
    { name: 'old', id: 'GHSA-old', range: '<2', severity: 'low' },
    { name: '@s/leaf', id: 'GHSA-leaf', range: '<2', severity: 'critical' },
    { name: '@s/leaf', id: 'GHSA-later', range: '>=2' },
  ];
  world.write('~/.npmrc', 'ignore-scripts=true\naudit=false\n');
  assert.equal(await npm('install', 'old'), 'first audit: 1 vulnerability in ~/app: old@1.0.0 (low, GHSA-old)');
  assert.match(
    await npm('install', 'top'),
    /^1 new vulnerability in ~\/app: @s\/leaf@1.0.0 \(critical, GHSA-leaf\)\ninstall scripts were skipped for @s\/leaf@1.0.0\. /,
  );
  const audits = () => registry.requests.filter(({ method }) => method === 'POST').length;
  assert.deepEqual([await npm('install'), audits()], ['', 2]);
  assert.equal(await npm('uninstall', 'old'), '');
  assert.match(await npm('install', 'old'), /^1 new vulnerability .*GHSA-old\)$/);
  assert.deepEqual([osv.requests, existsSync(marker)], [[], false]);
});

test("npm audit gets no private name and no untrusted project's settings", async (t) => {
  const { world, registry, after } = await project(t);
  const other = await startNpmRegistry();
  t.after(other.close);
  registry.audit = [];
  world.write('.npmrc', `proxy=${other.url}\n@team:registry=${other.url}\n`);
  world.write('package-lock.json', npmLock('a@1.0.0', '@team/a@1.0.0'));
  assert.equal(await after('npm ci'), '');
  assert.deepEqual([registry.requests.map(({ body }) => body), other.requests], [[{ a: ['1.0.0'] }], []]);
});

test('OSV stands in for a registry without audit, and a failure is not a clean result', async (t) => {
  const { world, osv, after } = await project(t, [
    { id: 'GHSA-1', name: 'a' },
    { id: 'MAL-1', name: 'b' },
  ]);
  world.write('package-lock.json', npmLock('a@1.0.0'));
  assert.match(await after('cd src && npm i'), /^first audit: 1 vulnerability in ~\/app: a@1.0.0 \(GHSA-1\)$/);
  world.write('package-lock.json', npmLock('a@1.0.0', 'b@1.0.0'));
  osv.fault = 429;
  assert.match(await after('npm i b'), /^~\/app was not audited: .*quota/);
  osv.fault = undefined;
  assert.match(await after('npm i'), /^MALWARE in ~\/app: b@1.0.0 \(MAL-1\)[^\n]*$/);
});

const MANIFEST = JSON.stringify({ name: 'real', version: '1.10.0', scripts: { postinstall: 'true' } });
const CLIENTS = [
  [
    'pnpm add top',
    'pnpm/pnpm-lock.yaml',
    { '.modules.yaml': 'ignoredBuilds:\n  - real@1.10.0\npendingBuilds:\n  - .\n' },
  ],
  [
    'yarn',
    'yarn-1/yarn.lock',
    {
      '.yarn-integrity': '{"flags":["ignoreScripts"]}',
      'top/package.json': '{"name":"top","version":"1.0.0"}',
      'top/node_modules/alias/package.json': MANIFEST,
    },
  ],
  ['bun install --ignore-scripts', 'bun/bun.lock', { '@scope/alias/package.json': MANIFEST }],
];

for (const [command, lockfile, installed] of CLIENTS) {
  test(`${command} is audited through OSV, and its skipped scripts are named once`, async (t) => {
    const { world, after } = await project(t, [{ id: 'GHSA-1', name: 'leaf', versions: ['1.2.0'] }]);
    world.write(lockfile.split('/')[1], fixture(lockfile));
    for (const [path, text] of Object.entries(installed)) world.write(`node_modules/${path}`, text);
    assert.match(await after(command), /: leaf@1.2.0 \(GHSA-1\)\ninstall scripts were skipped for real@1.10.0\. /);
    assert.equal(await after(command), '');
  });
}

test('commands that change no tree ask nobody, and `uv run` only when the lockfile has changed', async (t) => {
  const { world, osv, after } = await project(t, [{ id: 'PYSEC-1', name: 'top-level', ecosystem: 'PyPI' }]);
  world.write('package-lock.json', npmLock('a@1.0.0'));
  world.write('pyproject.toml', '[project]\nname = "app"\n');
  world.write('uv.lock', fixture('python/uv.lock'));
  for (const command of ['npm test', 'npm i -g a', 'npx a', 'echo npm install', 'ssh box npm ci', 'pip install a']) {
    assert.equal(await after(command), '', command);
  }
  assert.deepEqual(osv.requests, []);
  osv.fault = 503;
  assert.match(await after('uv run pytest'), /was not audited/);
  assert.equal(await after('uv run pytest'), '');
  osv.fault = undefined;
  assert.match(await after('uv sync'), /top-level==1.10 \(PYSEC-1\)/);
});
