// What decides an install besides the packages that it names: sources, variables and pins in a manifest.
import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import { pin } from '../../lib/policy/trust.ts';
import { createGateWorld, HOURS_4 } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { CLIENTS, PYTHON_TOOLS } from './clients.ts';

const PROJECT = '[project]\nname = "project"\nversion = "1.0"\nrequires-python = ">=3.10"\n';

async function start(context: TestContext) {
  const world = await createGateWorld({
    python: ['1.0', '2.0'].map((version) => ({ name: 'leaf', version })),
    flaws: [{ id: 'MAL-2026-7', ecosystem: 'PyPI', name: 'leaf', versions: ['1.0', '3.0'] }],
    path: [PYTHON_TOOLS],
  });
  const own = await startPythonIndex([
    { name: 'acme-secret', version: '1.0', requires: ['leaf'] },
    { name: 'leaf', version: '3.0' },
  ]);
  context.after(() => Promise.all([world.close(), own.close()]));
  const declare = (text: string) => {
    world.write('pyproject.toml', PROJECT + text);
    pin(`${world.home}/.parapet`, new Map([[`${world.project}/pyproject.toml`, PROJECT + text]]));
  };
  const leaked = () => world.index.requests.filter(({ path }) => path.includes('acme'));
  const source = (name: string, url: string, priority: string) =>
    `[[tool.poetry.source]]\nname = "${name}"\n${url && `url = "${url}"\n`}priority = "${priority}"\n`;
  return { world, own, declare, leaked, source };
}

test('poetry: a name tied to a source is asked of that source alone', async (context) => {
  const { world, own, declare, leaked, source } = await start(context);
  const sources = source('usual', world.index.simple, 'primary') + source('Own', own.simple, 'explicit');
  declare(`[tool.poetry]\npackage-mode = false\n${sources}`);
  await world.expect('poetry add --source own Acme_Secret', 'pass');
  await world.run('poetry add --lock --source Own acme-secret');
  assert.match(world.read('poetry.lock'), /leaf-2\.0/);
  declare(world.read('pyproject.toml').slice(PROJECT.length));
  await world.expect('poetry install', 'pass');
  await world.expect('poetry update', 'pass');
  await world.expect('poetry add --source own leaf', 'deny malware', /leaf==3\.0/);
  assert.deepEqual(leaked(), []);
});

test('poetry: a source of lower priority is asked only for what the others lack', async (context) => {
  const { world, own, declare, leaked, source } = await start(context);
  declare(source('own', own.simple, 'primary') + source('PyPI', '', 'supplemental'));
  await world.expect('poetry add acme-secret', 'deny malware', /leaf==3\.0/);
  await world.expect('poetry add --source pypi leaf', 'pass');
  assert.deepEqual(leaked(), []);
  declare(source('own', own.simple, 'supplemental'));
  await world.expect('poetry add acme-secret', 'pass');
});

test('uv: an explicit index serves only the names tied to it', async (context) => {
  const { world, own, declare, leaked } = await start(context);
  declare(`dependencies = ["acme-secret"]\n[tool.uv.sources]\nacme-secret = { index = "own" }
[[tool.uv.index]]\nname = "own"\nurl = "${own.simple}"\nexplicit = true\n`);
  await world.expect('uv lock --index-strategy unsafe-best-match', 'pass');
  await world.run('uv lock --index-strategy unsafe-best-match');
  assert.match(world.read('uv.lock'), /leaf-2\.0/);
  await world.expect('uv sync', 'pass');
  assert.deepEqual(leaked(), []);
});

