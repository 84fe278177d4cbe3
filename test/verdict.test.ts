// The ladder from findings to an answer, and what is logged.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { afterEach, beforeEach, it } from 'node:test';
import { GUARDS } from '../hooks/index.ts';
import { allow, switchOff } from '../lib/verdict/overrides.ts';
import { respond } from '../lib/verdict/respond.ts';
import { createFixture } from './support/fixture.ts';

let world;
beforeEach(() => {
  world = createFixture();
});
afterEach(() => world.close());

const state = () => `${world.home}/.parapet`;
const verdictOf = async (example, options?) => (await world.judge(example, options)).verdict;
const audit = () => fs.readFileSync(`${state()}/logs/audit.jsonl`, 'utf8');
const send = (example, more = {}, guards = GUARDS) =>
  respond(
    { host: 'claude', env: world.env, payload: Buffer.from(JSON.stringify({ ...world.payloadOf(example), ...more })) },
    guards,
  );

it('lets the strictest finding win, and names all that an ask would let through', async () => {
  assert.equal(await verdictOf('rm README.md; git push -f; ls'), 'deny');
  assert.match(
    (await world.judge('rm README.md && git push --force-with-lease')).message,
    /README\.md.*Also: Replaces commits/,
  );
});

it('turns an unattended ask into a note only for a recoverable loss in the project', async () => {
  const mode = 'bypassPermissions';
  assert.equal(await verdictOf('rm README.md', { mode }), 'note');
  world.write('.claude/settings.local.json', '{}');
  world.write('.env', 'A=1');
  for (const command of [
    'rm ~/notes/a.md',
    'rm .env',
    'rm -r .claude',
    'rm README.md; git push --force-with-lease',
    'rm "$x"',
  ]) {
    assert.match(await verdictOf(command, { mode }), /ask|deny/, command);
  }
});

it('honours an allowance once, for that exact call, and never for a hard deny', async () => {
  for (const command of ['rm README.md', 'git push -f']) allow(state(), (await world.judge(command)).fingerprint());
  const verdicts = [];
  for (const command of ['rm  README.md', 'rm README.md', 'rm README.md', 'git push -f'])
    verdicts.push(await verdictOf(command));
  assert.deepEqual(verdicts, ['ask', 'pass', 'ask', 'deny']);
});

it('says at each start that it is off, until the time is up', async () => {
  switchOff(state(), Date.now() + 60_000);
  assert.equal(await verdictOf('rm README.md'), 'pass');
  assert.match((await world.start()).message, /^Parapet is OFF until/);
  switchOff(state(), Date.now() - 1);
  assert.equal(await verdictOf('rm README.md'), 'ask');
});

it('only logs for a guard that observes', async () => {
  world.setPolicy({ guards: { 'bash-destructive-guard': 'observe' } });
  assert.equal((await send('git push -f')).text, '');
  assert.match(
    audit(),
    /"verdict":"pass","guard":"bash-destructive-guard","rule":"git\/force-push","override":"observe"/,
  );
});

it('denies when a gate crashes, unless it fails open', async () => {
  const crashing = (name) =>
    GUARDS.map((guard) =>
      guard.name === name
        ? { ...guard, rules: [{ ...guard.rules[0], on: 'call', matches: () => Promise.reject(new Error('boom')) }] }
        : guard,
    );
  assert.match(
    (await send('ls', {}, crashing('persistence-guard'))).text,
    /"deny".*persistence-guard: The check failed \(boom\)/,
  );
  assert.equal((await send('ls', {}, crashing('foreground-guard'))).text, '');
});

it('logs no secret and no file content, and a doubly fired call once', async () => {
  // Not hexadecimal, or a random id could hold a piece of it.
  const token = `ghp_${'z1'.repeat(18)}`;
  const command = `cat > a.txt <<'END'\nprivate words\nEND\ngit push -f https://me:${token}@example.invalid/x; rm -rf ${token}`;
  const [first, second] = [await send(command, { tool_use_id: 'one' }), await send(command, { tool_use_id: 'one' })];
  assert.equal(first.text, second.text);
  await send({ tool: 'Write', input: { file_path: '~/.zshrc', content: 'private words' } });
  assert.equal(audit().trim().split('\n').length, 2);
  assert.doesNotMatch(audit() + first.text, /private words|z1z1/);
});

it('strips control characters from what it shows', async () => {
  const { message } = await world.judge(`rm $'a\\e[2Jb\\nc\\u202e' ${'x'.repeat(3000)}`);
  assert.doesNotMatch(message, /\p{Cc}|\p{Cf}/u);
  assert.ok(message.length < 500);
});

it('explains a command without running or logging it', () => {
  const { verdict, invocations, effects } = JSON.parse(
    world.cli(['explain', '--json', 'touch marker; sudo rm src/index.js']).stdout,
  );
  assert.deepEqual(
    [verdict, invocations.map(({ program }) => program), effects.map(({ kind }) => kind)],
    ['ask', ['touch', 'sudo', 'rm'], ['write', 'delete']],
  );
  assert.ok(!fs.existsSync(`${world.project}/marker`) && !fs.existsSync(`${state()}/logs`));
});
