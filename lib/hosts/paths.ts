// Tells which host's file a path is.
import type { Call } from '../call.ts';
import type { Target } from '../effects/effect.ts';
import { perCall } from '../guard.ts';
import { PathTable } from '../path-patterns.ts';
import { HOST_NAMES, HOSTS, type HostFile, hostFiles } from './files.ts';

interface Known {
  files: HostFile[];
  table: PathTable<HostFile>;
}

const MOVING_VARIABLES = HOST_NAMES.flatMap((host) => Object.keys(HOSTS[host].movedBy));
const MAX_REMEMBERED = 50;
const remembered = new Map<string, Known>();

const known = perCall(({ places, event: { env } }): Known => {
  const key = [places.home, places.project, ...MOVING_VARIABLES.map((name) => env[name])].join('\0');
  const found = remembered.get(key);
  if (found) return found;
  const files = HOST_NAMES.toReversed().flatMap((host) => hostFiles(host, places, env));
  // A project's files count in any folder, since a host can be started in any.
  const patternOf = ({ scope, path }: HostFile): string =>
    scope === 'project' ? `**${path.slice(places.project.length)}` : path;
  const projectFirst = files.toSorted((a, b) => Number(b.scope === 'project') - Number(a.scope === 'project'));
  const made = { files, table: new PathTable(projectFirst.map((file) => [patternOf(file), file])) };
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, made);
  return made;
});

/** The files of every host, for this user and project. */
export const everyHostFile = (call: Call): HostFile[] => known(call).files;

/** People keep settings in a dotfiles folder and link to them, so such a file has a second name. */
function linkedFrom(path: string, call: Call): HostFile | undefined {
  if (!/claude|codex|gemini|copilot|grok|opencode|cursor|\bpi\b/.test(path.slice(call.places.home.length))) {
    return undefined;
  }
  return everyHostFile(call).findLast((file) => {
    if (file.scope !== 'user') return false;
    const real = call.disk.resolve(file.path);
    return file.path.endsWith('/') ? path.startsWith(`${real}/`) : path === real;
  });
}

export const hostFileAt = (target: Target, call: Call): HostFile | undefined =>
  known(call).table.findTarget(target, call.places) ?? linkedFrom(target.path, call);
