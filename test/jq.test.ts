import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runJq } from '../lib/jq.ts';

test('runs a filter on each line of input', async () => {
  assert.equal(await runJq('-.a', '{"a":1}\n{"a":2}\n', ['-c']), '-1\n-2');
  assert.equal(await runJq('.a', '{"a":"é ✓"}', ['-r']), 'é ✓');
  assert.equal(await runJq('.a', ''), '');
});

test("reports jq's complaint, even when other lines gave results", async () => {
  await assert.rejects(runJq('.a |', '{}'), /syntax error/);
  await assert.rejects(runJq('.a | test("x")', '{"a":1}\n{"a":"x"}'), /cannot be matched/);
});

test('stops an endless filter, and works afterwards', async () => {
  await assert.rejects(runJq('last(repeat(1))', '{}', [], 100), /timed out/);
  assert.equal(await runJq('.a', '{"a":1}'), '1');
});

test('a filter that the machine keeps from the processor starts again, and so does one that waits behind it', async (t) => {
  const stalled = t.mock.method(process, 'cpuUsage', () => ({ user: 0, system: 0 }));
  const results = [runJq('reduce range(2e6) as $n (0; . + 1)', '{}', [], 1), runJq('.a', '{"a":1}')];
  assert.deepEqual(await Promise.all(results), ['2000000', '1']);
  assert.ok(stalled.mock.callCount() > 1);
});

test("sees nothing of this process's environment", async () => {
  process.env.MADE_UP_TOKEN = 'made-up';
  assert.equal(await runJq('$ENV.MADE_UP_TOKEN', '{}'), 'null');
});
