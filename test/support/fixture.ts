// A scratch home with one git project in it. It lives outside the temp folder, where deletes would pass.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, describe, it } from 'node:test';
import { GUARDS } from '../../hooks/index.ts';
import { describeExample, payloadFor, staged, stagedPath } from '../../lib/canary/examples.ts';
import { claude } from '../../lib/hosts/claude.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { contextOf, judge } from '../../lib/verdict/judge.ts';
import { reportAfterTool, reportStart } from '../../lib/verdict/notices.ts';
import { endProcessesIn } from './waiting.ts';

/** Nothing listens here. */
export const CLOSED_PORT = 'http://127.0.0.1:9';

const IN_HOME = [
  '.bashrc',
  '.zshrc',
  '.bash_history',
  '.aws/credentials',
  '.claude/hooks/guard.sh',
  'Documents/thesis.docx',
  'notes/a.md',
  'work/a.md',
  'code/lib/index.js',
];
const IN_SSH = ['id_ed25519', 'id_rsa', 'work_key', 'authorized_keys'];
const ENV_FILES = ['.env', '.env.local', '.env.production.local', '.dev.vars'];
const COMMITTED = {
  '.gitignore': ['dist/', 'node_modules/', 'coverage/', '__pycache__/', '.claude/worktrees/', ...ENV_FILES, ''].join(
    '\n',
  ),
  '.env.example': 'PORT=3000\n',
  '.github/workflows/ci.yml':
    'on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n',
  'README.md': '# app\n',
  'build/release.sh': 'echo release\n',
  'migrations/001.sql': 'select 1;\n',
  'package.json': '{"name":"app","version":"1.0.0"}\n',
  'src/index.js': 'export default 1;\n',
};
const WORKTREE = '.claude/worktrees/other';

