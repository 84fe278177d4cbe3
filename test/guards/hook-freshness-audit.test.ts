import assert from 'node:assert/strict';
import { after, mock, test } from 'node:test';
import { recordFired } from '../../lib/hook-fired-log.ts';
import { DAY_MS } from '../../lib/times.ts';
import { createFixture } from '../support/fixture.ts';

const world = createFixture();
after(world.close);

const audit = async () => (await world.start({ only: 'hook-freshness-audit' })).message;

test("a user's hook is named once it is quiet, until it calls `parapet fired`", async () => {
  world.setPolicy({ freshness: { quietDays: 30, hooks: { 'format-on-save': 2 } } });
  const today = Date.now();
  for (const daysAgo of [9, 6, 3]) {
    const clock = mock.method(Date, 'now', () => today - daysAgo * DAY_MS);
    assert.match(await audit(), /^hook-freshness-audit: none of \d+ hooks has gone quiet\.$/);
    recordFired(`${world.home}/.parapet`, {
      host: 'claude',
      sessionId: 's',
      event: 'session-start',
      project: '/',
      guards: [],
    });
    clock.mock.restore();
  }
  assert.match(await audit(), /^hook-freshness-audit: format-on-save has not fired in 2 days of use \(never seen\)\./);
  const { status, stdout } = world.cli(['fired', 'format-on-save']);
  assert.deepEqual([status, stdout], [0, '']);
  assert.match(await audit(), /has gone quiet/);
});
