// A project's manifests, reduced to what decides a resolution: no scripts, no hooks, nothing off the registry.
import { resolve } from 'node:path';
import { at, isTable, picked, type Table, tableAt, textAt, textsAt } from '../../../fields.ts';
import { expandHome, upwardsFrom } from '../../../paths.ts';
import { parseDocument } from '../../documents.ts';
import { foldersMatching } from '../folders.ts';
import type { Job } from '../plan.ts';
import type { Generation } from './generation.ts';
import { ARCHIVE, DEPENDENCY_FIELDS, type Origin, originOf, parseSpec, type Spec, unpatched } from './specs.ts';

export const PROJECT_FIELDS = [...DEPENDENCY_FIELDS, 'devDependencies'];
const RANGE_TABLES = [...PROJECT_FIELDS, 'overrides', 'resolutions', 'catalog', 'catalogs', 'packageExtensions'];
const PLAIN_FIELDS = `name version peerDependenciesMeta packages peerDependencyRules
  ignoredOptionalDependencies`.split(/\s+/);
const LOCKFILES: Record<string, readonly string[]> = {
  npm: ['npm-shrinkwrap.json', 'package-lock.json', 'yarn.lock'],
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb', 'package-lock.json', 'yarn.lock', 'pnpm-lock.yaml'],
};
/** Stands for the scratch folder in an absolute path, until the copy is written. */
export const MIRROR = '/parapet-mirror';

/** A dependency that is left out of the copy. */
export interface Stray {
  name: string;
  range: string;
  origin: Origin;
  file: string;
}

export interface Project {
  root: string;
  /** The folder of the manifest that the command works on. */
  member: string;
  /** By folder: the root, its workspaces and the local folders that they depend on. */
  manifests: Map<string, Table>;
  members: string[];
  pnpmWorkspace: Table;
  /** As the command names them, with local paths pointing into the copy. */
  specs: Spec[];
  archives: string[];
  strays: Stray[];
  lockfile?: { path: string; name: string; text: string } | undefined;
  packageManager?: string | undefined;
  generation: Generation;
}

const read = (path: string, { inputs }: Job): Promise<Table> => parseDocument(path, inputs.text(path));

async function membersOf(root: string, job: Job): Promise<string[] | undefined> {
  const isPnpm = job.install.client === 'pnpm';
  const document = await read(`${root}/${isPnpm ? 'pnpm-workspace.yaml' : 'package.json'}`, job);
  const patterns = isPnpm
    ? textsAt(document, 'packages')
    : [...textsAt(document, 'workspaces'), ...textsAt(document, 'workspaces', 'packages')];
  if (patterns.length === 0) return undefined;
  return foldersMatching(root, patterns, job.call.disk).filter((folder) => job.inputs.text(`${folder}/package.json`));
}

/** The nearest manifest, and the root of the workspace that holds it. */
export async function locate(folder: string, job: Job): Promise<Pick<Project, 'root' | 'member' | 'members'>> {
  const { inputs, install } = job;
  const isExact = install.client === 'npm' && install.options.has('--prefix', '-C');
  const above = isExact ? [folder] : upwardsFrom(folder);
  const marks = install.client === 'pnpm' ? ['package.json', 'pnpm-workspace.yaml'] : ['package.json'];
  const member = above.find((path) => marks.some((name) => inputs.text(`${path}/${name}`) !== undefined)) ?? folder;
  const looksUp = !install.options.has('--ignore-workspace', '--no-workspaces');
  for (const root of looksUp ? above.slice(above.indexOf(member)) : []) {
    const members = await membersOf(root, job);
    if (members && (root === member || members.includes(member))) return { root, member, members };
  }
  return { root: member, member, members: [] };
}

class Reducer {
  readonly folders = new Set<string>();
  readonly archives: string[] = [];
  readonly strays: Stray[] = [];

  constructor(private readonly job: Job) {}

  /** The range as the copy has it, or nothing if the copy goes without. */
  range(name: string, range: string, folder: string, file: string): string | undefined {
    const origin = originOf(range);
    if (origin === 'registry' || origin === 'workspace') return unpatched(range);
    if (origin !== 'local') return void this.strays.push({ name, range, origin, file });
    const [, protocol = 'file:', written = ''] = /^(\w+:)?(?:\/\/(?=\/))?(.*)/s.exec(range) ?? [];
    const path = resolve(folder, expandHome(written, this.job.call.places.home));
    const isArchive = ARCHIVE.test(path);
    const isThere = isArchive ? this.job.call.disk.kindOf(path) : this.job.inputs.text(`${path}/package.json`);
    if (!isThere || isArchive) return void this.archives.push(path);
    this.folders.add(path);
    return /^[~/]/.test(written) || file === '' ? `${protocol}${MIRROR}${path}` : range;
  }

