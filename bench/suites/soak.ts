// One engine over many calls: its memory, and whether it slows down.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { addressPath, readAddress } from '../../lib/engine/address.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { HOOK, median, ms, table, timeEach, warmEngine } from '../measure.ts';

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
  for (let start = 0; start < SOAK_CALLS; start += 2000) {
    const block = Array.from({ length: 2000 }, (_, index) => `${commands[index % commands.length]} # ${start + index}`);
    const inputs = block.map((command) => JSON.stringify(world.payloadOf(command)));
    times.push(...timeEach([HOOK, 'claude'], inputs, { env: world.env }).map(({ time }) => time));
    memory.push(megabytes());
  }
  table(
    `One engine over ${SOAK_CALLS} calls`,
    ['Calls', 'Median', 'Resident MB'],
    [
      ['First 2,000', ms(median(times.slice(0, 2000))), memory[0]],
      ['Last 2,000', ms(median(times.slice(-2000))), memory.at(-1)],
    ],
  );
  world.close();
}
