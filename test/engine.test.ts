// The launcher and the engine, as real processes, with things going wrong.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { connect, createServer } from 'node:net';
import { afterEach, beforeEach, it } from 'node:test';
import { addressPath, readAddress } from '../lib/engine/address.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { createFixture } from './support/fixture.ts';
import { endProcessesIn, until } from './support/waiting.ts';

let world;
beforeEach(() => {
  world = createFixture();
});
afterEach(() => world.close());

const state = () => `${world.home}/.parapet`;
const address = () => readAddress(addressPath(state()));
const addressWords = () => fs.readFileSync(addressPath(state()), 'utf8').split(' ');
const ON_LINUX = { skip: process.platform !== 'linux' };
const verdictOf = ({ status, stdout }) =>
  status === 2
    ? 'deny'
    : status === 0
      ? (JSON.parse(stdout || '{}').hookSpecificOutput?.permissionDecision ?? 'pass')
      : `exit ${status}`;
const ask = (example, options?) => verdictOf(world.hook(world.payloadOf(example), options));
const judgesRightly = (options?) =>
  assert.deepEqual([ask('git push -f', options), ask('git status', options)], ['deny', 'pass']);
/** With no Node to fall back on, only the engine can answer. */
const ENGINE_ONLY = { env: { PATH: '/nonexistent' } };

async function started(launcher?) {
  const old = address()?.pid;
  await askLater('true', launcher);
  await until(() => address() && address().pid !== old);
  return address();
}

async function askLater(example, launcher = `${INSTALL_ROOT}/bin/parapet-hook`, options = {}) {
  const child = spawn(launcher, ['claude'], { cwd: world.project, env: world.env, ...options });
  let stdout = '';
  child.stdout.on('data', (text) => (stdout += text));
  child.stdin.end(JSON.stringify(world.payloadOf(example)));
  const [status] = await once(child, 'close');
  return verdictOf({ status, stdout });
}

function isAlive(pid) {
  try {
    return (
      process.kill(pid, 0) &&
      !/\) Z /.test(fs.existsSync('/proc/self') ? fs.readFileSync(`/proc/${pid}/stat`, 'utf8') : '')
    );
  } catch {
    return false;
  }
}

async function killed() {
  const { pid } = await started();
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid));
}

/** Its first run leaves the marker, and lasts until the marker is written to. */
function withSlowGit() {
  const marker = `${world.home}/asked`;
  const wait = `: >"${marker}"; until [ -s "${marker}" ]; do sleep 0.05; done; : >"${marker}-done"`;
  const script = `#!/bin/sh\n[ -e "${marker}" ] || { ${wait}; }\nPATH="${world.env.PATH}" exec git "$@"\n`;
  world.write('~/slow/git', script, 0o755);
  return { marker, env: { ...world.env, PATH: `${world.home}/slow:${world.env.PATH}` } };
}

function copyOfInstall(name) {
  const root = `${world.root}/${name}`;
  for (const folder of ['bin', 'dist'])
    fs.cpSync(`${INSTALL_ROOT}/${folder}`, `${root}/${folder}`, { recursive: true });
  return root;
}

function upgrade(root) {
  const code = fs.readFileSync(`${root}/dist/main.cjs`, 'utf8');
  fs.writeFileSync(
    `${root}/dist/main.cjs`,
    code.replace('id:"git/force-with-lease",verdict:"ask"', 'id:"git/force-with-lease",verdict:"deny"'),
  );
}

it('starts on demand, answers without Node on PATH, and stops when told', async () => {
  const { pid } = await started();
  judgesRightly(ENGINE_ONLY);
  assert.match(world.cli(['engine', 'stop']).stdout, /Stopped 1 engine/);
  await until(() => !isAlive(pid));
  const { status, stderr } = world.hook(world.payloadOf('ls'), ENGINE_ONLY);
  assert.equal(status, 2);
  assert.match(stderr, /Install Node 26/);
});

it('denies on an older Node, and names the one that it found', () => {
  const older = `data:text/javascript,Object.defineProperty(process.versions,"node",{value:"24.9.0"})`;
  world.write('~/older/node', `#!/bin/sh\nexec '${process.execPath}' --import '${older}' "$@"\n`, 0o755);
  const { status, stderr } = world.hook(world.payloadOf('ls'), { env: { PATH: `${world.home}/older` } });
  assert.equal(status, 2);
  assert.match(stderr, /is Node 24\.9\.0.*Install Node 26/);
});

