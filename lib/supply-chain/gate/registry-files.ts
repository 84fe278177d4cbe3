// The files through which a project can choose a registry. `parapet trust` pins them.

import type { Disk } from '../../disk.ts';
import { RC_FILES } from '../client-settings.ts';

const NAMES_REGISTRY =
  /registr|index|proxy|ssl|\bca(?:file)?\b|find-links|poetry\.source|install\.scopes|scripts\s*=\s*false|enableScripts/i;

/** Those at the top of the project that say anything about registries or install scripts. */
export function registryFilesIn(project: string, disk: Disk): string[] {
  const requirements = disk
    .namesIn(project)
    .filter((name) => /^(?:requirements|constraints).*\.(?:txt|in)$/.test(name));
  return [...new Set([...Object.values(RC_FILES).flat(), ...requirements])]
    .map((name) => `${project}/${name}`)
    .filter((path) => NAMES_REGISTRY.test(disk.text(path) ?? '') || /^-[if] /m.test(disk.text(path) ?? ''));
}
