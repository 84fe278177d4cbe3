// Files as people save them, where the real client still reads them.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { type TestContext, test } from 'node:test';
import { createGateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { CLIENTS, PYTHON_TOOLS } from './clients.ts';

async function start(context: TestContext, programs = {}) {
  const world = await createGateWorld({
    npm: [{ name: 'evil', version: '1.0.0' }],
    python: [{ name: 'fresh', version: '1.0', ageDays: HOURS_4 }],
    flaws: (['npm', 'PyPI'] as const).map((ecosystem) => ({ id: `MAL-2026-${ecosystem}`, ecosystem, name: 'evil' })),
    programs,
    path: [PYTHON_TOOLS],
  });
  context.after(() => world.close());
  return world;
}

test('yarn 1: spaces at the ends of lines', async (context) => {
  const world = await start(context, CLIENTS['yarn 1'].programs);
  await world.run('yarn add evil && rm -r node_modules');
  for (const file of ['yarn.lock', '~/.yarnrc']) world.write(file, world.read(file).replaceAll('\n', '  \r\n'));
  await world.expect('yarn install', 'deny malware');
  await world.run('yarn install');
  assert.ok(world.exists('node_modules/evil'));
});

test('bun: a comment and a trailing comma in package.json', async (context) => {
  const world = await start(context, CLIENTS.bun.programs);
  world.write('package.json', '{\n  // Tools\n  "dependencies": { "evil": "1", },\n}\n');
  await world.expect('bun install', 'deny malware');
  await world.run('bun install');
  assert.ok(world.exists('node_modules/evil'));
  world.write('package.json', '{ "dependencies": { "evil": "1" ');
  await world.expect('bun install', 'ask not-scanned', /package\.json cannot be read/);
});

for (const client of ['pip', 'uv pip']) {
  test(`${client}: requirements in UTF-16`, async (context) => {
    const world = await start(context);
    const command = `${client} install -t out -r requirements.txt`;
    writeFileSync(`${world.project}/requirements.txt`, '\uFEFF# für 上\r\nfresh==1.0\r\n', 'utf16le');
    await world.expect(command, 'deny age', /fresh==1\.0/);
    world.commit();
    await world.expect(command, 'pass');
    await world.run(command);
    assert.ok(world.exists('out/fresh.py'));
  });
}

test('pip: indented settings and comments in pip.conf', async (context) => {
  const world = await start(context);
  const own = await startPythonIndex([{ name: 'evil', version: '1.0' }]);
  context.after(() => own.close());
  world.env.PIP_INDEX_URL = world.index.simple;
  world.write('~/.config/pip/pip.conf', `[global] # all\n  timeout = 20\n  extra-index-url = ${own.simple} # ours\n`);
  await world.expect('pip install -t out evil', 'deny malware');
  await world.run('pip install -t out evil');
  assert.ok(world.exists('out/evil.py'));
});
