// Which versions are in node_modules already.
import { readText } from '../../../files.ts';
import { keyOf, type Package } from '../../packages.ts';
import { lockedIn } from '../inputs.ts';
import type { Job } from '../plan.ts';
import type { Project } from './project.ts';

/** npm and pnpm list what they have installed, each in the format of its lockfile. */
const RECORDS: Record<string, [path: string, format: string]> = {
  npm: ['.package-lock.json', 'package-lock.json'],
  pnpm: ['.pnpm/lock.yaml', 'pnpm-lock.yaml'],
};

export async function installedAmong(
  packages: readonly Package[],
  { root, member }: Project,
  { inputs, install }: Job,
): Promise<Package[]> {
  if (packages.length === 0 || !inputs.exists(`${root}/node_modules`)) return [];
  const [path, format] = RECORDS[install.client] ?? [];
  const text = path && readText(`${root}/node_modules/${path}`);
  if (format && text) {
    const listed = new Set((await lockedIn(format, text).catch(() => [])).map(keyOf));
    return packages.filter((item) => listed.has(keyOf(item)));
  }
  const isIn = (folder: string, { name, version }: Package): boolean =>
    /"version":\s*"([^"]*)"/.exec(readText(`${folder}/node_modules/${name}/package.json`) ?? '')?.[1] === version;
  const isStored = ({ name, version }: Package): boolean =>
    inputs.exists(`${root}/node_modules/.bun/${name.replace('/', '+')}@${version}`);
  return packages.filter((item) => isIn(root, item) || isIn(member, item) || isStored(item));
}
