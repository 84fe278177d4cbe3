import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { auditLogPath, recordDecision } from '../lib/audit-log.ts';
import { duration, moment } from '../lib/cli/options.ts';
import { decisionsIn, forEachHead } from '../lib/history/decisions.ts';
import { recordFired } from '../lib/hook-fired-log.ts';
import { DAY_MS } from '../lib/times.ts';
import { createFixture } from './support/fixture.ts';
import { appendCalls } from './support/transcripts.ts';

const SOFT = 'git push --force-with-lease';
const HARD = 'rm -rf ~';

function setUp(t) {
  const world = createFixture();
  t.after(world.close);
  const state = `${world.home}/.parapet`;
  const json = (...args) => JSON.parse(world.cli([...args, '--json']).stdout);
  let count = 0;
  function decide({ daysAgo = 0, ...fields }) {
    const time = new Date(Date.now() - daysAgo * DAY_MS).toISOString();
    const place = { project: world.project, cwd: world.project, host: 'claude', sessionId: 's', tool: 'Bash' };
    const ruling = { verdict: 'ask', guard: 'secrets-guard', rule: 'a/b', override: '', reason: 'Why.', hard: false };
    recordDecision(state, { time, id: `id${count++}`, call: 'x', fingerprint: 'f', ...place, ...ruling, ...fields });
  }
  /** The verdict through the real launcher, and the decision's id. */
  function attempt(command) {
    const payload = { ...world.payloadOf(command), tool_use_id: `call${count++}` };
    const answer = JSON.parse(world.hook(payload).stdout || '{}').hookSpecificOutput;
    return {
      verdict: answer?.permissionDecision ?? 'pass',
      id: /decision (\w+)\]/.exec(answer?.permissionDecisionReason)?.[1],
    };
  }
  return { world, state, json, decide, attempt };
}

test('periods and dates are read exactly, or refused', () => {
  assert.deepEqual(['90s', '30m', '1.5h', '2w'].map(duration), [90_000, 1_800_000, 5_400_000, 14 * DAY_MS]);
  assert.equal(moment('2027-01-31 14:00'), new Date(2027, 0, 31, 14).getTime());
  assert.equal(moment('2027-01-31T14:00:00Z'), Date.UTC(2027, 0, 31, 14));
  for (const text of ['30', '0m', '-1h', '1 year', '']) assert.throws(() => duration(text), /a number and a unit/);
  for (const text of ['01/02/2027', '2027-02-30', '2027-13-01', '7'])
    assert.throws(() => moment(text), /Give a period/);
});

