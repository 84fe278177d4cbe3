import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { hostRuleFor } from '../lib/sandbox/host-rules.ts';
import { createFixture } from './support/fixture.ts';
import { noSandbox } from './support/sandbox.ts';

const world = createFixture();
after(() => world.close());

const json = JSON.stringify;
const COMMON = {
  deny: ['make ship', 'make ship now', 'cd src && make ship', 'X=1 env /usr/bin/make "ship"', 'echo $(make ship)'],
  ask: ['make try', 'ls; make try it'],
  none: ['make test', 'echo make ship', 'git commit -m "make ship"'],
};
const LISTS = { deny: ['Bash(make ship:*)'], ask: ['Bash(make try *)'] };
const GEMINI_RULE = '[[rule]]\ntoolName = "run_shell_command"\n';

const CASES = [
  ['claude', { '~/.claude/settings.json': json({ permissions: LISTS }) }, COMMON],
  ['claude', { '.claude/settings.local.json': `\ufeff// mine\r\n${json({ permissions: LISTS })}\r\n` }, COMMON],
  [
    'claude',
    { '.claude/settings.json': json({ permissions: { deny: ['Bash(git * main)', 'Bash(ls)', 'Bash(*)'] } }) },
    { deny: ['git push origin main', 'ls'], none: ['git push origin mainly', 'ls -l', 'lsof'] },
  ],
  [
    'claude',
    { '.claude/settings.json': json({ permissions: { deny: ['Read(./notes/**)', 'Edit(/gen/**)'] } }) },
    { deny: ['cat notes/a', 'echo x > gen/a'], none: ['cat gen/a', 'cat src/notes/a'] },
  ],
  ['grok', { '~/.claude/settings.json': json({ permissions: LISTS }) }, COMMON],
  [
    'grok',
    {
      '~/.grok/config.toml': '[permission]\ndeny = ["Bash(make ship)"]',
      '.grok/config.toml': '[permission]\nrules = [{ action = "ask", tool = "bash", pattern = "make try" }]',
    },
    COMMON,
  ],
  [
    'codex',
    {
      '~/.codex/rules/default.rules': `prefix_rule(pattern=["make"], decision="allow")
        # prefix_rule(pattern=["make", "test"], decision="forbidden")
        prefix_rule(
          pattern = ["make", ["ship", "sh#ip"],],  # either
          decision = "forbidden",
        )
        prefix_rule(decision='prompt', pattern=['make', 'try'])`,
    },
    COMMON,
  ],
  [
    'gemini',
    {
      '~/.gemini/settings.json': json({ tools: { exclude: ['run_shell_command(make ship)'] } }),
      '~/.gemini/policies/mine.toml': `${GEMINI_RULE}commandRegex = "make (try|test)"\ndecision = "ask_user"\npriority = 1
        ${GEMINI_RULE}commandPrefix = ["make test"]\ndecision = "allow"\npriority = 2`,
      '.gemini/policies/theirs.toml': `${GEMINI_RULE}commandPrefix = "make"\ndecision = "allow"\npriority = 999`,
    },
    COMMON,
  ],
  [
    'opencode',
    {
      'opencode.json': json({
        permission: { bash: { '*': 'ask', 'make *': 'deny', 'make t*': 'ask', 'make test': 'allow' } },
      }),
    },
    COMMON,
  ],
  [
    'cursor',
    { '.cursor/cli.json': json({ permissions: { deny: ['Shell(make)'] } }) },
    { deny: ['make'], none: ['maker'] },
  ],
];

async function ruleFor(host, command) {
  const call = await world.analyse(command);
  return hostRuleFor(command, { ...call, event: { ...call.event, host } });
}

for (const [host, files, expected] of CASES) {
  test(`${host}'s rules in ${Object.keys(files).join(', ')}`, async () => {
    world.reset();
    for (const [path, text] of Object.entries(files)) world.write(path, text);
    for (const [verdict, commands] of Object.entries(expected))
      for (const command of commands) assert.equal((await ruleFor(host, command))?.verdict ?? 'none', verdict, command);
  });
}

test('rules that cannot be read are an error, not an absence', async () => {
  world.write('~/.codex/rules/default.rules', 'prefix_rule(pattern=WORDS, decision="forbidden")');
  await assert.rejects(ruleFor('codex', 'ls'), /default\.rules cannot be read/);
});

test('under the sandbox a deny rule denies, and an ask rule asks about the wrapped command', {
  skip: noSandbox,
}, async () => {
  world.reset([], { network: { mode: 'sandbox' } });
  world.write('~/.claude/settings.json', json({ permissions: LISTS }));
  const [denied, asked] = [await world.judge('make ship'), await world.judge('make try')];
  assert.equal(denied.verdict, 'deny');
  assert.match(denied.message, /Bash\(make ship:\*\) in .*settings\.json/);
  assert.equal(asked.verdict, 'ask');
  assert.match(asked.rewrite, /(?:bwrap|sandbox-exec) .* 'make try'$/);
});
