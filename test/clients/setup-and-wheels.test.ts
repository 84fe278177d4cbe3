// What a setup.cfg or a wheel on this machine brings in, held against what pip and uv then fetch.
import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import { createGateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { PYTHON_TOOLS } from './clients.ts';

// Hands the build to the setuptools that came with the tools, so the index need not hold one.
const BUILD_SYSTEM =
  '[build-system]\nrequires = []\nbuild-backend = "setuptools.build_meta"\nbackend-path = ["tools"]\n';
const COPY_SETUPTOOLS = `mkdir -p app/tools && cp -R ${PYTHON_TOOLS}/../lib/python3.12/site-packages/{setuptools,setuptools-*,_distutils_hack} app/tools`;

const setupCfg = (options: string, extras = '') =>
  `[metadata]\nname = app\nversion = 1.0\n\n[options]\npy_modules =\n${options}\n[options.extras_require]\n${extras}\n`;

async function start(context: TestContext) {
  const world = await createGateWorld({
    python: [
      ...['leaf', 'twig', 'helper', 'evil', 'hijacked'].map((name) => ({ name, version: '1.0' })),
      { name: 'hijacked', version: '1.1', ageDays: HOURS_4 },
      { name: 'carrier', version: '1.0', requires: ['evil'] },
    ],
    flaws: [{ id: 'MAL-2026-9', ecosystem: 'PyPI', name: 'evil' }],
    path: [PYTHON_TOOLS],
  });
  context.after(() => world.close());
  /** The gate asks the feed about exactly the packages that the command then downloads. */
  const agrees = async (command: string, verdict: string, ...names: string[]) => {
    world.remove('~/.parapet/cache');
    world.remove('~/.cache');
    world.remove('out');
    world.osv.requests.length = 0;
    await world.expect(command, verdict);
    world.index.requests.length = 0;
    await world.run(command);
    const fetched = world.index.requests.flatMap(({ path }) => /\/(\w+)-.*\.whl$/.exec(path)?.[1] ?? []);
    const asked = world.osv.asked().map((spec) => spec.split('@')[0]);
    assert.deepEqual([[...new Set(fetched)].sort(), [...new Set(asked)].sort()], [names, names], command);
  };
  return { world, agrees };
}

for (const install of ['pip install -t out', 'uv pip install -t out']) {
  test(`${install}: setup.cfg is read as setuptools reads it`, async (context) => {
    const { world, agrees } = await start(context);
    world.write('app/pyproject.toml', BUILD_SYSTEM);
    await world.run(COPY_SETUPTOOLS);
    const main = `setup_requires = helper\ninstall_requires =\n  leaf>=1  # not evil\n\n# evil\n  ; evil\n\tevil; python_version < "3"`;
    const extras = 'Bad_One :\n  twig\n  carrier\nall =\n  %(Bad_One)s\nlisted = file: a.txt, b.txt';
    world.write('app/setup.cfg', setupCfg(main, extras).replaceAll('\n', '\r\n'));
    world.write('app/a.txt', 'twig\n');
    world.write('app/b.txt', 'evil\n');
    await agrees(`${install} ./app`, 'pass', 'helper', 'leaf');
    await agrees(`${install} './app[all]'`, 'deny malware', 'carrier', 'evil', 'helper', 'leaf', 'twig');
    await agrees(`${install} './app[listed]'`, 'deny malware', 'evil', 'helper', 'leaf', 'twig');
    await agrees(`${install} --no-deps './app[all]'`, 'pass', 'helper');

    const project = (field: string) => `${BUILD_SYSTEM}[project]\nname = "app"\nversion = "1.0"\n${field}\n`;
    world.write('app/setup.cfg', setupCfg('install_requires = twig; evil'));
    world.write('app/pyproject.toml', project('dependencies = ["leaf"]'));
    await agrees(`${install} ./app`, 'pass', 'leaf');
    world.write('app/pyproject.toml', project('dynamic = ["dependencies"]'));
    await agrees(`${install} ./app`, 'deny malware', 'evil', 'twig');
  });

  test(`${install}: a local wheel's requirements are checked`, async (context) => {
    const { world, agrees } = await start(context);
    const requires = [
      'leaf (>=1)',
      'evil; python_version < "3"',
      'carrier; (os_name == "posix" or os_name == "nt") and extra == "bad-one"',
      'twig; extra == "other" or python_version > "3"',
      'app[bad-one]; extra == "all"',
    ];
    const own = await startPythonIndex([
      { name: 'app', version: '1.0', requires },
      { name: 'top', version: '1.0', requires: ['app'] },
      { name: 'fresh', version: '1.0', requires: ['hijacked'] },
    ]);
    context.after(() => own.close());
    await world.run(`pip download -q --no-deps -d dist -i ${own.simple} app top fresh`);
    const app = 'dist/app-1.0-py3-none-any.whl';
    await agrees(`${install} ${app}`, 'pass', 'leaf', 'twig');
    await agrees(`${install} '${app}[all]'`, 'deny malware', 'carrier', 'evil', 'leaf', 'twig');
    await agrees(`${install} --no-deps '${app}[all]'`, 'pass');
    await agrees(`${install} dist/top* dist/app*`, 'pass', 'leaf', 'twig');
    await agrees(`${install} -f dist top`, 'pass', 'leaf', 'twig');
    await world.expect(`${install} -f dist 'app[all]'`, 'deny malware');
    await world.expect(`${install} dist/top*`, 'deny unknown-name', /app/);
    await world.run(await world.redirect(`${install} dist/fresh-1.0-py3-none-any.whl`));
    assert.ok(world.exists('out/hijacked-1.0.dist-info'));
    for (const first of ['uv build', `cp other.whl ${app}`])
      await world.expect(`${first} && ${install} '${app}[all]'`, 'note partly-checked', /app-1\.0/);
    world.write(app, 'cut short');
    await world.expect(`${install} ${app}`, 'ask not-scanned', /app-1\.0-py3-none-any\.whl is not a readable wheel/);
  });
}

test('setup.cfg is held to the rules of pyproject.toml', async (context) => {
  const { world } = await start(context);
  const declare = (options: string) => world.write('setup.cfg', setupCfg(options));
  world.write('setup.py', 'from setuptools import setup\nsetup()\n');
  declare('install_requires = hijacked');
  await world.redirect('pip install -e .');
  declare('install_requires = hijacked==1.1');
  await world.expect('pip install -e .', 'deny age', /Pin hijacked==1\.0 in setup\.cfg/);
  declare('install_requires = carrier');
  for (const file of ['setup.cfg', 'setup.py']) await world.expect(`uv pip compile ${file}`, 'deny malware');
  await world.expect('uv build', 'pass');
  declare('setup_requires = carrier');
  await world.expect('uv build', 'deny malware');
  for (const [requirement, verdict] of [
    ['hijacked==1.1', 'deny age'],
    [`tool @ git+${world.index.url}/tool`, 'deny source'],
  ] as const) {
    declare(`setup_requires = ${requirement}`);
    await world.expect('pip install .', verdict);
    world.commit();
    await world.expect('pip install .', 'pass');
  }
  declare('install_requires = leaf');
  world.write('plugin/setup.cfg', '[options]\ninstall_requires = app\n');
  await world.expect('pip install -e plugin -e .', 'pass');
  await world.expect('sed -i s/leaf/evil/ setup.cfg && pip install .', 'deny split');
  world.write('setup.py', 'from setuptools import setup\nsetup(install_requires=["twig"])\n');
  await world.expect('pip install .', 'note partly-checked');
  declare('install_requires = evil');
  world.write('pyproject.toml', '[build-system]\nrequires = []\nbuild-backend = "flit_core.buildapi"\n');
  await world.expect('pip install .', 'note partly-checked');
});
