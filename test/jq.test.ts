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

test("sees nothing of this process's environment", async () => {
  process.env.MADE_UP_TOKEN = 'made-up';
  assert.equal(await runJq('$ENV.MADE_UP_TOKEN', '{}'), 'null');
});
