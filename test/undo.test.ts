import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { after, beforeEach, test } from 'node:test';
import * as fc from 'fast-check';
import { quoteAll } from '../lib/shell/quote.ts';
import { restore } from '../lib/undo/restore.ts';
import { saveBeforeLoss } from '../lib/undo/save.ts';
import { shelfOf, shelved } from '../lib/undo/shelf.ts';
import { readSnapshot } from '../lib/undo/snapshot.ts';
import { createFixture } from './support/fixture.ts';
import { plant, treeAt, trees } from './support/trees.ts';

// No command here is run: each is judged, and the test then does to the files what it would have done.
const world = createFixture();
after(world.close);
const shelf = shelfOf(`${world.home}/.parapet`);
const at = (path) => `${world.project}/${path}`;
const read = (path) => fs.readFileSync(at(path), 'utf8');
const latest = () => shelved(shelf).slice(0, 1).map(readSnapshot)[0];
const savedFiles = () =>
  (latest()?.entries ?? [])
    .filter(({ kind }) => kind !== 'folder')
    .map(({ path }) => path.slice(world.project.length + 1))
    .sort();
const save = async (example) => saveBeforeLoss(await world.analyse(example), () => randomBytes(4).toString('hex'));
const UNATTENDED = { mode: 'bypassPermissions', only: 'bash-destructive-guard' };

beforeEach(() => {
  fs.rmSync(shelf, { recursive: true, force: true });
  world.reset(['dirty']);
});

test('for random trees and deletes, snapshot then undo restores the tree', async () => {
  const top = at('tree');
  const property = fc.property(trees, fc.array(fc.nat(), { minLength: 1, maxLength: 4 }), async (tree, picks) => {
    fs.rmSync(top, { recursive: true, force: true });
    plant(top, tree);
    const before = treeAt(top);
    const paths = [top, ...Object.keys(before)];
    const doomed = picks.map((pick) => paths[pick % paths.length]);
    assert.equal(await save(`rm -rf -- ${quoteAll(doomed)}`), true);
    for (const path of doomed) fs.rmSync(path, { recursive: true, force: true });
    await restore(latest());
    assert.deepEqual(treeAt(top), before);
  });
  await fc.assert(property, { seed: 11, numRuns: 150 });
});

const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } });

for (const [example, files] of [
  ['rm src/new.js', ['src/new.js']],
  ['rm -r src', ['src/index.js', 'src/new.js']],
  ['rm src/n*.js', ['src/new.js']],
  ["find src -name 'n*' -delete", ['src/new.js']],
  ['echo x > src/new.js', ['src/new.js']],
  [write('src/new.js'), ['src/new.js']],
  ['sed -i d src/new.js', ['src/new.js']],
  ['cp README.md src/new.js', ['src/new.js']],
  ['mv README.md src/new.js', ['src/new.js']],
  ['mv src/new.js old.js && rm old.js', ['src/new.js']],
  [`python3 -c "import os; os.remove('src/new.js')"`, ['src/new.js']],
  ['git reset --hard', ['src/index.js']],
  ['git checkout -- .', ['src/index.js']],
  ['git clean -fdx', ['src/new.js']],
  ['rm -rf dist node_modules src/new.js', ['src/new.js']],
  ['rm -rf dist node_modules', []],
  ['echo x > dist/bundle.js', []],
  ['mv src/new.js src/newer.js', []],
]) {
  test(`${JSON.stringify(example)} saves ${files.join() || 'nothing'}`, async () => {
    assert.equal(await save(example), true);
    assert.deepEqual(savedFiles(), files);
  });
}

test('a call that can lose nothing is answered at once', async (t) => {
  const temp = fs.mkdtempSync(`${tmpdir()}/parapet-undo-`);
  t.after(() => fs.rmSync(temp, { recursive: true }));
  const edit = { tool: 'Edit', input: { file_path: 'src/new.js', old_string: 'un', new_string: '' } };
  for (const example of [
    write('fresh.js'),
    edit,
    'echo x >> src/new.js',
    'ls > /dev/null',
    `rm -rf ${temp}`,
    'rm -f absent',
  ]) {
    assert.equal(saveBeforeLoss(await world.analyse(example), assert.fail), true);
  }
});

test('a copy onto a folder saves only the files that it replaces', async () => {
  world.write('template/new.js', 'x');
  world.write('template/other.js', 'x');
  await save('cp -r template/. src');
  assert.deepEqual(savedFiles(), ['src/new.js']);
});

