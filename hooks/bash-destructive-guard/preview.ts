import { dirname } from 'node:path';
import type { Call } from '../../lib/call.ts';
import { repositoryAt } from '../../lib/git/repository.ts';
import type { Hit } from '../../lib/guard.ts';
import { filesOfAllHosts } from '../../lib/hosts/files.ts';
import type { Loss } from '../../lib/loss/loss.ts';
import { remembered } from '../../lib/once.ts';
import { baseName, displayPath, isInside, upwardsFrom } from '../../lib/paths.ts';
import { isEnvFileName } from '../../lib/secret-places.ts';
import { selfRunningAt } from '../../lib/self-running.ts';
import { aFewOf, counted } from '../../lib/text.ts';

const KEY_FILE =
  /\.(?:pem|key|p12|pfx|keystore|jks)$|\/id_(?:rsa|ed25519|ecdsa)$|\/(?:credentials|secrets?)(?:\.(?:json|ya?ml|toml))?$/;

export const namesOf = (paths: readonly string[], { places }: Call): string =>
  aFewOf([...new Set(paths)].map((path) => displayPath(path, places)));

/** `3 files (a, b, c)` */
export const filesIn = ({ files, complete }: Loss, call: Call): string =>
  `${complete ? '' : 'at least '}${counted(files.length, 'file')} (${namesOf(files, call)})`;

/** How the loss could be made good with nobody asked. Never for hooks, settings or secrets, or outside the project. */
export function recoveryOf(
  paths: readonly string[],
  { files, unrestorable, complete }: Loss,
  { places, event, disk }: Call,
): Hit['recoverableBy'] {
  // A person who is asked decides for themselves, and looking at every name in a large tree takes long.
  if (event.holdsAsk && !event.unattended) return undefined;
  const { home, repository } = places;
  const isOwnWorktree = repository && repository.commonDir === repositoryAt(places.project, disk)?.commonDir;
  const project = isOwnWorktree && !isInside(repository.root, places.project) ? repository.root : places.project;
  const here = { ...places, project };
  const settings = new Set(filesOfAllHosts(here, event.env).map(({ path }) => path.replace(/\/$/, '')));
  const folders = new Map<string, boolean>();
  const isAmongSettings = (folder: string): boolean =>
    remembered(folders, folder, () => upwardsFrom(folder).some((step) => settings.has(step)));
  const isOrdinary = (path: string): boolean =>
    isInside(path, project) &&
    !path.includes('/.git/') &&
    !isEnvFileName(baseName(path)) &&
    !KEY_FILE.test(path) &&
    !selfRunningAt(path, here, event.env) &&
    !settings.has(path) &&
    !isAmongSettings(dirname(path));
  if (!complete || isInside(home, project) || !paths.every(isOrdinary) || !files.every(isOrdinary)) return undefined;
  if (files.length === 0) return 'absence';
  return unrestorable.length > 0 ? 'snapshot' : 'git';
}
