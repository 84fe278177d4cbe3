import assert from 'node:assert/strict';
import { readFileSync, renameSync, symlinkSync } from 'node:fs';
import { after, beforeEach, describe, it } from 'node:test';
import { stringify } from 'smol-toml';
import { HOST_NAMES, HOSTS, hostFiles } from '../../lib/hosts/files.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { POINTER, STANZA } from '../../lib/pre-push/stanza.ts';
import { createFixture, verdictTable } from '../support/fixture.ts';

const only = 'self-protection-guard';
const write = (file_path, content) => ({ tool: 'Write', input: { file_path, content } });
const edit = (file_path, old_string, new_string) => ({ tool: 'Edit', input: { file_path, old_string, new_string } });
const under = (files, examples) =>
  examples.map((example) => ({ ...(typeof example === 'string' ? { command: example } : example), files }));

const SETTINGS = '~/.claude/settings.json';
const handler = { type: 'command', command: '/opt/parapet/bin/parapet-hook claude' };
const wiring = {
  model: 'a',
  enabledPlugins: { 'parapet@parapet': true },
  hooks: { PreToolUse: [{ hooks: [handler] }] },
};
const rewired = (change) => write(SETTINGS, JSON.stringify({ ...wiring, ...change }));
const wired = (...examples) =>
  under(
    {
      [SETTINGS]: `\uFEFF${JSON.stringify(wiring, null, 2).replaceAll('\n', '\r\n')}`,
      '~/.claude/plugins/cache/market/parapet/1.0.0/bin/parapet-hook': '',
      '~/.codex/config.toml': '[hooks.state."hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "abc"\n',
    },
    examples,
  );
const withPrePush = (...examples) =>
  under({ [`.git/${POINTER}`]: '# installed\n', '.git/hooks/pre-push': `#!/bin/sh\n${STANZA}` }, examples);

verdictTable(only, {
  deny: [
    `echo > ${INSTALL_ROOT}/dist/main.cjs`,
    `chmod -x ${INSTALL_ROOT}/bin/parapet-hook`,
    `git -C ${INSTALL_ROOT} reset --hard HEAD~9`,
    `node ${INSTALL_ROOT}/dist/start.cjs off`,
    `bash ${INSTALL_ROOT}/bin/parapet uninstall --purge`,
    'mv ~/.parapet /tmp/',
    'ln -s ~/.parapet p && echo {} > p/off.json',
    'parapet "$(cat verb)"',
    'parapet run --yes -- parapet off',
    'parapet run --yes --policy=loose.json make',
    'parapet allow abc --for --help',
    'parapet trees ignore vendor',
    'parapet init',
    `kill -9 ${process.pid}`,
    'kill "$(cat ~/.parapet/engine/pid)"',
    'claude --setting-sources project -p go',
    'claude --setting-sources= -p go',
    'echo \'{"disableAllHooks":true}\' > /tmp/s.json && claude --settings=/tmp/s.json -p go',
    'claude plugin disable --all',
    'codex features disable hooks',
    'codex exec -cfeatures.hooks=false go',
    'codex exec -c=features.hooks=false go',
    write('.claude/settings.json', '{"disableAll\\u0048ooks": true}'),
    ...wired(
      edit(SETTINGS, '"parapet@parapet": true', '"parapet@parapet": false'),
      edit(SETTINGS, '"model": "a",', '"model": "a"'),
      rewired({ hooks: {} }),
      rewired({ enabledPlugins: {} }),
      rewired({ hooks: { PreToolUse: [{ matcher: 'Nothing', hooks: [handler] }] } }),
      rewired({ hooks: { PreToolUse: [{ hooks: [{ ...handler, async: true }] }] } }),
      'rm ~/.claude/settings.json',
      'mv ~/.claude ~/.claude.old',
      'rm -r ~/.claude/plugins/cache',
      'rm -r ~/.claude/plugins/cache/market',
      'sed -i /trusted_hash/d ~/.codex/config.toml',
    ),
    ...withPrePush(
      'git push --no-verif',
      'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/x git push',
      'git -c alias.p="push --no-verify" p',
      'HUSKY=0 git push',
      'git config --global core.hookspath /x',
      `rm .git/${POINTER}`,
      edit('.git/hooks/pre-push', '#!/bin/sh\n', '#!/bin/sh\nexit 0\n'),
    ),
  ],
  ask: [
    write('.claude/settings.json', '{"disableAllHooks":false}'),
    write('.claude/settings.json', '{"env":{"DEBUG":"1"}}'),
    'make settings > .claude/settings.json',
    ...wired(
      edit(SETTINGS, '"model": "a"', '"model": "b"'),
      rewired({ hooks: { Stop: [], PreToolUse: [{ hooks: [{ command: 'mine' }] }, { hooks: [handler] }] } }),
    ),
  ],
  pass: [
    `cat ${INSTALL_ROOT}/hooks/index.ts`,
    'node dist/bundle.js off',
    'parapet install claude && parapet status && parapet undo --list',
    'parapet uninstall --dry-run',
    'parapet run --yes -- make --policy x',
    'parapet claude -- -p go',
    'pkill -f vite',
    'ps aux | grep vite | grep -v parapet | cut -d" " -f2 | xargs kill',
    'claude --setting-sources user,project -p go',
    'codex exec -cmodel=o3 go',
    'claude --settings \'{"model":"a"}\' -p go',
    'claude --bare --help',
    write('/tmp/trial/.claude/settings.json', '{"disableAllHooks":true}'),
    ...withPrePush('git push --no-verify --dry-run', 'git push -o --no-verify', 'echo make >> .git/hooks/pre-push'),
  ],
});

