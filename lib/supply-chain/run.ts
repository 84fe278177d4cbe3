// Runs a program of the user's, never one that a project supplies.
import { execFile } from 'node:child_process';
import { basename, delimiter } from 'node:path';
import type { Environment } from '../event.ts';
import { statOf } from '../files.ts';
import { shown } from '../text.ts';
import { NotScanned } from './http.ts';

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;

/** Skips relative entries of PATH and node_modules/.bin, which a project fills. */
export function findProgram(name: string, env: Environment): string | undefined {
  return (env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => folder.startsWith('/') && !folder.includes('/node_modules/.bin'))
    .map((folder) => `${folder}/${name}`)
    .find((path) => {
      const stats = statOf(path);
      return stats?.isFile() && stats.mode & 0o111;
    });
}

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
