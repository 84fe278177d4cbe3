// Finds a repository by looking at the disk, which is a hundred times quicker than asking git.
import { dirname, resolve } from 'node:path';
import type { Disk } from '../disk.ts';
import { upwardsFrom } from '../paths.ts';

export interface Repository {
  /** The top of this work tree. */
  root: string;
  gitDir: string;
  /** The git folder that all of the repository's worktrees share. Differs from `gitDir` only in a linked worktree. */
  commonDir: string;
}

export function repositoryAt(root: string, disk: Disk): Repository | undefined {
  const marker = `${root === '/' ? '' : root}/.git`;
  const kind = disk.kindOf(marker);
  if (kind === undefined) return undefined;
  const pointer = kind === 'file' ? /^gitdir: (.+)/.exec(disk.text(marker) ?? '')?.[1] : '.git';
  if (pointer === undefined) return undefined;
  const gitDir = disk.resolve(resolve(root, pointer));
  const common = kind === 'file' ? disk.text(`${gitDir}/commondir`)?.trim() : undefined;
  return { root, gitDir, commonDir: common ? resolve(gitDir, common) : gitDir };
}

export function findRepository(path: string, disk: Disk): Repository | undefined {
  for (const folder of upwardsFrom(path)) {
    const repository = repositoryAt(folder, disk);
    if (repository) return repository;
  }
  return undefined;
}

/** The main checkout, then every linked worktree. */
export function worktreesOf({ commonDir, gitDir, root }: Repository, disk: Disk): string[] {
  const linked = disk.namesIn(`${commonDir}/worktrees`).flatMap((name) => {
    const record = `${commonDir}/worktrees/${name}`;
    const marker = disk.text(`${record}/gitdir`)?.trim();
    return marker ? [disk.resolve(dirname(resolve(record, marker)))] : [];
  });
  if (commonDir === gitDir) return [root, ...linked];
  return commonDir.endsWith('/.git') ? [dirname(commonDir), ...linked] : linked;
}