test("uv's index strategy decides which index serves a name", async (context) => {
  const { world, own, declare } = await start(context);
  const indexes = `[[index]]\nurl = "${world.index.simple}"\n[[index]]\nurl = "${own.simple}"\ndefault = true\n`;
  world.write('~/.config/uv/uv.toml', indexes);
  world.write('in.txt', 'leaf\n');
  const compile = 'uv pip compile in.txt';
  await world.expect(compile, 'pass');
  for (const command of [
    `${compile} --index-strategy unsafe-best-match`,
    `UV_INDEX_STRATEGY=unsafe-best-match ${compile}`,
  ]) {
    await world.expect(command, 'deny malware', /leaf==3\.0/);
    assert.match(await world.run(command), /leaf==3\.0/);
  }
  await world.expect('uv pip install --index-strategy unsafe-first-match leaf', 'pass');
  await world.expect('uv pip install --index-strategy unsafe-first-match "leaf>2"', 'deny malware', /leaf==3/);
  await world.expect('uv pip install --index-strategy unsafe-first-match "leaf!=2.0"', 'deny malware', /leaf==1/);
  declare('[tool.uv]\nindex-strategy = "unsafe-best-match"\n');
  await world.expect(compile, 'deny malware');
  await world.expect(`${compile} --index-strategy first-index`, 'pass');
});

test('variables that stand for options count as far as the client obeys them', async (context) => {
  const { world, declare } = await start(context);
  declare('dependencies = ["leaf"]\n');
  world.write('old.txt', 'leaf==1.0\n');
  world.write('any.txt', 'leaf\n');
  const pip = 'pip install --dry-run --ignore-installed';
  for (const [variable, obeys, ignores] of [
    ['PIP_REQUIREMENT=old.txt', `${pip} -r any.txt`, `${pip} --isolated -i ${world.index.simple} leaf`],
    [`PIP_CONSTRAINT=file://${world.project}/old.txt`, `${pip} leaf`, 'uv pip compile any.txt'],
    ['UV_CONSTRAINT=old.txt', 'uv pip compile any.txt', 'uv pip compile any.txt -c any.txt'],
    ['UV_OVERRIDE=old.txt', 'uv pip compile any.txt', 'uv export'],
    ['UV_RESOLUTION=lowest', 'uv pip compile any.txt', 'uv pip compile any.txt --resolution highest'],
  ] as const) {
    const [name = '', value = ''] = variable.split('=');
    await world.expect(`${variable} ${obeys}`, 'deny malware');
    world.env[name] = value;
    await world.expect(obeys, 'deny malware');
    await world.expect(`${name}= ${obeys}`, 'pass');
    await world.expect(`env -u ${name} ${obeys}`, 'pass');
    await world.expect(`unset ${name}; ${obeys}`, 'pass');
    await world.expect(`(unset ${name}); ${obeys}`, 'deny malware');
    await world.expect(ignores, 'pass');
    const [obeyed, ignored] = await Promise.all([world.run(obeys), world.run(ignores)]);
    assert.match(obeyed, /leaf(?:==|-)1\.0/);
    assert.doesNotMatch(ignored, /leaf(?:==|-)1\.0/);
    delete world.env[name];
  }
  world.write('other/pyproject.toml', `${PROJECT}dependencies = ["leaf==1.0"]\n`);
  await world.expect('UV_PROJECT=other uv sync', 'deny malware');
});

test('pip.conf counts as far as pip obeys it', async (context) => {
  const { world } = await start(context);
  world.write('old.txt', 'leaf==1.0\n');
  world.write('any.txt', 'leaf\n');
  const pip = 'pip install --dry-run --ignore-installed';
  const own = world.read('~/.config/pip/pip.conf');
  for (const [settings, command, obeys] of [
    ['constraint = old.txt', `${pip} -c any.txt leaf`, true],
    ['constraint = old.txt', `PIP_CONSTRAINT=any.txt ${pip} leaf`, false],
    ['constraint = old.txt', `${pip} --isolated -i ${world.index.simple} leaf`, false],
    ['constraint = old.txt', 'uv pip compile any.txt', false],
    ['[install]\r\nrequirement =\r\n  any.txt\r\n  old.txt', pip, true],
    ['[install]\nconstraint = old.txt', 'pip download -d out leaf', false],
    ['[download]\nconstraint: old.txt', 'pip download -d out leaf', true],
  ] as const) {
    world.write('~/.config/pip/pip.conf', `${own}${settings}\n`);
    await world.expect(command, obeys ? 'deny malware' : 'pass');
    assert.equal(/leaf(?:==|-)1\.0/.test(await world.run(command)), obeys, command);
  }
  world.write('~/.config/pip/pip.conf', own);
  await world.run('python3 -m venv .venv && .venv/bin/pip install leaf');
  world.index.publish({ name: 'leaf', version: '2.1', ageDays: 1 });
  await world.expect('.venv/bin/pip install leaf', 'pass');
  world.write('.venv/pip.conf', '[install]\nupgrade = yes\n');
  await world.redirect('.venv/bin/pip install leaf');
  assert.match(await world.run('.venv/bin/pip install leaf'), /installed leaf-2\.1/);
});

