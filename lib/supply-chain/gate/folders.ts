// The member folders of a workspace.
import { Minimatch } from 'minimatch';
import type { Disk } from '../../disk.ts';
import { NotScanned } from '../not-scanned.ts';

const MAX_FOLDERS = 20_000;

const compile = (pattern: string): Minimatch =>
  new Minimatch(pattern.replace(/^!?(?:\.\/)?|\/+$/g, ''), { nonegate: true });

/** A pattern that starts with `!` excludes. */
export function foldersMatching(root: string, patterns: readonly string[], disk: Disk): string[] {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!')).map(compile);
  const unwanted = patterns.filter((pattern) => pattern.startsWith('!')).map(compile);
  const visited = wanted.length > 0 ? [''] : [];
  for (const parent of visited) {
    if (visited.length > MAX_FOLDERS) throw new NotScanned(`its workspace patterns cover over ${MAX_FOLDERS} folders`);
    for (const name of disk.namesIn(`${root}/${parent}`)) {
      const folder = parent ? `${parent}/${name}` : name;
      const isOnTheWay = name !== 'node_modules' && wanted.some((pattern) => pattern.match(folder, true));
      if (isOnTheWay && disk.kindOf(`${root}/${folder}`) === 'folder') visited.push(folder);
    }
  }
  const matches = (list: Minimatch[], folder: string): boolean => list.some((pattern) => pattern.match(folder));
  return visited
    .filter((folder) => folder && matches(wanted, folder) && !matches(unwanted, folder))
    .map((folder) => `${root}/${folder}`);
}