test('the log is filtered by each key, and survives torn lines and odd paths', (t) => {
  const { world, state, json, decide } = setUp(t);
  const odd = `${world.home}/café "x"`;
  decide({ daysAgo: 9, verdict: 'deny' });
  decide({ daysAgo: 2, guard: 'network-guard', rule: 'c/d' });
  appendFileSync(auditLogPath(state), '{"version":1,"time":"20');
  decide({ project: `${odd}/app`, verdict: 'note', call: 'echo \u001b[2Jhi\nthere' });
  decide({ project: `${world.project}-two` });
  const ids = (query) => [...decisionsIn(state, query)].map(({ id }) => id).join();
  assert.equal(ids({}), 'id3,id2,id1,id0');
  assert.equal(ids({ verdict: ['deny', 'note'] }), 'id2,id0');
  assert.equal(ids({ project: odd }), 'id2');
  assert.equal(ids({ rule: 'c/d' }), 'id1');
  assert.equal(ids({ since: moment('7d'), until: moment('1d') }), 'id1');
  assert.deepEqual(
    json('log', '--project', '.', '--guard', 'secrets-guard').map(({ id }) => id),
    ['id0'],
  );
  assert.match(
    world.cli(['log', '2']).stdout,
    /^[\d :-]+ id2 +note +a\/b +echo +\[2Jhi there\n[\d :-]+ id3 +ask +a\/b +x\n$/,
  );
  const { status, stderr } = world.cli(['log', '--guard', 'secret-guard']);
  assert.deepEqual([status, /Did you mean secrets-guard\?/.test(stderr)], [2, true]);
});

test('damaged lines are counted and passed over, and every good one is kept', (t) => {
  const { world, state, json, decide } = setUp(t);
  decide({});
  const good = JSON.parse(readFileSync(auditLogPath(state), 'utf8'));
  const line = (id, changes) => JSON.stringify({ ...good, id, ...changes });
  const damaged = Object.keys(good)
    .filter((key) => key !== 'id')
    .flatMap((key) => [undefined, null, [7]].map((value) => line(`bad-${key}`, { [key]: value })));
  damaged.push('7', 'null', '[{}]', '{}', line('a', { verdict: 'maybe' }), line('b', { time: 'yesterday' }));
  damaged.push(line('c', { rule: '@' }).replace('@', '\\q'), line('d', { time: good.time.replace(/-\d\d-/, '-77-') }));
  const resaved = [
    `\uFEFF${line('bom')}`,
    `${line('crlf')}\r`,
    JSON.stringify(Object.fromEntries(Object.entries({ ...good, id: 'reordered' }).sort())),
    line('spaced').replaceAll('":', '": '),
  ];
  appendFileSync(auditLogPath(state), [...resaved, '', ...damaged, line('id0', { cwd: 7 }), ''].join('\n'));
  decide({});
  const { stdout, stderr } = world.cli(['log', '99', '--json']);
  assert.equal(
    JSON.parse(stdout)
      .map(({ id }) => id)
      .join(),
    'id0,bom,crlf,reordered,spaced,id1',
  );
  assert.equal(stderr, `parapet: Passed over ${damaged.length + 1} damaged lines of the log.\n`);
  for (const args of [['log'], ['log', '--jq', '.id'], ['report'], ['status']]) {
    const { status, stderr } = world.cli(args);
    assert.deepEqual(
      [status, /^parapet: Passed over \d+ damaged lines of the log\.\n$/.test(stderr)],
      [0, true],
      stderr,
    );
  }
  assert.deepEqual(
    json('report').rules.map(({ rule }) => rule),
    ['a/b'],
  );
  for (const args of [['allow'], ['decision', 'explain']]) {
    const { status, stderr } = world.cli([...args, 'bad-fingerprint']);
    assert.deepEqual([status, /cannot be read: its "fingerprint" is missing or wrong/.test(stderr)], [1, true], stderr);
    for (const id of ['id0', 'spaced']) assert.equal(world.cli([...args, id]).status, 0);
  }
});

test('picking lines by their heads gives what parsing them gives', async (t) => {
  const { state, decide } = setUp(t);
  const word = fc.string({ unit: fc.constantFrom('a', 'b', 'é', '"', '\\', ',"id":'), maxLength: 4 });
  const time = fc.integer({ min: 0, max: 4e12 }).map((ms) => new Date(ms).toISOString());
  const written = await fc.sample(fc.record({ rule: word, project: word, override: word, time }), {
    seed: 1,
    numRuns: 2000,
  });
  for (const each of [...written, ...written]) decide(each);
  const read = [];
  forEachHead(state, {}, ({ rule, project, override }, ms) =>
    read.push({ rule, project, override, time: new Date(ms).toISOString() }),
  );
  const sorted = (all) => all.map((each) => JSON.stringify(each)).sort();
  assert.deepEqual(sorted(read), sorted([...written, ...written]));
});

test('--jq searches the whole log for its last results', (t) => {
  const { world, decide } = setUp(t);
  for (let n = 0; n < 700; n++) decide({ call: n % 200 === 0 ? 'rare' : 'common' });
  assert.equal(world.cli(['log', '3', '--jq', 'select(.call == "rare") | .id']).stdout, 'id200\nid400\nid600\n');
  const { status, stderr } = world.cli(['log', '--jq', 'select(']);
  assert.deepEqual([status, /syntax error/.test(stderr)], [2, true]);
});

test('the report counts friction by rule, and its line quiets the noisy one', async (t) => {
  const { world, state, json, decide } = setUp(t);
  // A zone where it is about noon, with no summer time, so the day cannot change under the test.
  const hoursPastNoon = new Date().getUTCHours() - 12;
  world.env.TZ = `Etc/GMT${hoursPastNoon < 0 ? '' : '+'}${hoursPastNoon}`;
  const [soft, hard] = [(await world.judge(SOFT)).decisive.rule, (await world.judge(HARD)).decisive.rule];
  const firing = { host: 'claude', sessionId: 's', event: 'before-tool', project: world.project, guards: [] };
  recordFired(state, firing, Date.now() - 40 * DAY_MS);
  decide({ daysAgo: 40, rule: soft });
  for (let n = 0; n < 200; n++) recordFired(state, firing);
  for (const daysAgo of [2, 2, 0, 0, 0, 0]) decide({ daysAgo, rule: soft });
  for (let n = 0; n < 5; n++) decide({ verdict: 'deny', rule: hard });
  for (const override of ['granted', 'allow', 'observe']) decide({ verdict: 'pass', rule: soft, override });
  const { calls, interruptions, rules, days } = json('report');
  assert.deepEqual([calls, interruptions, days.map((day) => day.interruptions)], [200, 11, [2, 0, 9]]);
  assert.deepEqual(
    rules.map(({ rule, deny, ask, overridden, observed }) => [rule, deny, ask, overridden, observed]),
    [
      [soft, 0, 6, 1, 1],
      [hard, 5, 0, 0, 0],
    ],
  );
  assert.equal(rules[1].quiet, undefined);
  assert.match(world.cli(['report']).stdout, /200 judged, 11 interrupted \(5\.50%\).* 3\.00% +█{12}\n.* ▂·█ /s);
  world.setPolicy(JSON.parse(`{${rules[0].quiet}}`));
  assert.equal((await world.judge(SOFT)).verdict, 'note');
  assert.equal(json('report').rules[0].quiet, undefined);
  assert.deepEqual(json('report', '--project', 'src').rules, []);
});

test('a person allows one exact call, once or for a while, and never a hard deny', (t) => {
  const { world, json, attempt } = setUp(t);
  const { id, verdict } = attempt(SOFT);
  assert.equal(verdict, 'ask');
  assert.equal(world.cli(['allow', id]).status, 0);
  assert.deepEqual(
    [`${SOFT} origin`, SOFT, SOFT].map((command) => attempt(command).verdict),
    ['ask', 'pass', 'ask'],
  );
  world.cli(['allow', id, '--for', '1h']);
  assert.deepEqual(
    [SOFT, SOFT].map((command) => attempt(command).verdict),
    ['pass', 'pass'],
  );
  assert.deepEqual(
    json('log', '--verdict', 'pass').map(({ override }) => override),
    ['granted', 'allow', 'granted', 'allow', 'allow'],
  );
  const explained = json('decision', 'explain', id);
  assert.deepEqual([explained.verdict, explained.call, explained.grants.length], ['ask', SOFT, 2]);

  const hard = attempt(HARD).id;
  const refusal = world.cli(['allow', hard]);
  assert.deepEqual([refusal.status, attempt(HARD).verdict], [1, 'deny']);
  assert.match(refusal.stderr, /hard rule/);
  assert.match(
    world.cli(['decision', 'explain', hard]).stdout,
    /^Verdict +deny\n.*Bash +rm -rf ~\n.*no override lifts/s,
  );
  assert.match(world.cli(['allow', 'ffffffff']).stderr, /No decision has the id ffffffff/);
});

test('off lasts as long as asked, is said at each start, and is logged', async (t) => {
  const { world, json } = setUp(t);
  const before = Date.now();
  const began = Date.parse(json('off', '--for', '30m').until) - 30 * 60_000;
  assert.ok(before <= began && began <= Date.now());
  assert.equal((await world.judge(HARD)).verdict, 'pass');
  assert.match((await world.start()).message, /^Parapet is OFF until/);
  assert.equal(world.cli(['on']).stdout, 'Parapet is on.\n');
  assert.equal((await world.judge(HARD)).verdict, 'deny');
  assert.equal(world.cli(['off', 'claude', '--for', '1h']).status, 2);
  for (const word of ['on', 'off']) world.cli([word, 'claude']);
  assert.deepEqual(json('on'), { on: true, offIn: ['claude'] });
  assert.deepEqual(
    json('log').map(({ call }) => call),
    ['off', 'on', 'on claude', 'off claude'].map((words) => `parapet ${words}`),
  );
});

test('replay judges each past call once, in its own project, and runs and logs nothing', (t) => {
  const { world, state, json } = setUp(t);
  assert.match(world.cli(['replay']).stdout, /^No Claude Code tool calls were found/);
  const folder = `${world.home}/.claude/projects/${world.project.replace(/[^A-Za-z0-9]/g, '-')}`;
  const now = Date.now();
  const call = (id, command, more) => ({ id, input: { command }, cwd: world.project, time: now, ...more });
  const first = [call('a', HARD, { time: now - 9 * DAY_MS }), call('b', 'touch marker')];
  appendCalls(`${folder}/one.jsonl`, [...first, call('c', HARD, { error: '<tool_use_error>bad' }), call('d', 7)]);
  appendCalls(`${folder}/fork.jsonl`, [...first, call('e', SOFT, { cwd: `${world.project}/src` })]);
  world.cli(['off']);
  const { calls, unreadable, findings } = json('replay');
  assert.deepEqual(
    [calls, unreadable, findings.map(({ verdict, call }) => `${verdict} ${call}`)],
    [3, 1, [`deny ${HARD}`, `ask ${SOFT}`]],
  );
  assert.match(
    world.cli(['replay', '--since', '7d', `${folder}/fork.jsonl`]).stdout,
    /^Of 2 calls in 1 session, Parapet would have denied 0, asked about 1/,
  );
  assert.deepEqual(
    [existsSync(`${world.project}/marker`), existsSync(`${state}/snapshots`), [...decisionsIn(state)].length],
    [false, false, 1],
  );
});
