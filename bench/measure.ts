// Timing helpers. Times are milliseconds.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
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

// Node takes longer to fork itself than a launcher takes to run, so a small parent does the timing.
const SMALL_PARENT = `for ((index = 0; index < $2; index++)); do
  exec 3<"$1/$index" 4>"$1/$index.out" 5>"$1/$index.err"
  start=$EPOCHREALTIME
  "\${@:3}" <&3 >&4 2>&5
  echo "$? $start $EPOCHREALTIME"
done`;

/** One whole process for each input, from just before its parent forks until it has ended. Needs bash 5 on PATH. */
export function timeEach(words: readonly string[], inputs: readonly string[], options: object) {
  const folder = mkdtempSync(`${tmpdir()}/parapet-bench-`);
  for (const [index, input] of inputs.entries()) writeFileSync(`${folder}/${index}`, input);
  const { stdout } = timeProcess(
    ['bash', '-c', SMALL_PARENT, 'timer', folder, String(inputs.length), ...words],
    options,
  );
  const results = stdout.split('\n', inputs.length).map((line, index) => {
    const [status, start, end] = line.split(' ').map(Number);
    assert.ok(end > start, 'timing needs bash 5');
    const read = (stream: string) => readFileSync(`${folder}/${index}.${stream}`, 'utf8');
    return { status, stdout: read('out'), stderr: read('err'), time: (end - start) * 1000 };
  });
  rmSync(folder, { recursive: true });
  return results;
}

/** The same from Node, as several hosts start their hooks. Node's own work to start a child is counted too. */
export function timeEachFromNode(words: readonly string[], inputs: readonly string[], options: object) {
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
  await pause(10_000);
}