  ranges(table: Table, folder: string, file: string): Table {
    const reduce = (name: string, value: unknown): unknown =>
      isTable(value)
        ? this.ranges(value, folder, file)
        : typeof value === 'string' && !value.startsWith('$')
          ? this.range(name, value, folder, file)
          : value;
    return Object.fromEntries(
      Object.entries(table)
        .map(([name, value]) => [name, reduce(name, value)])
        .filter(([, value]) => value !== undefined),
    );
  }

  document(document: Table, folder: string, file: string): Table {
    const nested = ['pnpm', 'workspaces'].flatMap((key) => {
      const value = document[key];
      return value === undefined ? [] : [[key, isTable(value) ? this.document(value, folder, file) : value]];
    });
    return {
      ...picked(document, PLAIN_FIELDS),
      ...this.ranges(picked(document, RANGE_TABLES), folder, file),
      ...Object.fromEntries(nested),
    };
  }
}

function lockfileOf(root: string, { ignoresShrinkwrap }: Generation, { inputs, install }: Job): Project['lockfile'] {
  if (install.options.has('--no-package-lock', '--no-lockfile') || install.options.value('--package-lock') === 'false')
    return undefined;
  const candidates = (LOCKFILES[install.client] ?? [])
    .filter((name) => !(ignoresShrinkwrap && name === 'npm-shrinkwrap.json'))
    .map((name) => ({ name, path: `${root}/${name}` }));
  // With no lockfile, npm keeps what is installed.
  if (install.client === 'npm' && install.action !== 'frozen') {
    candidates.push({ name: 'package-lock.json', path: `${root}/node_modules/.package-lock.json` });
  }
  const found = candidates.find(({ path }) => inputs.text(path));
  return found && { ...found, text: inputs.text(found.path) ?? '' };
}

/** With no `place`, an empty project that the specs are added to. */
export async function loadProject(
  place: Awaited<ReturnType<typeof locate>> | undefined,
  generation: Generation,
  job: Job,
): Promise<Project> {
  const { root, member, members } = place ?? { root: '/project', member: '/project', members: [] };
  const { install } = job;
  const reducer = new Reducer(job);
  const written =
    install.into === 'global' && install.action === 'install' && !install.specs[0] ? ['.'] : install.specs;
  const specs = written.map(parseSpec).flatMap((spec) => {
    if (install.action !== 'install' && spec.origin === 'registry') return [spec];
    const range = reducer.range(spec.name || spec.text, spec.range, install.folder, '');
    const text = spec.origin === 'local' ? `${spec.name ? `${spec.name}@` : ''}${range}` : spec.text;
    return range === undefined ? [] : [{ ...spec, range, text }];
  });
  const manifests = new Map<string, Table>([[root, {}]]);
  for (const folder of place ? [root, ...members] : []) reducer.folders.add(folder);
  const workspaceFile = `${root}/pnpm-workspace.yaml`;
  const workspace = place && install.client === 'pnpm' ? await read(workspaceFile, job) : {};
  const pnpmWorkspace = reducer.document(workspace, root, workspaceFile);
  let packageManager: string | undefined;
  for (const folder of reducer.folders) {
    const file = `${folder}/package.json`;
    const { devDependencies, ...manifest } = await read(file, job);
    const isOwn = folder === root || members.includes(folder);
    if (folder === root) packageManager = textAt(manifest, 'packageManager');
    manifests.set(folder, reducer.document(isOwn ? { ...manifest, devDependencies } : manifest, folder, file));
  }
  const { archives, strays } = reducer;
  const lockfile = place && lockfileOf(root, generation, job);
  return {
    root,
    member,
    members,
    manifests,
    pnpmWorkspace,
    specs,
    archives,
    strays,
    lockfile,
    packageManager,
    generation,
  };
}

/** The range that a `catalog:` entry stands for. */
export function catalogRange(
  { manifests, root, pnpmWorkspace }: Project,
  name: string,
  range: string,
): string | undefined {
  const catalog = range.slice('catalog:'.length) || 'default';
  const holders = [pnpmWorkspace, manifests.get(root), at(manifests.get(root), 'workspaces')];
  const tables = holders.flatMap((holder) => [
    catalog === 'default' ? tableAt(holder, 'catalog') : {},
    tableAt(holder, 'catalogs', catalog),
  ]);
  return tables.map((table) => textAt(table, name)).find(Boolean);
}
