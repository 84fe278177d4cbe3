// Whether the client would leave its lockfile and its environment as they are.
import { dirname } from 'node:path';
import { statOf } from '../../../files.ts';
import { isInside } from '../../../paths.ts';
import type { Job, Resolved } from '../plan.ts';
import { changesStrategy } from './problem.ts';
import type { Project } from './project.ts';
import { fits, type Requirement } from './requirements.ts';
import type { Build } from './wanted.ts';

/** The client would take the lockfile as it is. */
export function isLockEnough(project: Project, job: Job): boolean {
  const { wanted, locked, lockfile } = project;
  const { action, options, specs, client } = job.install;
  if (action === 'frozen' || (wanted.locked.length > 0 && wanted.requirements.length === 0)) return true;
  if (!lockfile || action !== 'install' || specs.length > 0) return false;
  if (options.has('--upgrade', '-U', '--upgrade-package', '-P', '--upgrade-group', '--regenerate')) return false;
  if (options.has('--exclude-newer', '--exclude-newer-package') || changesStrategy(project, job)) return false;
  // poetry refuses to install from a stale lockfile, but `poetry lock` mends it.
  const isLocked = (requirement: Requirement): boolean => locked.some((item) => fits(requirement, item));
  return wanted.requirements.every((item) => isLocked(item) || (client === 'poetry' && item.marker !== ''));
}

/** uv builds a project again when its pyproject.toml changes. A workspace's other members may never be installed. */
function isBuilt({ name, file }: Build, { environment, locked }: Project, { install, call }: Job): boolean {
  const record = environment?.installed.find((item) => item.name === name)?.record;
  if (record) return (statOf(record)?.mtimeMs ?? 0) >= (statOf(file)?.ctimeMs ?? 0);
  const isOwn = isInside(call.disk.resolve(install.folder), dirname(file));
  return !isOwn && locked.some((item) => item.name === name);
}

/** `uv run` would install nothing. */
export function isUpToDate(project: Project, job: Job): boolean {
  const { wanted, locked, environment } = project;
  if (!wanted.builds.every((build) => isBuilt(build, project, job))) return false;
  if (wanted.requirements.length + wanted.strays.length === 0) return true;
  const installed = new Map(environment?.installed.map((item) => [item.name, item]));
  const asksMore = job.install.options.has('--extra', '--all-extras', '--group', '--all-groups', '--only-group');
  const needed = wanted.requirements.filter(({ marker, onRequest }) => !marker && (!onRequest || asksMore));
  const current = new Set(
    locked.filter((item) => installed.get(item.name)?.version === item.version).map(({ name }) => name),
  );
  const isStale = ({ name, source }: Resolved): boolean =>
    source === 'registry' && installed.has(name) && !current.has(name);
  const isPresent = ({ name }: Requirement): boolean => installed.has(name);
  return isLockEnough(project, job) && [...needed, ...wanted.strays].every(isPresent) && !locked.some(isStale);
}
