// What is fingerprinted, in three parts that each have a baseline of their own.
import { resolve } from 'node:path';
import { canAccess } from '../access.ts';
import type { Context } from '../call.ts';
import { Disk } from '../disk.ts';
import type { Environment } from '../event.ts';
import { filesOfAllHosts, type HostFile } from '../hosts/files.ts';
import { expandHome, isInside } from '../paths.ts';
import type { Places } from '../places.ts';
import { projectPolicyPath, userPolicyPath } from '../policy/load.ts';
import { type SelfRunning, selfRunningFiles } from '../self-running.ts';

export const VIEWS = ['whole', 'code', 'host', 'git', 'package-manager', 'workspace'] as const;

/** A file or folder, and which part of its content counts. */
export interface Root {
  path: string;
  view: (typeof VIEWS)[number];
}

export interface Part {
  kind: 'machine' | 'project' | 'install';
  folder: string;
  roots: Root[];
}

export const OWN_CODE = '.claude-plugin bin commands dist git-hooks hooks lib scripts security package.json'.split(' ');

const rootAt = (path: string, view: Root['view'] = 'whole'): Root => ({ path: resolve(path), view });

const hostRoot = ({ path }: HostFile): Root => rootAt(path, /\.(?:jsonc?|toml)$/.test(path) ? 'host' : 'whole');

function selfRunningRoot({ path, kind }: SelfRunning): Root {
  if (kind === 'git-config') return rootAt(path, 'git');
  if (kind === 'package-manager-rc' && !path.endsWith('js')) return rootAt(path, 'package-manager');
  return rootAt(path, path.endsWith('.code-workspace') ? 'workspace' : 'whole');
}

// Every system update changes files such as those in /etc, so they count only where the agent could write them too.
function isWorthWatching({ scope, kind, path }: SelfRunning): boolean {
  if (scope !== 'system' || kind === 'launchd') return true;
  return !/^(?:\/usr)?\/lib\/systemd\//.test(path) && canAccess(path, 'W_OK');
}

function standardRoots(places: Places, env: Environment): { machine: Root[]; project: Root[] } {
  const hosts = filesOfAllHosts(places, env);
  const selfRunning = selfRunningFiles(places, env, new Disk()).filter(isWorthWatching);
  const rootsOf = (isWanted: (file: { scope: string }) => boolean): Root[] => [
    ...hosts.filter(isWanted).map(hostRoot),
    ...selfRunning.filter(isWanted).map(selfRunningRoot),
  ];
  return {
    machine: [rootAt(userPolicyPath(places)), ...rootsOf(({ scope }) => scope !== 'project')],
    project: [rootAt(projectPolicyPath(places)), ...rootsOf(({ scope }) => scope === 'project')],
  };
}

function without(roots: Root[], others: Root[]): Root[] {
  const taken = new Set(others.map(({ path }) => path));
  return roots.filter(({ path }) => !taken.has(path));
}

export const installPart = (folder: string): Part => ({
  kind: 'install',
  folder,
  roots: OWN_CODE.map((name) => rootAt(`${folder}/${name}`, 'code')),
});

/** `moved` are the machine's roots that only this environment has, as with `ZDOTDIR` or `CLAUDE_CONFIG_DIR`. */
export function watchedParts(
  { places, policy }: Pick<Context, 'places' | 'policy'>,
  env: Environment,
): { machine: Part; project: Part; moved: Root[] } {
  const usual = standardRoots(places, {});
  const moved = without(standardRoots(places, env).machine, usual.machine);
  const extra = policy.integrity.watch.map((path) => rootAt(resolve(places.project, expandHome(path, places.home))));
  const local = extra.filter(({ path }) => isInside(path, places.project) && !isInside(places.home, places.project));
  const machine = [...usual.machine, ...without(extra, local)];
  return {
    machine: { kind: 'machine', folder: places.home, roots: machine },
    // A session that starts in the home folder has the user's settings as its project's.
    project: { kind: 'project', folder: places.project, roots: without([...usual.project, ...local], machine) },
    moved,
  };
}
