// Reads everything that a Python install starts from.

import { resolve } from 'node:path';
import { type Table, tableAt, textAt } from '../../../fields.ts';
import { upwardsFrom } from '../../../paths.ts';
import { parseDocument } from '../../documents.ts';
import type { Locked } from '../../lockfiles/index.ts';
import { normalName } from '../../packages.ts';
import { lockedIn } from '../inputs.ts';
import { type Job, Refusal } from '../plan.ts';
import { environmentOf, type VirtualEnvironment } from './environment.ts';
import { pipSettings } from './pip-settings.ts';
import { ALL_EXTRAS, workspaceAround } from './pyproject.ts';
import { parseRequirement } from './requirements.ts';
import { Wanted } from './wanted.ts';

export interface Project {
  root: string | undefined;
  wanted: Wanted;
  lockfile: string | undefined;
  locked: Locked[];
  committed: Locked[];
  environment: VirtualEnvironment | undefined;
  /** The lowest version that the project supports. */
  python: string | undefined;
  /** The project's settings for uv, weakest first. */
  settings: Table[];
}

const manifestAt = (folder: string, { inputs }: Job): ReturnType<typeof parseDocument> =>
  parseDocument('pyproject.toml', inputs.text(`${folder}/pyproject.toml`));

/** The nearest project, then the uv workspace around it if there is one. */
async function rootsOf(folder: string, job: Job): Promise<string[]> {
  const nearest = upwardsFrom(folder).find((path) => job.inputs.text(`${path}/pyproject.toml`) !== undefined);
  if (!nearest) return [];
  const root = job.inputs.text(`${nearest}/uv.lock`) ? undefined : await workspaceAround(nearest, job);
  return root ? [root, nearest] : [nearest];
}

/** In `pip install -e ./core && pip install -e ./app`, the second finds the first in place. */
async function noteEarlier(wanted: Wanted, { install }: Job): Promise<void> {
  for (const effect of install.into === 'environment' ? install.earlier() : []) {
    if (effect.kind !== 'install' || effect.into !== 'environment') continue;
    for (const { origin, location } of effect.specs.map(parseRequirement))
      if (origin === 'local') await wanted.noteProject(resolve(effect.folder, location));
  }
}

async function addNamed(wanted: Wanted, { install }: Job): Promise<void> {
  const { options, folder, files, specs, action, into } = install;
  if (files.includes('-'))
    throw new Refusal('split', 'The requirements come from standard input, which cannot be read beforehand.');
  const adds = action === 'install' || (action === 'update' && into !== 'project');
  for (const spec of adds ? specs : []) await wanted.add(parseRequirement(spec), '', folder);
  for (const file of files) await wanted.addNested(file, '');
  if (install.script) await wanted.addScript(`${folder}/the piped script`, install.script);
  for (const file of options.values('--constraint', '--constraints', '-c'))
    await wanted.addNested(file, '', wanted.constraints);
  for (const file of options.values('--override', '--overrides')) await wanted.addNested(file, '', wanted.overrides);
  for (const file of options.values('--build-constraint', '--build-constraints', '-b'))
    await wanted.addNested(file, '', wanted.buildConstraints);
  for (const group of into === 'project' ? [] : options.values('--group')) await wanted.addGroup(group, folder);
}

/** What `uv build` and its kin build: their folder, or members of its workspace. */
async function addBuilt(wanted: Wanted, job: Job): Promise<void> {
  const { install, inputs, call } = job;
  const folder = call.disk.resolve(install.folder);
  const roots = await rootsOf(folder, job);
  for (const path of roots) await wanted.noteProject(path);
  const member = wanted.locals.get(normalName('PyPI', install.options.value('--package') ?? ''));
  const own = install.client === 'poetry' ? roots : [member ?? folder];
  for (const path of install.options.has('--all-packages', '--all') ? wanted.locals.values() : own)
    await wanted.addBuild(path);
  if (!inputs.exists(folder) && wanted.builds.length === 0)
    wanted.gaps.push(`what building ${inputs.shown(folder)} needs`);
}

export async function loadProject(job: Job): Promise<Project> {
  const { install, inputs, call } = job;
  const wanted = new Wanted(job);
  const inProject = install.into === 'project';
  const folder = inProject ? inputs.projectFolder('pyproject.toml') : undefined;
  const roots = folder ? await rootsOf(folder, job) : [];
  const [root] = roots;
  for (const path of roots) await wanted.addProject(path, [ALL_EXTRAS], true);
  if (install.action === 'build') await addBuilt(wanted, job);
  await noteEarlier(wanted, job);
  await addNamed(wanted, job);
  await wanted.preferLocals();

  // uv reads the nearest settings for `uv pip` too, but not for a tool.
  const isConfigured = (path: string): boolean =>
    Boolean(inputs.text(`${path}/uv.toml`) ?? inputs.text(`${path}/pyproject.toml`));
  const readsSettings = install.client === 'uv' && install.into !== 'global' && install.invocation.program !== 'uvx';
  const settled = readsSettings
    ? (root ?? upwardsFrom(call.disk.resolve(install.folder)).find(isConfigured))
    : undefined;
  const manifest = (root ?? settled) ? await manifestAt(root ?? settled ?? '', job) : {};
  const own = settled ? await parseDocument('uv.toml', inputs.text(`${settled}/uv.toml`)) : {};
  wanted.noteSettings(own, `${settled}/uv.toml`);
  if (!root) wanted.noteSettings(tableAt(manifest, 'tool', 'uv'), `${settled}/pyproject.toml`);

  const environment = environmentOf(root, job);
  const file = `${environment?.folder}/pip.conf`;
  const local = environment && install.client === 'pip' ? pipSettings([inputs.text(file)], job) : {};
  const urls = ['index-url', 'extra-index-url', 'find-links'].flatMap(
    (key) => textAt(local, key)?.match(/https?:\S+/g) ?? [],
  );
  wanted.indexes.push(...urls.map((url) => ({ file, url })));

  const lockfile = root && `${root}/${install.client}.lock`;
  const text = lockfile && inputs.text(lockfile);
  const [locked, committed] = await Promise.all([
    lockfile && text ? lockedIn(lockfile, text) : [],
    lockfile && !install.implicit ? inputs.committedLock(lockfile) : [],
  ]);
  const supported =
    textAt(manifest, 'project', 'requires-python') ?? textAt(manifest, 'tool', 'poetry', 'dependencies', 'python');
  return {
    root,
    wanted,
    lockfile: text ? lockfile : undefined,
    locked: [...locked, ...wanted.locked],
    committed: [...committed, ...wanted.committed],
    environment,
    python: inProject ? /(?:>=?|[~=]=|[~^]) *(3\.\d+)/.exec(supported ?? '')?.[1] : undefined,
    settings: [tableAt(manifest, 'tool', 'uv'), own],
  };
}
