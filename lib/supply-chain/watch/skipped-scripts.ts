// Which installed packages have install scripts that did not run, from each client's own records.
import { join } from 'node:path';
import * as v from 'valibot';
import { parse } from 'yaml';
import { Disk } from '../../disk.ts';
import type { Environment } from '../../event.ts';
import { readText, statOf } from '../../files.ts';
import { findProgram } from '../../programs.ts';
import { parseLockfile } from '../lockfiles/index.ts';
import { specOf } from '../packages.ts';
import { outputOf } from '../run.ts';

export interface Installed {
  folder: string;
  env: Environment;
  deadline: number;
  /** What the command line, or else npm's configuration, says about `ignore-scripts`. */
  scriptsOff: boolean;
}

const names = v.fallback(v.array(v.string()), []);
const MANIFEST = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ name: v.string(), version: v.string(), scripts: v.fallback(v.record(v.string(), v.unknown()), {}) }),
);
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];
const MAX_NESTING = 20;

/** Reads every manifest under node_modules, for clients that keep no list. */
function withScriptsUnder(folder: string, disk = new Disk(), depth = 0): string[] {
  const modules = join(folder, 'node_modules');
  const namesIn = (path: string): string[] => disk.namesIn(path).map((name) => join(path, name));
  const packages = namesIn(modules).flatMap((path) => (path.startsWith(`${modules}/@`) ? namesIn(path) : path));
  return packages.flatMap((path) => {
    if (disk.kindOf(path) !== 'folder') return [];
    const { success, output } = v.safeParse(MANIFEST, disk.text(`${path}/package.json`));
    if (!success) return [];
    const builds = INSTALL_SCRIPTS.some((script) => output.scripts[script]) || statOf(`${path}/binding.gyp`);
    const nested = depth < MAX_NESTING ? withScriptsUnder(path, disk, depth + 1) : [];
    return builds ? [`${output.name}@${output.version}`, ...nested] : nested;
  });
}

async function npm({ folder, scriptsOff }: Installed): Promise<string[]> {
  const path = join(folder, 'node_modules/.package-lock.json');
  const content = scriptsOff ? readText(path) : undefined;
  const installed = content ? await parseLockfile(path, content) : [];
  return installed.filter(({ hasInstallScript, source }) => hasInstallScript && source !== 'local').map(specOf);
}

async function pnpm({ folder }: Installed): Promise<string[]> {
  const record = parse(readText(join(folder, 'node_modules/.modules.yaml')) ?? '') ?? {};
  const { ignoredBuilds, pendingBuilds } = v.parse(v.object({ ignoredBuilds: names, pendingBuilds: names }), record);
  // Pending builds also name the project's own folders, which have no version.
  return [...ignoredBuilds, ...pendingBuilds.filter((id) => id.includes('@'))].map((id) => id.replace(/\(.*/, ''));
}

/** Yarn takes no notice of `ignore-scripts` in an .npmrc, so only its own record counts. */
async function yarn({ folder }: Installed): Promise<string[]> {
  const recorded = readText(join(folder, 'node_modules/.yarn-integrity'))?.includes('"ignoreScripts"');
  return recorded ? withScriptsUnder(folder) : [];
}

async function bun({ folder, scriptsOff, env, deadline }: Installed): Promise<string[]> {
  if (scriptsOff) return withScriptsUnder(folder);
  const program = findProgram('bun', env);
  if (!program) return [];
  const options = { cwd: folder, env: { ...env, NO_COLOR: '1' }, deadline };
  const listed = (await outputOf(program, ['pm', 'untrusted'], options)).matchAll(/^\.\/(\S+) @(\S+)$/gm);
  return [...listed].map(([, path = '', version]) => `${path.split('node_modules/').at(-1)}@${version}`);
}

/** By client: how to list them, and the command with which a person runs one. */
export const SKIPPED_SCRIPTS: Partial<Record<string, { list(at: Installed): Promise<string[]>; run: string }>> = {
  npm: { list: npm, run: 'npm rebuild <name> --ignore-scripts=false' },
  pnpm: { list: pnpm, run: 'pnpm approve-builds' },
  yarn: { list: yarn, run: 'npm rebuild <name> --ignore-scripts=false' },
  bun: { list: bun, run: 'bun pm trust <name>' },
};
