import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { parseLockfile } from '../lib/supply-chain/lockfiles/index.ts';
import { NotScanned } from '../lib/supply-chain/not-scanned.ts';

const fixture = (path) => readFileSync(new URL(`fixtures/lockfiles/${path}`, import.meta.url), 'utf8');
const listed = async (path, content) =>
  (await parseLockfile(path, content)).map(({ name, version, source }) => `${name}@${version} ${source}`).sort();

// The JavaScript lockfiles are what each client wrote for one and the same package.json.
const FROM_REGISTRY = ['@scope/peer@3.0.0', 'leaf@1.2.0', 'leaf@2.0.0-rc.1', 'real@1.10.0', 'top@1.0.0'];
const javascript = (...others) => [...FROM_REGISTRY.map((spec) => `${spec} registry`), ...others];
const PYTHON = ['app@0.1.0 local', 'forked@2.0.0 git', 'top-level@1.10 registry'];
const EXPECTED = {
  'npm-3/package-lock.json': javascript('lib@0.0.1 local', 'remote@4.0.0 url'),
  'npm-1/package-lock.json': javascript('lib@ local', 'remote@ url'),
  // pnpm locks a URL of its own registry as a version.
  'pnpm/pnpm-lock.yaml': javascript('lib@ local', 'remote@4.0.0 registry'),
  'yarn-1/yarn.lock': javascript('lib@0.0.1 local', 'remote@4.0.0 url'),
  'yarn-4/yarn.lock': javascript('app@0.0.0-use.local local', 'lib@0.0.1 local', 'remote@4.0.0 url'),
  'bun/bun.lock': javascript('lib@ local', 'remote@ url'),
  'python/uv.lock': PYTHON,
  'python/poetry.lock': PYTHON,
  'python/pdm.lock': PYTHON,
  'python/pylock.toml': PYTHON,
  'python/Pipfile.lock': PYTHON,
  'cargo/Cargo.lock': ['app@0.1.0 local', 'forked@2.0.0 git', 'in-house@3.0.0 registry', 'top@1.10.0 registry'],
  'go/go.mod': [
    'corp.example/team/tool@0.2.0 registry',
    'example.com/lib@ local',
    'example.com/new@1.1.0 registry',
    'example.com/top@1.10.0 registry',
  ],
  'go/go.sum': ['example.com/top@1.10.0 registry'],
};

for (const [path, expected] of Object.entries(EXPECTED)) {
  test(`${path} is read, also with a byte order mark, other line ends and trailing blanks`, async () => {
    const content = fixture(path);
    assert.deepEqual(await listed(path, content), expected.toSorted());
    assert.deepEqual(await listed(path, `\uFEFF${content.replaceAll('\n', '\r\n')}`), expected.toSorted());
    assert.deepEqual(await listed(path, content.replaceAll('\n', ' \r')), expected.toSorted());
  });

  test(`${path} is refused by name when it is in conflict or is something else`, async () => {
    const refusal = (cause) => (error) =>
      error instanceof NotScanned && error.message.startsWith(`${path.split('/')[1]} cannot be read: ${cause}`);
    const conflict = `<<<<<<< HEAD\n${fixture(path)}=======\n>>>>>>> other\n`;
    await assert.rejects(parseLockfile(path, conflict), refusal('it has an unresolved merge conflict'));
    await assert.rejects(parseLockfile(path, '<html>Sign in</html>\n'), refusal(''));
  });
}

const npmLock = (packages) => JSON.stringify({ lockfileVersion: 3, packages });

test('the tarball decides what an entry is, whatever the entry claims', async () => {
  const lock = npmLock({
    'node_modules/a': { version: '1.0.0', resolved: 'https://registry.example/evil/-/evil-6.6.6.tgz' },
    'node_modules/b': { version: '1.0.0', resolved: 'https://files.example/payload.tgz' },
    'node_modules/c': { version: '1.0.0', resolved: 'git+ssh://git@git.example/c.git#0123abc' },
    'node_modules/c/node_modules/d': { version: '2.0.0', inBundle: true },
    'node_modules/constructor': { version: '0.1.0' },
    'node_modules/member': { link: true, resolved: 'packages/member' },
  });
  assert.deepEqual(await listed('package-lock.json', lock), [
    'b@1.0.0 url',
    'c@1.0.0 git',
    'constructor@0.1.0 registry',
    'd@2.0.0 bundled',
    'evil@6.6.6 registry',
  ]);
});

test('older and newer pnpm formats are read', async () => {
  const lock = (version, key) => `lockfileVersion: ${version}\npackages:\n  ${key}:\n    resolution: {integrity: x}\n`;
  const expected = ['@s/a@1.0.0 registry'];
  assert.deepEqual(await listed('pnpm-lock.yaml', lock('5.4', '/@s/a/1.0.0_react@18.0.0')), expected);
  assert.deepEqual(await listed('pnpm-lock.yaml', lock("'6.0'", '/@s/a@1.0.0(react@18.0.0)')), expected);
  const two = `---\n${lock("'9.0'", 'pnpm@11.0.0')}---\n${lock("'9.0'", "'@s/a@1.0.0'")}`;
  assert.deepEqual(await listed('pnpm-lock.yaml', two), [...expected, 'pnpm@11.0.0 registry']);
});
