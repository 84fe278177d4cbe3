import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { afterEach, beforeEach, it } from 'node:test';
import { GUARDS } from '../hooks/index.ts';
import { readFileLayer } from '../lib/policy/layer.ts';
import { loadPolicy } from '../lib/policy/load.ts';
import { settingsFor } from '../lib/policy/settings.ts';
import { policyTemplate } from '../lib/policy/template.ts';
import { createFixture } from './support/fixture.ts';

let world;
beforeEach(() => {
  world = createFixture();
});
afterEach(() => world.close());

const load = (env = {}) => loadPolicy({ ...world, state: `${world.home}/.parapet` }, env, GUARDS);
const user = (text) => world.write('~/.parapet/policy.json', text);

it('lets later layers win, key by key', () => {
  user('{"supplyChain":{"minAgeDays":3,"scannerPrefix":"none"},"allowedPrefixes":["/a"]}');
  world.write('.parapet.json', '{"supplyChain":{"minAgeDays":30}}');
  const { policy, sourceOf } = load({ PARAPET_ALLOWED_PREFIXES: '/b:/c', PARAPET_NETWORK_MODE: 'sandbox' });
  assert.deepEqual(
    [policy.supplyChain.minAgeDays, policy.supplyChain.scannerPrefix, policy.allowedPrefixes, policy.network.mode],
    [30, 'none', ['/b', '/c'], 'sandbox'],
  );
  assert.deepEqual(['network.mode', 'secrets.envFiles', 'supplyChain.minAgeDays'].map(sourceOf), [
    'PARAPET_NETWORK_MODE',
    'default',
    `${world.project}/.parapet.json`,
  ]);
});

it('lets a repo only tighten until its bytes are trusted', async () => {
  const loose =
    '{"guards":{"network-guard":"off"},"throwaway":["**"],"supplyChain":{"osvUrl":"http://127.0.0.1:1"},"holyFiles":["a"]}';
  const inForce = () =>
    (({ policy }) => [
      policy.guards['network-guard'],
      policy.throwaway,
      policy.supplyChain.osvUrl.endsWith(':1'),
      policy.holyFiles,
    ])(load());
  world.write('.parapet.json', loose);
  assert.deepEqual(inForce(), ['on', [], false, ['a']]);
  assert.match(load().loosened.join(), /would loosen guards.network-guard.*parapet trust/);
  assert.equal(world.cli(['trust']).status, 0);
  assert.deepEqual(inForce(), ['off', ['**'], true, ['a']]);
  assert.match((await world.start()).message, /\.parapet\.json loosens your policy: guards\.network-guard/);
  world.write('.parapet.json', `${loose} `);
  assert.deepEqual(inForce(), ['on', [], false, ['a']]);
});

it("treats variables from the project's host settings as the repo's", () => {
  const env = { PARAPET_SECRETS_ENV_FILES: 'allow' };
  assert.equal(load(env).policy.secrets.envFiles, 'allow');
  world.write('.claude/settings.json', JSON.stringify({ env }));
  assert.equal(load(env).policy.secrets.envFiles, 'block');
  world.cli(['trust']);
  assert.equal(load(env).policy.secrets.envFiles, 'allow');
});

it('reads comments, trailing commas, a BOM and CRLF', () => {
  user('\ufeff// mine\r\n{\r\n  "throwaway": ["out",], /* built */\r\n}\r\n');
  assert.deepEqual([load().problems, load().policy.throwaway], [[], ['out']]);
});

it('reports a mistake with its file, line and nearest spelling', () => {
  for (const [text, expected] of [
    ['{"zzzzzz": {}}', /"zzzzzz" is not a key\. `parapet policy explain` lists/],
    ['{\n"gaurds": {}}', /policy\.json:2: "gaurds" is not a key\. Did you mean guards/],
    ['{"network":\n\n{"mode":"sandbx"}}', /policy\.json:3: "network\.mode" must be .*Did you mean sandbox/],
    ['{"rules":{"git/force-push":"off"}}', /must be "deny"/],
    ['{"throwaway":[\n1]}', /policy\.json:2: /],
    ['{"version":2}', /version 1 only/],
    ['{\n"a" 1}', /policy\.json:2: This is not valid JSON/],
    ['[]', /must be an object/],
    ['', /is empty/],
  ]) {
    user(text);
    assert.match(load().problems.join(), expected);
  }
  assert.match(load({ PARAPET_NETWORK_MOD: 'off' }).problems.join(), /Did you mean PARAPET_NETWORK_MODE/);
});

it('keeps the last good policy under a broken file, which can only tighten', () => {
  user('{"allowedPrefixes":[],"throwaway":["out"]}');
  load();
  user('{"guards":{"secrets-guard":"off"},"holyFiles":["x"],"oops":1}');
  const { policy } = load();
  assert.deepEqual(
    [policy.allowedPrefixes, policy.throwaway, policy.guards['secrets-guard'], policy.holyFiles],
    [[], ['out'], 'on', ['x']],
  );
});

it('writes a template that is valid with and without its comment marks, never over a policy', () => {
  const settings = settingsFor(GUARDS);
  const template = policyTemplate(settings);
  assert.deepEqual(readFileLayer('t', template, settings), { entries: [], problems: [] });
  const { entries, problems } = readFileLayer('t', template.replace(/\/\/ (?="[\w/-]+":)/g, ''), settings);
  assert.deepEqual([problems, entries.length > 25], [[], true]);
  const path = user('{} // mine');
  assert.equal(world.cli(['init']).status, 0);
  assert.equal(fs.readFileSync(path, 'utf8'), '{} // mine');
  assert.ok(!fs.existsSync(`${world.home}/.npmrc`), 'no consent was given');
  fs.rmSync(path);
  assert.deepEqual(
    JSON.parse(world.cli(['init', '--yes', '--json']).stdout).map(({ state }) => state),
    ['done', 'done', 'done'],
  );
  assert.equal(fs.readFileSync(path, 'utf8'), template);
});
