// Finds a program of the user's, never one that a project supplies.
import { delimiter } from 'node:path';
import type { Environment } from './event.ts';
import { statOf } from './files.ts';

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
