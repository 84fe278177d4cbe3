// pip, uv, poetry and pipx against a loopback index.
import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { describe, type TestContext, test } from 'node:test';
import { createGateWorld, type GateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { PYTHON_TOOLS } from './clients.ts';

const RELEASES = [
  { name: 'leaf', version: '1.0' },
  { name: 'leaf', version: '2.0' },
  { name: 'my-app', version: '1.0', requires: ['leaf<2', 'victim; extra == "more"'] },
  { name: 'hijacked', version: '1.0' },
  { name: 'hijacked', version: '1.1', ageDays: HOURS_4 },
  { name: 'victim', version: '1.0', requires: ['hijacked>=1'] },
];
const pyproject = (dependencies: string[], more = '') =>
  `[project]\nname = "project"\nversion = "1.0"\nrequires-python = ">=3.10"\ndependencies = ${JSON.stringify(dependencies)}\n${more}`;

async function start(context: TestContext) {
  const world = await createGateWorld({ python: RELEASES, path: [PYTHON_TOOLS] });
  context.after(() => world.close());
  world.write('pyproject.toml', pyproject([]));
  await world.run('uv venv -q');
  return world;
}

const installed = (world: GateWorld) =>
  readdirSync(`${world.project}/.venv/lib/python3.12/site-packages`)
    .flatMap((name) => /^(.+)-(.+)\.dist-info$/.exec(name)?.slice(1).join('@').replace('_', '-') ?? [])
    .sort();

for (const add of ['pip --python .venv/bin/python install', 'uv pip install', 'uv add']) {
  describe(add, () => {
    test('scans exactly what is then installed, without downloading it', async (context) => {
      const world = await start(context);
      await world.expect(`${add} My_App`, 'pass');
      assert.deepEqual(
        world.index.requests.filter(({ path }) => path.endsWith('.whl')),
        [],
      );
      await world.run(`${add} My_App`);
      assert.deepEqual(world.osv.asked().sort(), installed(world));
      assert.deepEqual(installed(world), ['leaf@1.0', 'my-app@1.0']);
    });

    test('a hijacked transitive release is redirected, and what is in place stays', async (context) => {
      const world = await start(context);
      await world.run(await world.redirect(`${add} victim`, /hijacked==1\.1 was published 4 hours ago/));
      assert.deepEqual(installed(world), ['hijacked@1.0', 'victim@1.0']);
      await world.expect(`${add} victim leaf`, 'pass');
      await world.expect(`${add} --upgrade hijacked`, 'deny age');
    });

    test('a young named package is pinned', async (context) => {
      const world = await start(context);
      assert.equal(await world.redirect(`${add} 'hijacked>=1'`), `${add} hijacked==1.0`);
      assert.equal(await world.redirect(`${add} hijacked==1.1`), `${add} hijacked==1.0`);
    });

    test('invented names, URL dependencies and malware are denied', async (context) => {
      const world = await start(context);
      const other = await startPythonIndex([{ name: 'payload', version: '1.0' }]);
      context.after(() => other.close());
      world.index.publish({
        name: 'raven',
        version: '1.0',
        requires: [`payload @ ${other.url}/files/payload-1.0-py3-none-any.whl`],
      });
      world.osv.flaws.push({ id: 'MAL-2026-3', ecosystem: 'PyPI', name: 'leaf', versions: ['1.0'] });
      await world.expect(`${add} made-up`, 'deny unknown-name', /made-up/);
      await world.expect(`${add} raven`, 'deny source', /raven==1\.0 takes payload from a URL/);
      await world.expect(`${add} my-app`, 'deny malware', /leaf==1\.0/);
      await world.expect(`${add} leaf`, 'pass');
      assert.deepEqual(other.requests, []);
    });

    test('a source-only package is checked by name and never built', async (context) => {
      const world = await start(context);
      const marker = `${world.root}/built`;
      world.index.publish(
        { name: 'native', version: '1.0', marker },
        { name: 'newborn', version: '1.0', marker, ageDays: 1 },
      );
      world.write('requirements.txt', '--no-binary :all:\nnative\n');
      await world.expect(`${add} -r requirements.txt`, 'note partly-checked', /source-only native==1\.0/);
      await world.expect(`${add} newborn`, 'deny age', /No earlier version is old enough/);
      assert.ok(world.osv.asked().includes('native@1.0'));
      assert.equal(world.exists(marker), false);
      await world.run(`${add} native`).catch(() => {});
      assert.equal(world.exists(marker), true);
    });
  });
}

test('requirement files: nesting, hashes, CRLF, other indexes and committed pins', async (context) => {
  const world = await start(context);
  const other = await startPythonIndex(RELEASES);
  context.after(() => other.close());
  world.write('requirements/base.txt', '\uFEFFhijacked==1.1 \\\r\n    --hash=sha256:00  # pinned\r\n');
  world.write('requirements.txt', '-r requirements/base.txt\nleaf ; python_version >= "3"\n');
  await world.expect(
    'python3 -m pip install -r requirements.txt',
    'deny age',
    /Pin hijacked==1\.0 in requirements\/base\.txt/,
  );
  world.commit();
  await world.expect('python3 -m pip install -r requirements.txt', 'pass');
  world.index.publish({ name: 'hijacked', version: '1.2', ageDays: 1 });
  world.write('requirements/base.txt', 'hijacked==1.2\n');
  world.git('add', '-A');
  await world.expect('git commit -m Pin && pip install -r requirements.txt', 'deny age');
  await world.expect('pip install --no-index -f wheels -r requirements.txt', 'pass');
  world.write('requirements.txt', `${other.url}/leaf-1.0-py3-none-any.whl\n`);
  await world.expect('pip install --no-index -r requirements.txt', 'deny source');
  world.write('requirements.txt', '# old Mac line ends\rleaf\rhijacked==1.2\r');
  await world.expect('pip install -r requirements.txt', 'deny age');
  writeFileSync(`${world.project}/requirements.txt`, '\uFEFF# 上\r\nhijacked==1.2\r\n', 'utf16le');
  await world.expect('pip install -r requirements.txt', 'deny age');
  writeFileSync(`${world.project}/requirements.txt`, 'hijacked==1.2\r\n', 'utf16le');
  await world.expect('pip install -r requirements.txt', 'ask not-scanned', /requirements\.txt is not UTF-8/);
  world.write('requirements.txt', `--extra-index-url ${other.simple}\nleaf\n`);
  await world.expect('pip install -r requirements.txt', 'ask foreign-registry');
  await world.expect(`pip install --index ${other.simple} leaf`, 'deny registry-switch');
  await world.expect(`UV_INDEX=${other.simple} uv pip install leaf`, 'deny registry-switch');
  await world.expect(`pip install -i ${world.index.simple} leaf`, 'pass');
  assert.deepEqual(other.requests, []);
});

test('an uncommitted uv.lock is moved back before a locked install', async (context) => {
  const world = await start(context);
  world.write('pyproject.toml', pyproject(['victim']));
  await world.run('uv lock');
  await world.run(await world.redirect('uv sync --locked', /uv lock --upgrade-package/));
  await world.expect('uv sync --locked', 'pass');
  await world.run('uv sync --locked');
  assert.deepEqual(installed(world), ['hijacked@1.0', 'victim@1.0']);
});

test('a local project is read, not built, and its environment is not run', async (context) => {
  const world = await start(context);
  const marker = `${world.root}/ran`;
  world.write('pyproject.toml', pyproject(['leaf'], '[project.optional-dependencies]\ndev = ["victim"]\n'));
  world.write('legacy/setup.py', `open("${marker}", "w")`);
  world.write('.venv/bin/pip', `#!/bin/sh\ntouch ${marker}\n`, 0o755);
  world.env.PATH = `${world.project}/.venv/bin:${world.env.PATH}`;
  await world.expect('pip install -e .', 'pass');
  await world.expect(".venv/bin/pip install -e '.[dev]'", 'deny age', /hijacked/);
  await world.expect('pip install ./legacy', 'note partly-checked', /legacy/);
  assert.equal(world.exists(marker), false);
});

test('uv run is checked only while it would install', async (context) => {
  const world = await start(context);
  world.write('pyproject.toml', pyproject(['victim']));
  await world.run(await world.redirect('uv run python -V'));
  world.index.requests.length = world.osv.requests.length = 0;
  await world.expect('uv run python -V', 'pass');
  assert.deepEqual([world.index.requests, world.osv.requests], [[], []]);
  await world.run('uv lock --check');
  world.commit();
  world.osv.flaws.push({ id: 'MAL-2026-4', ecosystem: 'PyPI', name: 'victim' });
  world.remove('~/.parapet/cache');
  await world.expect('uv sync --frozen', 'deny malware');
  await world.expect('uv remove victim', 'pass');
  world.remove('.venv');
  await world.expect('uv run pytest', 'deny malware');
});

test('uv tools, --with and inline script dependencies', async (context) => {
  const world = await start(context);
  world.write(
    'script.py',
    '# /// script\n# dependencies = [\n#   "victim",\n# ]\n# ///\nimport hijacked; hijacked.main()\n',
  );
  assert.match(await world.run(await world.redirect('uvx hijacked@latest')), /hijacked 1\.0/);
  assert.match(await world.run(await world.redirect('uv run script.py')), /hijacked 1\.0/);
  assert.match(await world.run(await world.redirect('uv run --no-project --with victim hijacked')), /hijacked 1\.0/);
  const piped = `uv run - <<'END'\n${world.read('script.py').replace('victim', 'hijacked')}END`;
  for (const command of ['uv run --no-project --with leaf,hijacked hijacked', piped])
    assert.match(await world.run(await world.redirect(command)), /hijacked 1\.0/);
  await world.run(await world.redirect('uv tool install victim'));
  world.remove('pyproject.toml');
  await world.expect('uv run --with leaf python -V', 'pass');
});

test('pipx', async (context) => {
  const world = await start(context);
  assert.equal(await world.redirect('pipx run hijacked --help'), 'pipx run hijacked==1.0 --help');
  // With its shared environment in place, pipx does not look for pip on the index.
  world.env.PIPX_SHARED_LIBS = `${world.home}/shared`;
  await world.run('python3 -m venv ~/shared');
  await world.run(await world.redirect('pipx install victim'));
  assert.match(await world.run('pipx runpip victim list'), /hijacked +1\.0/);
  await world.expect('pipx upgrade-all', 'ask not-scanned');
});

test('poetry', async (context) => {
  const world = await start(context);
  const source = `[[tool.poetry.source]]\nname = "own"\nurl = "${world.index.simple}"\n`;
  world.write(
    'pyproject.toml',
    `[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = "^3.10"\nleaf = "^1.0"\n${source}`,
  );
  await world.run(await world.redirect('poetry add hijacked@latest'));
  assert.deepEqual(installed(world), ['hijacked@1.0', 'leaf@1.0']);
  world.commit();
  await world.expect('poetry add victim', 'pass');
  world.osv.flaws.push({ id: 'MAL-2026-5', ecosystem: 'PyPI', name: 'leaf', versions: ['1.0'] });
  world.remove('~/.parapet/cache');
  await world.expect('poetry install', 'deny malware');
});

test('an index with a login is used, and one without times is not a clean one', async (context) => {
  const world = await start(context);
  world.index.login = 'me:pass word';
  await world.expect('pip install my-app', 'ask not-scanned', /HTTP 401/);
  world.env.PIP_INDEX_URL = world.index.simple.replace('//', '//me:pass%20word@');
  await world.expect('pip install my-app', 'pass');
  world.index.format = 'html';
  await world.expect('pip install victim', 'ask not-scanned', /hijacked==1\.1.* gives no publish time/);
});

for (const program of ['uv', 'python3']) {
  test(`a lockfile may name the public index, whose address ${program} tells`, async (context) => {
    const world = await createGateWorld({ programs: { [program]: `${PYTHON_TOOLS}/${program}` } });
    context.after(() => world.close());
    const address = /by default: <(\S+)>/.exec(await world.run(`${PYTHON_TOOLS}/uv help pip install`))?.[1];
    const lock = (index = '') =>
      `version = 1\n[[package]]\nname = "leaf"\nversion = "1.0"\nsource = { registry = "${index}" }\n`;
    world.write('pyproject.toml', pyproject(['leaf']));
    world.write('uv.lock', lock(address));
    world.commit();
    await world.expect('uv sync', 'pass');
    assert.deepEqual(world.osv.asked(), ['leaf@1.0']);
    world.write('uv.lock', lock('http://127.0.0.1:1/simple'));
    await world.expect('uv sync', 'ask foreign-registry');
  });
}
