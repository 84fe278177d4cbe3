import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { HOST_NAMES } from '../lib/hosts/files.ts';
import { listedByCodex } from '../lib/wiring/codex-trust.ts';
import { addDenyRules, denyRules } from '../lib/wiring/deny-rules.ts';
import { LAUNCHER, wiringFile } from '../lib/wiring/entries.ts';
import { Draft, turnOff, turnOn, uninstall } from '../lib/wiring/index.ts';
import { hostProblems, hostStatus } from '../lib/wiring/status.ts';

function scratch(t, files = {}, env = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'wiring-')));
  t?.after(() => fs.rmSync(home, { recursive: true }));
  const where = { home, project: join(home, 'project'), env: { PATH: join(home, 'bin'), ...env } };
  const write = (path, text) => {
    fs.mkdirSync(dirname(join(home, path)), { recursive: true });
    fs.writeFileSync(join(home, path), text);
  };
  for (const [path, text] of Object.entries(files)) write(path, text);
  const read = (path) => fs.readFileSync(join(home, path), 'utf8');
  return {
    where,
    write,
    read,
    change: (path, from, to) => write(path, read(path).replaceAll(from, to)),
    step(edit, host) {
      const draft = new Draft(where);
      edit(host, draft);
      draft.apply();
      return draft;
    },
    everything: () =>
      Object.fromEntries(
        fs
          .readdirSync(home, { recursive: true })
          .filter((path) => !path.startsWith('.parapet'))
          .map((path) => [path, fs.statSync(join(home, path)).isFile() ? read(path) : 'folder']),
      ),
  };
}

const RULES = ['Read(~/.netrc)', 'Read(**/.env)'];
const withRules = (host, draft) => {
  turnOn(host, draft);
  addDenyRules(draft, RULES);
};
const MINE = '{ "hooks": [{ "type": "command", "command": "my-hook" }] }';
const SETTINGS = '.claude/settings.json';

for (const host of HOST_NAMES) {
  test(`${host}: install, off, on and uninstall can each be repeated, and leave nothing behind`, async (t) => {
    const { where, step, everything } = scratch(t);
    const states = [
      [turnOn, 'on'],
      [turnOff, 'off'],
      [turnOn, 'on'],
      [uninstall, 'not installed'],
    ];
    for (const [edit, state] of states) {
      assert.notDeepEqual(step(edit, host).changes, []);
      assert.deepEqual(step(edit, host).changes, []);
      assert.equal(hostStatus(host, where).state, state);
      assert.deepEqual(await hostProblems(host, where), []);
    }
    assert.deepEqual(everything(), {});
  });

  test(`${host}: hooks that start a launcher that is gone are reported, and install mends them`, async (t) => {
    const { where, step, change, everything } = scratch(t);
    step(turnOn, host);
    const sound = everything();
    change(wiringFile(host, where).slice(where.home.length), LAUNCHER, '/moved/bin/parapet-hook');
    assert.match((await hostProblems(host, where))[0], /\/moved\/bin\/parapet-hook, which is missing.*parapet install/);
    step(turnOn, host);
    assert.deepEqual(everything(), sound);
  });
}

const SAVED = {
  blank: '',
  'an empty object': '{}',
  'an open empty object': '{\n\n}\n',
  'only a comment': '{\n  // nothing yet\n}\n',
  minified: '{"model":"x","hooks":{"Stop":[]}}',
  'empty lists': '{\n  "hooks": { "PreToolUse": [ ] },\n  "permissions": { "deny": [] }\n}\n',
  'tabs, CRLF and a BOM': `\uFEFF{\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t${MINE}\r\n\t\t]\r\n\t}\r\n}\r\n`,
  'trailing commas': `{\n  "hooks": {\n    "PreToolUse": [\n      ${MINE},\n    ],\n  },\n}`,
  comments: `// mine\n{\n  "model": "é", // why  \n  "hooks": {\n    "PreToolUse": [${MINE} /* a */] // b\n    // c\n  }\n}\n`,
  'a rule of its own': '{\n    "permissions": {\n        "deny": ["Read(~/.netrc)"]\n    }\n}\n',
};
for (const [name, text] of Object.entries(SAVED)) {
  test(`settings with ${name} keep every character, and come back exactly`, (t) => {
    const { step, read } = scratch(t, { [SETTINGS]: text });
    step(withRules, 'claude');
    const installed = read(SETTINGS);
    const errors = [];
    const { hooks, permissions } = parseJsonc(installed.replace('\uFEFF', ''), errors, { allowTrailingComma: true });
    assert.deepEqual(errors, []);
    assert.equal(hooks.PreToolUse.at(-1).hooks[0].command, `${LAUNCHER} claude || exit 2`);
    assert.deepEqual(permissions.deny.toSorted(), RULES.toSorted());
    let at = 0;
    for (const character of text) {
      at = installed.indexOf(character, at) + 1;
      assert.ok(at > 0);
    }
    if (text.includes('\r\n')) assert.doesNotMatch(installed, /[^\r]\n/);
    step(uninstall, 'claude');
    assert.equal(read(SETTINGS), text);
  });
}

