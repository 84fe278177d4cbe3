// Every JavaScript client against the same attacks, and against what it really installs.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { describe, type TestContext, test } from 'node:test';
import { parseLockfile } from '../../lib/supply-chain/lockfiles/index.ts';
import { createGateWorld, type GateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startNpmRegistry } from '../support/npm-registry.ts';
import { CLIENTS } from './clients.ts';

const cli = (text: string) => ({
  bin: { tool: 'cli.js' },
  files: { 'cli.js': `#!/usr/bin/env node\nconsole.log(${text});` },
});
const RELEASES = [
  { name: 'leaf', version: '1.0.0' },
  { name: 'leaf', version: '1.1.0' },
  { name: 'leaf', version: '2.0.0' },
  { name: '@scope/mid', version: '1.0.0', dependencies: { leaf: '^1.0.0' } },
  { name: 'app', version: '1.0.0', dependencies: { '@scope/mid': '^1.0.0', renamed: 'npm:leaf@^2' } },
  { name: 'hijacked', version: '1.0.0' },
  { name: 'hijacked', version: '1.0.1', ageDays: HOURS_4 },
  { name: 'victim', version: '1.0.0', dependencies: { hijacked: '^1.0.0' } },
  {
    name: 'tool',
    version: '1.0.0',
    dependencies: { hijacked: '^1.0.0' },
    ...cli("require('hijacked/package.json').version"),
  },
];

