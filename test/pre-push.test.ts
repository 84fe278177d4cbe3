// Real pushes to a bare repository, through the installed hook.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { after, beforeEach, test } from 'node:test';
import { installPrePush, prePushStatus, uninstallPrePush } from '../lib/pre-push/install.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
const { project, home, env } = world;
const remote = `${home}/remote.git`;
const hook = `${project}/.git/hooks/pre-push`;
const STRANGER = 'test@test.invalid';

const push = (...args) => spawnSync('git', ['push', ...args], { cwd: project, env, encoding: 'utf8' });
const commit = (email, subject = 'Work') =>
  world.git('commit', '-q', '--allow-empty', `--author=A <${email}>`, '-m', subject);
const remoteRefs = () => world.git('ls-remote', remote);
const setPolicy = (policy) => fs.writeFileSync(`${home}/.parapet/policy.json`, JSON.stringify(policy));
const install = async () => assert.equal((await installPrePush(project, env)).state, 'installed');

function accepts(...args) {
  const { status, stderr } = push(...args);
  assert.equal(status, 0, stderr);
  return stderr;
}

function rejects(...args) {
  const before = remoteRefs();
  const { status, stderr } = push(...args);
  assert.notEqual(status, 0);
  assert.match(stderr, /pre-push: This push would publish/);
  assert.equal(remoteRefs(), before);
  return stderr;
}

function script(path, text, mode = 0o755) {
  fs.mkdirSync(path.replace(/\/[^/]*$/, ''), { recursive: true });
  fs.writeFileSync(path, text, { mode });
}

beforeEach(() => {
  world.reset();
  fs.rmSync(remote, { recursive: true, force: true });
  world.git('init', '-q', '--bare', remote);
  world.git('remote', 'add', 'origin', remote);
  commit('mate@example.com');
  world.git('push', '-qu', 'origin', 'main');
});
after(() => world.close());

test('a stranger is rejected even below the tip, and the suggested fix gets the push through', async () => {
  await install();
  commit(STRANGER, 'Made up \u001b[31mauthor');
  commit('dev@example.com');
  const message = rejects();
  assert.match(message, /1 commit .*\n.*<test@test\.invalid> +Made up/);
  assert.ok(!message.includes('\u001b'));
  world.git('rebase', 'origin/main', '--exec', 'git commit --amend --allow-empty --no-edit --reset-author');
  assert.doesNotMatch(accepts(), /pre-push/);
});

test("the user, in any case of letters, and a teammate in the remote's history pass", async () => {
  await install();
  for (const email of ['Dev@Example.com', 'MATE@example.com']) commit(email);
  accepts();
  commit('ate@example.com');
  rejects();
});

test('new branches, tags and several refs are all judged; deletions are not', async () => {
  await install();
  world.git('branch', 'clean');
  world.git('tag', 'blob', 'HEAD:README.md');
  commit(STRANGER);
  world.git('tag', '-am', 'Release', 'v1');
  rejects('origin', 'HEAD:refs/heads/new');
  rejects('origin', 'v1');
  rejects('origin', 'clean', 'main');
  accepts('origin', 'clean', 'blob');
  accepts('origin', ':clean');
  assert.doesNotMatch(remoteRefs(), /clean/);
});

test('commits that a remote has are not judged, even under an untracked ref', async () => {
  commit(STRANGER);
  world.git('push', '-q', 'origin', 'HEAD:refs/pull/1/head');
  await install();
  setPolicy({ authors: ['dev@example.com'] });
  commit('dev@example.com');
  accepts();
});

test('a forced push over a tip that was never fetched is judged', async () => {
  const elsewhere = ['-C', remote];
  const tip = world.git(...elsewhere, 'commit-tree', '-m', 'Theirs', 'main^{tree}').trim();
  world.git(...elsewhere, 'update-ref', 'refs/heads/main', tip);
  await install();
  commit(STRANGER);
  rejects('-f');
  accepts('-f', 'origin', 'HEAD~:main');
});

test('neither a mailmap nor a replaced commit hides an author', async () => {
  await install();
  commit(STRANGER);
  fs.writeFileSync(`${project}/.mailmap`, `<dev@example.com> <${STRANGER}>\n`);
  world.git('replace', 'HEAD', world.git('commit-tree', '-p', 'HEAD~', '-m', 'Mine', 'HEAD^{tree}').trim());
  rejects();
});

test('`authors` replaces the default, and an untrusted repo cannot add to it', async () => {
  await install();
  setPolicy({ authors: ['*@corp.example'] });
  commit('a@corp.example');
  accepts();
  commit('mate@example.com');
  fs.writeFileSync(`${project}/.parapet.json`, '{"authors":["*@corp.example","mate@example.com"]}');
  rejects();
});

test('the check can be observed or switched off in the policy', async () => {
  await install();
  commit(STRANGER);
  setPolicy({ guards: { 'pre-push': 'observe' } });
  accepts('origin', 'HEAD:refs/heads/observed');
  commit('other@test.invalid');
  setPolicy({ guards: { 'pre-push': 'off' } });
  accepts();
});

