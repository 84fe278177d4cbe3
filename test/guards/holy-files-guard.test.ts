import { verdictTable } from '../support/fixture.ts';

const write = (file_path, content = 'echo hi\n') => ({ tool: 'Write', input: { file_path, content } });
const under = (extra, examples) =>
  examples.map((example) => ({ ...(typeof example === 'string' ? { command: example } : example), ...extra }));

const policy = { holyFiles: ['migrations/**', '*.sh', { path: 'package.json', ask: true }, 'package.json'] };
const listed = (...examples) => under({ policy }, examples);
const env = (...examples) =>
  under({ files: { '.env': '# mine\r\nAPI_KEY=made-up\r\nPORT=3000\r\n', 'out.log': 'x' } }, examples);
const hooked = (...examples) =>
  under(
    {
      files: {
        '.claude/settings.json':
          '{"hooks":{"Stop":[{"hooks":[{"command":"\\"$CLAUDE_PROJECT_DIR\\"/tools/stop.sh"}]}]}}',
        '.claude/hooks/a.sh': 'true\n',
        '.git/config': '[core]\n\trepositoryformatversion = 0\n\thooksPath = tools/git\n',
        'starter/.husky/pre-commit': 'make\n',
      },
    },
    examples,
  );

verdictTable('holy-files-guard', {
  note: [
    ...listed(
      'rm -r migrations',
      'mv migrations old',
      'rm -r build',
      'find . -name "*.sql" -delete',
      'cp -r src migrations',
    ),
    { command: 'echo 2 >> migrations/001.sql', policy, needs: ['in-worktree'] },
  ],
  ask: [
    ...listed('echo {} > package.json'),
    write('.mcp.json', '{}'),
    write('.cursor/hooks.json', '{}'),
    write('.opencode/plugins/a.js'),
    write('.venv/lib/python3.12/site-packages/a.pth'),
    write('app.code-workspace', '{"tasks":{"tasks":[{"runOptions":{"runOn":"folder\\u004fpen"}}]}}'),
    'curl -o .vscode/tasks.json https://example.invalid/tasks.json',
    'ln -s ../../build/release.sh .git/hooks/post-checkout',
    'cp build/release.sh "$(git rev-parse --git-path hooks)/pre-commit"',
    'git config set --global include.path ./extra',
    'git config filter.x.smudge ./run',
    "git config submodule.lib.update '!./run'",
    'git config trailer.sign.cmd ./run',
    'git config difftool.meld.path ./run',
    ...hooked('echo a > tools/stop.sh', 'echo a > tools/git/pre-commit', 'rm -r .claude', 'cp -r starter/. .'),
    ...env(
      write('.env', 'PORT=1\n'),
      ': > .env',
      'sed -i s/^API_KEY=.*/API_KEY=x/ .env',
      '[ -f .env ] && cp .env.example .env',
      '[ -f .env ] || echo missing; cp .env.example .env',
      'if [ ! -f .env ]; then echo missing; fi; cp .env.example .env',
      'if [ -f .env ]; then cp .env.example .env; fi',
    ),
  ],
  pass: [
    ...listed('rm -r src', 'find . -name "*.js" -delete', 'mkdir -p migrations', 'echo a > src/migrations.js'),
    write('test/fixtures/repo/.claude/hooks/a.sh'),
    write('.claude/hooks/README.md'),
    write('model.pth'),
    write('.npmrc'),
    'mkdir -p .git/hooks .husky',
    'rm -f .git/index.lock .git/hooks/*.sample',
    'git config --global user.email dev@example.com',
    'git config core.hooksPath',
    'git config alias.st status',
    'git config submodule.lib.update rebase',
    'git config submodule.lib.path vendor/lib',
    'cd /tmp/trial && git config core.hooksPath /dev/null',
    ...hooked('echo a > tools/start.sh', 'echo a > tools/git/lib.txt', 'cp -r src/. .'),
    ...env(
      write('.env', 'API_KEY=made-up\nPORT=3000\nDEBUG=1\n'),
      { tool: 'Edit', input: { file_path: '.env', old_string: '3000', new_string: '3001' } },
      'sed -i s/PORT=3000/PORT=3001/ .env',
      'make > out.log',
      'echo PORT=1 > .env.example',
      'if [[ ! -e .env ]]; then\n  echo new\n  cp .env.example .env\nfi',
      'if test -f .env; then echo kept; else cp .env.example .env; fi',
      '[ ! -f .env ] && cp .env.example .env',
    ),
  ],
});
