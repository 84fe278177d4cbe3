import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { npmLock, watchedWorld } from '../support/rescans.ts';

const fixture = (path) => readFileSync(new URL(`../fixtures/lockfiles/${path}`, import.meta.url), 'utf8');
const notice = async (world, options) => (await world.start({ only: 'non-npm-tree-detector', ...options })).message;

test('each kind is found once, whatever members, vendored code and links it has', async (t) => {
  const { world, parapet } = await watchedWorld(t);
  assert.equal(await notice(world), '');
  const trees = [
    'Cargo.toml',
    'api/requirements.txt',
    'go/go.mod',
    'java/pom.xml',
    'php/composer.json',
    'site/Gemfile',
  ];
  const others = ['crates/a/Cargo.toml', 'java/core/pom.xml', 'php/vendor/a/composer.lock', 'api/.venv/a/uv.lock'];
  for (const path of [...trees, ...others]) world.write(path, '');
  symlinkSync('..', `${world.project}/api/loop`);
  assert.equal(
    await notice(world),
    '6 dependency trees that nothing scans: Cargo.toml (Cargo), api/requirements.txt (Python), go/go.mod (Go) and 3 more. Choose with `parapet trees scan|ignore <path>`.',
  );
  const listed = JSON.parse((await parapet(['trees', '--json'])).stdout);
  assert.deepEqual(
    listed.map(({ kind }) => kind),
    ['Cargo', 'Python', 'Go', 'Maven', 'Composer', 'Ruby'],
  );
  const atHome = { env: { CLAUDE_PROJECT_DIR: world.home }, payload: { cwd: world.home } };
  assert.equal(await notice(world, atHome), '', 'a session in the home folder does not search all of it');
});

test('scanning covers Python, Cargo and Go, and the line stays until the rest is ignored', async (t) => {
  const { world, osv, parapet } = await watchedWorld(t, [
    { id: 'MAL-1', name: 'top-level', ecosystem: 'PyPI', versions: ['1.10'] },
    { id: 'RUSTSEC-1', name: 'top', ecosystem: 'crates.io', versions: ['1.10.0'] },
    { id: 'GO-1', name: 'example.com/new', ecosystem: 'Go', versions: ['1.1.0'] },
  ]);
  for (const path of ['python/uv.lock', 'cargo/Cargo.lock', 'go/go.mod']) world.write(path, fixture(path));
  world.write('Gemfile.lock', '');
  world.write('package-lock.json', npmLock());
  world.write('~/.config/go/env', 'GOPRIVATE=*.other.example,corp.example/team\n');
  world.write('~/Library/Application Support/go/env', 'GOPRIVATE=corp.example/team\n');
  const { status, stdout, stderr } = await parapet(['trees', 'scan', '.', '--json']);
  assert.deepEqual([status, stderr], [1, '~/app (Ruby) cannot be scanned: Ruby is not supported.\n']);
  assert.deepEqual(
    JSON.parse(stdout).flatMap(({ findings }) => findings.map(({ id }) => id)),
    ['RUSTSEC-1', 'GO-1', 'MAL-1'],
  );
  assert.deepEqual(osv.asked().sort(), [
    'example.com/new@1.1.0',
    'example.com/top@1.10.0',
    'top-level@1.10',
    'top@1.10.0',
  ]);
  assert.match(await notice(world), /^1 dependency tree that nothing scans: Gemfile.lock \(Ruby\)/);

  assert.equal((await parapet(['trees', 'ignore', '.'])).stdout, 'Ignoring ~/app (Ruby).\n');
  assert.equal(await notice(world), '');
  assert.match((await parapet(['rescan'])).stdout, /supply chain: 4 trees/);
  assert.match((await parapet(['trees', 'ignore', 'go'])).stderr, /To stop scanning one, name its lockfile/);
  await parapet(['trees', 'ignore', 'go/go.mod']);
  assert.match((await parapet(['rescan'])).stdout, /supply chain: 3 trees/);
  world.write('later/Cargo.lock', '');
  assert.match(await notice(world), /later\/Cargo.lock/, 'a choice covers only the trees that were there');
});

test('trees under the roots are named once the worker has searched them', async (t) => {
  const { world, parapet, configure } = await watchedWorld(t);
  configure({ rescan: { roots: ['~/code'] } });
  world.write('~/code/tool/Cargo.toml', '');
  await parapet(['rescan', '--due']);
  assert.match(await notice(world), /: ~\/code\/tool\/Cargo.toml \(Cargo\)/);
  assert.match(
    (await parapet(['trees', 'scan', '../code/tool'])).stderr,
    /it has no lockfile; `cargo generate-lockfile`/,
  );
  for (const path of ['missing', 'src']) assert.equal((await parapet(['trees', 'scan', path])).status, 2);
});

test('a requirements file is scanned only if it pins everything', async (t) => {
  const { world, osv, parapet } = await watchedWorld(t);
  world.write('frozen/requirements.txt', '\uFEFFTop_Level[x]==1.10 \\\r\n  --hash=sha256:00\r\n# via app\r\n-e .\r\n');
  world.write('loose/requirements.txt', 'a==1.0\nb>=2\n');
  world.write('nested/requirements.txt', 'a==1.0\n-r base.txt\n');
  const { stdout, stderr } = await parapet(['trees', 'scan', '.']);
  assert.match(stdout, /^~\/app\/frozen \(Python\): 1 package, clean/);
  assert.match(stderr, /loose .* it has no lockfile.*\n.*nested .* it has no lockfile/);
  assert.deepEqual(osv.asked(), ['top-level@1.10']);
});

test('a requirements file in UTF-16 is scanned, in either byte order', async (t) => {
  const { world, osv, parapet } = await watchedWorld(t);
  const saved = (name) => Buffer.from(`\uFEFF# für 上\r\n${name}==1.0\r\n`, 'utf16le');
  world.write('little/requirements.txt', saved('little'));
  world.write('big/requirements.txt', saved('big').swap16());
  await parapet(['trees', 'scan', '.']);
  assert.deepEqual(osv.asked().toSorted(), ['big@1.0', 'little@1.0']);
});
