import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { after, beforeEach, describe, test } from 'node:test';
import { auditLogPath } from '../lib/audit-log.ts';
import { INSTALL_ROOT } from '../lib/places.ts';
import { signalsOf } from '../lib/run/signals.ts';
import { createFixture } from './support/fixture.ts';
import { noSandbox } from './support/sandbox.ts';
import { onTerminal } from './support/terminal.ts';

const world = createFixture();
after(() => world.close());

const PARAPET = `${INSTALL_ROOT}/bin/parapet`;
const GLASS = ['--break-glass', '--break-glass-reason', 'the release is stuck'];
const SANDBOXES = {
  '': {},
  ...(!noSandbox && { ' in the sandbox': { PARAPET_NETWORK_MODE: 'sandbox' } }),
};

const run = (args, options) => world.cli(['run', ...args], options);
const onScreen = (args, steps, env) =>
  onTerminal([PARAPET, 'run', ...args], { cwd: world.project, env: { ...world.env, NO_COLOR: '1', ...env }, steps });
const exists = (name) => fs.existsSync(`${world.project}/${name}`);
const lastLogged = () =>
  JSON.parse(
    fs
      .readFileSync(auditLogPath(`${world.home}/.parapet`), 'utf8')
      .trim()
      .split('\n')
      .at(-1),
  );

/** A stand-in for git, so that a denied command that does get through only leaves a marker. */
function harmlessGit() {
  const script = '#!/bin/sh\ncase $1 in push) : > ran ;; *) PATH=${PATH#*:} exec git "$@" ;; esac\n';
  world.write('~/stand-ins/git', script, 0o755);
  return { PATH: `${world.home}/stand-ins:${world.env.PATH}` };
}

describe('signals', () => {
  const TABLE = {
    '': [
      'ls -la /',
      'git status',
      'git -C src log --oneline -3',
      'git branch -a',
      'git stash list',
      "find . -name '*.js'",
      "bash -c 'cat README.md | sort | wc -l 2>/dev/null'",
      'timeout 5 grep -r x .',
      'LC_ALL=C sort README.md',
      { command: 'kubectl get pods', policy: { run: { allow: ['kubectl get'] } } },
    ],
    'changes-files': [
      'touch a',
      'sort -o a README.md',
      "sh -c 'ls > a'",
      'git commit -m x',
      'git branch new',
      'git diff --output=a',
    ],
    'changes-files forces': ['rm -f README.md', 'git branch -f other'],
    'changes-files protected-path': [
      'touch .git/x',
      { command: 'touch migrations/2.sql', policy: { holyFiles: ['migrations/**'] } },
    ],
    'changes-files leaves-repo': ['cp README.md ../notes/'],
    network: ['curl https://example.com', 'git fetch'],
    'network installs': ['npm ci'],
    unknown: [
      './ls',
      'make',
      'PATH=. ls',
      'sudo ls',
      'rg --pre ./x y',
      'python3 -c "print(1)"',
      'sh -c "$UNSET"',
      { command: 'kubectl getter', policy: { run: { allow: ['kubectl get'] } } },
      { command: 'make', files: { '.parapet.json': '{"run":{"allow":["make"]}}' } },
    ],
  };
  for (const [expected, examples] of Object.entries(TABLE)) {
    test(expected || 'none', async () => {
      for (const example of examples)
        assert.equal(
          [...signalsOf(await world.analyse(example)).keys()].join(' '),
          expected,
          example.command ?? example,
        );
    });
  }
});

