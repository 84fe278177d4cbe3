// Installs the committed tree outside the checkout, and uses it as an ordinary user. Needs root, and the npm registry.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { after, it } from 'node:test';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { CLOSED_PORT } from '../support/fixture.ts';
import { endProcessesIn, until } from '../support/waiting.ts';

// Without --install-links, npm links a global git package to a clone that it then deletes.
const GLOBAL = ['--global', '--install-links'];
const NOBODY = { uid: 65534, gid: 65534 };
const SOMEBODY_ELSE = { uid: 65533, gid: 65533 };
const root = fs.mkdtempSync('/opt/parapet-test-');
fs.chmodSync(root, 0o755);
after(() => fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 }));

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
const clone = (name) => run(root, 'git', 'clone', '-q', INSTALL_ROOT, name) || `${root}/${name}`;
const payload = (cwd, command) =>
  JSON.stringify({ hook_event_name: 'PreToolUse', session_id: 's', cwd, tool_name: 'Bash', tool_input: { command } });

async function doesItsJob(bin) {
  const home = fs.mkdtempSync(`${root}/home-`);
  fs.chownSync(home, NOBODY.uid, NOBODY.gid);
  fs.chmodSync(home, 0o755);
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    PARAPET_SUPPLY_CHAIN_OSV_URL: CLOSED_PORT,
    npm_config_registry: CLOSED_PORT,
  };
  const use = (name, args, input = '') =>
    spawnSync(`${bin}/${name}`, args, { ...NOBODY, cwd: home, env, input, encoding: 'utf8' });
  try {
    assert.match(use('parapet-hook', ['claude'], payload(home, 'git push -f')).stdout, /"deny".*git\/force-push/);
    const { status, stdout, stderr } = use('parapet-hook', ['claude'], payload(home, 'git status'));
    assert.deepEqual([status, stdout, stderr], [0, '', '']);
    assert.equal(use('parapet', ['selftest']).status, 0);
    assert.match(use('parapet', ['log', '--jq', '.rule']).stdout, /git\/force-push/);
    await until(() => /is running/.test(use('parapet', ['engine', 'status']).stdout));
    assert.match(
      spawnSync('ls', [`${home}/.parapet`], { ...SOMEBODY_ELSE, encoding: 'utf8' }).stderr,
      /Permission denied/,
    );
    const folder = `${home}/.parapet/engine`;
    const address = fs.readdirSync(folder).find((name) => name.endsWith('.address'));
    const [, , , pid, , , calls] = fs.readFileSync(`${folder}/${address}`, 'utf8').split(' ');
    const openPipeAs = (user) =>
      spawnSync('sh', ['-c', ': <>"$0"', `/proc/${pid}/fd/${calls}`], { ...user, encoding: 'utf8' });
    assert.match(openPipeAs(SOMEBODY_ELSE).stderr, /Permission denied/);
    assert.equal(openPipeAs(NOBODY).status, 0);
  } finally {
    use('parapet', ['engine', 'stop']);
    endProcessesIn(home);
  }
}

it('works from the tarball', async () => {
  const source = clone('source');
  run(source, 'npm', 'ci', '--ignore-scripts');
  const [{ filename }] = JSON.parse(run(source, 'npm', 'pack', '--json', '--silent', '--ignore-scripts=false'));
  run(root, 'npm', 'install', '--global', '--ignore-scripts', '--prefix', `${root}/tarball`, `${source}/${filename}`);
  fs.rmSync(source, { recursive: true });
  await doesItsJob(`${root}/tarball/bin`);
});

for (const scripts of ['--ignore-scripts=false', '--ignore-scripts']) {
  for (const scope of [GLOBAL, []]) {
    it(`works from a git URL, with ${[scripts, ...scope].join(' ')}`, async () => {
      const prefix = fs.mkdtempSync(`${root}/git-`);
      fs.chmodSync(prefix, 0o755);
      run(
        prefix,
        'npm',
        'install',
        ...scope,
        scripts,
        '--prefix',
        prefix,
        `git+file://${clone(`origin${scripts}${scope.length}`)}`,
      );
      const bin = scope === GLOBAL ? `${prefix}/bin` : `${prefix}/node_modules/.bin`;
      // With scripts off, the first run by its owner builds it.
      assert.match(
        execFileSync(`${bin}/parapet`, ['--version'], {
          encoding: 'utf8',
          env: { PATH: process.env.PATH, HOME: prefix },
        }),
        /^\d+\.\d+/,
      );
      await doesItsJob(bin);
    });
  }
}

it('prepares a bare clone once, however many calls arrive first', async () => {
  const plugin = clone('plugin');
  const home = fs.mkdtempSync(`${root}/home-`);
  const settings = Object.fromEntries(
    ['userconfig', 'cache'].map((key) => [`npm_config_${key}`, run(root, 'npm', 'config', 'get', key)]),
  );
  const env = { ...process.env, ...settings, HOME: home, PARAPET_ENGINE: 'off' };
  const answers = [1, 2, 3, 4].map(async () => {
    const child = spawn(`${plugin}/bin/parapet-hook`, ['claude'], { env });
    child.stdin.end(payload(home, 'git status'));
    return (await once(child, 'close'))[0];
  });
  assert.deepEqual(await Promise.all(answers), [0, 0, 0, 0]);
  await doesItsJob(`${plugin}/bin`);
});