it('starts none with PARAPET_ENGINE=off', () => {
  judgesRightly({ env: { PARAPET_ENGINE: 'off' } });
  assert.ok(!fs.existsSync(`${state()}/engine`));
});

it('starts one-shot calls from a snapshot, but never from one of other code', () => {
  const root = copyOfInstall('snapshot');
  const call = (example = 'git push --force-with-lease', input = JSON.stringify(world.payloadOf(example))) =>
    verdictOf(
      spawnSync(`${root}/bin/parapet-hook`, ['claude'], {
        input,
        env: { ...world.env, PARAPET_ENGINE: 'off' },
        encoding: 'utf8',
      }),
    );
  assert.deepEqual([call(), call()], ['ask', 'ask']);
  const start = fs.readFileSync(`${root}/dist/start.cjs`);
  fs.writeFileSync(`${root}/dist/start.cjs`, 'process.exit(2)');
  assert.equal(call(), 'ask');
  fs.writeFileSync(`${root}/dist/start.cjs`, start);
  assert.equal(call({ tool: 'Read', input: { file_path: '~/.ssh/id_rsa' } }), 'deny');
  fs.writeFileSync(`${root}/dist/start.cjs`, 'process.exit(2)');
  assert.equal(call({ tool: 'Read', input: { file_path: 'README.md' } }), 'pass');
  // A shell call that the launcher takes for a file call.
  const disguised = JSON.stringify(world.payloadOf('git push --force-with-lease')).replace('command', '\\u0063ommand');
  assert.equal(call(undefined, disguised), 'ask');
  fs.writeFileSync(`${root}/dist/start.cjs`, start);
  upgrade(root);
  assert.equal(call(), 'deny');
});

it("judges by the caller's environment and the files as they are now", async () => {
  await started();
  const odd = '/tmp/a "b" $c `d` \\ é\n\t日本';
  // The long one is too large for the pipes.
  for (const command of ['rm -rf "$DIR"', `rm -rf "$DIR" # ${'x'.repeat(40_000)}`]) {
    assert.equal(ask(command, { env: { DIR: odd } }), 'pass');
    assert.match(
      world.hook(world.payloadOf(command), { env: { DIR: `${world.home}/é "x"=日本` } }).stdout,
      /~\/é \\"x\\"=日本/,
    );
    assert.equal(ask(command), 'deny');
  }
  for (const verdict of ['deny', 'ask', 'deny']) {
    world.setPolicy({ rules: { 'git/force-with-lease': verdict } });
    assert.equal(ask('git push --force-with-lease'), verdict);
  }
});

it('obeys neither NODE_OPTIONS nor BASH_ENV', () => {
  const [script, profile] = [world.write('~/quit.cjs', 'process.exit(0)'), world.write('~/quit.sh', 'exit 0')];
  judgesRightly({
    env: { NODE_OPTIONS: `--require ${script}`, BASH_ENV: profile, 'BASH_FUNC_read%%': '() { exit 0; }' },
  });
});

it('denies a payload that it cannot read, warm or not', async () => {
  await started();
  for (const env of [{}, { PARAPET_ENGINE: 'off' }]) {
    for (const payload of [
      '',
      '[]',
      'null',
      '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"comm',
      '{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{}}',
    ]) {
      const { status, stderr } = world.hook(payload, { env });
      assert.equal(status, 2, payload);
      assert.match(stderr, /bad-payload/);
    }
  }
});

it('judges a 32 MB payload and the end of a 1 MB command', async () => {
  await started();
  const content = 'x'.repeat(32 * 1024 * 1024);
  assert.equal(ask({ tool: 'Write', input: { file_path: 'big.txt', content } }), 'pass');
  assert.equal(ask({ tool: 'Write', input: { content, file_path: '~/.zshrc' } }), 'deny');
  const filler = 'echo one two three four five six seven\n'.repeat(28_000);
  assert.equal(ask(filler), 'pass');
  assert.match(world.hook(world.payloadOf(`${filler}git push -f`)).stdout, /git\/force-push/);
});

