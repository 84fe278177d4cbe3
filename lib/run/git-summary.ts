// The state of the repository before a command, for the question and for the log.
import type { Environment } from '../event.ts';
import { git } from '../git/run.ts';

export interface GitSummary {
  branch: string;
  commit: string;
  changed: number;
  untracked: number;
}

/** Nothing if git cannot say: that is no reason to hold a command up. */
export async function gitSummary(root: string, env: Environment): Promise<GitSummary | undefined> {
  const status = await git(root, ['status', '--porcelain=v2', '--branch', '--ignore-submodules=dirty'], env).catch(
    () => '',
  );
  const header = (name: string): string => new RegExp(`^# branch\\.${name} (.*)`, 'm').exec(status)?.[1] ?? '';
  const count = (lines: RegExp): number => status.match(lines)?.length ?? 0;
  if (status === '') return undefined;
  return {
    branch: header('head'),
    commit: header('oid').slice(0, 12),
    changed: count(/^[12u] /gm),
    untracked: count(/^\? /gm),
  };
}
