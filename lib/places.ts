// The folders that give a path its meaning.
import { realpathSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Disk } from './disk.ts';
import type { Environment, Session } from './event.ts';
import { findRepository, type Repository } from './git/repository.ts';
import { isInside } from './paths.ts';

/** Parapet's own folder. This file and the bundle both sit one level below it. */
export const INSTALL_ROOT: string = realpathSync(dirname(dirname(fileURLToPath(import.meta.url))));

const TEMP_FOLDERS = ['/tmp', '/var/tmp', '/private/tmp', '/private/var/tmp', '/dev/shm'];

/** All with symlinks resolved. */
export interface Places {
  home: string;
  /** `~/.parapet` */
  state: string;
  /** The root of the repository that the session started in, or else the folder that it started in. */
  project: string;
  cwd: string;
  /** The repository, or linked worktree, that the call works in. */
  repository: Repository | undefined;
  temp: readonly string[];
}

export const homeOf = (env: Environment): string => env.HOME || userInfo().homedir;

export const configHomeOf = (env: Environment): string => env.XDG_CONFIG_HOME || `${homeOf(env)}/.config`;

export const stateOf = (env: Environment): string => `${homeOf(env)}/.parapet`;

export function placesOf(session: Pick<Session, 'cwd' | 'projectDir' | 'env'>, disk: Disk): Places {
  const home = disk.resolve(homeOf(session.env));
  const cwd = disk.resolve(session.cwd);
  const started = disk.resolve(session.projectDir);
  const root = findRepository(started, disk)?.root;
  // A home folder that is kept in git does not make everything in it one project.
  const project = root && !isInside(home, root) ? root : started;
  const ownTemp = session.env.TMPDIR?.startsWith('/') ? disk.resolve(session.env.TMPDIR) : '/';
  const holdsWork = ownTemp === '/' || isInside(home, ownTemp) || isInside(project, ownTemp);
  const temp = holdsWork ? TEMP_FOLDERS : [...TEMP_FOLDERS, ownTemp];
  return { home, state: `${home}/.parapet`, project, cwd, repository: findRepository(cwd, disk), temp };
}

/** Under a temp folder, and no part of the project or the home folder if those live there. */
export function isTemporary(path: string, { temp, project, home }: Places): boolean {
  const holders = temp.filter((folder) => isInside(path, folder));
  const claims = (owner: string): boolean =>
    isInside(path, owner) && holders.every((folder) => folder !== owner && isInside(owner, folder));
  return holders.length > 0 && !claims(project) && !claims(home);
}
