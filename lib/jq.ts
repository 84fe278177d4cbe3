// jq, for `parapet log --jq` and users' own rules. Nothing is loaded until a filter is run.
import type { Jq } from 'jq-wasm/inline';
import { withinLimit } from './time-limit.ts';

type Result = ReturnType<Jq['raw']>;

let loading: Promise<Jq> | undefined;

async function run(job: (jq: Jq) => Result, limitMs: number | undefined, turn = 0): Promise<Result> {
  loading ??= import('jq-wasm/inline').then(({ loadJq }) => loadJq());
  const instance = loading;
  const jq = await instance;
  if (loading !== instance) return run(job, limitMs, turn);
  // An instance that is stopped in mid-run is not used again, not even by those who already wait for it.
  loading = undefined;
  const whole = (): Result | Promise<Result> => {
    const result = job(jq);
    loading = instance;
    return result;
  };
  return limitMs === undefined ? whole() : withinLimit(whole, limitMs, turn, (next) => run(job, limitMs, next));
}

/**
 * What jq prints for `input`, which is JSON text: one value, or one on each line.
 * Throws jq's own complaint about a bad filter or input, or when it has had `limitMs` of processor time.
 */
export async function runJq(
  filter: string,
  input: string,
  flags: readonly string[] = [],
  limitMs?: number,
): Promise<string> {
  const { stdout, stderr, exitCode } = await run((jq) => jq.raw(input, filter, [...flags, '--']), limitMs);
  // jq's exit code only tells how the last input went.
  if (exitCode !== 0 || stderr.includes('jq: error')) throw new Error(stderr || `jq exited with ${exitCode}`);
  return stdout;
}
