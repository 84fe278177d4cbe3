// A limit on a job's processor time, for jobs that outside text can make endless.
import { createContext, runInContext } from 'node:vm';

const SLACK_MS = 100;
let timed: { job?: () => unknown } | undefined;

/**
 * Throws once the job has had `limitMs`. Only the clock can stop a job, so one that a busy machine kept from its
 * processor time starts again, in a turn twice as long. `again` starts that turn, for a job that needs a fresh start.
 */
export function withinLimit<Value>(
  job: () => Value,
  limitMs: number,
  turn = 0,
  again = (next: number): Value => withinLimit(job, limitMs, next),
): Value {
  const start = process.cpuUsage();
  timed ??= createContext({});
  timed.job = job;
  try {
    return runInContext('job()', timed, { timeout: (limitMs + SLACK_MS) * 2 ** turn });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const { user, system } = process.cpuUsage(start);
    if ((user + system) / 1000 >= limitMs) throw new Error(`timed out after ${limitMs} ms of processor time`);
    return again(turn + 1);
  }
}
