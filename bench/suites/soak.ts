// One engine over many calls: its memory, and whether it slows down.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { addressPath, readAddress } from '../../lib/engine/address.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { HOOK, median, ms, table, timeProcess, warmEngine } from '../measure.ts';

const SOAK_CALLS = Number(process.env.BENCH_SOAK ?? 100_000);

export async function run() {
  const world = createFixture();
  await warmEngine(world);
  const commands = readFileSync(new URL('../commands.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const { pid } = readAddress(addressPath(`${world.home}/.parapet`));
  const megabytes = () => Math.round(Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024);
  const times = [];
  const memory = [];
  for (let call = 0; call < SOAK_CALLS; call++) {
    times.push(
      timeProcess([HOOK, 'claude'], {
        input: JSON.stringify(world.payloadOf(`${commands[call % commands.length]} # ${call}`)),
        env: world.env,
      }).time,
    );
    if (call === 1999 || call === SOAK_CALLS - 1) memory.push(megabytes());
  }
  table(
    `One engine over ${SOAK_CALLS} calls`,
    ['Calls', 'Median', 'Resident MB'],
    [
      ['First 2,000', ms(median(times.slice(0, 2000))), memory[0]],
      ['Last 2,000', ms(median(times.slice(-2000))), memory[1]],
    ],
  );
  world.close();
}
