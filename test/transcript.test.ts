import assert from 'node:assert/strict';
import { appendFileSync, mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { callsIn, findTranscripts } from '../lib/hosts/transcript.ts';
import { appendCalls } from './support/transcripts.ts';

const root = mkdtempSync(`${tmpdir()}/parapet-transcript-`);
after(() => rmSync(root, { recursive: true }));

test('each call comes with what became of it', () => {
  const path = `${root}/outcomes.jsonl`;
  appendCalls(path, [
    { id: 'a', output: `${'x'.repeat(600_000)}{"type":"tool_use","tool_use_id":"e","is_error":true}` },
    { id: 'b', error: 'Exit code 3' },
    { id: 'c', error: '<tool_use_error>InputValidationError</tool_use_error>' },
    { id: 'd', error: [{ type: 'text', text: 'Permission denied' }] },
    { id: 'e', pending: true },
  ]);
  appendFileSync(path, '{"type":"tool_use"}\n{"message":{"content":[{"type":"tool_use","id":"to');
  assert.deepEqual(
    [...callsIn(path)].map(({ id, outcome }) => `${id} ${outcome}`),
    ['e pending', 'd stopped', 'c invalid', 'b ran', 'a ran'],
  );
});

test('reading stops at the given time', () => {
  const path = `${root}/times.jsonl`;
  const call = { id: 'new', tool: 'Read', input: { file_path: 'é' }, cwd: '/p', time: 5000 };
  appendCalls(path, [{ id: 'old', time: 1000 }, call]);
  assert.deepEqual([...callsIn(path, 2000)], [{ ...call, outcome: 'ran' }]);
});

test('sessions and their subagents are found, newest first', () => {
  const files = { '-a/old.jsonl': 1, '-a/one.jsonl': 20, '-a/one/subagents/agent-x.jsonl': 30, '-b/two.jsonl': 40 };
  for (const [name, seconds] of Object.entries({ ...files, '-a/one/subagents/agent-x.meta.json': 50, stray: 50 })) {
    appendCalls(`${root}/projects/${name}`, []);
    utimesSync(`${root}/projects/${name}`, seconds, seconds);
  }
  assert.deepEqual(
    findTranscripts(`${root}/projects`, 10_000).map(({ sessionId, modified }) => `${sessionId} ${modified}`),
    ['two 40000', 'one 30000', 'one 20000'],
  );
  assert.deepEqual(findTranscripts(`${root}/absent`), []);
});