describe('with no terminal', () => {
  beforeEach(() => world.reset(['dirty']));

  test('an allowlisted command runs at once and in silence, and is logged', () => {
    const { status, stdout, stderr } = run(['--', 'cat', 'README.md']);
    assert.deepEqual([status, stdout, stderr], [0, '# app\n', '']);
    const { host, cwd, repo, details } = lastLogged();
    assert.deepEqual(
      [host, cwd, repo, details.approver, details.exitCode],
      ['run', world.project, world.project, 'allowlist', 0],
    );
    assert.deepEqual(details.git, {
      branch: 'main',
      commit: world.git('rev-parse', 'HEAD').slice(0, 12),
      changed: 1,
      untracked: 1,
    });
  });

  test('a risky command is refused, even with a y piped in, until --yes confirms', () => {
    const refused = run(['--', 'touch', 'made'], { input: 'y\n' });
    assert.equal(refused.status, 126);
    assert.match(refused.stderr, /changes files: made.*create made.*Safer.*--yes confirms/s);
    assert.deepEqual([exists('made'), lastLogged().verdict, lastLogged().details.exitCode], [false, 'deny', undefined]);
    assert.equal(run(['--yes', '--', 'touch', 'made']).status, 0);
    const { signals, preview, approver } = lastLogged().details;
    assert.deepEqual([exists('made'), signals, preview, approver], [true, ['changes-files'], ['create made'], '--yes']);
  });

  test('a command that never ends is not held to a time limit', () => {
    assert.match(run(['--', 'npx', '--no', 'vite']).stderr, /--yes confirms/);
  });

  test('neither --yes nor --break-glass lifts a deny', () => {
    world.setPolicy({ rules: { 'git/force-with-lease': 'deny' } });
    for (const flags of [['--yes'], GLASS])
      assert.equal(run([...flags, '--', 'git', 'push', '--force-with-lease'], { env: harmlessGit() }).status, 126);
    assert.equal(exists('ran'), false);
  });

  test('--policy adds a layer, and a missing or mistaken one stops the run', () => {
    world.write('layer.json', '\ufeff{"run": {"allow": ["expr"]},}\r\n');
    assert.equal(run(['--', 'expr', '1']).status, 126);
    assert.equal(run(['--policy', 'layer.json', '--', 'expr', '1']).stdout, '1\n');
    world.write('typo.json', '{"netwrok": {"mode": "sandbox"}}');
    for (const file of ['typo.json', 'absent.json']) {
      const { status, stdout, stderr } = run(['--policy', file, '--', 'echo', 'ran']);
      assert.deepEqual([status, stdout, stderr.includes(file)], [2, '', true]);
    }
  });

  test('half of the break-glass options is wrong usage', () => {
    for (const flags of [['--break-glass'], GLASS.slice(1), [...GLASS.slice(0, 2), ' ']])
      assert.equal(run([...flags, '--', 'true']).status, 2);
  });

  test('what is shown and logged holds no secret and no control character', () => {
    const token = `ghp_${'a'.repeat(36)}`;
    const { stderr } = run(['--', 'touch', `\x1b[2J ${token}`]);
    assert.equal(
      [token, '\x1b'].some((text) => stderr.includes(text)),
      false,
    );
    assert.equal(JSON.stringify(lastLogged()).includes(token), false);
  });

  for (const [where, env] of Object.entries(SANDBOXES)) {
    test(`arguments, variables, streams and the exit code pass through${where}`, () => {
      const words = ['', 'a  b', '$HOME', '*', "it's", '--yes', '--', '--help', 'line\nbreak', 'é'];
      const script = 'printf "[%s]" "$NODE_OPTIONS" "$@"; cat; echo problem >&2; exit 9';
      const variables = { ...env, NODE_OPTIONS: '--no-warnings' };
      const { status, stdout, stderr } = run(['-y', 'sh', '-c', script, 'sh', ...words], {
        env: variables,
        input: 'typed',
      });
      assert.equal(stdout, `${['--no-warnings', ...words].map((word) => `[${word}]`).join('')}typed`);
      assert.deepEqual([status, stderr.endsWith('problem\n'), lastLogged().details.exitCode], [9, true, 9]);
      assert.equal(run(['-y', '--', 'no-such-program'], { env }).status, 127);
      assert.equal(run(['-y', '--', './README.md'], { env }).status, 126);
    });

    test(`so do descriptors that an argument names${where}`, () => {
      const script = '"$0" run -- cat <(echo one) /dev/fd/5 5< README.md';
      const options = { cwd: world.project, env: { ...world.env, ...env }, encoding: 'utf8' };
      assert.equal(spawnSync('bash', ['-c', script, PARAPET], options).stdout, 'one\n# app\n');
    });

    test(`a signal reaches the program${where}`, async () => {
      for (const [signal, handler, exitCode] of [
        ['SIGTERM', 'exit 5', 5],
        ['SIGINT', 'exit 6', 6],
        ['SIGTERM', '-', 143],
      ]) {
        const script = `trap '${handler}' TERM INT; echo ready; for _ in $(seq 400); do sleep 0.05; done`;
        const child = spawn(PARAPET, ['run', '-y', 'sh', '-c', script], {
          cwd: world.project,
          env: { ...world.env, ...env },
        });
        await once(child.stdout, 'data');
        child.kill(signal);
        const [code, killedBy] = await once(child, 'close');
        assert.deepEqual(
          [code ?? (killedBy === 'SIGTERM' && 143), lastLogged().details.exitCode],
          [exitCode, exitCode],
        );
      }
    });
  }
});

