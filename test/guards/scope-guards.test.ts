import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { after, beforeEach, describe, it } from 'node:test';
import { createFixture, verdictTable } from '../support/fixture.ts';

const only = ['bash-scope-guard', 'read-scope-guard'];
const write = (file_path) => ({ tool: 'Write', input: { file_path, content: '1' } });
const read = (file_path) => ({ tool: 'Read', input: { file_path } });
const under = (extra, examples) =>
  examples.map((example) => ({ ...(typeof example === 'string' ? { command: example } : example), ...extra }));
const confined = (...examples) => under({ policy: { allowedPrefixes: ['~/code/lib'] } }, examples);
const inWorktree = (...examples) => under({ needs: ['in-worktree'] }, examples);

verdictTable(only, {
  ask: [
    'echo a > ../app-old/a',
    'mv README.md ~/notes/',
    'mv ~/notes/a.md .',
    'echo a > ~/notes/"$(whoami)".md',
    'find ~/notes -name "*.md" -exec sed -i s/a/b/ {} +',
    'cd ~/code/lib && npm install left-pad',
    'echo a > /usr/local/bin/tool',
    write('~/.claude/projects/-other/session.jsonl'),
  ],
  pass: [
    'mkdir -p ~/notes',
    'echo a > "$OUT"',
    'echo a > /dev/shm/a',
    'npm install -g left-pad',
    'ssh box "echo a > /srv/a"',
    read('~/Documents/thesis.docx'),
    write('~/.claude/projects/-app/memory/MEMORY.md'),
    ...inWorktree('echo a > src/a.js'),
    ...confined(
      'cat /etc/os-release ~/.cargo/registry/src/a/lib.rs',
      'cat ~/.claude/skills/review/SKILL.md',
      'git diff main..topic',
      'git commit -m /home',
      'git log | grep -v /home',
      'npm run dev -- --base /',
      'sudo -n grep ../.. README.md',
      'node ~/code/lib/index.js',
    ),
  ],
  deny: confined(
    'cat ~/code/lib-private/a',
    'grep -r token ~',
    'ls /',
    'wc -l < ~/notes/a.md',
    'cat ~/notes/*',
    'python3 -c "print(open(\'../notes/a.md\').read())"',
    'eslint --config=../notes/a.md src',
    'echo a > ~/.cargo/config.toml',
    { tool: 'Glob', input: { pattern: '../*' } },
  ),
});

verdictTable('worktree-scope-guard', {
  deny: [
    ...inWorktree(
      'rm {project}/README.md',
      'mv {project}/README.md .',
      'for f in $(git diff --name-only); do cp "$f" {project}/"$f"; done',
      'echo a > ../sibling-folder.txt',
      'git -C {project} reset --hard',
      'git diff | git -C {project} apply',
      'git --work-tree={project} checkout HEAD -- src',
      { tool: 'Edit', input: { file_path: '{project}/README.md', old_string: 'app', new_string: 'x' } },
    ),
  ],
  pass: [
    ...inWorktree(
      'git worktree prune && git worktree add ../next',
      'echo a >> "$(git rev-parse --git-common-dir)/info/exclude"',
      'echo a > "$(git rev-parse --show-toplevel)/a"',
      'echo a > ../"$NAME"/a',
      'git -C {project} clean -nd',
      'npm install',
      'echo a > /tmp/a',
    ),
    { command: 'echo a > .claude/worktrees/other/a', needs: ['dirty-worktree'] },
  ],
});

describe('scope on a real disk', () => {
  const world = createFixture();
  const { home, project } = world;
  const verdictOf = async (example, guards = only) => (await world.judge(example, { only: guards })).verdict;
  const adding = (folder) => JSON.stringify({ permissions: { additionalDirectories: [folder] } });
  beforeEach(() => world.reset());
  after(world.close);

  it('follows links out of the project, and in a prefix', async () => {
    symlinkSync(`${home}/notes`, `${project}/notes`);
    assert.equal(await verdictOf(write('notes/a.md')), 'ask');
    assert.equal(await verdictOf('rm notes'), 'pass');
    symlinkSync(`${home}/notes`, `${home}/shortcut`);
    world.setPolicy({ allowedPrefixes: ['~/shortcut/'] });
    assert.equal(await verdictOf(write('notes/a.md')), 'pass');
  });

  it('counts a worktree beside the project, and keeps siblings apart', async () => {
    for (const name of ['one', 'two']) world.git('worktree', 'add', '-q', `../${name}`);
    assert.equal(await verdictOf(write('../one/a')), 'pass');
    const { verdict, message } = await world.judge({ ...write('../two/src/a.js'), cwd: '../one/src/..' });
    assert.equal(verdict, 'deny');
    assert.ok(message.includes(`Use ${home}/one/src/a.js instead`), message);
  });

  it("takes added folders from the user's settings, as an editor saves them, but not from a repo's", async () => {
    world.write('.claude/settings.json', adding('../notes'));
    assert.equal(await verdictOf(write('~/notes/a.md')), 'ask');
    world.write('~/.claude/settings.json', `\uFEFF// mine\r\n${adding('~/notes')}\r\n`);
    assert.equal(await verdictOf(write('~/notes/a.md')), 'pass');
  });

  it("takes the latest list of added folders from the host's transcript", () => {
    const row = (folder) =>
      `${JSON.stringify({ attachment: { type: 'environment', snapshot: { additionalWorkingDirectories: [folder] } } })}\n`;
    const quoted = `${JSON.stringify({ message: row(`${home}/Documents`) })}\n`;
    const transcript_path = world.write(
      '~/.claude/projects/-app/1.jsonl',
      row(`${home}/work`) + row(`${home}/notes`) + quoted,
    );
    const asks = (path, transcript = transcript_path) =>
      world.hook({ ...world.payloadOf(write(path)), transcript_path: transcript }).stdout.includes('"ask"');
    assert.deepEqual(
      ['~/notes/a', '~/work/a', '~/Documents/a'].map((path) => asks(path)),
      [false, true, true],
    );
    assert.ok(asks('~/notes/a', `${transcript_path}.missing`));
  });

  it('lets a repo set the list only to tighten it', async () => {
    world.write('.parapet.json', '{"allowedPrefixes":["~"]}');
    assert.equal(await verdictOf(write('~/notes/a.md')), 'deny');
  });
});
