// What `parapet init` writes really stops each client's install scripts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { missingSwitches } from '../../lib/supply-chain/ignore-scripts.ts';
import { createGateWorld } from '../support/gate-world.ts';
import { CLIENTS } from './clients.ts';

for (const name of ['npm 11', 'yarn 1', 'yarn 4']) {
  test(`${name} runs a package's script before init and not after, and the project's own either way`, async (t) => {
    const { programs, add, tool } = CLIENTS[name];
    const world = await createGateWorld({ programs });
    t.after(() => world.close());
    world.registry.publish(
      ...['early', 'late'].map((name) => ({ name, version: '1.0.0', marker: `${world.home}/${name}` })),
    );
    world.write('package.json', { name: 'project', version: '1.0.0', scripts: { own: 'touch own' } });
    // As older releases of yarn 4 have it by default.
    world.write('~/.yarnrc.yml', `${world.read('~/.yarnrc.yml')}enableScripts: true\n`);
    if (tool === 'yarn') {
      world.write('~/.npmrc', `${world.read('~/.npmrc')}ignore-scripts=true\n`);
      const missing = await missingSwitches(world.env);
      assert.deepEqual(
        missing.map(({ client }) => client),
        ['yarn 1', 'yarn 2+'],
      );
    }
    await world.run(`${add} early`);
    await world.run(`'${INSTALL_ROOT}/bin/parapet' init --yes`);
    assert.deepEqual(await missingSwitches(world.env), []);
    await world.run(`${add} late && ${tool} run own`);
    assert.deepEqual(['~/early', '~/late', 'own'].map(world.exists), [true, false, true]);
  });
}