test('any spacing and comments between the tokens survive an install and an uninstall', async () => {
  const tokens = `{ "a" : [ 1 ] , "hooks" : { "PreToolUse" : [ ${MINE} ] , "SessionStart" : [ ] } }`.split(' ');
  const gap = fc.constantFrom('', ' ', '\n', '\n\n  ', ' \n\t', ' // c\n', '/* , */', '\r\n');
  const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
  const holds = (between) => {
    const text = tokens.map((token, index) => token + between[index]).join('');
    const { step, read, where } = scratch(undefined, { [SETTINGS]: text });
    try {
      step(withRules, 'claude');
      assert.equal(hostStatus('claude', where).state, 'on');
      step(uninstall, 'claude');
      assert.equal(read(SETTINGS), text);
    } finally {
      fs.rmSync(where.home, { recursive: true });
    }
  };
  await fc.assert(fc.property(gaps, holds), { seed: 6, numRuns: 60 });
});

test('what the user added after the install stays', (t) => {
  const { step, read, write } = scratch(t);
  step(withRules, 'claude');
  const settings = JSON.parse(read(SETTINGS));
  settings.hooks.PreToolUse[0].hooks.push({ type: 'command', command: 'audit parapet-hook claude' });
  settings.permissions.deny.push('Bash(curl *)');
  write(SETTINGS, JSON.stringify(settings));
  step(uninstall, 'claude');
  assert.deepEqual(JSON.parse(read(SETTINGS)), {
    hooks: { PreToolUse: [{ hooks: [{ type: 'command', command: 'audit parapet-hook claude' }] }] },
    permissions: { deny: ['Bash(curl *)'] },
  });
});

test('a linked settings file stays a link, and keeps its mode', (t) => {
  const { step, read, where } = scratch(t, { 'dotfiles/claude.json': '{}\n', '.claude/other': '' });
  fs.chmodSync(join(where.home, 'dotfiles/claude.json'), 0o664);
  fs.symlinkSync('../dotfiles/claude.json', join(where.home, SETTINGS));
  step(turnOn, 'claude');
  assert.match(read('dotfiles/claude.json'), /parapet-hook/);
  assert.equal(fs.statSync(join(where.home, SETTINGS)).mode & 0o777, 0o664);
});

const REFUSED = [
  ['claude', SETTINGS, '{\n"a": 1\n"b": 2}', /line 3 is not valid JSON/],
  ['claude', SETTINGS, '[]', /does not hold a JSON object/],
  ['claude', SETTINGS, '{"hooks": []}', /"hooks" is not an object/],
  ['claude', SETTINGS, '{"hooks": {}, "hooks": {}}', /the key "hooks" twice/],
  ['claude', SETTINGS, Buffer.from('\uFEFF{}', 'utf16le'), /utf-8/],
  ['codex', '.codex/config.toml', 'model = \n', /line 1 is not valid TOML/],
  ['pi', '.pi/agent/extensions/parapet.ts', 'export default () => {};', /Parapet did not write it/],
];
for (const [host, path, text, reason] of REFUSED) {
  test(`nothing is written when ${reason.source}`, (t) => {
    const { step, everything } = scratch(t, { [path]: text });
    const before = everything();
    assert.throws(() => step(turnOn, host), reason);
    assert.deepEqual(everything(), before);
  });
}

test("Codex: the user's trusted hooks stay trusted when Parapet's are removed from before them", (t) => {
  const { step, read, write, where } = scratch(t, { '.codex/config.toml': '# mine\nmodel = "m"' });
  step(turnOn, 'codex');
  const { hooks } = JSON.parse(read('.codex/hooks.json'));
  hooks.PreToolUse.push(JSON.parse(MINE));
  write('.codex/hooks.json', JSON.stringify({ hooks }));
  const key = (index) => `${where.home}/.codex/hooks.json:pre_tool_use:${index}:0`;
  write('.codex/config.toml', `${read('.codex/config.toml')}\n[hooks.state."${key(1)}"]\ntrusted_hash = "mine"\n`);
  step(uninstall, 'codex');
  assert.equal(
    JSON.stringify(parseToml(read('.codex/config.toml')).hooks.state),
    `{"${key(0)}":{"trusted_hash":"mine"}}`,
  );
});

for (const text of ['', 'a = 1', 'a = 1\n', 'a = 1\n\n', '\uFEFFa = 1\r\n', '[features]\nx = true # why\n# end']) {
  test(`Codex: the config ${JSON.stringify(text)} comes back exactly`, (t) => {
    const { step, read } = scratch(t, { '.codex/config.toml': text });
    step(turnOn, 'codex');
    assert.equal(Object.keys(parseToml(read('.codex/config.toml').replace('\uFEFF', '')).hooks.state).length, 3);
    step(uninstall, 'codex');
    assert.equal(read('.codex/config.toml'), text);
  });
}