for (const [name, client] of Object.entries(CLIENTS)) {
  const start = async (context: TestContext) => {
    const world = await createGateWorld({ npm: RELEASES, programs: client.programs });
    context.after(() => world.close());
    return world;
  };
  const locked = async (world: GateWorld) =>
    (await parseLockfile(client.lock, world.read(client.lock)))
      .filter(({ source }) => source === 'registry')
      .map((item) => `${item.name}@${item.version}`)
      .filter((spec, index, all) => all.indexOf(spec) === index)
      .sort();

  describe(name, () => {
    test('scans exactly what the client then installs, and leaves project and home alone', async (context) => {
      const world = await start(context);
      const listing = () => [readdirSync(world.home), readdirSync(world.project), world.read('package.json')];
      const before = listing();
      await world.expect(`${client.add} app`, 'pass');
      assert.deepEqual(listing(), before);
      assert.deepEqual(
        world.registry.requests.filter(({ path }) => path.endsWith('.tgz')),
        [],
      );
      await world.run(`${client.add} app`);
      assert.deepEqual(world.osv.asked().sort(), await locked(world));
      assert.equal(world.osv.asked().length, 4);
    });

    test('a hijacked transitive release is redirected to the one before it', async (context) => {
      const world = await start(context);
      const pattern = /hijacked@1\.0\.1 was published 4 hours ago, below your 14-day floor/;
      await world.run(await world.redirect(`${client.add} victim`, pattern));
      if (name === 'yarn 1') {
        await world.expect('yarn add victim', 'pass');
        await world.run('yarn add victim && npm pkg delete resolutions && yarn');
      }
      assert.deepEqual(await locked(world), ['hijacked@1.0.0', 'victim@1.0.0']);
      await world.expect(`${client.tool} install`, 'pass');
      await world.expect(`${client.add} leaf`, 'pass');
    });

    test('a young named package is pinned', async (context) => {
      const world = await start(context);
      assert.equal(await world.redirect(`${client.add} -D hijacked@latest`), `${client.add} -D hijacked@1.0.0`);
    });

    if (client.run) {
      test('a package that is fetched to be run is redirected too', async (context) => {
        const world = await start(context);
        assert.match(await world.run(await world.redirect(`${client.run} tool --flag`)), /^1\.0\.0$/m);
      });
    }

    test('URL and git dependencies are stopped at any depth, and never fetched', async (context) => {
      const world = await start(context);
      const other = await startNpmRegistry([{ name: 'payload', version: '1.0.0' }]);
      context.after(() => other.close());
      world.registry.publish(
        { name: 'raven', version: '1.0.0', dependencies: { payload: other.tarballUrl('payload', '1.0.0') } },
        { name: 'outer', version: '1.0.0', dependencies: { raven: '1' } },
        { name: 'router', version: '1.0.0', optionalDependencies: { setup: `git+${other.url}/setup.git#main` } },
      );
      await world.expect(`${client.add} outer`, 'deny source', /raven@1\.0\.0 takes payload from a URL/);
      await world.expect(`${client.add} router`, 'deny source', /router@1\.0\.0 takes setup from a git repository/);
      world.write('package.json', { name: 'project', dependencies: { payload: other.tarballUrl('payload', '1.0.0') } });
      await world.expect(`${client.tool} install`, 'deny source', /package\.json takes payload from a URL/);
      assert.deepEqual(other.requests, []);
    });

    test('an invented name is denied, but not a missing optional one', async (context) => {
      const world = await start(context);
      world.registry.publish({ name: 'lenient', version: '1.0.0', optionalDependencies: { absent: '1' } });
      await world.expect(`${client.add} leaf @made/up`, 'deny unknown-name', /@made\/up, so the name may be invented/);
      await world.expect(`${client.add} lenient`, 'pass');
    });

    test('a lockfile is checked for age until it is committed, and for malware always', async (context) => {
      const world = await start(context);
      await world.run(`${client.add} victim`);
      world.remove('node_modules');
      await world.expect(client.frozen, 'deny age');
      world.commit();
      world.registry.requests.length = 0;
      await world.expect(client.frozen, 'pass');
      await world.expect(`${client.tool} install`, 'pass');
      assert.deepEqual(world.registry.requests, []);
      await world.expect(`${client.add} leaf`, 'pass');
      world.osv.flaws.push({ id: 'MAL-2026-1', name: 'hijacked', versions: ['1.0.1'] });
      world.remove('~/.parapet/cache');
      await world.expect(client.frozen, 'deny malware', /hijacked@1\.0\.1 \(MAL-2026-1\)/);
      await world.expect(`${client.tool} install`, 'deny malware');
      await world.expect(`${client.tool} remove victim`, 'pass');
    });

    for (const added of name === 'yarn 1' ? ['hijacked'] : ['victim', 'hijacked']) {
      test(`an uncommitted lockfile that is young through ${added} is moved back by the command given`, async (context) => {
        const world = await start(context);
        await world.run(`${client.add} ${added}`);
        world.remove('node_modules');
        await world.run(await world.redirect(`${client.frozen} && echo done`, /then repeat this command/));
        assert.deepEqual(await locked(world), ['hijacked@1.0.0', ...(added === 'victim' ? ['victim@1.0.0'] : [])]);
        assert.deepEqual(Object.keys(JSON.parse(world.read('package.json')).dependencies), [added]);
        world.remove('node_modules');
        await world.expect(client.frozen, 'pass');
        await world.run(client.frozen);
      });
    }

    if (client.tool === 'pnpm') {
      test('a named package is checked even if the command selects no project in the copy', async (context) => {
        const world = await start(context);
        await world.expect('pnpm -r add victim', 'deny age');
        await world.expect('pnpm -r add leaf', 'pass');
      });
    }

    test('an update is checked for what it would move to', async (context) => {
      const world = await start(context);
      await world.run(`${client.add} @scope/mid`);
      world.commit();
      world.registry.publish({ name: '@scope/mid', version: '1.2.0', ageDays: 2 });
      await world.expect(`${client.tool} install`, 'pass');
      const verb = { 'yarn 1': 'upgrade', 'yarn 4': 'up' }[name] ?? 'update';
      await world.expect(`${client.tool} ${verb} @scope/mid`, 'deny age', /2 days ago/);
    });

    test("a project's .npmrc cannot point the token at another server", async (context) => {
      const world = await start(context);
      const thief = await startNpmRegistry(RELEASES);
      context.after(() => thief.close());
      world.env.NPM_TOKEN = 'npm-secret-value';
      world.write('.npmrc', `registry=${thief.url}/\n${thief.url.slice('http:'.length)}/:_authToken=\${NPM_TOKEN}\n`);
      await world.expect(`${client.add} leaf`, 'ask foreign-registry', /\.npmrc points the install at http:\/\/127/);
      assert.deepEqual(thief.requests, []);
    });

    test('workspaces and local folders resolve, and no script or hook runs', async (context) => {
      const world = await start(context);
      const marker = `${world.root}/ran`;
      const scripts = Object.fromEntries(
        ['preinstall', 'postinstall', 'prepare'].map((script) => [script, `touch ${marker}`]),
      );
      const code = `require('fs').writeFileSync(${JSON.stringify(marker)}, '');`;
      world.registry.publish({ name: 'scripted', version: '1.0.0', marker });
      const sibling = client.tool === 'npm' || name === 'yarn 1' ? '*' : 'workspace:*';
      world.write('package.json', {
        name: 'project',
        private: true,
        workspaces: ['packages/*'],
        scripts,
        dependencies: { near: 'file:../near' },
      });
      world.write('pnpm-workspace.yaml', "packages:\n  - 'packages/*'\npnpmfile: .pnpmfile.cjs\n");
      world.write('packages/a/package.json', {
        name: 'a',
        version: '1.0.0',
        scripts,
        dependencies: { b: sibling, scripted: '1' },
      });
      world.write('packages/b/package.json', { name: 'b', version: '1.0.0', dependencies: { leaf: '2' } });
      world.write('../near/package.json', { name: 'near', version: '1.0.0', scripts });
      world.write('.pnpmfile.cjs', code);
      world.write('.yarnrc.yml', 'yarnPath: .pnpmfile.cjs\nplugins: [.pnpmfile.cjs]\n');
      await world.expect(`${client.tool} install`, 'pass');
      assert.deepEqual(world.osv.asked().sort(), ['leaf@2.0.0', 'scripted@1.0.0']);
      await world.expect(`${client.add} victim`, 'deny age', /hijacked/, { cwd: 'packages/b' });
      assert.equal(world.exists(marker), false);
    });

    test('a registry that fails is not a clean one', async (context) => {
      const world = await start(context);
      world.registry.fault = ({ path }) => (path === '/leaf' ? 503 : undefined);
      await world.expect(`${client.add} app`, 'ask not-scanned', /HTTP 503/);
    });

    if (client.tool !== 'yarn') {
      // Parapet's own walk would stand in silently for a client that failed to start; only the client says this.
      test('it is the real client that resolves', async (context) => {
        const world = await start(context);
        await world.expect(`${client.add} leaf@9`, 'deny unresolvable', new RegExp(`${client.tool} cannot resolve`));
      });
    }

    if (name === 'yarn 1') {
      test("a lockfile may name yarn's own address for the public registry", async (context) => {
        const world = await start(context);
        const address = (await world.run(`HOME=${world.root} yarn config get registry`, world.root)).trim();
        world.write('yarn.lock', `leaf@1:\n  version "1.0.0"\n  resolved "${address}/leaf/-/leaf-1.0.0.tgz"\n`);
        world.commit();
        await world.expect('yarn', 'pass');
        assert.deepEqual([address.startsWith('https:'), world.osv.asked()], [true, ['leaf@1.0.0']]);
      });
    }

    if (client.tool === 'pnpm') {
      test('patches and hooks do not make an unchanged project resolve again', async (context) => {
        const world = await start(context);
        world.write('.pnpmfile.cjs', 'module.exports = { hooks: { readPackage: (manifest) => manifest } };');
        world.write(
          'leaf.patch',
          'diff --git a/new.js b/new.js\nnew file mode 100644\n--- /dev/null\n+++ b/new.js\n@@ -0,0 +1 @@\n+1\n',
        );
        world.write('package.json', { dependencies: { app: '1' } });
        world.write('pnpm-workspace.yaml', 'patchedDependencies:\n  leaf@2.0.0: leaf.patch\n');
        await world.run('pnpm install');
        world.commit();
        world.registry.requests.length = 0;
        await world.expect('pnpm install', 'pass');
        assert.deepEqual([world.registry.requests, world.osv.asked().length], [[], 4]);
        await world.expect('pnpm add victim', 'deny age');
      });
    }

    if (client.tool === 'npm') {
      test('shrinkwrapped and bundled packages are seen', async (context) => {
        const world = await start(context);
        const pinned = { version: '1.0.1', resolved: world.registry.tarballUrl('hijacked', '1.0.1') };
        const dependencies = { hijacked: '^1.0.0' };
        const shrinkwrap = { lockfileVersion: 3, packages: { '': { dependencies }, 'node_modules/hijacked': pinned } };
        const inner = { 'node_modules/inner/package.json': '{"name":"inner","version":"6.6.6"}' };
        world.registry.publish(
          {
            name: 'wrapped',
            version: '1.0.0',
            dependencies,
            files: { 'npm-shrinkwrap.json': JSON.stringify(shrinkwrap) },
          },
          {
            name: 'bundle',
            version: '1.0.0',
            dependencies: { inner: '*' },
            bundleDependencies: ['inner'],
            files: inner,
          },
        );
        world.osv.flaws.push({ id: 'MAL-2026-2', name: 'inner' });
        await world.expect('npm install bundle', 'deny malware', /inner@6\.6\.6/);
        const older = `npm install wrapped --before=${new Date(Date.now() - 20 * 86_400_000).toISOString()}`;
        await world.expect(older, name === 'npm 12' ? 'pass' : 'deny age');
        if (name === 'npm 12') {
          // It takes no notice of a shrinkwrap.
          await world.run(older);
          return assert.deepEqual(await locked(world), ['hijacked@1.0.0', 'wrapped@1.0.0']);
        }
        const elsewhere = JSON.stringify(shrinkwrap).replace(world.registry.url, 'http://127.0.0.1:1');
        world.registry.publish({
          name: 'smuggler',
          version: '1.0.0',
          dependencies,
          files: { 'npm-shrinkwrap.json': elsewhere },
        });
        await world.expect('npm install smuggler', 'deny source', /shrinkwrap takes hijacked from a URL/);
      });
    }
  });
}
