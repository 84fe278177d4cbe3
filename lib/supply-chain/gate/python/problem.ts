// What the resolver is asked, so that it chooses as the command would.
import { basename, resolve } from 'node:path';
import { textAt } from '../../../fields.ts';
import { normalName, type Package } from '../../packages.ts';
import type { Job } from '../plan.ts';
import type { Project } from './project.ts';
import { fits, parseRequirement } from './requirements.ts';
import type { Problem } from './resolver.ts';

/** uv starts afresh when told to resolve in another way than its lockfile was. */
export function changesStrategy({ lockfile }: Project, { install, inputs }: Job): boolean {
  const asked = install.options.value('--resolution');
  if (!asked || !lockfile) return false;
  return asked !== (/^resolution-mode = "(.*)"/m.exec(inputs.text(lockfile) ?? '')?.[1] ?? 'highest');
}

export interface Archive extends Package {
  path: string;
}

/** The archives in the folders that `--find-links` names. */
export function archivesOf({ wanted }: Project, { install, call }: Job): Archive[] {
  const folders = [install.options, ...wanted.options].flatMap((given) => given.values('--find-links', '-f'));
  return folders
    .map((folder) => resolve(install.folder, folder.replace(/^file:\/\//, '')))
    .flatMap((folder) => call.disk.namesIn(folder).map((file) => `${folder}/${file}`))
    .flatMap((path): Archive[] => {
      const [, name, version] = /^(.+?)-(\d[\w.!+]*?)(?:-.*\.whl|\.tar\.gz|\.zip)$/.exec(basename(path)) ?? [];
      return name && version ? [{ ecosystem: 'PyPI', name: normalName('PyPI', name), version, path }] : [];
    });
}

/** Extras and groups that conflict are resolved in turn. */
export function variantsOf(problem: Problem, { wanted: { conflicts } }: Project): Problem[] {
  return Array.from({ length: Math.max(1, ...conflicts.map((set) => set.length)) }, (_, turn) => {
    const left = conflicts.flatMap((set) => set.filter((_, place) => place !== turn));
    return { ...problem, requirements: problem.requirements.filter(({ table }) => !left.includes(`${table}`)) };
  });
}

export function problemOf(project: Project, job: Job): Problem {
  const { wanted, locked, environment, python, settings } = project;
  const { action, options, specs, client, into, invocation } = job.install;
  const groups = options.values('--upgrade-group').flatMap((name) => [`--group=${name}`, `--${name}`]);
  const names = specs.map((spec) => parseRequirement(spec).name);
  const upgrades = options.values('--upgrade-package', '-P').map(parseRequirement);
  const passedOn = options.value('--pip-args')?.match(/(?<!\S)\w[\w.-]*==\S+/g) ?? [];
  const alongside = client === 'pipx' ? [...options.values('--preinstall'), ...passedOn] : [];
  const asks = wanted.requirements.map(({ name }) => name);
  const renewsAll =
    (options.has('--upgrade', '-U') && (client !== 'pip' || options.value('--upgrade-strategy') === 'eager')) ||
    changesStrategy(project, job) ||
    // What the environment holds does not count for an install into another folder, nor for a reinstall.
    (into === 'environment' && options.has('--target', '-t', '--reinstall')) ||
    options.has('--regenerate', '--force-reinstall', '--ignore-installed', '-I') ||
    (action === 'update' && !names[0]);
  const renewed = new Set([
    ...upgrades.map(({ name }) => name),
    ...wanted.requirements.filter(({ table }) => groups.includes(`${table}`)).map(({ name }) => name),
    ...(into === 'environment' ? options.values('--reinstall-package').map((name) => parseRequirement(name).name) : []),
    ...(options.has('--upgrade', '-U') ? asks : []),
    ...(action === 'update' || client === 'poetry' ? names : []),
  ]);
  const settled =
    into === 'project' ? locked.filter(({ source }) => source === 'registry') : (environment?.installed ?? []);
  const isReplaced = ({ name, file }: { name: string; file: string }): boolean =>
    into === 'project' && file !== '' && action !== 'update' && names.includes(name);
  const contradicts = (item: Package): boolean =>
    wanted.requirements.some((asked) => asked.name === item.name && !fits(asked, item));
  const stored = settings.map((table) => textAt(table, 'resolution')).findLast(Boolean);
  const strategy = options.value('--resolution') ?? invocation.env.UV_RESOLUTION ?? stored;
  const all = [options, ...wanted.options];
  return {
    requirements: [...wanted.requirements.filter((item) => !isReplaced(item)), ...alongside.map(parseRequirement)],
    constraints: [...wanted.constraints, ...upgrades.filter(({ specifier }) => specifier)].filter(
      ({ origin }) => origin === 'registry',
    ),
    overrides: wanted.overrides.filter(({ origin }) => origin === 'registry'),
    preferred: renewsAll ? [] : settled.filter((item) => !renewed.has(item.name) && !contradicts(item)),
    python:
      python ?? /^3\.\d+/.exec(options.value('--python-version', '--python', '-p') ?? '')?.[0] ?? environment?.python,
    universal: into === 'project',
    noDependencies: options.has('--no-deps'),
    strategy: client === 'uv' && /^lowest(?:-direct)?$/.test(strategy ?? '') ? strategy : undefined,
    prereleases: all.some(
      (given) => given.has('--pre', '--allow-prereleases') || given.value('--prerelease') === 'allow',
    ),
    seesSystem: client === 'pip' && into === 'environment' && !environment && renewed.size === 0 && !renewsAll,
  };
}
