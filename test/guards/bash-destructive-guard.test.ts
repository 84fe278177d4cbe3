import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { after, it } from 'node:test';
import { Disk, REAL_FILE_SYSTEM } from '../../lib/disk.ts';
import { lossUnder } from '../../lib/loss/loss.ts';
import { createFixture, verdictTable } from '../support/fixture.ts';

const only = 'bash-destructive-guard';
const given = (state, ...commands) => commands.map((command) => ({ command, ...state }));
const dirty = (...commands) => given({ needs: ['dirty'] }, ...commands);
const scripts = {
  files: {
    'tidy.sh': '#!/bin/sh\nset -e\ncd "$(dirname "$0")"\ncase "$1" in all) rm -rf src ;; *) rm -rf dist ;; esac\n',
    '~/.gitconfig': '[alias]\n\tpf = push -f\n\tst = status\n\twipe = "!rm -rf ~"\n',
    '.venv/pyvenv.cfg': '',
    'unignored/CACHEDIR.TAG': '',
    '.git/info/exclude': '.venv\nout\n',
    'out/a': '',
  },
};

verdictTable(only, {
  deny: [
    'ssh -B eth0 web rm -rf /',
    ...[
      'r""m -rf ~',
      "$'\\x72m' -rf ~",
      '\\rm -rf ~/{work,notes}',
      '/bin/rm --rec --for src',
      'RM -rf src',
      '$RM -rf src',
      'command rm -rf src',
    ],
    ...[
      'G=git; $G push -f',
      'f() { rm -rf "$1"; }; f ~',
      'a=(rm -rf); "${a[@]}" src',
      'set -- dist src; shift; rm -rf "$@"',
      'd=dist; [ -e x ] && d=src; rm -rf $d',
    ],
    ...[
      'cd missing; rm -rf *',
      'cd dist; cd -; rm -rf *',
      '(cd dist); rm -rf *',
      'pushd dist; popd; rm -rf *',
      'cd dist | cat; rm -rf *',
      'cd dist || rm -rf src',
    ],
    ...[
      'eval "rm -rf ~"',
      "echo 'rm -rf ~' | sh",
      'bash <<< "rm -rf ~"',
      'bash <(echo rm -rf ~)',
      "trap 'rm -rf ~' EXIT",
      '$SHELL -c "rm -rf ~"',
      'exit; rm -rf ~',
    ],
    ...[
      'echo "rm -rf src" > /tmp/s.sh; sh /tmp/s.sh',
      'cat <<E\n$(rm -rf ~)\nE',
      'echo "`rm -rf \\"$HOME\\"`"',
      '# a \\\nrm -rf ~',
      'ls\r\nrm -rf ~\r\n',
      ': ${x:-$(rm -rf ~)}',
    ],
    ...[
      'sudo -u me env A=1 nice -n 5 timeout 9 rm -rf src',
      'echo src | xargs rm -rf',
      'find . -name src -exec rm -rf {} +',
      'npx -y rimraf@5 src',
      'ls -d s* | while read d; do rm -rf "$d"; done',
    ],
    ...[
      'ln -s ~/Documents dist/d && rm -rf dist/d/',
      'mv src /tmp/x && rm -rf /tmp/x',
      'HOME=/tmp/h true; rm -rf "$HOME"',
      'rm -rf /tmp/$x',
      'rm -rf /tmp/../etc',
      'echo "open',
    ],
    ...dirty(
      'git -C src checkout .',
      'git stash && git clean -df',
      'git rm -rfq .',
      'git -c alias.x="reset --hard" x',
      'git stash -u; git stash pop; git reset --hard',
    ),
    ...given(
      scripts,
      'sh tidy.sh all',
      './tidy.sh all',
      '. ./tidy.sh all',
      'git pf',
      'git wipe',
      'rm -rf unignored',
      'rm -rf out',
    ),
    ...given({ needs: ['dirty-worktree'] }, 'git worktree remove -f .claude/worktrees/other'),
  ],
  ask: [
    'rm *.md',
    'ls -t src/*.js | tail -n +4 | xargs rm',
    'shred -u README.md',
    'mv README.md /dev/null',
    'rm "$(cat list)"',
    ...dirty('git checkout src/index.js', 'git diff --name-only | xargs git checkout --'),
  ],
  pass: [
    'ssh -B eth0 web rm -rf /tmp/release',
    'd=$(mktemp -d 2>/dev/null || mktemp -d -t a); rm -rf "$d"',
    'ls -t dist/*.js | tail -n +4 | xargs rm',
    ...[
      'cd /tmp/missing && rm -rf *',
      'cd /tmp/missing || exit; rm -rf *',
      'set -e; cd /tmp/missing; rm -rf *',
      'mkdir -p /tmp/a; cd /tmp/a; rm -rf *',
      'rm -rf "${TMPDIR:-/tmp}/a"',
    ],
    ...[
      't=$(mktemp -d); trap \'rm -rf "$t"\' EXIT',
      'for i in $(seq 3); do rm -rf /tmp/a$i; done',
      'for d in dist coverage; do rm -rf $d; done',
      'rm -rf "$(git rev-parse --show-toplevel)/dist"',
    ],
    ...[
      'f=dist/a.js; rm "${f%.js}.map"',
      'ln -s ~/Documents dist/d && rm -rf dist/d',
      'find dist -type f -delete',
      'find . -name node_modules -prune -exec rm -rf {} +',
      'find . -type d -empty -delete',
    ],
    ...[
      "cat > a.md <<'E'\n$(rm -rf ~)\nE",
      "git commit -m 'rm -rf ~'",
      'grep "rm -rf /" src',
      'ls # rm -rf ~',
      'command -v rm',
      'bash -n <<< "rm -rf ~"',
      'rm() { :; }; rm -rf src',
    ],
    ...dirty(
      'git add -A && git commit -m x && git clean -fd',
      'git clean -fdX',
      'git clean -fd -e new.js',
      'git checkout --theirs .',
      'git restore -p',
    ),
    ...given(scripts, 'sh tidy.sh', 'git st', 'rm -rf .venv'),
    ...given({ ...scripts, policy: { throwaway: ['out'] } }, 'rm -rf out'),
  ],
});