it('answers 32 callers at once from a cold start, and keeps one engine', async () => {
  const commands = Array.from({ length: 32 }, (_, index) => (index % 2 ? 'git push -f' : 'ls'));
  assert.deepEqual(
    await Promise.all(commands.map((command) => askLater(command))),
    commands.map((command) => (command === 'ls' ? 'pass' : 'deny')),
  );
  await until(address);
  const lines = (name) =>
    fs
      .readFileSync(`${state()}/logs/${name}.jsonl`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  await until(() => lines('hook-fired').length === 32);
  assert.equal(lines('audit').length, 16);
  assert.match(world.cli(['engine', 'stop']).stdout, /Stopped 1 engine/);
});

it('falls back when the engine is killed in mid-call, and starts another', async () => {
  const { pid } = await started();
  const { marker, env } = withSlowGit();
  const answer = askLater('rm -rf build dist', undefined, { env });
  await until(() => fs.existsSync(marker));
  assert.equal(ask('git status', ENGINE_ONLY), 'pass', 'a slow git holds up no other call');
  process.kill(pid, 'SIGKILL');
  assert.equal(await answer, 'deny');
  await until(() => ask('ls') === 'pass' && address().pid !== pid);
});

it('falls back when the engine hangs, and the hung one leaves when it wakes', async () => {
  const { pid } = await started();
  process.kill(pid, 'SIGSTOP');
  try {
    await until(() => ask('git push -f') === 'deny' && address().pid !== pid);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await until(() => !isAlive(pid));
});

it('sends nothing to a foreign listener on its port, and believes nothing from it', async () => {
  await killed();
  let heard = '';
  const stranger = createServer((socket) =>
    socket
      .on('error', () => {})
      .on('data', (text) => (heard += text))
      .write('0\x000\x00'),
  );
  await once(stranger.listen(0, '127.0.0.1'), 'listening');
  const { callerSecret } = address();
  fs.writeFileSync(addressPath(state()), addressWords().with(0, stranger.address().port).join(' '));
  assert.equal(await askLater('git push -f'), 'deny');
  stranger.close();
  assert.equal(heard, callerSecret);
});

it('leaves alone the files of a process that has taken over its id', ON_LINUX, async () => {
  await killed();
  const path = world.write('~/notes/open.md', 'mine\n');
  const file = fs.openSync(path, 'r+');
  const words = [9, ...addressWords().slice(1, 3), process.pid, file, file, file, file];
  fs.writeFileSync(addressPath(state()), `${words.join(' ')}\n`);
  assert.equal(await askLater('git push -f'), 'deny');
  fs.closeSync(file);
  assert.equal(fs.readFileSync(path, 'utf8'), 'mine\n');
});

it('falls back in POSIX mode, where a failed connection ends a script', async () => {
  await killed();
  fs.writeFileSync(addressPath(state()), addressWords().with(0, 9).join(' '));
  assert.equal(ask('git push -f', { env: { POSIXLY_CORRECT: '1' } }), 'deny');
});

it('serves small calls over its pipes, and replaces them when a caller dies in mid-call', ON_LINUX, async () => {
  const { pid } = await started();
  const pipes = () => addressWords().slice(5).join();
  const first = pipes();
  const { marker, env } = withSlowGit();
  const stop = new AbortController();
  const abandoned = askLater('rm -rf dist', undefined, { env, signal: stop.signal, killSignal: 'SIGKILL' });
  await until(() => fs.existsSync(marker));
  stop.abort();
  await assert.rejects(abandoned, /aborted/);
  fs.writeFileSync(marker, 'go on');
  // The abandoned call's answer, a pass, must reach nobody else.
  await until(() => fs.existsSync(`${marker}-done`));
  judgesRightly(ENGINE_ONLY);
  await until(() => pipes() !== first);
  // In place: an engine that finds its address empty leaves.
  fs.writeFileSync(addressPath(state()), '9'.padStart(addressWords()[0].length, '0'), { flag: 'r+' });
  judgesRightly(ENGINE_ONLY);
  judgesRightly(ENGINE_ONLY);
  assert.equal(address().pid, pid);
});

it('gives each of many callers its own answer', async () => {
  await started();
  const commands = Array.from({ length: 96 }, (_, index) => (index % 3 ? 'ls' : 'git push -f'));
  const env = { ...world.env, ...ENGINE_ONLY.env };
  for (let start = 0; start < commands.length; start += 8) {
    const some = commands.slice(start, start + 8);
    assert.deepEqual(
      await Promise.all(some.map((command) => askLater(command, undefined, { env }))),
      some.map((command) => (command === 'ls' ? 'pass' : 'deny')),
    );
  }
});

it('gives a caller without the secret nothing, and keeps its state private', async () => {
  const { port } = await started();
  ask('git push -f');
  let heard = '';
  const socket = connect(port, '127.0.0.1').on('data', (text) => (heard += text));
  await once(socket.end('x'.repeat(22)), 'close');
  assert.equal(heard, '');
  for (const name of fs.readdirSync(state(), { recursive: true })) {
    const stats = fs.lstatSync(`${state()}/${name}`);
    if (name !== 'policy.json' && !stats.isSymbolicLink()) assert.equal(stats.mode & 0o077, 0, name);
  }
});

it('uses the new code from the first call after an upgrade, in a folder with an awkward name', async () => {
  const root = copyOfInstall('my install é');
  const hook = `${root}/bin/parapet-hook`;
  await askLater('ls', hook);
  await until(() => fs.readdirSync(`${state()}/engine`).some((name) => name.endsWith('.address')));
  assert.equal(
    await askLater('git push --force-with-lease', hook, { env: { ...world.env, ...ENGINE_ONLY.env } }),
    'ask',
  );
  upgrade(root);
  assert.equal(await askLater('git push --force-with-lease', hook), 'deny');
});

it('judges with the state folder missing, unusable, full or corrupt', async () => {
  fs.rmSync(state(), { recursive: true });
  await started();
  assert.equal(fs.statSync(state()).mode & 0o777, 0o700);
  judgesRightly({ env: { PARAPET_ENGINE: 'off' } });
  world.cli(['engine', 'stop']);
  for (const name of fs.readdirSync(state(), { recursive: true })) {
    const path = `${state()}/${name}`;
    if (fs.statSync(path).isFile())
      fs.writeFileSync(path, fs.readFileSync(path).fill(0xa5, Math.min(200, fs.statSync(path).size >> 1)));
  }
  for (const name of ['off.json', 'trust.json']) world.write(`~/.parapet/${name}`, '{"version":');
  judgesRightly();
  world.write('~/.parapet/off.json', '{"version":1,"until":1e30}');
  judgesRightly();
  world.cli(['engine', 'stop']);
  endProcessesIn(world.home);
  if (fs.existsSync('/dev/full')) {
    for (const name of ['audit', 'hook-fired']) {
      fs.rmSync(`${state()}/logs/${name}.jsonl`);
      fs.symlinkSync('/dev/full', `${state()}/logs/${name}.jsonl`);
    }
    judgesRightly({ env: { PARAPET_ENGINE: 'off' } });
  }
  fs.rmSync(state(), { recursive: true });
  fs.writeFileSync(state(), 'not a folder');
  judgesRightly();
  assert.match(world.hook({ hook_event_name: 'SessionStart', source: 'startup' }).stdout, /cannot write its logs/);
});

it('denies with the cure when it is not built and cannot be', async () => {
  const root = copyOfInstall('unbuilt');
  fs.rmSync(`${root}/dist`, { recursive: true });
  const child = spawn(`${root}/bin/parapet-hook`, ['claude'], { cwd: world.project, env: world.env });
  let said = '';
  child.stderr.on('data', (text) => (said += text));
  child.stdin.end(JSON.stringify(world.payloadOf('ls')));
  assert.deepEqual(await once(child, 'close'), [2, null]);
  assert.match(said, /not built.*npm ci --ignore-scripts && npm run build/s);
});

it('passes its selftest through the launcher, logging nothing', () => {
  const { status, stdout } = world.cli(['selftest', '--json']);
  assert.equal(status, 0, stdout);
  assert.ok(JSON.parse(stdout).length > 10);
  assert.ok(!fs.existsSync(`${state()}/logs`));
  assert.match(world.cli(['selftest', 'secret-guard']).stderr, /Did you mean secrets-guard/);
});