describe('on a pseudo-terminal', () => {
  beforeEach(() => world.reset(['dirty'], { rules: { 'git/force-with-lease': 'deny' } }));

  test('it shows the signals, a preview and a safer way, and Enter, n, Ctrl-C and Ctrl-D all decline', async () => {
    for (const keys of ['\n', 'n\n', '\x03', '\x04']) {
      const { code, screen } = await onScreen(['--', 'rm', '-r', 'src'], [['[y/N]', keys]]);
      assert.match(
        screen,
        /main, 1 changed, 1 untracked.*changes files: src.*delete src \(2 files; git cannot restore src\//s,
      );
      assert.deepEqual([code, exists('src/new.js'), lastLogged().verdict], [126, true, 'deny']);
    }
  });

  test("y runs it, and the next line typed is the command's own", async () => {
    const script = 'test -t 0 && test -t 1 && read -r line && echo "$line" > made';
    const { code } = await onScreen(['--', 'sh', '-c', script], [['[y/N]', 'y\nnext\n']]);
    assert.equal(fs.readFileSync(`${world.project}/made`, 'utf8'), 'next\n');
    assert.deepEqual([code, lastLogged().details.approver], [0, 'terminal']);
  });

  test('the question leaves piped input to the command', async () => {
    const words = ['sh', '-c', 'echo piped | "$0" run -- tee made', PARAPET];
    await onTerminal(words, { cwd: world.project, env: world.env, steps: [['[y/N]', 'y\n']] });
    assert.equal(fs.readFileSync(`${world.project}/made`, 'utf8'), 'piped\n');
  });

  for (const [where, env] of Object.entries(SANDBOXES)) {
    test(`Ctrl-C reaches the program exactly once${where}`, async () => {
      world.write(
        'count.cjs',
        `let count = 0;
        process.on('SIGINT', () => count++ || setTimeout(() => process.exit(10 + count), 300));
        setInterval(() => {}, 1000); console.log('listening');`,
      );
      assert.equal((await onScreen(['-y', '--', 'node', 'count.cjs'], [['listening', '\x03']], env)).code, 11);
    });
  }

  test('the phrase, and nothing else, breaks the glass', async () => {
    const args = ['--yes', ...GLASS, '--', 'git', 'push', '--force-with-lease'];
    assert.equal((await onScreen(args, [['all the same', 'y\n']], harmlessGit())).code, 126);
    assert.equal(exists('ran'), false);
    assert.equal((await onScreen(args, [['all the same', 'break glass\n']], harmlessGit())).code, 0);
    const { override, details } = lastLogged();
    assert.deepEqual([exists('ran'), override, details.approver], [true, 'break-glass', 'break-glass']);
    assert.deepEqual([details.breakGlassReason, details.exitCode], ['the release is stuck', 0]);
  });

  test('a hard deny is refused with a safer suggestion, and no phrase is asked for', async () => {
    const args = ['--yes', ...GLASS, '--', 'git', 'push', '--force', 'origin', 'main'];
    const { code, screen, unanswered } = await onScreen(args, [['all the same', 'break glass\n']], harmlessGit());
    assert.match(screen, /--force-with-lease.*No flag lifts/s);
    assert.deepEqual([code, unanswered, exists('ran'), lastLogged().hard], [126, 1, false, true]);
  });
});

test('`run` is no way round the hooks', async () => {
  const verdictOn = async (command) => (await world.judge(command, { rehearsal: true })).verdict;
  assert.equal(await verdictOn('parapet run --yes -- git push --force origin main'), 'deny');
  assert.equal(await verdictOn('parapet run --policy mine.json -- ls'), 'deny');
  assert.equal(await verdictOn('parapet run --break-glass --break-glass-reason x -- ls'), 'deny');
  assert.equal(await verdictOn('parapet run --yes -- npm test'), 'pass');
});

test('`parapet log --guard run` finds what it logged', () => {
  run(['--', 'pwd']);
  const [{ guard, call }] = JSON.parse(world.cli(['log', '1', '--guard', 'run', '--json']).stdout);
  assert.deepEqual([guard, call], ['run', 'pwd']);
});