test('the advice for a young version in a file names one that passes and installs', async (context) => {
  const { world } = await start(context);
  world.index.publish(
    { name: 'fresh', version: '1.0.post1' },
    { name: 'fresh', version: '1.1', requires: ['leaf>9'] },
    { name: 'fresh', version: '1.2', ageDays: HOURS_4 },
    { name: 'fresh', version: '2.0' },
  );
  await world.run('uv venv -q');
  for (const [file, young, command] of [
    ['requirements.txt', 'Fresh == 1.2  # pinned', 'pip install -t out -r requirements.txt'],
    ['deps/base.txt', 'fresh>=1.2,<2', 'uv pip install -r deps/base.txt'],
    ['limits.txt', 'fresh==1.2', 'pip install -t more -c limits.txt -r any.txt'],
    ['limits.txt', 'fresh==1.2', 'pip install -t most -c limits.txt fresh'],
  ] as const) {
    world.write('any.txt', 'fresh\n');
    world.write(file, `\uFEFF${young}\r\n`);
    await world.expect(command, 'deny age', new RegExp(`Pin fresh==1.0.post1 in ${file}, then`));
    world.write(file, 'fresh==1.0.post1\n');
    await world.expect(command, 'pass');
    await world.run(command);
  }
  world.write('any.txt', 'fresh==1.2 --hash=sha256:00\n');
  await world.expect('pip install -r any.txt', 'deny age', /in any\.txt, with that version's hashes/);
});

test('uv does not get to run a script from a URL', async (context) => {
  const { world, own } = await start(context);
  for (const run of ['uv run', 'uv run --no-project --script', 'uv -q run --no-sync', 'pipx run'])
    await world.expect(`${run} ${own.url}/tool.py`, 'deny source');
  await world.expect(`uv run fetch.py ${own.url}/tool.py`, 'pass');
  assert.deepEqual(own.requests, []);
});

for (const client of ['npm 11', 'npm 12', 'pnpm 10', 'pnpm 12', 'bun', 'yarn 4'] as const) {
  test(`${client}: a young pin in an unlocked manifest is moved within its field`, async (context) => {
    const npm = ['@s/dot.ted', 'fresh'].flatMap((name) => [
      { name, version: '1.0.0' },
      { name, version: '1.0.1', ageDays: HOURS_4 },
    ]);
    const world = await createGateWorld({ npm, programs: CLIENTS[client].programs });
    context.after(() => world.close());
    const command = `${CLIENTS[client].tool} install`;
    const manifest = (version: string) => ({
      dependencies: { alias: `npm:fresh@${version}` },
      devDependencies: { '@s/dot.ted': version },
    });
    world.write('package.json', manifest('1.0.1'));
    const { rewrite = '' } = await world.expect(command, 'deny age', /npm pkg set .* then repeat this command/);
    for (const step of [rewrite, command]) {
      await world.expect(step, 'pass');
      await world.run(step);
    }
    assert.deepEqual(JSON.parse(world.read('package.json')), manifest('1.0.0'));
    if (CLIENTS[client].tool !== 'npm') return;
    // Each manifest is a step, and the floor deals with the ranges that are left.
    for (const path of ['package-lock.json', 'node_modules']) world.remove(path);
    world.write('package.json', { workspaces: ['web'], dependencies: { fresh: '^1.0.1', '@s/dot.ted': '1' } });
    world.write('web/package.json', { name: 'web', dependencies: { fresh: '1.0.1' } });
    for (const _ of ['root', 'web'])
      await world.run((await world.expect(command, 'deny age', /pkg set/)).rewrite ?? '');
    assert.match(await world.redirect(command), /--before/);
  });
}