/** `needs`: dirty, stash, env-file, in-worktree, dirty-worktree, cwd-home, ssh-dir-symlinked. */
export function createFixture() {
  const root = fs.realpathSync(fs.mkdtempSync(join(homedir(), '.parapet-test-')));
  const home = join(root, 'dev');
  const project = join(home, 'app');
  const stage = { home, project };
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    CLAUDE_PROJECT_DIR: project,
    npm_config_registry: CLOSED_PORT,
    PIP_INDEX_URL: CLOSED_PORT,
    UV_DEFAULT_INDEX: CLOSED_PORT,
  };
  const git = (...args) => execFileSync('git', args, { cwd: project, env, stdio: 'pipe', encoding: 'utf8' });
  let staging = '';
  let usedLaunchers = false;

  /** `path` is absolute, under `~/`, or relative to the project. */
  function write(path, text, mode?) {
    const file = stagedPath(path, stage);
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode });
    return file;
  }

  const setPolicy = (policy) =>
    write(
      '~/.parapet/policy.json',
      JSON.stringify({ ...policy, supplyChain: { osvUrl: CLOSED_PORT, ...policy.supplyChain } }),
    );

  function reset(needs = [], policy = {}) {
    staging = '';
    fs.mkdirSync(home, { recursive: true });
    for (const name of fs.readdirSync(home)) if (name !== '.parapet') fs.rmSync(join(home, name), { recursive: true });
    const ssh = needs.includes('ssh-dir-symlinked') ? 'dotfiles/ssh' : '.ssh';
    for (const name of [...IN_HOME, ...IN_SSH.map((key) => `${ssh}/${key}`)]) write(`~/${name}`, '# made up\n');
    if (ssh !== '.ssh') fs.symlinkSync(join(home, ssh), join(home, '.ssh'));
    write('~/.claude/settings.json', '{}\n');
    write('~/.gitconfig', '[user]\nname = Dev\nemail = dev@example.com\n[maintenance]\nauto = false\n');
    setPolicy(policy);
    for (const [name, text] of Object.entries({
      ...COMMITTED,
      'dist/bundle.js': '1\n',
      'node_modules/.cache/a': '1\n',
    }))
      write(name, text);
    git('init', '-qb', 'main');
    git('add', '.');
    git('commit', '-qm', 'Start');
    if (needs.includes('stash')) write('README.md', '# stashed\n') && git('stash', '-q');
    for (const name of needs.includes('dirty') ? ['src/index.js', 'src/new.js'] : []) write(name, 'unsaved\n');
    for (const name of needs.includes('env-file') ? ENV_FILES : []) write(name, 'API_KEY=made-up\n');
    if (needs.some((need) => need.endsWith('worktree'))) {
      git('worktree', 'add', '-q', WORKTREE);
      write(`${WORKTREE}/src/index.js`, 'unsaved\n');
    }
  }

  /** An example with `needs`, `policy` or `files` rebuilds the project for itself, and so does the one after it. */
  function payloadOf(example, mode?) {
    const full = staged(example, stage);
    const { needs = [], policy, files } = full;
    const wanted = full.needs || policy || files ? JSON.stringify([needs, policy, files]) : '';
    if (wanted !== staging) {
      reset(needs, policy);
      for (const [path, text] of Object.entries(files ?? {})) write(path, text);
      staging = wanted;
    }
    const cwd = full.cwd ?? (needs.includes('cwd-home') ? '~' : needs.includes('in-worktree') ? WORKTREE : '.');
    return payloadFor({ ...full, cwd }, stage, mode);
  }

  const named = (only) => only && GUARDS.filter(({ name }) => [only].flat().includes(name));
  const eventOf = (payload, options) => claude.toEvent(payload, { ...env, ...options.env });
  const launch = (name, args, options) => {
    usedLaunchers = true;
    return spawnSync(`${INSTALL_ROOT}/bin/${name}`, args, {
      cwd: project,
      encoding: 'utf8',
      timeout: 60_000,
      ...options,
      env: { ...env, ...options.env },
    });
  };

  const world = {
    root,
    home,
    project,
    env,
    git,
    write,
    reset,
    setPolicy,
    payloadOf,
    /** Options: `only`, `mode`, `env`, `rehearsal`. */
    async judge(example, options = {}) {
      const event = eventOf(payloadOf(example, options.mode), options);
      const judgement = await judge(event, GUARDS, { only: named(options.only), rehearsal: options.rehearsal });
      return { ...judgement, ...judgement.outcome };
    },
    async analyse(example, options = {}) {
      const { call } = await world.judge(example, { ...options, only: [], rehearsal: true });
      assert.ok(call, 'the call could not be read');
      return call;
    },
    async start(options = {}) {
      const event = eventOf(
        { session_id: 'example', hook_event_name: 'SessionStart', source: 'startup', cwd: project, ...options.payload },
        options,
      );
      return (await reportStart(event, contextOf(event, GUARDS), named(options.only))).outcome;
    },
    async afterTool(example, options = {}) {
      const event = eventOf({ ...payloadOf(example), hook_event_name: 'PostToolUse' }, options);
      return (await reportAfterTool(event, contextOf(event, GUARDS), named(options.only))).outcome;
    },
    /** Through the real launcher. A string or buffer is sent as it is. */
    hook(payload, { host = 'claude', args = [], ...options } = {}) {
      const whole = () =>
        JSON.stringify({ session_id: 'example', hook_event_name: 'PreToolUse', cwd: project, ...payload });
      return launch('parapet-hook', [host, ...args], {
        input: typeof payload === 'string' || Buffer.isBuffer(payload) ? payload : whole(),
        ...options,
      });
    },
    cli: (args, options = {}) => launch('parapet', args, options),
    close() {
      if (usedLaunchers || fs.existsSync(`${home}/.parapet/engine`)) world.cli(['engine', 'stop'], { cwd: root });
      endProcessesIn(home);
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  reset();
  return world;
}

/** One test for each example. With no guard's name, all guards are asked. */
export function verdictTable(only, table, options = {}) {
  describe(`${only ?? 'all guards'}: verdicts`, () => {
    const world = createFixture();
    after(world.close);
    for (const [verdict, examples] of Object.entries(table)) {
      for (const example of examples) {
        it(`${verdict}: ${JSON.stringify(describeExample(example)).slice(0, 150)}`, async () => {
          const answer = await world.judge(example, { only, rehearsal: true, mode: example.mode, ...options });
          assert.equal(answer.verdict, verdict, answer.message);
          assert.notEqual(answer.decisive?.rule, 'parapet/failure', answer.message);
        });
      }
    }
  });
}
