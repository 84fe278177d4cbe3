// Which commands count as installs, and of what.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { scriptsWanted } from '../lib/supply-chain/ignore-scripts.ts';
import { createGateWorld } from './support/gate-world.ts';

const world = await createGateWorld();
after(() => world.close());
world.policy({}, { guards: { 'supply-chain-guard': 'off' } });
world.write('node_modules/.bin/tsc', '');
world.write('node_modules/typescript/package.json', { version: '5.0.0' });
world.write('../bare/main.ts', "import fs from 'node:fs';\nimport { z } from 'zod/v4';\nimport './more';");
world.write('../bare/more.ts', "const os = require('os'), chalk = require('chalk@5');");
world.write('../eager/package.json', { packageManager: 'pnpm@11.0.0' });
world.write('inline.py', '# /// script\n# dependencies = ["rich"]\n# ///\n');

const installsOf = async (command: string) =>
  (await world.judge(command)).call?.effects.filter((effect) => effect.kind === 'install') ?? [];

const SEEN = {
  'npm install project a': [
    'npm i a',
    'npm isntall a',
    'npm -D add a',
    'npm --loglevel warn in a',
    'npm installTest a',
    'npm i --save-dev true a',
    'npm i -w web a',
    'npm i --node-gyp gyp a',
    'npm link a',
    'sudo npm i a',
    'sfw aikido-npm i a',
    'bash -c "npm i a"',
  ],
  'npm install project': ['npm install', 'npm it', 'npm prune', 'npm ddp'],
  'npm frozen project': ['npm ci', 'npm cit', 'npm clean-install', 'npm install-cl'],
  'npm update project': ['npm up', 'npm udpate', 'npm audit fix'],
  'npm remove project a': ['npm rm a', 'npm unl a'],
  'npm scripts project a': ['npm rb a', 'npm approve-scripts a', 'npm install-scripts approve a'],
  'npm install global a': ['npm i -g a', 'npm i --location=global a', 'npm i --glob a'],
  'npm install temporary a': [
    'npx a --registry x',
    'npx -y a',
    'npx -p a b',
    'npm x a',
    'npm exec --package=a -- b',
    'npx --package a -c b',
  ],
  'npm install temporary typescript@6': ['npx typescript@6'],
  'npm install temporary create-a@2': ['npm init a@2', 'npm create a@2 app'],
  'npm install temporary @s/create': ['npm init @s'],
  'npm install temporary @s/create-a': ['npm cr @s/a'],
  'pnpm install project a': [
    'pnpm add a',
    'pn i a',
    'pnpm --filter web add -D a',
    'pnpm recursive install a',
    'corepack pnpm add a',
  ],
  'pnpm install project': [
    'pnpm i',
    'pnpm i --frozen-lockfile=false',
    'pnpm i --frozen-lockfile false',
    'pnpm i --frozen-lockfile --no-frozen-lockfile',
    'pnpm i --public-hoist-pattern a',
    'pnpm dedupe',
    'pnpm -C ../eager run build',
    'cd ../eager && pnpm test',
  ],
  'pnpm frozen project': ['pnpm ci', 'pnpm i --frozen-lockfile', 'pnpm fetch'],
  'pnpm install temporary a': ['pnpm dlx a b', 'pnpx a', 'pnpm --package a dlx b'],
  'pnpm install global pnpm@9': ['pnpm self-update 9'],
  'yarn install project': ['yarn', 'yarn --frozen-lockfile', 'yarn --cwd web install', 'yarn workspaces focus'],
  'yarn install project a': ['yarn add a --dev', 'yarn workspace web add a', 'yarn workspaces foreach -Ap add a'],
  'yarn install global a': ['yarn global add a'],
  'yarn install temporary create-a': ['yarn create a'],
  'yarn update project a': ['yarn up a', 'yarn upgrade a'],
  'bun install project a': ['bun a a', 'bun add -d a', 'bun i a'],
  'bun install temporary a': ['bunx a', 'bun x --bun a', 'bunx -p a b'],
  'bun install temporary zod chalk@5': ['bun ../bare/main.ts', 'cd ../bare && bun run main.ts'],
  'pip install environment a': [
    'pip install a',
    'pip3.12 -q install -U a',
    'python3 -m pip install --only-b :all: a',
    '.venv/bin/pip install a',
    'pipx runpip tool install a',
  ],
  'pip install environment r.txt': ['pip install -r r.txt', 'pip install -qrr.txt', 'pip install --requirement=r.txt'],
  'pip install environment ./a': ['pip install -e a', 'pip install -e ./a'],
  'pip install temporary a': ['pip download -d out a', 'pip wheel a'],
  'uv install project': ['uv sync', 'uv lock', 'uv run pytest --with a', 'uv export'],
  'uv frozen project': ['uv sync --locked', 'uv run --frozen pytest'],
  'uv install project a': ['uv add --dev a', 'uv add a -m os_name==posix', 'uv --directory api add --group docs a'],
  'uv install environment a': ['uv pip install -p 3.12 a', 'uv pip sync a'],
  'uv install temporary a': ['uvx a b', 'uvx --from a b', 'uv tool run a', 'uv run --no-project --with a python'],
  'uv install temporary inline.py': ['uv run inline.py'],
  'uv install temporary # /// script\n# dependencies = ["rich"]\n# ///\n': [
    'uv run - < inline.py',
    'cat inline.py | uv run -',
  ],
  'uv install global a': ['uv tool install a'],
  'poetry install project a': ['poetry add -G dev a', 'poetry add --optional docs a', 'poetry add a --platform linux'],
  'uv install global a b': ['uv tool install --with-executables-from b a'],
  'bun install project': ['bun dedupe', 'bun patch a'],
  'bun update project': ['bun audit fix'],
  'poetry install global a': ['poetry self add a'],
  'pipx install global a': ['pipx install a', 'pipx inject tool a'],
  'pipx install temporary a': ['pipx run a b', 'pipx run --spec a b'],
  'uv build temporary': ['uv build', 'uv build -o out api', 'python -m build --installer uv'],
  'pip build temporary': ['python3 -m build', 'pyproject-build -w'],
  'poetry build temporary': ['poetry build', 'poetry publish --build'],
  'npm build temporary a/b': ['npm pack a/b', 'npm cache add a/b', 'npm diff --diff=a/b', 'npm publish a/b'],
  '': [
    'npm pack',
    'npm pack @s/a@1',
    'npm cache ls a/b',
    'uv format',
    'python -m build -n',
    './build',
    'npm test',
    'npm run install',
    'npm view a',
    'npm audit',
    'npm init -y',
    'npm i --help',
    'npm link --help',
    'npx tsc',
    'npx -p typescript tsc',
    'npx typescript@5.0.0',
    'npx --no a',
    'npx ./local.js',
    'npm exec',
    'pnpm test',
    'pnpm exec a',
    'pnpm -v',
    'yarn build',
    'yarn -v',
    'yarn run add a',
    'bun run build',
    'bun test',
    'bun audit',
    'bunx tsc',
    'bun src/main.ts',
    'pip list',
    'pip uninstall a',
    'uv venv',
    'uv run --no-sync pytest',
    'uv version',
    'uv lock --check',
    'poetry run pytest',
    'echo npm install a',
  ],
};

for (const [expected, commands] of Object.entries(SEEN)) {
  test(expected || 'no install', async () => {
    for (const command of commands) {
      const described = (await installsOf(command)).map(({ client, action, into, specs, files, script }) =>
        [client, action, into, ...specs, ...files, ...(script ? [script] : [])].join(' '),
      );
      assert.equal(described.join(' | '), expected, command);
    }
  });
}

test('ways to turn install scripts on and off', async () => {
  const on = [
    'npm i --ignore-scripts=false',
    'npm i --ignore-scripts false',
    'npm i --no-ignore-s',
    'npm i --ignore-sc=false',
    'npm_config_ignore_scripts=false npm ci',
    'npm i --dangerously-allow-all-scripts',
    'pnpm add a --allow-build=a',
    'bun add a --trust',
    'bun pm trust a',
    'YARN_ENABLE_SCRIPTS=1 yarn',
  ];
  const expected = [
    ...on.map((command) => [command, true] as const),
    ['npm i --ignore-scripts', false],
    ['npm rebuild app', undefined],
    ['npm i', undefined],
  ] as const;
  for (const [command, wanted] of expected)
    assert.deepEqual((await installsOf(command)).map(scriptsWanted), [wanted], command);
});
