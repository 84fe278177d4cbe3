import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { firedLogPath, forEachCall, lastFired, readFired, recordFired } from '../lib/hook-fired-log.ts';
import { appendLine, blocksNewestFirst, logFiles, recordsIn } from '../lib/log-file.ts';

const root = mkdtempSync(`${tmpdir()}/parapet-log-`);
after(() => rmSync(root, { recursive: true }));

const ROOMY = { maxBytes: 1e9, keep: 1 };
const recordsOf = (path) =>
  logFiles(path).flatMap((file) =>
    Array.from(blocksNewestFirst(file), (block) => [...recordsIn(block)])
      .flat()
      .reverse(),
  );
const call = { host: 'claude', sessionId: 's', event: 'before-tool', project: '/p', guards: ['a', 'b'] };

test('a log and its folder are private', () => {
  appendLine(`${root}/private/log`, '{}', ROOMY);
  assert.equal(statSync(`${root}/private`).mode & 0o777, 0o700);
  assert.equal(statSync(`${root}/private/log`).mode & 0o777, 0o600);
});

test('a line torn at any byte costs no other line', () => {
  const line = Buffer.from('{"n":"é"}');
  for (let cut = 1; cut < line.length; cut++) {
    const path = `${root}/torn-${cut}`;
    appendLine(path, '{"n":1}', ROOMY);
    appendFileSync(path, line.subarray(0, cut));
    appendLine(path, '{"n":2}', ROOMY);
    assert.deepEqual(recordsOf(path), [{ n: 1 }, { n: 2 }]);
  }
});

test('lines longer than a block are read whole', () => {
  const records = [10, 700_000, 10, 262_133, 3_000_000].map((length) => ({ s: 'x'.repeat(length) }));
  for (const record of records) appendLine(`${root}/long`, JSON.stringify(record), ROOMY);
  assert.deepEqual(recordsOf(`${root}/long`), records);
});

test('rotation keeps the newest lines, in order', () => {
  for (let n = 100; n < 400; n++) appendLine(`${root}/turns/log`, `{"n":${n}}`, { maxBytes: 95, keep: 3 });
  const kept = recordsOf(`${root}/turns/log`).map(({ n }) => n);
  assert.deepEqual(
    kept,
    Array.from({ length: 30 }, (_, index) => 370 + index),
  );
});

test('writers that rotate at the same time lose nothing', async () => {
  const path = `${root}/race/log`;
  const source = `import { appendLine } from ${JSON.stringify(new URL('../lib/log-file.ts', import.meta.url))};
    for (let n = 0; n < 1500; n++) appendLine(process.argv[1], JSON.stringify({ id: process.pid + '-' + n }), { maxBytes: 2000, keep: 1000 });`;
  const write = () =>
    promisify(execFile)(process.execPath, ['--import=tsx', '--input-type=module', '-e', source, path]);
  await Promise.all([write(), write(), write()]);
  assert.equal(new Set(recordsOf(path).map(({ id }) => id)).size, 4500);
});

test('guards are named when they change, and once a minute', () => {
  const state = `${root}/named`;
  recordFired(state, call, 1000);
  recordFired(state, call, 2000);
  recordFired(state, { ...call, guards: ['a'] }, 3000);
  recordFired(state, { ...call, guards: ['a'] }, 64_000);
  assert.deepEqual(
    [...readFired(state)].map(({ guards }) => guards),
    [['a'], ['a'], undefined, ['a', 'b']],
  );
});

test('readers filter by field and time, and count only judged calls', () => {
  const state = `${root}/read`;
  const now = Date.now();
  recordFired(state, { ...call, host: 'codex', callId: 'old' }, now - 5000);
  recordFired(state, { ...call, project: '/a "é" \\', callId: 'new' }, now);
  recordFired(state, { ...call, event: 'after-tool' }, now);
  appendFileSync(firedLogPath(state), 'not json\n{"version":2,"time":9999999999999,"host":"codex"}\n');
  assert.equal(lastFired(state, { where: ['host', 'codex'] })?.callId, 'old');
  assert.equal(lastFired(state, { where: ['host', 'codex'], since: now }), undefined);
  const calls = [];
  forEachCall(state, now - 1, (time, project) => calls.push([time, project]));
  assert.deepEqual(calls, [[now, '/a "é" \\']]);
});

test('a damaged firing is passed over, and hides none before it', () => {
  const state = `${root}/damaged`;
  const now = Date.now();
  recordFired(state, { ...call, callId: 'good' }, now);
  const good = lastFired(state);
  const changes = [{ time: 5 }, { time: 1e30 }, { time: `${now}` }, { project: 7 }, { event: null }];
  const lines = changes.map((change) => `${JSON.stringify({ ...good, callId: 'bad', ...change })}\n`).join('');
  // Enough for blocks to begin with each of them.
  appendFileSync(firedLogPath(state), `${lines.repeat(2000)}${JSON.stringify(good).replaceAll('":', '": ')}\r\n`);
  assert.deepEqual([...readFired(state, { since: now })], [good, good]);
  let calls = 0;
  forEachCall(state, now, () => calls++);
  assert.equal(calls, 2);
});
