// Releases of a client read different files. Each verdict is held against what that release then installs.
import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import { createGateWorld, HOURS_4 } from '../support/gate-world.ts';
import { CLIENTS } from './clients.ts';

async function start(context: TestContext, client: keyof typeof CLIENTS, ageDays = 3) {
  const npm = [
    { name: 'hijacked', version: '1.0.0' },
    { name: 'hijacked', version: '1.0.1', ageDays },
    { name: 'victim', version: '1.0.0', dependencies: { hijacked: '^1.0.0' } },
  ];
  const world = await createGateWorld({ npm, programs: CLIENTS[client].programs });
  context.after(() => world.close());
  return world;
}

const CONFIG = '~/.config/pnpm/config.yaml';
const QUIET = 'updateNotifier: false\n';
const YAML = `${QUIET}minimumReleaseAge: 30000\n`;
const RC = 'minimum-release-age=30000\n';
const EXEMPT = 'minimumReleaseAgeExclude: [hijacked]\n';
// Where the floor is set, and the releases that it holds back.
const FLOORS = [
  ["the project's .npmrc", { files: { '.npmrc': RC } }, ['pnpm 10']],
  ["pnpm's rc", { files: { '~/.config/pnpm/rc': RC } }, ['pnpm 10']],
  ["npm's variable", { env: { npm_config_minimum_release_age: '30000' } }, ['pnpm 10']],
  ["npm's variable in the command", { prefix: 'npm_config_minimum_release_age=30000 ' }, ['pnpm 10']],
  ["pnpm's variable", { env: { pnpm_config_minimum_release_age: '30000' } }, ['pnpm 12']],
  ['config.yaml', { files: { [CONFIG]: YAML } }, ['pnpm 12']],
  ['config.yaml, with an exemption', { files: { [CONFIG]: YAML + EXEMPT } }, []],
  ['the workspace file', { files: { 'pnpm-workspace.yaml': YAML } }, ['pnpm 10', 'pnpm 12']],
  ['the workspace file, with an exemption', { files: { 'pnpm-workspace.yaml': YAML + EXEMPT } }, []],
  ['its default', { files: { [CONFIG]: QUIET }, age: HOURS_4 }, ['pnpm 12']],
  [
    'its default, with an exemption in a variable',
    { files: { [CONFIG]: QUIET }, env: { pnpm_config_minimum_release_age_exclude: '["a", "hijacked"]' }, age: HOURS_4 },
    [],
  ],
];

for (const client of ['pnpm 10', 'pnpm 12'] as const) {
  for (const [place, { files = {}, env = {}, prefix = '', age }, holdsBack] of FLOORS) {
    test(`${client}: a floor from ${place} counts only if pnpm obeys it`, async (context) => {
      const world = await start(context, client, age);
      for (const [path, text] of Object.entries(files)) world.write(path, text);
      Object.assign(world.env, env);
      const command = `${prefix}pnpm add victim`;
      await world.expect(command, holdsBack.includes(client) ? 'pass' : 'deny age');
      await world.run(command);
      assert.equal(world.read('pnpm-lock.yaml').includes('hijacked@1.0.1'), !holdsBack.includes(client));
    });
  }
}

test('a project that pins another pnpm is judged by the rules of that one', async (context) => {
  const world = await start(context, 'pnpm 12', HOURS_4);
  world.write(CONFIG, QUIET);
  await world.expect('pnpm add victim', 'pass');
  world.write('package.json', { packageManager: 'pnpm@10.34.9' });
  await world.expect('pnpm add victim', 'deny age');
  world.write('.npmrc', RC);
  await world.expect('pnpm add victim', 'pass');
  world.write('pnpm-workspace.yaml', EXEMPT);
  await world.expect('pnpm add victim', 'deny age');
});

test('pnpm 12 with no floor, which asks for a tag alone, finds scoped packages and misses invented ones', async (context) => {
  const world = await start(context, 'pnpm 12');
  world.registry.publish({ name: '@scope/latest', version: '1.0.0' });
  await world.expect('pnpm add @scope/latest', 'pass');
  await world.expect('pnpm add invented', 'deny unknown-name', /called invented,/);
});

test('a one-off run does not depend on a manifest that the command writes', async (context) => {
  const world = await start(context, 'pnpm 12');
  await world.expect('cp other.json package.json && pnpm dlx hijacked@1.0.0', 'pass');
});

for (const [client, installs] of [
  ['npm 11', '1.0.0'],
  ['npm 12', '1.0.1'],
] as const) {
  test(`${client}: of a shrinkwrap and a lockfile, the one that npm reads is checked`, async (context) => {
    const world = await start(context, client, 100);
    await world.run('npm install hijacked@1.0.0');
    const shrinkwrap = world.read('package-lock.json');
    await world.run('npm install hijacked@1.0.1');
    world.write('npm-shrinkwrap.json', shrinkwrap);
    world.write('package.json', { dependencies: { hijacked: '1' } });
    world.osv.flaws.push({ id: 'MAL-2026-3', name: 'hijacked', versions: ['1.0.1'] });
    for (const command of ['npm ci', 'npm install']) {
      world.remove('node_modules');
      await world.expect(command, installs === '1.0.0' ? 'pass' : 'deny malware');
      await world.run(command);
      assert.equal(JSON.parse(world.read('node_modules/hijacked/package.json')).version, installs);
    }
  });
}
