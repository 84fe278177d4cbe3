import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { after, beforeEach, describe, test } from 'node:test';
import { addressPath } from '../lib/engine/address.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { bubblewrapOptions } from '../lib/sandbox/bubblewrap.ts';
import { seatbeltProfile } from '../lib/sandbox/seatbelt.ts';
import { quote } from '../lib/shell/quote.ts';
import { createFixture } from './support/fixture.ts';
import { noSandbox } from './support/sandbox.ts';
import { until } from './support/waiting.ts';

const world = createFixture();
after(() => world.close());

const PARAPET = `${INSTALL_ROOT}/bin/parapet`;
const OFFLINE = { network: { mode: 'sandbox' } };
const ONLY_THE_PROJECT = { ...OFFLINE, sandbox: { denyWrite: ['/'], allowWrite: ['.'] } };
const SHELLS = ['/bin/bash', '/bin/zsh'].filter((shell) => fs.existsSync(shell));

const usePolicy = (policy) => world.write('~/.parapet/policy.json', JSON.stringify(policy));

function start(program, args, { env, input = '' } = {}) {
  return new Promise((resolve) => {
    const options = { cwd: world.project, env: { ...world.env, ...env } };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Runs what the hook answers with, as a host's shell would. */
async function throughTheHook(command, { shell = '/bin/bash', afterwards = '', env, input } = {}) {
  const { verdict, message, rewrite } = await world.judge(command, { env: { SHELL: shell, ...env } });
  assert.ok(rewrite, `${verdict}: ${message}`);
  return start(shell, ['-c', `eval ${quote(rewrite)}${afterwards}`], { env, input });
}

const throughRun = (command, options) => start(PARAPET, ['run', '--yes', '--', 'sh', '-c', command], options);

async function listen(address) {
  const server = createServer((socket) => socket.end());
  await once(server.listen(address).unref(), 'listening');
  return server;
}

// The targets come in variables, which no parser can follow.
const PROBES = {
  'probe.c': `#include <arpa/inet.h>
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
      struct sockaddr_in to = {AF_INET, htons(atoi(getenv("PORT"))), {htonl(INADDR_LOOPBACK)}};
      if (fopen(getenv("INSIDE"), "w")) puts("inside");
      if (fopen(getenv("OUTSIDE"), "w")) puts("outside");
      if (fopen(getenv("IN_FOLDER"), "r")) puts("folder");
      if (fopen(getenv("ALONE"), "r")) puts("file");
      if (!connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to)) puts("server");
    }`,
  'probe.cjs': `const { openSync } = require('node:fs');
    const tries = [['inside', 'INSIDE', 'w'], ['outside', 'OUTSIDE', 'w'], ['folder', 'IN_FOLDER'], ['file', 'ALONE']];
    for (const [name, variable, mode] of tries) try { openSync(process.env[variable], mode); console.log(name); } catch {}
    const socket = require('node:net').connect(process.env.SOCKET ?? { host: '127.0.0.1', port: process.env.PORT });
    socket.on('connect', () => console.log('server')).on('error', () => {}).resume();`,
};

describe('under real bubblewrap', { skip: noSandbox }, () => {
  let env = {};
  const reached = ({ stdout }) => stdout.trim().split('\n').join(' ');

  beforeEach(async () => {
    world.reset();
    for (const [name, source] of Object.entries(PROBES)) world.write(name, source);
    world.write('~/.ssh/id_test', 'not a real key');
    world.write('~/.ssh/known_hosts', 'a known host');
    world.write('~/.netrc', 'not a real login');
    env = {
      INSIDE: `${world.project}/made`,
      OUTSIDE: `${world.home}/made`,
      IN_FOLDER: `${world.home}/.ssh/id_test`,
      ALONE: `${world.home}/.netrc`,
      PORT: String((await listen({ host: '127.0.0.1', port: 0 })).address().port),
    };
  });

  for (const [kind, command] of Object.entries({ compiled: './probe', interpreted: 'node probe.cjs' })) {
    test(`${kind} code writes only in its folders, reads no secret and reaches no server`, async () => {
      if (kind === 'compiled') assert.equal((await start('cc', ['-o', 'probe', 'probe.c'])).stderr, '');
      usePolicy(ONLY_THE_PROJECT);
      assert.equal(reached(await throughTheHook(command, { env })), 'inside');
      assert.equal(reached(await throughRun(command, { env })), 'inside');
      assert.equal(fs.existsSync(env.OUTSIDE), false);
      assert.equal(reached(await start('sh', ['-c', command], { env })), 'inside outside folder file server');
    });
  }

  test("the engine's pipes are out of reach", async () => {
    usePolicy(OFFLINE);
    const path = addressPath(`${world.home}/.parapet`);
    world.hook(world.payloadOf('true'));
    await until(() => fs.existsSync(path));
    const [, , , pid, , , calls] = fs.readFileSync(path, 'utf8').split(' ');
    const pipe = { ...env, OUTSIDE: `/proc/${pid}/fd/${calls}` };
    assert.equal(reached(await throughTheHook('node probe.cjs', { env: pipe })), 'inside');
    assert.match(reached(await start('node', ['probe.cjs'], { env: pipe })), /outside/);
  });

  test('variables switch on each half for one run', async () => {
    const offline = { ...env, PARAPET_NETWORK_MODE: 'sandbox' };
    const readOnly = { ...env, PARAPET_SANDBOX_DENY_WRITE: world.project };
    for (const through of [throughTheHook, throughRun]) {
      assert.equal(reached(await through('node probe.cjs', { env: offline })), 'inside outside');
      assert.equal(reached(await through('node probe.cjs', { env: readOnly })), 'outside server');
    }
  });

  test("with no network, a service's socket is out of reach too", async () => {
    const sockets = { ...env, XDG_RUNTIME_DIR: world.home, SOCKET: `${world.home}/docker.sock` };
    const server = await listen(sockets.SOCKET);
    usePolicy(OFFLINE);
    assert.doesNotMatch((await throughTheHook('node probe.cjs', { env: sockets })).stdout, /server/);
    assert.match((await start('node', ['probe.cjs'], { env: sockets })).stdout, /server/);
    server.close();
  });

  test('the innermost entry decides, and a missing folder of the project is held too', async () => {
    usePolicy({ sandbox: { denyWrite: ['~', 'out/kept'], allowWrite: ['.'] } });
    await throughTheHook('mkdir -p out/kept; touch out/a out/kept/b');
    assert.deepEqual(fs.readdirSync(`${world.project}/out`, { recursive: true }).sort(), ['a', 'kept']);
  });

  test('no entry brings a secret back into view or opens the policy', async () => {
    usePolicy({ sandbox: { denyWrite: ['~/.ssh/id_test'], allowWrite: ['~/.ssh', '~/.parapet'] } });
    const OUTSIDE = `${world.home}/.parapet/policy.json`;
    assert.equal(reached(await throughTheHook('node probe.cjs', { env: { ...env, OUTSIDE } })), 'inside server');
  });

  test('a link in the project carries no exception out of it', async () => {
    fs.mkdirSync(`${world.home}/elsewhere`);
    fs.symlinkSync(`${world.home}/elsewhere`, `${world.project}/out`);
    usePolicy({ sandbox: { denyWrite: ['/'], allowWrite: ['.', 'out'] } });
    const OUTSIDE = `${world.home}/elsewhere/made`;
    assert.equal(reached(await throughTheHook('node probe.cjs', { env: { ...env, OUTSIDE } })), 'inside server');
  });

  test('what is no secret in a hidden folder stays, and a write there fails instead of vanishing', async () => {
    usePolicy(OFFLINE);
    const paths = { ...env, IN_FOLDER: `${world.home}/.ssh/known_hosts`, OUTSIDE: `${world.home}/.ssh/new` };
    assert.equal(reached(await throughTheHook('node probe.cjs', { env: paths })), 'inside folder');
  });

  test('`parapet run` works inside the sandbox of the hooks', async () => {
    usePolicy(ONLY_THE_PROJECT);
    const result = await throughTheHook(`${quote(PARAPET)} run --yes -- node probe.cjs`, { env });
    assert.equal(reached(result), 'inside', result.stderr);
  });

  for (const shell of SHELLS) {
    test(`quoting, streams, exit codes and the folder survive in ${shell}`, async () => {
      usePolicy(OFFLINE);
      world.write("it's a: dir/file", '');
      const commands = [
        String.raw`printf '[%s]' "a  b" 'c'\''d' $'e\tf' "$#" é \! '$HOME' "$(echo "x'y")" # a comment`,
        "cat <<'EOF'\n$not `run` 'here'\nEOF",
        'read -r line; echo "got $line"; echo problem >&2; exit 7',
        `cd "it's a: dir" && echo "$#" && read -r line && echo "$line" >&2`,
        `cd "it's a: dir"; false`,
        `(cd "it's a: dir"); trap 'echo bye' INT; sh -c 'exit 42'`,
        `cd "it's a: dir" # a comment`,
        "cd . && cat <<'EOF'\ntext\nEOF",
      ];
      for (const command of commands) {
        const options = { shell, afterwards: '; echo "[$?] $PWD"', input: 'typed\n' };
        const plain = await start(shell, ['-c', `(eval ${quote(command)}${options.afterwards})`], options);
        const wrapped = await throughTheHook(command, options);
        if (plain.code === 7)
          assert.deepEqual(wrapped, { ...plain, code: 0, stdout: `got typed\n[7] ${world.project}\n` });
        else assert.deepEqual(wrapped, plain, command);
      }
    });

    test(`a background job neither holds the call up nor dies with it in ${shell}`, { timeout: 30_000 }, async () => {
      usePolicy(OFFLINE);
      await start('mkfifo', ['gate']);
      await throughTheHook('cd .; { cat gate; echo alive > gate; } >/dev/null 2>&1 &', { shell });
      await fs.promises.writeFile(`${world.project}/gate`, '');
      assert.equal(await fs.promises.readFile(`${world.project}/gate`, 'utf8'), 'alive\n');
    });
  }
});

describe('when there is no sandbox to be had', { skip: noSandbox }, () => {
  beforeEach(() => world.reset([], OFFLINE));

  const fakeBubblewrap = (folder, script) => {
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(`${folder}/bwrap`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return { env: { PATH: folder } };
  };

  test("the call is denied with the way to get one, and a project's own bwrap does not count", async () => {
    const { verdict, message } = await world.judge('ls', fakeBubblewrap(`${world.project}/bin`, 'exit 0'));
    assert.equal(verdict, 'deny');
    assert.match(message, /apt install bubblewrap/);
  });

  test('one that cannot start is quoted, and `run` refuses as well', async () => {
    const { env } = fakeBubblewrap(`${world.home}/bin`, 'echo no namespaces >&2; exit 1');
    assert.match((await world.judge('ls', { env })).message, /no namespaces.*AppArmor/);
    const { stderr } = await throughRun('touch made', { env: { PATH: `${env.PATH}:${world.env.PATH}` } });
    assert.match(stderr, /no namespaces/);
    assert.equal(fs.existsSync(`${world.project}/made`), false);
  });

  test('a missing folder outside the project is named, and not made', async () => {
    world.write('.parapet.json', JSON.stringify({ sandbox: { denyWrite: ['~/absent'] } }));
    assert.match((await world.judge('ls')).message, /absent, which does not exist/);
    assert.equal(fs.existsSync(`${world.home}/absent`), false);
  });

  test('file tools, and commands under the default policy, are left alone', async () => {
    const read = await world.judge({ tool: 'Read', input: { file_path: 'README.md' } }, { env: { PATH: '' } });
    assert.deepEqual([read.verdict, read.rewrite], ['pass', undefined]);
    usePolicy({});
    assert.equal((await world.judge('ls')).rewrite, undefined);
  });
});

const PLAN = {
  offline: true,
  areas: [
    { path: '/', access: 'read', folder: true },
    { path: '/Users/a/"p" \\', access: 'write', folder: true },
    { path: '/Users/a/.ssh', access: 'none', folder: true },
    { path: '/Users/a/.ssh/config', access: 'read', folder: false },
  ],
};

test('the macOS profile lists outer folders first, and keeps a path a string', () => {
  const expected = String.raw`(version 1) (allow default) (deny network*)
    (allow file-read-data (subpath "/")) (deny file-write* (subpath "/"))
    (allow file-write* (subpath "/Users/a/\"p\" \\"))
    (deny file-read-data file-write* (subpath "/Users/a/.ssh"))
    (allow file-read-data (subpath "/Users/a/.ssh/config")) (deny file-write* (subpath "/Users/a/.ssh/config"))
    (allow file-write-data (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|std(out|err))$"))`;
  assert.equal(seatbeltProfile(PLAN), expected.replace(/\n +/g, ' '));
  assert.doesNotMatch(seatbeltProfile({ ...PLAN, offline: false }), /network/);
});

test('root gives up the capability to undo a mount', () => {
  assert.match(bubblewrapOptions(PLAN, true).join(' '), /--cap-drop ALL(?!.*SYS_ADMIN)/);
  assert.doesNotMatch(bubblewrapOptions(PLAN, false).join(' '), /--cap/);
});