const SILENCED = [
  ['codex', ({ change }) => change('.codex/config.toml', 'sha256:', 'sha256:0'), /untrusted or disabled/],
  ['codex', ({ change }) => change('.codex/config.toml', 'trusted_', 'enabled = false\ntrusted_'), /or disabled/],
  ['codex', ({ write }) => write('project/.codex/config.toml', '[features]\nhooks = false'), /features\.hooks/],
  ['claude', ({ write }) => write('project/.claude/settings.local.json', '{"disableAllHooks":true}'), /disableAll/],
  ['claude', ({ change }) => change(SETTINGS, '"PreToolUse"', '"Stop"'), /incomplete/],
  ['copilot', ({ write }) => write('project/.claude/settings.json', '{"disableAllHooks":true}'), /disableAll/],
  ['gemini', ({ write }) => write('project/.gemini/settings.json', '{"hooksConfig":{"enabled":false}}'), /enabled/],
  ['gemini', ({ write }) => write('.gemini/trustedFolders.json', '{"/":"DO_NOT_TRUST"}'), /does not trust/],
  ['grok', ({ write }) => write('.grok/disabled-hooks', 'global/parapet:pre_tool_use[0].hooks[0]\n'), /disabled-/],
  ['pi', ({ write }) => write('.pi/agent/settings.json', '{"extensions":["-extensions/parapet.ts"]}'), /extensions/],
  ['opencode', ({ where }) => Object.assign(where.env, { OPENCODE_PURE: '1' }), /OPENCODE_PURE/],
];
for (const [host, silence, problem] of SILENCED) {
  test(`${host}: wired but silenced is a problem (${problem.source})`, async (t) => {
    const world = scratch(t);
    world.step(turnOn, host);
    silence(world);
    assert.match((await hostProblems(host, world.where)).join(), problem);
  });
}

test('with the plugin installed, no hooks are added, and off and on switch the plugin', (t) => {
  const text = '{ "enabledPlugins": { "parapet@parapet": true } }';
  const { step, read, where } = scratch(t, { [SETTINGS]: text });
  assert.deepEqual(step(turnOn, 'claude').changes, []);
  step(turnOff, 'claude');
  assert.equal(read(SETTINGS), text.replace('true', 'false'));
  assert.equal(hostStatus('claude', where).state, 'off');
  step(turnOn, 'claude');
  assert.equal(read(SETTINGS), text);
  assert.match(step(uninstall, 'claude').notes[0], /claude plugin uninstall parapet@parapet/);
});

test("a host's folder is the one that its variable names", (t) => {
  const { step, where, read } = scratch(t);
  where.env.COPILOT_HOME = join(where.home, 'elsewhere');
  step(turnOn, 'copilot');
  assert.equal(JSON.parse(read('elsewhere/hooks/parapet.json')).version, 1);
});

test('deny rules cover the credentials that exist, and follow the policy', (t) => {
  const { where } = scratch(t, { '.netrc': '' });
  const rulesFor = (envFiles, credentials) =>
    denyRules(new Draft(where), { secrets: { envFiles, categories: { credentials } } });
  const rules = rulesFor('block', true);
  assert.deepEqual(
    ['Read(~/.netrc)', 'Read(**/.env)', 'Read(~/.pypirc)'].map((rule) => rules.includes(rule)),
    [true, true, false],
  );
  assert.deepEqual(rulesFor('project', false), []);
});

test('Gemini: a trusted project inside a distrusted folder is no problem', async (t) => {
  const { step, write, where } = scratch(t);
  step(turnOn, 'gemini');
  write('.gemini/trustedFolders.json', JSON.stringify({ [where.project]: 'TRUST_FOLDER', '/': 'DO_NOT_TRUST' }));
  assert.deepEqual(await hostProblems('gemini', where), []);
});

test('Codex: trust is recorded under the path that Codex uses', (t) => {
  const { step, read, where } = scratch(t, { '.codex/config.toml': '' });
  const link = join(where.home, 'link');
  fs.symlinkSync('.', link);
  for (const [env, folder] of [
    [{ HOME: link }, link],
    [{ CODEX_HOME: `${link}/.codex/` }, where.home],
  ]) {
    Object.assign(where.env, env);
    step(turnOn, 'codex');
    assert.ok(read('.codex/config.toml').includes(`"${folder}/.codex/hooks.json:pre_tool_use:0:0"`));
    step(uninstall, 'codex');
  }
});

test('asking a Codex that is not installed leaves no timer to keep the process alive', async (t) => {
  const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length;
  const before = timers();
  assert.equal(await listedByCodex(scratch(t).where), undefined);
  assert.equal(timers(), before);
});
