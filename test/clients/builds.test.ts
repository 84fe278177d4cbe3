// Commands that make a package from source, and what they install or run to do so.
import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import { createGateWorld, HOURS_4 } from '../support/gate-world.ts';
import { CLIENTS, PYTHON_TOOLS } from './clients.ts';

const BACKEND = `import zipfile
def build_wheel(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{folder}/project-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("project-1.0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: project\\nVersion: 1.0\\n")
        wheel.writestr("project-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("project-1.0.dist-info/RECORD", "")
    return "project-1.0-py3-none-any.whl"
build_editable = build_wheel
`;

const manifest = (requires: string[], name = 'project') =>
  `[project]\nname = "${name}"\nversion = "1.0"\nrequires-python = ">=3.10"
[build-system]\nrequires = ${JSON.stringify(requires)}\nbuild-backend = "backend"\nbackend-path = ["."]\n`;

async function start(context: TestContext) {
  const world = await createGateWorld({
    python: [
      { name: 'hatchling', version: '1.0' },
      { name: 'hatchling', version: '1.1', ageDays: 2, requires: ['newborn'] },
      { name: 'newborn', version: '1.0', ageDays: HOURS_4 },
      { name: 'plugin', version: '1.0', requires: ['evil'] },
      { name: 'evil', version: '1.0' },
    ],
    flaws: [{ id: 'MAL-2026-9', ecosystem: 'PyPI', name: 'evil' }],
    path: [PYTHON_TOOLS],
  });
  context.after(() => world.close());
  world.write('backend.py', BACKEND);
  const requires = (list: string[], more = '') => world.write('pyproject.toml', manifest(list) + more);
  return { world, requires };
}

for (const command of [
  'uv build --wheel',
  'python3 -m build -w',
  'pyproject-build --installer uv -w -o out .',
  'poetry build -f wheel',
  'pip wheel .',
  'pip install -t out .',
  'uv venv -q && uv pip install -e .',
  'uv sync',
]) {
  test(`${command}: build requirements are checked, and a young backend goes ahead`, async (context) => {
    const { world, requires } = await start(context);
    const source = `[[tool.poetry.source]]\nname = "own"\nurl = "${world.index.simple}"\n`;
    requires(['hatchling', 'plugin'], source);
    await world.expect(command, 'deny malware', /evil==1\.0/);
    requires(['hatchling', 'made-up'], source);
    await world.expect(command, 'deny unknown-name', /made-up/);
    requires(['hatchling'], source);
    await world.expect(command, 'pass');
    await world.run(command);
    const fetched = world.index.requests.flatMap(
      ({ path }) => /\/(\w+)-(.+)-py3.*whl$/.exec(path)?.slice(1).join('@') ?? [],
    );
    assert.deepEqual([...new Set(fetched)].sort(), ['hatchling@1.1', 'newborn@1.0']);
  });
}

test('the floor holds a new name or a young pin, until it is committed', async (context) => {
  const { world, requires } = await start(context);
  requires(['hatchling>=1.1']);
  await world.expect('uv build', 'pass');
  requires(['hatchling==1.1']);
  await world.expect('uv build', 'deny age', /Pin hatchling==1\.0 in pyproject\.toml,/);
  requires(['hatchling==1.0']);
  await world.expect('uv build', 'pass');
  for (const [added, verdict] of [
    ['newborn', 'deny age'],
    [`tool @ git+${world.index.url}/tool`, 'deny source'],
  ] as const) {
    requires(['hatchling', added]);
    for (const command of ['uv build', 'pip install .']) await world.expect(command, verdict);
    world.commit();
    for (const command of ['uv build', 'pip install .']) await world.expect(command, 'pass');
  }
});

test('an index without times, or out of reach, does not hold up the usual build', async (context) => {
  const { world, requires } = await start(context);
  requires(['hatchling']);
  world.index.format = 'html';
  await world.expect('uv build', 'pass');
  world.index.login = 'me:secret';
  world.remove('~/.parapet/cache');
  await world.expect('uv build', 'ask not-scanned');
  world.commit();
  await world.expect('uv build', 'note partly-checked', /HTTP 401/);
});

