// Timing helpers. Times are milliseconds.
import { spawnSync } from 'node:child_process';
import { INSTALL_ROOT } from '../lib/places.ts';

export const HOOK = `${INSTALL_ROOT}/bin/parapet-hook`;
export const CLI = `${INSTALL_ROOT}/bin/parapet`;
export const PEER = [
  process.execPath,
  `${INSTALL_ROOT}/bench/node_modules/cc-safety-net/dist/bin/cc-safety-net.js`,
  'hook',
  '--claude-code',
];

export const quantile = (times: readonly number[], share: number): number =>
  times.toSorted((a, b) => a - b)[Math.min(times.length - 1, Math.floor(times.length * share))];
export const median = (times: readonly number[]): number => quantile(times, 0.5);
export const ms = (time: number): string => time.toFixed(time < 10 ? 2 : time < 100 ? 1 : 0);

/** One whole process, from start to exit. */
export function timeProcess([program, ...args]: readonly string[], options: object) {
  const start = performance.now();
  const result = spawnSync(program, args, { encoding: 'utf8', maxBuffer: 2 ** 28, ...options });
  return { ...result, time: performance.now() - start };
}

/** One whole process for each input. */
export function timeEach(words: readonly string[], inputs: readonly string[], options: object) {
  const input = JSON.stringify({ words, inputs, options });
  return JSON.parse(timeProcess([process.execPath, `${INSTALL_ROOT}/bench/timer.mjs`], { input }).stdout);
}

export async function timeRuns(runs: number, work: () => unknown): Promise<number[]> {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times;
}

export function table(title: string, header: readonly string[], rows: readonly (readonly unknown[])[]): void {
  const line = (cells: readonly unknown[]) => `| ${cells.join(' | ')} |`;
  console.log([`\n## ${title}\n`, line(header), line(header.map(() => '---')), ...rows.map(line)].join('\n'));
}

export const pause = (time: number) => new Promise((resolve) => setTimeout(resolve, time));

/** Starts the fixture's engine and lets it finish warming up. */
export async function warmEngine(world): Promise<void> {
  world.hook(world.payloadOf('true'));
  await pause(7000);
}
