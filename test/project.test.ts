// The shape of the project: imports, generated files, and documents that must match the code.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { after, it } from 'node:test';
import { GUARDS } from '../hooks/index.ts';
import { canariesOf } from '../lib/canary/canaries.ts';
import { isGate } from '../lib/guard.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { GUARD_LAYERS } from '../lib/policy/guard-names.ts';
import { readFileLayer } from '../lib/policy/layer.ts';
import { settingsFor } from '../lib/policy/settings.ts';
import { GENERATED } from '../scripts/generated.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);

const read = (path) => fs.readFileSync(join(INSTALL_ROOT, path), 'utf8');
const filesIn = (folder, ending) =>
  fs
    .readdirSync(join(INSTALL_ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => `${folder}/${name}`);
const pages = [...filesIn('docs', '.md'), ...fs.readdirSync(INSTALL_ROOT).filter((name) => name.endsWith('.md'))];
const imports = ['lib', 'hooks', 'security']
  .flatMap((folder) => filesIn(folder, '.ts'))
  .flatMap((file) =>
    [...read(file).matchAll(/^(?:import|export) (type )?[^;=]*?from '([^']+)'|\bimport\('([^']+)'/gm)].map(
      ([, type, named, lazy]) => {
        const target = named ?? lazy;
        return { file, type: Boolean(type), target: target.startsWith('.') ? join(dirname(file), target) : target };
      },
    ),
  );
const breaking = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} -> ${target}`);

it('imports only downwards', () => {
  const guardOf = (path) => /^hooks\/([\w-]+)/.exec(path)?.[1];
  assert.ok(imports.length > 500);
  assert.deepEqual(
    breaking(
      ({ file, target }) =>
        guardOf(target) && guardOf(target) !== guardOf(file) && !['index', 'main'].includes(guardOf(file)),
    ),
    [],
  );
  assert.deepEqual(
    breaking(
      ({ file, target }) =>
        file.startsWith('lib/shell/') && /^lib\/(?:effects|verdict|hosts|policy|engine|cli)\//.test(target),
    ),
    [],
  );
  assert.deepEqual(
    breaking(
      ({ file, target }) =>
        file.startsWith('lib/effects/') && /^lib\/(?:verdict|hosts|policy|engine|cli)\//.test(target),
    ),
    [],
  );
  assert.deepEqual(
    breaking(({ file, target }) => file.startsWith('hooks/') && target.startsWith('lib/cli/')),
    [],
  );
  assert.deepEqual(
    breaking(({ target }) => target === 'mvdan-sh'),
    ['lib/shell/mvdan.ts -> mvdan-sh'],
  );
});

it('has the layers that BUILD-ORDER.md states, and a file for each guard', () => {
  const stated = [...read('BUILD-ORDER.md').matchAll(/^\| ([1-4]) [^|]*\|([^|]*)\|/gm)].map(([, layer, names]) => [
    layer,
    names.match(/(?<=`)[a-z-]+(?=`)/g),
  ]);
  assert.deepEqual(Object.fromEntries(stated), GUARD_LAYERS);
  const files = fs
    .readdirSync(join(INSTALL_ROOT, 'hooks'))
    .filter((name) => name.endsWith('.ts') && !['index.ts', 'main.ts'].includes(name));
  assert.deepEqual(files.sort(), GUARDS.map(({ name }) => `${name}.ts`).sort());
  const layers = GUARDS.map(({ name }) =>
    Number(Object.keys(GUARD_LAYERS).find((layer) => GUARD_LAYERS[layer].includes(name))),
  );
  assert.deepEqual(layers, layers.toSorted());
});

it("states each guard's posture in SECURITY.md", () => {
  for (const { name, posture } of GUARDS)
    assert.match(read('SECURITY.md'), new RegExp(`^\\| ${posture} \\|.*\`${name}\``, 'm'));
});

for (const [path, text] of Object.entries(GENERATED))
  it(`has ${path} up to date (npm run generate)`, () => assert.ok(read(path) === text));

for (const guard of GUARDS) {
  it(`runs hooks/${guard.name}.ts alone`, () => {
    const alone = (host, payload) => {
      const options = { cwd: INSTALL_ROOT, env: world.env, input: JSON.stringify(payload), encoding: 'utf8' };
      const { status, stdout, stderr } = spawnSync(
        process.execPath,
        ['--import', 'tsx', `hooks/${guard.name}.ts`, host],
        options,
      );
      assert.equal(status, 0, stderr);
      return stdout;
    };
    for (const { stops, expected } of isGate(guard) ? canariesOf(guard) : []) {
      assert.equal(JSON.parse(alone('canary', { guard: guard.name, stops })).verdict, expected);
    }
    assert.equal(
      alone('claude', world.payloadOf('git push -f')).includes('"deny"'),
      guard.name === 'bash-destructive-guard',
    );
  });
}

it('links only to pages and headings that exist', () => {
  for (const page of pages) {
    for (const [, target, heading] of read(page).matchAll(/\]\((?!https?:)([^)#]+)(?:#([\w-]+))?\)/g)) {
      const path = relative(INSTALL_ROOT, join(INSTALL_ROOT, dirname(page), target));
      assert.ok(fs.existsSync(join(INSTALL_ROOT, path)), `${page} -> ${target}`);
      if (heading)
        assert.match(
          read(path),
          new RegExp(`^#+ ${heading.replaceAll('-', '.')}$`, 'im'),
          `${page} -> ${target}#${heading}`,
        );
    }
  }
});

it('shows only valid policies', () => {
  const policies = pages.flatMap((page) =>
    [...read(page).matchAll(/```jsonc\n(.*?)```/gs)].map(([, text]) => readFileLayer(page, text, settingsFor(GUARDS))),
  );
  assert.ok(policies.length > 0);
  assert.deepEqual(
    policies.flatMap(({ problems }) => problems),
    [],
  );
});

it('shows real transcripts of `parapet explain`', () => {
  const transcripts = pages.flatMap((page) => [
    ...read(page).matchAll(/^\$ parapet explain '(.*)'\n([^$]*?)(?=^\$ |^```)/gm),
  ]);
  assert.ok(transcripts.length > 0);
  const unwrapped = (text) => text.replace(/\s+/g, ' ').trim();
  world.reset(['dirty']);
  for (const [, command, shown] of transcripts)
    assert.equal(unwrapped(world.cli(['explain', command]).stdout), unwrapped(shown));
});