test('throwaway folders inside a deleted one are skipped, unless git does not ignore them', async () => {
  for (const path of ['pkg/a.js', 'pkg/node_modules/x/i.js', 'pkg/target/notes.md']) world.write(path, 'x');
  assert.equal(await save('rm -rf pkg'), true);
  assert.deepEqual(savedFiles(), ['pkg/a.js', 'pkg/target/notes.md']);
});

test('of a large loss, only what git lacks is saved', async () => {
  world.write('src/big.bin', Buffer.alloc(3e6));
  world.git('add', 'src/big.bin');
  assert.equal(await save('rm -r src'), true);
  assert.deepEqual([savedFiles(), latest().leftOut], [['src/index.js', 'src/new.js'], { inGit: 1, tooLarge: 0 }]);
});

test('among many files that git has, those that it lacks are saved', async () => {
  for (let index = 0; index < 300; index++) world.write(`src/many/${index}.js`, 'x');
  world.git('add', 'src/many');
  world.write('src/many/7.js', 'edited');
  assert.equal(await save('rm -r src'), true);
  assert.deepEqual(savedFiles(), ['src/index.js', 'src/many/7.js', 'src/new.js']);
  assert.deepEqual(latest().leftOut, { inGit: 299, tooLarge: 0 });
});

test('a cleaned folder comes back as private as it was', async () => {
  world.write('keys/a', 'x');
  fs.chmodSync(at('keys'), 0o700);
  await save('git clean -fd');
  fs.rmSync(at('keys'), { recursive: true });
  await restore(latest());
  assert.equal(fs.statSync(at('keys')).mode & 0o777, 0o700);
});

test('an unattended delete goes ahead once it is saved, and the note names the snapshot', async () => {
  const { verdict, message } = await world.judge('rm -r src', UNATTENDED);
  assert.equal(verdict, 'note');
  assert.match(message, new RegExp(`parapet undo ${latest().id}`));
});

test('an unattended delete credits git only with files that git has', async () => {
  assert.match((await world.judge('rm README.md', UNATTENDED)).message, /git can bring it back/);
  assert.match((await world.judge('rm -f late.txt', UNATTENDED)).message, /goes ahead, since nothing is there/);
});

for (const [why, arrange] of Object.entries({
  'it is past the size cap': () => {
    world.setPolicy({ undo: { snapshotMegabytes: 0.01 } });
    world.write('src/data.bin', Buffer.alloc(20_000));
  },
  'undo is off': () => world.setPolicy({ undo: { enabled: false } }),
  'the snapshot cannot be written': () => fs.writeFileSync(shelf, 'not a folder'),
})) {
  test(`an unattended delete is still asked about when ${why}`, async () => {
    arrange();
    assert.equal((await world.judge('rm -r src', UNATTENDED)).verdict, 'ask');
  });
}

test('what cannot be seen is not recoverable, but the rest is still saved', async () => {
  assert.equal(await save('rm src/new.js "$(./pick)"'), false);
  assert.deepEqual(savedFiles(), ['src/new.js']);
});

test('the command previews, restores, steps back, and can undo itself', async () => {
  const undo = (...args) => world.cli(['undo', ...args]);
  assert.equal(undo().status, 1);
  await save('echo two > src/new.js # TOKEN=hunter2');
  world.write('src/new.js', 'two');
  await save('rm src/new.js');
  fs.rmSync(at('src/new.js'));
  await save('rm README.md');
  assert.match(undo().stdout, /before: rm src\/new\.js\n {2}create +src\/new\.js\nNothing was changed/);
  assert.equal(fs.existsSync(at('src/new.js')), false);
  assert.equal(undo('--yes').status, 0);
  assert.equal(read('src/new.js'), 'two');
  const { savedAs } = JSON.parse(undo('--yes', '--json').stdout);
  assert.equal(read('src/new.js'), 'unsaved\n');
  undo(savedAs.slice(0, 6), '--yes');
  assert.equal(read('src/new.js'), 'two');
  const listing = undo('--list').stdout;
  assert.equal(listing.match(/\(restored\)/g).length, 3);
  assert.doesNotMatch(listing, /hunter2/);
  assert.match(undo('nonesuch').stderr, /No snapshot has the id nonesuch/);
});

test('settings that govern the guards are not restored without a terminal', async () => {
  await save(write(`${world.home}/.claude/settings.json`));
  const settings = world.write('~/.claude/settings.json', '{"stricter":true}');
  assert.match(world.cli(['undo', '--yes']).stderr, /a person must restore it in a terminal/);
  assert.equal(fs.readFileSync(settings, 'utf8'), '{"stricter":true}');
});
