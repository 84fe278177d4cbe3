// What saving before a loss adds to a call, and what the hook-fired log costs.
import { randomBytes } from 'node:crypto';
import { forEachCall, recordFired } from '../../lib/hook-fired-log.ts';
import { saveBeforeLoss } from '../../lib/undo/save.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { median, ms, table, timeRuns } from '../measure.ts';

const LOG_LINES = 1_000_000;
const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } });

async function timeSave(world, example, runs) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const call = await world.analyse(example);
    const start = performance.now();
    if (!(await saveBeforeLoss(call, () => randomBytes(4).toString('hex')))) throw new Error('it was not saved');
    times.push(performance.now() - start);
  }
  return median(times);
}

export async function run() {
  const world = createFixture();
  try {
    world.write('small.txt', 'x'.repeat(8000));
    world.write('large.bin', randomBytes(50e6));
    for (let n = 0; n < 10_000; n++)
      world.write(`${n < 100 ? 'tree/few' : `tree/${n % 100}`}/${n}.txt`, 'x'.repeat(2000));
    const rows = [];
    for (const [name, example, runs] of [
      ['Write, new file', write('new.txt'), 500],
      ['Write over 8 kB', write('small.txt'), 500],
      ['Redirect over 8 kB', 'echo x > small.txt', 500],
      ['Delete 100 files', 'rm -r tree/few', 20],
      ['Delete 10,000 files', 'rm -r tree', 3],
      ['Delete 50 MB', 'rm large.bin', 3],
    ]) {
      rows.push([name, ms(await timeSave(world, example, runs))]);
    }
    const state = `${world.home}/.parapet`;
    const firing = {
      host: 'claude',
      sessionId: crypto.randomUUID(),
      event: 'before-tool',
      callId: `toolu_${'x'.repeat(24)}`,
      tool: 'Bash',
      project: '/home/dev/app',
      guards: ['a'],
    };
    rows.push(['Log one firing', median(await timeRuns(LOG_LINES, () => recordFired(state, firing))).toFixed(3)]);
    let calls = 0;
    const [counting] = await timeRuns(1, () => forEachCall(state, 0, () => calls++));
    rows.push([`Count ${calls} firings`, ms(counting)]);
    table('Undo and the hook-fired log', ['Work', 'Median ms'], rows);
  } finally {
    world.close();
  }
}