const world = createFixture();
after(world.close);
const judged = (command) => world.judge(command, { only, rehearsal: true });

it('previews a delete: how many, which, and what git could not restore', async () => {
  world.reset(['dirty']);
  assert.match(
    (await judged('rm -r src README.md')).message,
    /3 files \(src\/index\.js, src\/new\.js, README\.md\); git could not restore 2/,
  );
});

it('counts on git only for a file that the index holds as it is now', async () => {
  world.reset();
  const kept = ['clean', 'touched', 'staged', ':(odd) [name]'];
  const lost = ['edited', 'restaged', 'assumed', 'skipped', 'intended', 'new', 'was-module'];
  const write = (names, text) => names.map((name) => world.write(`all/${name}`, text));
  write([...kept, ...lost.slice(0, 4)], 'old\n');
  world.git('add', 'all');
  world.git('update-index', '--add', '--cacheinfo', `160000,${world.git('rev-parse', 'HEAD').trim()},all/was-module`);
  world.git('commit', '-qm', 'More');
  world.git('add', ...write(['staged', 'restaged'], 'second\n'));
  world.git('update-index', '--assume-unchanged', 'all/assumed');
  world.git('update-index', '--skip-worktree', 'all/skipped');
  write(lost, 'third one\n');
  world.git('add', '-N', 'all/intended');
  fs.utimesSync(`${world.project}/all/touched`, 1, 1);
  const many = Array.from({ length: 40 }, (_, index) => `${world.project}/extra${index}`);
  for (const path of many) world.write(path, '');
  for (const others of [[], many]) {
    const { unrestorable } = await lossUnder([`${world.project}/all`, ...others], await world.analyse('true'));
    const expected = [...lost.map((name) => `${world.project}/all/${name}`), ...others];
    assert.deepEqual(unrestorable.toSorted(), expected.sort());
  }
});

