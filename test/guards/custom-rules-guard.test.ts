import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { parse } from 'jsonc-parser';
import { pin } from '../../lib/policy/trust.ts';
import { createFixture, verdictTable } from '../support/fixture.ts';

const only = 'custom-rules-guard';
const manual = readFileSync(new URL('../../docs/custom-rules.md', import.meta.url), 'utf8');
const documented = parse(/```jsonc\n(.*?)```/s.exec(manual)[1]);
const ruleOf = (fields) => ({ id: 'own', verdict: 'deny', reason: 'Not here.', ...fields });
const under = (fields) => (call) => ({
  ...(typeof call === 'string' ? { command: call } : call),
  policy: { customRules: [ruleOf(fields)] },
});
const push = under({ command: 'git push', args: ['-f|--force*'], unless: ['--dry-run'] });
const migrations = under({ paths: ['migrations/*.sql'] });
const query = under({ tool: 'mcp__db__*', jq: '.rows > 10' });

verdictTable(only, {
  deny: [
    ...[
      'git push -f',
      'git -C . push origin -uf',
      'sudo /usr/bin/git push --force-with-lease',
      "sh -c 'git push -f'",
    ].map(push),
    ...[
      'rm migrations/001.sql',
      'rm -r migrations',
      "find . -name '*.sql' -delete",
      'sed -i s/1/2/ migrations/001.sql',
    ].map(migrations),
    migrations({ tool: 'Write', input: { file_path: 'migrations/002.sql', content: '' } }),
    under({ paths: ['~/notes'], on: ['read'] })('cat ../notes/a.md'),
    under({ command: './scripts/deploy.sh' })('scripts/deploy.sh now'),
    under({ command: 'python' })('python3.12 app.py'),
    under({ command: 'gsed' })('gsed -n 1p README.md'),
    under({ tool: 'WebFetch|WebSearch' })({ tool: 'WebSearch', input: {} }),
    query({ tool: 'mcp__db__delete', input: { rows: 11 } }),
  ],
  note: [under({ command: 'make', verdict: 'note' })('make')],
  pass: [
    ...['git push', 'git push -f --dry-run', 'git commit -m push -f', 'echo git push -f'].map(push),
    ...['cat migrations/001.sql', 'rm -r src', 'touch migrations/README.md'].map(migrations),
    under({ paths: ['~/notes'], on: ['read'] })('ls ../notes'),
    query({ tool: 'mcp__db__delete', input: { rows: 1 } }),
    query({ tool: 'mcp__other__delete', input: { rows: 11 } }),
  ],
});

const world = createFixture();
after(world.close);

function startWith(...rules) {
  world.reset([], { customRules: rules.map(ruleOf) });
  return world.start({ only });
}

test("the manual's rules pass their own examples, and name themselves", async () => {
  assert.doesNotMatch((await startWith(...documented.customRules)).message, /custom/);
  const { verdict, message } = await world.judge('fly deploy --app=shop-prod', { only });
  assert.equal(verdict, 'ask');
  assert.match(message, /This deploys to production\. Deploy to shop-staging first\. \[custom\/production-deploy,/);
});

test('examples that come out wrong, and a jq expression that does not compile, are named at the start', async () => {
  const { message } = await startWith(
    { id: 'a', command: 'make deploy', stops: ['make release'], passes: ['make deploy -n'] },
    { id: 'b', tool: 'mcp__x', jq: '.a |' },
  );
  assert.match(message, /custom\/a does not match its `stops` example: make release/);
  assert.match(message, /custom\/a matches its `passes` example: make deploy -n/);
  assert.match(message, /custom\/b fails: .*syntax error/);
});

test('a rule whose jq expression fails applies, to its own tool only', async () => {
  await startWith({ tool: 'mcp__x', jq: '.a | test("x")', verdict: 'ask' });
  const { verdict, message } = await world.judge({ tool: 'mcp__x', input: {} }, { only });
  assert.equal(verdict, 'ask');
  assert.match(message, /jq expression failed \(.*cannot be matched/);
  assert.equal((await world.judge('ls', { only })).verdict, 'pass');
});

test('a rule that matches nothing, or two kinds of thing, is reported', async () => {
  for (const fields of [{}, { command: 'make', tool: 'Bash' }, { jq: '.a' }, { command: 'make', verdict: 'allow' }]) {
    world.reset([], { customRules: [ruleOf(fields)] });
    assert.match((await world.judge('ls', { only })).context.loaded.problems.join(), /customRules/);
  }
});

test("a repository's rules add stops, and lift neither the user's nor a built-in one", async () => {
  world.reset([], { customRules: [ruleOf({ command: 'make' })] });
  const supplied = [
    { command: 'make|cat', verdict: 'note' },
    { id: 'other', command: 'just' },
  ];
  world.write('.parapet.json', JSON.stringify({ customRules: supplied.map(ruleOf) }));
  for (const command of ['make', 'just', 'cat ~/.ssh/id_rsa']) {
    const { verdict, context } = await world.judge(command, { rehearsal: true });
    assert.equal(verdict, 'deny', command);
    assert.deepEqual(context.loaded.loosened, []);
  }
});

test('a reason that a repository supplies stays one short line', async () => {
  await startWith({ command: 'make', reason: `a\n\u001b[2Jb${'c'.repeat(5000)}` });
  const { message } = await world.judge('make', { only });
  assert.ok(message.length < 600 && !/\p{Cc}/u.test(message), message);
});

test("trusting a repository does not drop the user's rules", async () => {
  world.reset([], { customRules: [ruleOf({ command: 'make' })] });
  const text = JSON.stringify({ customRules: [ruleOf({ command: 'just' })], secrets: { envFiles: 'allow' } });
  pin(`${world.home}/.parapet`, new Map([[world.write('.parapet.json', text), text]]));
  const { verdict, context } = await world.judge('make', { only });
  assert.equal(context.policy.secrets.envFiles, 'allow');
  assert.equal(verdict, 'deny');
});
