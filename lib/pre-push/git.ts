// Git as the user has set it up. Unlike lib/git/run.ts, this must see `core.hooksPath` and reach the remote.
import { execFile } from 'node:child_process';
import type { Environment } from '../event.ts';

export interface Checkout {
  cwd: string;
  env: Environment;
}

const MAX_OUTPUT_BYTES = 512 * 1024 * 1024;

/** The lines that git prints. Rejects with git's own complaint. */
export function gitLines({ cwd, env }: Checkout, args: string[], input: string[] = [], timeout = 0): Promise<string[]> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout, maxBuffer: MAX_OUTPUT_BYTES };
    // A push sends the real commits, whatever `git replace` shows in their place.
    const child = execFile('git', ['--no-replace-objects', ...args], options, (error, output, complaint) => {
      if (error) reject(new Error(`git ${args[0]} failed: ${complaint.trim() || error.message}`));
      else resolve(output.split('\n').filter(Boolean));
    });
    // If git stops reading, its exit status says why.
    child.stdin?.on('error', () => {}).end(input.map((line) => `${line}\n`).join(''));
  });
}