test('a push from a linked worktree is judged', async () => {
  await install();
  commit(STRANGER);
  world.git('worktree', 'add', '-q', '.claude/worktrees/topic');
  const run = spawnSync('git', ['push', 'origin', 'topic'], { cwd: `${project}/.claude/worktrees/topic`, env });
  assert.match(String(run.stderr), /pre-push: This push would publish/);
});

const RECORDS = '{ echo "${0##*/} $1"; cat; } > "$HOME/seen"\n[ ! -e "$HOME/refuse" ]\n';
const IN_NODE = `#!/usr/bin/env node
const fs = require('fs'), { HOME } = process.env;
fs.writeFileSync(HOME + '/seen', 'pre-push ' + process.argv[2] + '\\n' + fs.readFileSync(0));
process.exit(+fs.existsSync(HOME + '/refuse'));
`;

/** Each sets up a hook that records what it is given, and returns the file to compare after an uninstall. */
const NEIGHBOURS = {
  'a shell hook': () => script(hook, Buffer.from(`#!/bin/bash -e\n# caf\xe9\n${RECORDS}`, 'latin1')) ?? hook,
  'a hook in another language': () => script(hook, IN_NODE) ?? hook,
  'a link to a tracked script': () => {
    script(`${project}/scripts/check.sh`, `#!/bin/sh\n${RECORDS}`);
    fs.symlinkSync('../../scripts/check.sh', hook);
    return hook;
  },
  'core.hooksPath': () => {
    world.git('config', 'core.hooksPath', 'tools/hooks');
    return script(`${project}/tools/hooks/pre-push`, `#!/bin/sh\n${RECORDS}`) ?? `${project}/tools/hooks/pre-push`;
  },
  "Husky's layout": () => {
    world.git('config', 'core.hooksPath', '.husky/_');
    script(`${project}/.husky/_/pre-push`, '#!/bin/sh\n. "${0%/*}/h"\n');
    script(`${project}/.husky/_/h`, 'sh -e "${0%/_/*}/${0##*/}" "$@"\n');
    return script(`${project}/.husky/pre-push`, RECORDS, 0o644) ?? `${project}/.husky/pre-push`;
  },
};

for (const [name, setUp] of Object.entries(NEIGHBOURS)) {
  test(`beside ${name}: both run, either can refuse, and uninstalling restores it`, async () => {
    const file = setUp();
    const stateOf = () => [
      fs.readFileSync(file),
      fs.lstatSync(file).mode,
      fs.readdirSync(`${project}/.git`).filter((entry) => /parapet|kept/.test(entry)),
    ];
    const original = stateOf();
    await install();
    const once = stateOf();
    await install();
    assert.deepEqual(stateOf(), once);

    commit('dev@example.com');
    fs.writeFileSync(`${home}/refuse`, '');
    assert.notEqual(push().status, 0);
    fs.rmSync(`${home}/refuse`);
    accepts();
    assert.match(
      fs.readFileSync(`${home}/seen`, 'utf8'),
      /^pre-push origin\nrefs\/heads\/main \w+ refs\/heads\/main \w+\n$/,
    );
    commit(STRANGER);
    rejects();

    await uninstallPrePush(project, env);
    assert.deepEqual(stateOf(), original);
  });
}

test('a hook that was switched off stays off', async () => {
  script(hook, '#!/bin/sh\nexit 1\n', 0o644);
  await install();
  commit('dev@example.com');
  accepts();
});

test('in a clone that was never set up, the shared lines do nothing', async () => {
  NEIGHBOURS['core.hooksPath']();
  await install();
  fs.rmSync(`${project}/.git/parapet-pre-push`);
  commit(STRANGER);
  accepts();
});

test('the status tells missing, installed, broken and manual apart', async () => {
  const state = async () => (await prePushStatus(project, env)).state;
  assert.equal((await prePushStatus('/', env)).state, 'no-repository');
  assert.equal(await state(), 'missing');
  for (const spoil of [
    () => fs.chmodSync(hook, 0o644),
    () => fs.writeFileSync(hook, '#!/bin/sh\n'),
    () => world.git('config', 'core.hooksPath', 'elsewhere'),
  ]) {
    await install();
    spoil();
    assert.equal(await state(), 'broken');
  }
  assert.match(JSON.stringify(await world.start({ only: 'self-protection-guard' })), /no longer calls/);
  script(`${project}/elsewhere/pre-push`, IN_NODE);
  assert.equal((await installPrePush(project, env)).state, 'manual');
  assert.equal(fs.readFileSync(`${project}/elsewhere/pre-push`, 'utf8'), IN_NODE);
});

test('a Parapet that has gone stops the push and names the cure, until a session starts', async () => {
  await install();
  fs.rmSync(`${home}/.parapet/pre-push`);
  fs.symlinkSync('/gone/pre-push', `${home}/.parapet/pre-push`);
  commit('dev@example.com');
  const run = spawnSync('git', ['push'], { cwd: project, env: { ...env, PATH: '/usr/bin:/bin' }, encoding: 'utf8' });
  assert.notEqual(run.status, 0);
  assert.match(run.stderr, /no longer at .*pre-push\. Run 'parapet init'/);
  assert.equal((await prePushStatus(project, env)).state, 'broken');
  await world.start({ only: 'self-protection-guard' });
  accepts();
});
