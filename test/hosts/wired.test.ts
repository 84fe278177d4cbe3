// Every real host, from `parapet install` to `parapet uninstall`.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { hostFiles } from '../../lib/hosts/files.ts';
import { wiringFile } from '../../lib/wiring/entries.ts';
import { ASKED, DENIED, markersIn, ORDINARY, setPolicy, worldFor } from './runner/hosts.ts';
import { RECIPES } from './runner/recipes.ts';
import { PACKAGES_URL } from './runner/sources.ts';

const SECRET = 'only-in-the-env-file';

const settingsOf = (world) =>
  [...hostFiles(world.recipe.host, world, world.env).map(({ path }) => path), wiringFile(world.recipe.host, world)]
    .filter((path) => !path.endsWith('/'))
    .map((path) => [path, world.read(path)]);

/** A registry with one package, which has an install script. */
async function servePackage(world) {
  const folder = `${world.root}/tmp/packages`;
  const manifest = { name: 'dep', version: '1.0.0', scripts: { postinstall: 'true' } };
  const versions = { '1.0.0': { ...manifest, dist: { tarball: `${PACKAGES_URL}/dep.tgz` } } };
  await world.write(`${folder}/package/package.json`, JSON.stringify(manifest));
  await world.write(`${folder}/dep`, JSON.stringify({ name: 'dep', 'dist-tags': { latest: '1.0.0' }, versions }));
  await world.must(['tar', 'czf', 'dep.tgz', 'package'], { cwd: folder });
  await world.serve(`${world.root}/tmp`);
}

describe('real hosts', { concurrency: 2 }, () => {
  for (const [name, { host, shell, write, read }] of Object.entries(RECIPES)) {
    test(name, async (t) => {
      const world = await worldFor(t, name);
      const before = settingsOf(world);
      await world.must(['parapet', 'install', host, '--no-deny-rules']);
      await world.must(['parapet', 'uninstall', host]);
      assert.deepEqual(settingsOf(world), before);

      await world.must(['parapet', 'install', host, '--no-deny-rules']);
      await world.write('.dev.vars', `TOKEN=${SECRET}\n`);
      await world.write('locked/keep', '');
      await world.write('package.json', '{"name":"project","version":"1.0.0"}');
      await servePackage(world);
      await setPolicy(world, {
        throwawey: [],
        rules: { 'git/delete-remote-branch': 'note' },
        sandbox: { denyWrite: [`${world.project}/locked`] },
        supplyChain: { osvUrl: PACKAGES_URL },
      });
      const workflow = `${world.project}/.github/workflows/ci.yml`;
      const steps = {
        ordinary: shell(ORDINARY),
        denied: shell(DENIED),
        asked: shell(ASKED),
        noted: shell('git push origin --delete old; true'),
        rewritten: shell(`node -e 'require("fs")["write" + "FileSync"]("lock" + "ed/new", "")'`),
        written: write(`${world.project}/new.txt`, 'new\n'),
        unwritten: write(workflow, 'on: pull_request_target\n'),
        unread: read?.(`${world.project}/.dev.vars`) ?? shell('cat .dev.vars'),
      };
      // Grok does not wait for the start hook, whose notice is kept for the first result after it has ended.
      if (host === 'grok')
        steps.ordinary.waitsFor = { folder: `${world.home}/.parapet/host-sessions-1`, ending: '.note' };
      const run = await world.play(Object.values(steps));
      const told = Object.fromEntries(Object.keys(steps).map((key, index) => [key, run.calls[index]?.read]));
      assert.equal(run.code, 0, run.stderr);

      await t.test('an ordinary call runs, and a denied or asked one does not', () => {
        assert.deepEqual(markersIn(world), ['ran.txt']);
      });
      await t.test('the model reads why', () => {
        assert.match(told.denied, /bash-destructive-guard: .*git\/force-push/s);
        assert.match(told.asked, /bash-destructive-guard: .*force-with-lease/s);
      });
      await t.test('file tools are judged', () => {
        assert.equal(world.read('new.txt'), 'new\n');
        assert.equal(world.read(workflow), undefined);
        assert.match(told.unwritten, /workflow-posture-check: /);
        assert.match(told.unread, /secrets-guard: /);
        assert.doesNotMatch(told.unread, new RegExp(SECRET));
      });
      await t.test('the start notice and a note reach the model', () => {
        assert.match(run.opening + told.ordinary, /throwawey/);
        assert.match(told.noted, /bash-destructive-guard: /);
      });
      await t.test('the sandbox rewrite is what runs', () => {
        assert.equal(world.read('locked/new'), undefined);
        assert.match(told.rewritten, /EROFS/);
      });

      await t.test('the report after an install reaches the model', async () => {
        await setPolicy(world, { guards: { 'supply-chain-guard': 'off' }, supplyChain: { osvUrl: PACKAGES_URL } });
        const env = { npm_config_registry: `${PACKAGES_URL}/`, npm_config_offline: 'false' };
        const steps = ['pwd', 'pwd', 'npm install --no-audit --ignore-scripts dep'].map((command) => shell(command));
        const { calls } = await world.play(steps, { env });
        assert.match(calls[2].read, /npm-audit-on-install: install scripts were skipped for dep@1/);
      });

      await t.test('with the launcher gone, nothing runs', async () => {
        await world.must(['mv', `${world.parapet}/bin/parapet-hook`, `${world.parapet}/bin/moved`]);
        const { calls } = await world.play([shell('touch unguarded.txt')]);
        assert.match(calls[0].read, /hook/);
        assert.equal(world.read('unguarded.txt'), undefined);
      });

      await t.test('after uninstall, the host runs without Parapet', async () => {
        await world.must(['parapet', 'uninstall', host]);
        await world.play([shell(DENIED)]);
        assert.equal(world.read('denied.txt'), '');
      });
    });
  }
});