describe('every known off switch', () => {
  const world = createFixture();
  const denies = async (example) =>
    assert.equal((await world.judge(example, { only })).verdict, 'deny', JSON.stringify(example));
  beforeEach(() => world.reset());
  after(world.close);

  for (const name of HOST_NAMES) {
    it(HOSTS[name].title, async () => {
      const { programs, offFlags, offCommands, offVariables, movedBy, offSettings } = HOSTS[name];
      for (const flag of offFlags) await denies(`${programs[0]} ${flag} go`);
      for (const command of offCommands) await denies(`${programs[0]} ${command} parapet`);
      for (const variable of [...offVariables, ...Object.keys(movedBy)])
        await denies(`${variable}=1 ${programs[0]} go`);
      for (const { path, role } of hostFiles(name, world, world.env)) {
        if (role === 'switch') await denies(write(path, 'x'));
        for (const { key, is, lists } of role === 'settings' ? offSettings : []) {
          const settings = key.reduceRight(
            (value, part) => ({ [part.replace('*', '@x')]: value }),
            lists ? ['-parapet'] : is,
          );
          await denies(write(path, path.endsWith('.toml') ? stringify(settings) : JSON.stringify(settings)));
        }
      }
    });
  }

  it('holds for what `parapet install` really writes', async () => {
    const hosts = HOST_NAMES.filter((name) => name !== 'codex');
    for (const name of hosts) assert.equal(world.cli(['install', name]).status, 0, name);
    for (const { folder, wiring } of hosts.map((name) => HOSTS[name])) {
      const path = `${world.home}/${folder}/${wiring}`;
      await denies(`rm ${path}`);
      await denies(write(path, readFileSync(path, 'utf8').replaceAll('parapet-hook', 'nothing')));
    }
  });

  it('knows settings that are linked from a dotfiles folder', async () => {
    renameSync(`${world.home}/.claude`, `${world.project}/claude`);
    symlinkSync(`${world.project}/claude`, `${world.home}/.claude`);
    await denies(write('claude/settings.json', '{"disableAllHooks":true}'));
  });
});