test('only what would be built is checked', async (context) => {
  const { world, requires } = await start(context);
  const elsewhere = '[[tool.uv.index]]\nname = "test"\nurl = "http://127.0.0.1:1/simple"\nexplicit = true\n';
  requires(['hatchling'], `[tool.uv.workspace]\nmembers = ["libs/*"]\n${elsewhere}`);
  world.write('libs/bad/pyproject.toml', `\uFEFF${manifest(['evil'], 'Bad_One').replaceAll('\n', '\r\n')}`);
  world.write('old.txt', 'hatchling==1.0\n');
  for (const command of [
    'uv build libs/bad',
    'uv build --package bad-one',
    'uv build --all-packages',
    'uv --directory libs/bad build',
    'cd libs/bad && python -m build --sdist',
    'uv sync --all-packages',
    'pipx install ./libs/bad',
    'sed -i s/hatchling/evil/ pyproject.toml && uv build',
  ])
    await world.expect(command, 'deny malware');
  for (const command of [
    'uv build',
    'uv build --no-build-isolation libs/bad',
    'python -m build -nw libs/bad',
    'pip install --no-build-isolation libs/bad',
    'cd libs/bad && ./build',
    'sed -i s/1.0/1.1/ pyproject.toml && rm -rf dist && uv build',
  ])
    await world.expect(command, 'pass');
  world.osv.flaws.push({ id: 'MAL-2026-10', ecosystem: 'PyPI', name: 'hatchling', versions: ['1.1'] });
  world.remove('~/.parapet/cache');
  await world.expect('uv build', 'deny malware');
  await world.expect('uv build -b old.txt', 'pass');
  requires(['uv_build>=0.1']);
  await world.expect('uv build', 'pass');
});

test('uv run is checked when it would build the project again', async (context) => {
  const { world, requires } = await start(context);
  requires(['hatchling']);
  await world.run('uv run python -V');
  world.index.requests.length = 0;
  await world.expect('uv run python -V', 'pass');
  assert.deepEqual(world.index.requests, []);
  requires(['hatchling', 'evil']);
  await world.expect('uv run python -V', 'deny malware');
});

for (const client of ['npm 10', 'npm 11', 'npm 12'] as const) {
  test(`${client}: packing is stopped exactly where it runs the package's code`, async (context) => {
    const world = await createGateWorld({ programs: CLIENTS[client].programs });
    context.after(() => world.close());
    // As npm has them before 12.
    Object.assign(world.env, { npm_config_allow_git: 'all', npm_config_allow_remote: 'all' });
    const marker = `${world.root}/ran`;
    const release = { name: '@s/suspect', version: '1.0.0', scripts: { prepare: `touch ${marker}` } };
    world.registry.publish({ ...release, marker, ageDays: HOURS_4 });
    world.write('package.json', release);
    world.commit();
    world.write('../away/package.json', { name: 'away', version: '1.0.0' });
    const repository = `git+file://${world.project}`;
    for (const [command, runs] of [
      [`npm pack @s/suspect --registry ${world.registry.url}`, false],
      [`npm pack ${world.registry.tarballUrl(release.name, release.version)}`, false],
      ['npm cache add @s/suspect', false],
      [`npm pack --dry-run ${repository}`, true],
      [`npm cache add ${repository}`, true],
      [`npm diff --diff ${repository} --diff @s/suspect@1.0.0`, true],
    ] as const) {
      await world.expect(command, runs ? 'deny source' : 'pass');
      world.remove(marker);
      await world.run(command, '../away').catch((error) => assert.ok(runs, error));
      assert.equal(world.exists(marker), runs, command);
    }
    await world.expect('npm pack someone/tool', 'deny source');
    world.write('libs/ui/package.json', {});
    await world.expect('npm pack libs/ui', 'deny source', /write \.\/libs\/ui/);
    for (const command of [
      'npm pack ./web',
      'npm pack --pack-destination out/a',
      'npm publish ./dist/a.tgz',
      'npm diff lib/a.js',
      'npm pack "$NAME"',
    ])
      await world.expect(command, 'pass');
  });
}
