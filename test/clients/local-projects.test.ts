// Python packages that come from this machine, and the parts of a pyproject.toml that an install takes.
import assert from 'node:assert/strict';
import { type TestContext, test } from 'node:test';
import { createGateWorld } from '../support/gate-world.ts';
import { startPythonIndex } from '../support/python-index.ts';
import { PYTHON_TOOLS } from './clients.ts';

const manifest = (name: string, dependencies: string[], more = '') =>
  `[project]\nname = "${name}"\nversion = "1.0"\nrequires-python = ">=3.10"\ndependencies = ${JSON.stringify(dependencies)}
${more}\n[build-system]\nrequires = []\nbuild-backend = "uv_build"\n`;

async function start(context: TestContext) {
  const world = await createGateWorld({
    python: [
      { name: 'leaf', version: '1.0' },
      { name: 'leaf', version: '2.0' },
      { name: 'evil', version: '1.0' },
    ],
    flaws: [{ id: 'MAL-2026-9', ecosystem: 'PyPI', name: 'evil' }],
    path: [PYTHON_TOOLS],
  });
  context.after(() => world.close());
  const all = async (verdict: string, ...commands: string[]) => {
    for (const command of commands) await world.expect(command, verdict);
  };
  return { world, all };
}

test('a local project serves for its name, in any order', async (context) => {
  const { world, all } = await start(context);
  world.write('app/pyproject.toml', manifest('app', ['core']));
  world.write('core/pyproject.toml', manifest('core', ['leaf']));
  world.write('all.txt', '-e app\n-e core\n');
  await all(
    'pass',
    'pip install -e app -e core',
    'uv pip install -r all.txt',
    'uv pip install -e core && uv pip install ./app',
  );
  await all('deny unknown-name', 'uv pip install -e app', 'uv pip install core');
});

test('what is installed, or in a folder of wheels, need not be on the index', async (context) => {
  const { world, all } = await start(context);
  const other = await startPythonIndex([
    { name: 'my-own', version: '1.0' },
    { name: 'evil', version: '0.1' },
  ]);
  context.after(() => other.close());
  await world.run(`pip download -q -d wheels -i ${other.simple} my-own evil && uv venv -q`);
  world.write('offline.txt', '--no-index\n-f wheels\nmy-own\n');
  await all('pass', 'pip install -r offline.txt');
  await all('deny unknown-name', 'uv pip install my-own');
  await all('deny malware', 'pip install -f wheels evil');
  await all('pass', 'uv pip install -f wheels my-own leaf');
  await world.run('uv pip install -f wheels my-own');
  await all('pass', 'uv pip install my-own leaf');
  await world.run('uv pip install my-own leaf');
});

test("a workspace's members and sources hold for uv alone", async (context) => {
  const { world, all } = await start(context);
  const sources = '[tool.uv.sources]\nutil = { workspace = true }\nvendored = { path = "vendor" }';
  world.write('pyproject.toml', manifest('root', ['util'], `[tool.uv.workspace]\nmembers = ["libs/*"]\n${sources}`));
  world.write('libs/core/pyproject.toml', manifest('core', ['util', 'vendored']));
  world.write('libs/util/pyproject.toml', manifest('util', ['leaf']));
  world.write('vendor/pyproject.toml', manifest('vendored', []));
  await all('pass', 'uv pip install -e libs/core', 'uv lock');
  assert.match(await world.run('uv pip compile libs/core/pyproject.toml'), /leaf==2\.0/);
  await all('deny unknown-name', 'pip install -e .');
});

test('extras count however they are spelt, chosen or declared', async (context) => {
  const { world, all } = await start(context);
  world.write(
    'pyproject.toml',
    manifest('app', [], '[project.optional-dependencies]\nDev_Tools = ["evil"]\nall = ["app[dev-tools]"]'),
  );
  world.write(
    'old/pyproject.toml',
    '[tool.poetry.dependencies]\nevil = { version = "*", optional = true }\n[tool.poetry.extras]\nx = ["Evil"]\n',
  );
  world.write(
    'dynamic/pyproject.toml',
    `[project]\nname = "dynamic"\ndynamic = ["dependencies", "optional-dependencies"]\n[tool.setuptools.dynamic]
dependencies = { file = "main.txt" }\noptional-dependencies.x = { file = ["x.txt"] }\n`,
  );
  world.write('dynamic/main.txt', 'leaf\n');
  world.write('dynamic/x.txt', 'evil\n');
  const compile = 'uv pip compile pyproject.toml --all-extras';
  await all('pass', ...['.', './old', './dynamic'].map((spec) => `uv pip install ${spec}`));
  await all(
    'deny malware',
    compile,
    ...['.[all]', './old[x]', './dynamic[x]'].map((spec) => `uv pip install '${spec}'`),
  );
  assert.ok(world.osv.asked().includes('leaf@2.0'));
  assert.match(await world.run(compile), /evil==1\.0/);
});

test('extras that conflict are each resolved', async (context) => {
  const { world, all } = await start(context);
  const conflicts = '[tool.uv]\nconflicts = [[{ extra = "a" }, { extra = "b" }]]';
  world.write(
    'pyproject.toml',
    manifest('app', [], `[project.optional-dependencies]\na = ["leaf<2"]\nb = ["leaf>=2"]\n${conflicts}`),
  );
  await all('pass', 'uv lock');
  assert.deepEqual(world.osv.asked().sort(), ['leaf@1.0', 'leaf@2.0']);
  await world.run('uv lock');
});

test('a script on standard input has inline dependencies too', async (context) => {
  const { world, all } = await start(context);
  const script = (name: string) =>
    `uv run - <<'END'\n# /// script\n# dependencies = [\n#   "leaf[x]>=1",  # not "evil"\n#   '${name}',\n# ]\n# ///\nimport leaf; leaf.main()\nEND`;
  await all('deny malware', script('evil'));
  await all('pass', script('leaf'));
  await all('deny malware', script('evil'), script('evil').replace('dependencies', '"dependencies"'));
  const unquoted = (text: string) => text.replace("<<'END'", '<<END');
  assert.match((await world.judge(unquoted(script('leaf$(date)')))).verdict, /deny|ask/);
  await all('pass', unquoted(script('leaf')).replace('leaf.main()', 'print("$(date)")'));
  assert.match(await world.run(script('leaf')), /leaf 2\.0/);
});
