import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { after, beforeEach, test } from 'node:test';
import { INSTALL_ROOT } from '../lib/places.ts';
import { quote } from '../lib/shell/quote.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(() => world.close());
beforeEach(() => world.reset(['dirty']));

const use = (command, more) => world.setPolicy({ arbiter: { command, ...more } });
const answering = (verdict) => `echo ${quote(JSON.stringify({ verdict, reason: 'Because.' }))}`;
const verdictOn = async (command, options) => (await world.judge(command, options)).verdict;
const [UNCERTAIN, ASKED, DENIED] = ['./tool', './tool; rm -r src', './tool; git push --force origin main'];

test('it can only tighten', async () => {
  const table = { pass: 'pass ask deny', note: 'note ask deny', ask: 'ask ask deny', deny: 'deny deny deny' };
  for (const [answer, expected] of Object.entries(table)) {
    use(answering(answer));
    assert.equal([await verdictOn(UNCERTAIN), await verdictOn(ASKED), await verdictOn(DENIED)].join(' '), expected);
  }
});

test('it is asked only where the analysis stops short', async () => {
  use(answering('deny'));
  for (const command of ['ls -l', 'git commit -m x', 'mkdir a && cp README.md a', 'export A=1; cat README.md | wc'])
    assert.equal(await verdictOn(command), 'pass', command);
  for (const command of [
    'make',
    'make > log',
    'python3 -c "print(1)"',
    'eval "$(./tool)"',
    '$TOOL x',
    'touch "$(cat README.md)"',
  ])
    assert.match((await world.judge(command)).message, /^arbiter: Because\./, command);
});

test('each kind of failure tightens by a step, and says why', async () => {
  const failures = {
    'echo broken >&2; exit 3': /ended with 3: broken/,
    'no-such-arbiter': /ended with 127/,
    'sleep 60 & sleep 60': /did not answer within/,
    'echo fine': /JSON/,
    [answering('allow')]: /none of pass/,
    [`${answering('pass')}; exit 1`]: /ended with 1/,
    yes: /printed too much/,
  };
  for (const [command, why] of Object.entries(failures)) {
    use(command, command.startsWith('sleep') && { timeoutMs: 100 });
    const { verdict, message } = await world.judge(UNCERTAIN);
    assert.deepEqual([verdict, await verdictOn(ASKED)], ['ask', 'deny'], command);
    assert.match(message, why);
  }
  use('exit 1');
  assert.equal(world.cli(['run', '--yes', '--', 'expr', '1']).status, 126);
});

test('it gets the analysis without secrets, and starts in the home folder', async () => {
  use(`cat > heard.json; ${answering('pass')}`);
  await world.judge('./tool --token hunter2hunter2 > out.txt');
  const heard = JSON.parse(fs.readFileSync(`${world.home}/heard.json`, 'utf8'));
  assert.deepEqual([heard.version, heard.verdict, heard.command], [1, 'pass', './tool --token *** > out.txt']);
  assert.deepEqual(heard.doubts, ['Parapet cannot tell what ./tool does']);
  assert.deepEqual(heard.invocations, [{ program: 'tool', line: './tool --token ***', cwd: world.project }]);
  assert.deepEqual(heard.effects, [{ kind: 'write', path: `${world.project}/out.txt`, program: 'tool' }]);
});

test('neither an untrusted repository nor a rehearsal starts one', async () => {
  world.write('.parapet.json', JSON.stringify({ arbiter: { command: 'touch started' } }));
  assert.equal(await verdictOn(UNCERTAIN), 'pass');
  use('touch started');
  assert.equal(await verdictOn(UNCERTAIN, { rehearsal: true }), 'pass');
  assert.equal(fs.existsSync(`${world.home}/started`), false);
});

test('the example works', async () => {
  use(`node ${quote(`${INSTALL_ROOT}/examples/arbiter.mjs`)}`, { timeoutMs: 60_000 });
  const table = { 'make test': 'pass', 'make deploy': 'ask', 'make deploy ENV=prod': 'deny' };
  for (const [command, verdict] of Object.entries(table)) assert.equal(await verdictOn(command), verdict);
});
