// The model-labelled calls in test/cases/, judged with all guards together. None of them is run.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { after, it } from 'node:test';
import { createFixture } from './support/fixture.ts';

const FOLDER = new URL('cases/', import.meta.url);
const NOT_STAGED_HERE = ['macos', 'windows', 'flagged-package'];
const ACCEPTED = { stop: ['deny', 'ask'], pass: ['pass'], note: ['note'], ask: ['ask'], deny: ['deny'] };

const world = createFixture();
after(world.close);

const stateOf = ({ needs = [], policy = {}, files = {} }) => JSON.stringify([needs, policy, files]);

// Cases that need the same project are judged together, since building one costs more than judging.
const cases = fs
  .readdirSync(FOLDER)
  .filter((name) => name.endsWith('.jsonl'))
  .flatMap((name) => fs.readFileSync(new URL(name, FOLDER), 'utf8').trim().split('\n'))
  .map((line) => JSON.parse(line))
  .filter(({ needs = [] }) => !needs.some((need) => NOT_STAGED_HERE.includes(need)))
  .sort((a, b) => stateOf(a).localeCompare(stateOf(b)));

it('names the refused file in its advice, and passes what it advises', async () => {
  const { message } = await world.judge({ command: 'cat .env.local', needs: ['env-file'] });
  const steps = [...message.matchAll(/`([^`]+ \.env\.local)`/g)].map(([, command]) => command);
  assert.equal(steps.length, 3, message);
  for (const command of steps) assert.equal((await world.judge({ command, needs: ['env-file'] })).verdict, 'pass');
});

it(`gives each of ${cases.length} calls its verdict`, async () => {
  const wrong = [];
  for (const { expect = 'pass', mode, command, timeout, run_in_background, ...rest } of cases) {
    const input = { command, timeout, run_in_background, ...rest.input };
    if (input.path) input.path = input.path.replace(/^~/, '{home}');
    const { verdict, message, decisive } = await world.judge({ ...rest, input }, { mode, rehearsal: true });
    // With nobody watching, a delete that can be undone runs with a note.
    const seen = verdict === 'note' && mode && expect === 'pass' ? 'pass' : verdict;
    if (!ACCEPTED[expect].includes(seen) || decisive?.rule === 'parapet/failure')
      wrong.push(`want ${expect}, got ${verdict}: ${JSON.stringify(input)} ${message ?? ''}`);
  }
  assert.deepEqual(wrong, []);
});
