// Where a client's own settings and limits decide what is installed, and so what a redirect must be.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { describe, type TestContext, test } from 'node:test';
import { pin } from '../../lib/policy/trust.ts';
import { parseLockfile } from '../../lib/supply-chain/lockfiles/index.ts';
import { createGateWorld, type GateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { CLIENTS, PYTHON_TOOLS } from './clients.ts';

/** Runs the step that the reason gives, and then the same command. */
async function repaired(world: GateWorld, command: string, cwd = '.') {
  const { rewrite = '' } = await world.expect(command, 'deny age', /then repeat this command/, { cwd });
  for (const step of [rewrite, command]) {
    await world.expect(step, 'pass', undefined, { cwd });
    await world.run(step, cwd);
  }
  return rewrite;
}

describe('JavaScript', () => {
  async function start(context: TestContext, client: keyof typeof CLIENTS) {
    const npm = [
      { name: 'hijacked', version: '1.0.0' },
      { name: 'hijacked', version: '1.0.1', ageDays: HOURS_4 },
      { name: 'hijacked', version: '0.5.0' },
      { name: 'victim', version: '1.0.0', dependencies: { hijacked: '^1.0.0' } },
      // Yarn 1 resolves each spelling of a range once, for whichever parent is fetched first.
      { name: '@s/dot.ted', version: '1.0.0', dependencies: { hijacked: '1.x', victim: '1' } },
      { name: 'elder', version: '1.0.0', dependencies: { hijacked: '^0.5.0' } },
    ];
    const world = await createGateWorld({ npm, programs: CLIENTS[client].programs });
    world.registry.publish({ name: 'hijacked', version: '1.0.2', ageDays: HOURS_4 });
    context.after(() => world.close());
    return world;
  }
  const locked = async (world: GateWorld, lock = 'yarn.lock') =>
    [
      ...new Set(
        (await parseLockfile(lock, world.read(lock))).flatMap(({ name, version }) =>
          name === 'hijacked' ? [version] : [],
        ),
      ),
    ].sort();

  test('yarn 1: each parent is pinned, and another major version is left alone', async (context) => {
    const world = await start(context, 'yarn 1');
    await repaired(world, 'yarn add @s/dot.ted elder');
    assert.deepEqual(await locked(world), ['0.5.0', '1.0.0']);
  });

  test('yarn 1: an uncommitted lockfile is moved back', async (context) => {
    const world = await start(context, 'yarn 1');
    await world.run('yarn add victim');
    world.remove('node_modules');
    assert.equal(await repaired(world, 'yarn'), "npm pkg set 'resolutions[**/victim/hijacked]=1.0.0'");
    assert.match(world.read('node_modules/hijacked/package.json'), /1\.0\.0/);
  });

  test('yarn 1: what the root and a workspace declare', async (context) => {
    const world = await start(context, 'yarn 1');
    world.write('package.json', { private: true, workspaces: ['web'], devDependencies: { hijacked: '1.0.1' } });
    world.write('web/package.json', { name: 'web', version: '1.0.0', dependencies: { hijacked: '1', victim: '1' } });
    await repaired(world, 'yarn install', 'web');
    assert.deepEqual(await locked(world), ['1.0.0']);
    await world.expect('yarn global add victim', 'deny age', /Pin hijacked@1\.0\.0 in a project/);
  });

  for (const [added, manifest] of [
    ['victim', { overrides: { hijacked: '1.0.0' }, pnpm: { overrides: { hijacked: '1.0.0' } } }],
    ['hijacked', { resolutions: { hijacked: '1.0.0' } }],
    ['@s/dot.ted', { resolutions: { 'victim/hijacked': '1.0.0', '@s/dot.ted/hijacked': '1.0.0' } }],
  ] as const) {
    test(`yarn 1: an override that it ignores for ${added} does not count`, async (context) => {
      const world = await start(context, 'yarn 1');
      world.write('package.json', manifest);
      await world.expect(`yarn add ${added}`, 'deny age');
      await world.run(`yarn add ${added}`);
      assert.ok((await locked(world)).includes('1.0.2'));
    });
  }

  for (const [client, file, floor, exemption] of [
    ['yarn 4', '.yarnrc.yml', 'npmMinimalAgeGate: 20d\n', 'npmPreapprovedPackages: ["hij*"]\n'],
    ['bun', 'bunfig.toml', '[install]\nminimumReleaseAge = 2000000\n', 'minimumReleaseAgeExcludes = ["hijacked"]\n'],
    ['pnpm 10', '.npmrc', 'minimum-release-age=30000\n', 'minimum-release-age-exclude[]=hijacked\n'],
  ] as const) {
    test(`${client}: a name exempt from its own floor is not exempt from ours`, async (context) => {
      const world = await start(context, client);
      const command = `${CLIENTS[client].add} victim`;
      world.write(file, floor);
      await world.expect(command, 'pass');
      world.write(file, floor + exemption);
      await world.expect(command, 'deny age');
      await world.run(command);
      assert.deepEqual(await locked(world, CLIENTS[client].lock), ['1.0.2']);
    });
  }
});

describe('Python', () => {
  const python = [
    { name: 'leaf', version: '1.0' },
    { name: 'leaf', version: '2.0' },
    { name: 'hijacked', version: '1.0' },
    { name: 'hijacked', version: '1.1', ageDays: HOURS_4 },
    { name: 'victim', version: '1.0', requires: ['hijacked>=1'] },
    { name: 'app', version: '1.0', requires: ['hijacked>=1'] },
  ];
  function declare(world: GateWorld, dependencies: string[], more = '', url = world.index.simple) {
    const poetry = `[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "own"\nurl = "${url}"\n`;
    const project = `[project]\nname = "project"\nversion = "1.0"\nrequires-python = ">=3.10"\n`;
    world.write('pyproject.toml', `${project}dependencies = ${JSON.stringify(dependencies)}\n${more}\n${poetry}`);
  }
  async function start(context: TestContext) {
    const world = await createGateWorld({ python, path: [PYTHON_TOOLS] });
    context.after(() => world.close());
    declare(world, []);
    await world.run('uv venv -q');
    return world;
  }
  const hijacked = (world: GateWorld, folder = '.venv/lib/python3.12/site-packages') =>
    /hijacked-(\S+)\.dist-info/.exec(readdirSync(`${world.project}/${folder}`).join(' '))?.[1];

  test('poetry: its own floor holds an indirect package back', async (context) => {
    const world = await start(context);
    const command = await world.redirect('poetry add victim');
    assert.equal(command, 'POETRY_SOLVER_MIN_RELEASE_AGE=14 poetry add victim');
    await world.run(command);
    assert.equal(hijacked(world), '1.0');
    await world.expect('poetry add leaf', 'pass');
    await world.run(await world.redirect('poetry update'));
    assert.equal(hijacked(world), '1.0');
    world.write('poetry.toml', '[solver]\nmin-release-age = 20\n');
    await world.expect('poetry update', 'pass');
    world.write('poetry.toml', '[solver]\nmin-release-age = 20\nmin-release-age-exclude = ["Hijacked"]\n');
    await world.expect('poetry update', 'deny age', /Pin hijacked==1\.0 in pyproject\.toml/);
  });

  test('poetry: its floor leaves a locked version, which an update moves back', async (context) => {
    const world = await start(context);
    await world.run('poetry add --lock victim');
    const floored = 'POETRY_SOLVER_MIN_RELEASE_AGE=14 poetry add --lock leaf';
    await world.expect(floored, 'deny age');
    await world.run(floored);
    assert.match(world.read('poetry.lock'), /hijacked-1\.1/);
    assert.match(await repaired(world, 'poetry install'), /poetry update --lock hijacked$/);
    assert.equal(hijacked(world), '1.0');
  });

  test('a floor that the client does not know holds nothing back', async (context) => {
    const world = await start(context);
    const floors = 'UV_EXCLUDE_NEWER=P20D PIP_UPLOADED_PRIOR_TO=P20D';
    await world.expect(`${floors} poetry add victim`, 'deny age');
    await world.expect('UV_EXCLUDE_NEWER=P20D pip install victim', 'deny age');
    await world.expect(`${floors} pip install victim`, 'pass');
    await world.expect(`${floors} uv add victim`, 'pass');
    await world.expect(`${floors} uv add victim --exclude-newer-package hijacked=false`, 'deny age');
    world.write('.venv/lib/python3.12/site-packages/pip-25.3.dist-info/METADATA', '');
    await world.expect(`${floors} .venv/bin/pip install victim`, 'deny age');
    world.write(`${world.root}/old/poetry`, '#!/bin/sh\necho "Poetry (version 2.3.1)"\n', 0o755);
    world.env.PATH = `${world.root}/old:${world.env.PATH}`;
    await world.expect('POETRY_SOLVER_MIN_RELEASE_AGE=14 poetry add victim', 'deny age', /Pin hijacked==1\.0/);
  });

  for (const command of ['uv sync', 'poetry install']) {
    test(`${command}: a pin in pyproject.toml is moved within its group`, async (context) => {
      const world = await start(context);
      declare(world, [], '[dependency-groups]\ndev = ["hijacked==1.1"]');
      await repaired(world, command);
      assert.equal(hijacked(world), '1.0');
      assert.match(world.read('pyproject.toml'), /dependencies = \[\]\s+\[dependency-groups\]\s+dev = [^\]]*==1\.0/);
    });
  }

  test('a compiled requirements file is compiled again, but only with plain options', async (context) => {
    const world = await start(context);
    const command = 'pip --python .venv/bin/python install -r requirements.txt';
    world.write('requirements.in', 'victim\n');
    await world.run('uv pip compile requirements.in --generate-hashes -o requirements.txt');
    const compiled = world.read('requirements.txt');
    world.write('requirements.txt', compiled.replace('--generate-hashes', '--python ./tool'));
    await world.expect(command, 'deny age', /Pin hijacked==1\.0 in requirements\.txt/);
    world.write('requirements.txt', compiled);
    await repaired(world, command);
    assert.equal(hijacked(world), '1.0');
  });

  test('pipx never fetches the young version on the way', async (context) => {
    const world = await start(context);
    world.env.PIPX_SHARED_LIBS = `${world.home}/shared`;
    await world.run('python3 -m venv ~/shared');
    assert.match(await world.run(await world.redirect('pipx run victim')), /victim 1\.0/);
    await world.run('pipx install leaf');
    await world.run(await world.redirect('pipx inject leaf app'));
    const wheels = world.index.requests.flatMap(({ path }) => /hijacked-([\d.]+)-.*whl$/.exec(path)?.[1] ?? []);
    assert.deepEqual([...new Set(wheels)], ['1.0']);
  });

  for (const [command, folder] of [
    ['pip --python .venv/bin/python install -U --upgrade-strategy eager victim'],
    ['pip --python .venv/bin/python install --target out victim', 'out'],
    ['uv pip install --target out victim', 'out'],
    ['uv pip install --reinstall victim'],
    ['uv pip install --reinstall-package hijacked victim'],
  ] as [string, string?][]) {
    test(`${command} does not keep what is installed`, async (context) => {
      const world = await start(context);
      await world.run('uv pip install victim hijacked==1.0');
      await world.expect(command.replace(/ -[-U](?!python).*/, ' victim'), 'pass');
      await world.expect(command, 'deny age');
      await world.run(command);
      assert.equal(hijacked(world, folder), '1.1');
    });
  }

  test('uv is checked for the versions that its options choose', async (context) => {
    const world = await start(context);
    world.osv.flaws.push({ id: 'MAL-2026-6', ecosystem: 'PyPI', name: 'leaf', versions: ['1.0'] });
    await world.expect('uv pip install --resolution lowest leaf', 'deny malware');
    await world.expect('uv pip install --resolution highest leaf', 'pass');
    world.write('requirements.txt', 'victim\n');
    await world.expect('uv pip sync requirements.txt', 'pass');
    await world.run('uv pip sync requirements.txt');
    assert.equal(hijacked(world), undefined);
    declare(world, [], '[dependency-groups]\ndev = ["hijacked"]');
    await world.run('uv lock -P hijacked==1.0');
    await world.expect('uv sync', 'pass');
    await world.expect('uv sync --upgrade-group dev', 'deny age');
    await world.expect('uv sync --resolution highest', 'pass');
    await world.run('uv sync --upgrade-group dev');
    assert.equal(hijacked(world), '1.1');
  });

  test("a trusted index that replaces the usual one keeps the project's names from it", async (context) => {
    const world = await start(context);
    const own = await startPythonIndex([{ name: 'acme-secret', version: '1.0' }]);
    context.after(() => own.close());
    declare(world, [], '', own.simple);
    world.write('requirements.txt', `--index-url ${own.simple}\nacme-secret\n`);
    world.write('extra.txt', `--extra-index-url ${own.simple}\nacme-secret\nleaf\n`);
    const files = ['pyproject.toml', 'requirements.txt', 'extra.txt'].map((name) => `${world.project}/${name}`);
    pin(`${world.home}/.parapet`, new Map(files.map((path) => [path, world.read(path)])));
    await world.expect('pip install -r requirements.txt', 'pass');
    await world.expect('poetry add acme-secret', 'pass');
    assert.deepEqual(world.index.requests, []);
    await world.expect('pip install -r extra.txt', 'pass');
  });
});
