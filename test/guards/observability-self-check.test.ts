import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFixture } from '../support/fixture.ts';
import { appendCalls } from '../support/transcripts.ts';

const world = createFixture();
after(world.close);

const transcript = (id) => `${world.home}/.claude/projects/-app/${id}.jsonl`;
const start = async (id) => {
  const payload = { session_id: id, transcript_path: transcript(id) };
  return (await world.start({ only: ['hook-freshness-audit', 'observability-self-check'], payload })).message;
};

test('of two calls in a transcript, the one that never reached the launcher is reported', async () => {
  await start('one');
  const call = { session_id: 'one', tool_use_id: 'seen', tool_name: 'Bash', tool_input: { command: 'ls' } };
  world.hook(call, { env: { PARAPET_ENGINE: 'off' } });
  appendCalls(transcript('one'), [{ id: 'seen' }, { id: 'unseen', tool: 'Write' }]);
  assert.match(
    await start('two'),
    /^observability-self-check: 1 of 2 tool calls ran unjudged in session one \(Write;/m,
  );
});