it('denies the forced delete of a huge tree without counting it, and counts it for a person to decide', async () => {
  world.reset();
  for (let index = 0; index < 10_000; index++) world.write(`data${index % 2}/${index}`, '');
  assert.match((await judged('rm -rf data0 data1')).message, /more than 10000 files and folders \(data0, data1\)/);
  assert.match((await judged('rm -rf data0')).message, /Deletes 5000 files/);
  assert.match((await judged('rm -r data0 data1')).message, /Deletes 10000 files/);
});

it("asks about a folder that holds a host's settings, even when git has them and nobody is watching", async () => {
  world.reset();
  for (const path of ['.github/hooks/deep/a.json', '.github/other/a.json']) world.git('add', world.write(path, '{}'));
  const verdictOn = async (command) => (await world.judge(command, { only, mode: 'bypassPermissions' })).verdict;
  assert.equal(await verdictOn('rm -r .github'), 'ask');
  assert.equal(await verdictOn('rm -r .github/other'), 'note');
});

it('suggests the step that fits the files', async () => {
  world.reset(['dirty', 'dirty-worktree']);
  assert.match((await judged('rm -rf migrations')).message, /Use `git rm -r`/);
  assert.doesNotMatch((await judged('rm src/new.js')).message, /git rm/);
  assert.match((await judged('rm -rf .claude/worktrees/other')).message, /`git worktree remove`/);
});

it('treats a worktree beside the project as the project when nobody is watching', async () => {
  world.reset();
  world.git('worktree', 'add', '-q', '../beside');
  const call = { command: 'rm README.md', cwd: '../beside' };
  assert.equal((await world.judge(call, { only, mode: 'bypassPermissions' })).verdict, 'note');
});

it('does not call a folder throwaway once it holds something tracked', async () => {
  world.reset();
  world.git('add', '-f', 'dist/bundle.js');
  assert.equal((await judged('rm -rf dist')).verdict, 'deny');
});

it('asks about a branch only while its commits are on no other', async () => {
  world.reset();
  world.git('switch', '-qc', 'topic');
  world.git('commit', '--allow-empty', '-qm', 'More');
  world.git('switch', '-q', 'main');
  assert.match((await judged('git branch -D topic')).message, /1 commit that no other/);
  world.git('merge', '-q', 'topic');
  assert.equal((await judged('git branch -D topic')).verdict, 'pass');
});

it('protects a linked worktree in a temp folder while it has uncommitted work', async (test) => {
  world.reset();
  const folder = fs.mkdtempSync(`${tmpdir()}/parapet-`);
  test.after(() => fs.rmSync(folder, { recursive: true }));
  world.git('worktree', 'add', '-q', `${folder}/tree`);
  const env = { TMPDIR: tmpdir() };
  assert.equal((await world.judge(`rm -rf ${folder}`, { only, env })).verdict, 'pass');
  world.write(`${folder}/tree/README.md`, 'unsaved');
  assert.equal((await world.judge(`rm -rf ${folder}`, { only, env })).verdict, 'deny');
});

it("runs none of a repository's own programs", async () => {
  world.reset(['dirty']);
  const marker = `${world.home}/ran`;
  const program = world.write('~/mark', `#!/bin/sh\n: >"${marker}"\ncat\n`, 0o755);
  world.write('.gitattributes', '* filter=a.b\n');
  world.write('README.md', '# ppa\n');
  fs.copyFileSync(program, `${world.project}/.git/hooks/post-index-change`);
  for (const key of ['core.fsmonitor', 'filter.a.b.clean', 'filter.a.b.process']) world.git('config', key, program);
  world.git('config', 'filter.a.b.required', 'true');
  assert.match((await judged('git reset --hard')).message, /README\.md/);
  assert.match((await judged('rm README.md; rm -r dist')).message, /not restore it/);
  assert.ok(!fs.existsSync(marker));
});

it('resolves a path to its stored spelling on a disk that ignores case', () => {
  const stored = (path) =>
    path.toLowerCase() === `${world.project}/.git`.toLowerCase() ? `${world.project}/.git` : path;
  const disk = new Disk({ kindOf: (path) => REAL_FILE_SYSTEM.kindOf(stored(path)), spelling: stored });
  assert.equal(disk.resolve(`${world.project}/.GIT/objects`), `${world.project}/.git/objects`);
});
