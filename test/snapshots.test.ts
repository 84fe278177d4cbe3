import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { entriesUnder } from '../lib/undo/entries.ts';
import { planRestore, restore } from '../lib/undo/restore.ts';
import { keepWithinCaps, prune, shelved } from '../lib/undo/shelf.ts';
import { readSnapshot, writeSnapshot } from '../lib/undo/snapshot.ts';
import { runSteps } from '../lib/undo/steps.ts';
import { plant, treeAt, trees } from './support/trees.ts';

const root = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/parapet-snapshots-`));
after(() => fs.rmSync(root, { recursive: true }));

const CAPS = { enabled: true, snapshotMegabytes: 100, totalMegabytes: 1, keepDays: 7 };
const ROOM = { bytes: 1e9, entries: 1e4 };
let made = 0;

function scratch() {
  const folder = `${root}/${made++}`;
  fs.mkdirSync(`${folder}/work`, { recursive: true });
  const save = async (paths, origin = 'delete') => {
    const entries = await runSteps(entriesUnder(paths, ROOM));
    const about = { project: folder, cause: 'test', leftOut: { inGit: 0, tooLarge: 0 } };
    return runSteps(writeSnapshot(`${folder}/shelf`, { id: `id${made++}`, origin }, about, entries));
  };
  return { work: `${folder}/work`, shelf: `${folder}/shelf`, save };
}

test('whatever has taken the place of a tree, both can be had back', async () => {
  const property = fc.property(trees, trees, async (older, newer) => {
    const { work, shelf, save } = scratch();
    plant(work, older);
    const before = treeAt(work);
    const snapshot = readSnapshot(await save([work]));
    fs.rmSync(work, { recursive: true });
    plant(work, newer);
    const between = treeAt(work);
    const { savedAs } = await restore(snapshot);
    const holds = (tree) => {
      const now = treeAt(work);
      // A folder that still stands keeps its mode.
      for (const [path, was] of Object.entries(tree))
        assert.equal(now[path]?.replace(/^folder.*/, 'folder'), was.replace(/^folder.*/, 'folder'));
    };
    holds(before);
    if (savedAs) await restore(readSnapshot(shelved(shelf).find(({ id }) => id === savedAs)));
    holds(between);
  });
  await fc.assert(property, { seed: 5, numRuns: 80 });
});

test('a file of several megabytes comes back, and a change in its last byte is seen', async () => {
  const { work, save } = scratch();
  const bytes = Buffer.alloc(3_500_000, 'no line break, é');
  fs.writeFileSync(`${work}/big`, bytes);
  const snapshot = readSnapshot(await save([`${work}/big`]));
  assert.deepEqual(planRestore(snapshot), []);
  fs.writeFileSync(`${work}/big`, Buffer.concat([bytes.subarray(0, -1), Buffer.from('!')]));
  await restore(snapshot);
  assert.ok(fs.readFileSync(`${work}/big`).equals(bytes));
});

test('nothing is written through a link that has replaced a parent folder', async () => {
  const { work, save } = scratch();
  plant(work, { a: { mode: 0o755, holds: { f: { mode: 0o600, bytes: 'x' } } }, b: { mode: 0o755, holds: {} } });
  const snapshot = readSnapshot(await save([`${work}/a/f`]));
  fs.rmSync(`${work}/a`, { recursive: true });
  fs.symlinkSync('b', `${work}/a`);
  await assert.rejects(restore(snapshot), /no longer a folder/);
  assert.deepEqual(fs.readdirSync(`${work}/b`), []);
  await restore(snapshot, `${work}/out`);
  assert.equal(fs.readFileSync(`${work}/out${work}/a/f`, 'utf8'), 'x');
});

test('a snapshot is private, and a damaged one is refused by name', async () => {
  const { work, shelf, save } = scratch();
  const saved = await save([work]);
  assert.deepEqual([fs.statSync(shelf).mode & 0o777, fs.statSync(saved.path).mode & 0o777], [0o700, 0o600]);
  const whole = fs.readFileSync(saved.path, 'utf8');
  fs.writeFileSync(saved.path, whole.replace('"cause"', '"couse"'));
  assert.throws(() => readSnapshot(saved), /its "cause" is missing or wrong/);
  fs.writeFileSync(saved.path, whole.replace(/"bytes":\d/, '"bytes":9'));
  assert.throws(() => readSnapshot(saved), /does not add up/);
  fs.writeFileSync(saved.path, whole.replace('"version":1', '"version":2'));
  assert.throws(() => readSnapshot(saved), /\.saved cannot be read: its format is version 2/);
  fs.truncateSync(saved.path, 10);
  assert.throws(() => readSnapshot(saved), /not the size/);
});

test('a name that is not UTF-8 makes a tree unsavable', { skip: process.platform === 'darwin' }, async () => {
  const { work } = scratch();
  fs.writeFileSync(Buffer.concat([Buffer.from(`${work}/caf`), Buffer.from([0xe9])]), 'x');
  assert.equal(await runSteps(entriesUnder([work], ROOM)), undefined);
});

test('past the size cap overwrites go before deletes, and past the age cap all go', async () => {
  const { work, shelf, save } = scratch();
  fs.writeFileSync(`${work}/f`, Buffer.alloc(300_000));
  const saved = [];
  for (const origin of ['delete', 'overwrite', 'overwrite', 'overwrite', 'overwrite']) {
    saved.push(await save([`${work}/f`], origin));
    keepWithinCaps(shelf, CAPS, saved.at(-1));
  }
  assert.deepEqual(
    shelved(shelf).map(({ id }) => id),
    [saved[4].id, saved[3].id, saved[0].id],
  );
  fs.writeFileSync(`${shelf}/${Date.now()}.killed.draft`, 'half');
  prune(shelf, CAPS, undefined, Date.now() + 8 * 86_400_000);
  assert.deepEqual(fs.readdirSync(shelf), []);
});
