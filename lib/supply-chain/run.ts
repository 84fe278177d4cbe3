// Runs a package manager or a scanner.
import { execFile } from 'node:child_process';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename } from 'node:path';
import type { Environment } from '../event.ts';
import { shown } from '../text.ts';
import { NotScanned } from './not-scanned.ts';

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;

/** What the program printed, whatever its exit code: these tools report failure in their output. */
export function outputOf(
  program: string,
  args: readonly string[],
  { cwd, env, deadline }: { cwd: string; env: Environment; deadline: number },
): Promise<string> {
  const timeout = Math.max(1, Math.ceil(deadline - Date.now()));
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (!error || (typeof error.code === 'number' && stdout.trim())) return resolve(stdout);
      const cause = error.killed ? 'did not answer in time' : `failed: ${shown(stderr.trim() || String(error.code))}`;
      reject(new NotScanned(`${basename(program)} ${cause}`));
    });
    child.stdin?.end();
  });
}

/** A folder away from any project's settings, which is removed afterwards. */
export async function inTempFolder<Value>(name: string, work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = await realpath(await mkdtemp(`${tmpdir()}/parapet-${name}-`));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
