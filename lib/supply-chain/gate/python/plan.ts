// An install by pip, uv, poetry or pipx.
import { compare } from '@renovatebot/pep440';
import { remembered } from '../../../once.ts';
import { NotScanned } from '../../not-scanned.ts';
import { distinct, isListed, keyOf, normalName, type Package } from '../../packages.ts';
import {
  type Ecosystem,
  foreignRegistry,
  type Job,
  type Objection,
  type Plan,
  type Resolution,
  type Resolved,
  resolutionOf,
  withoutLogin,
} from '../plan.ts';
import { type PythonConfig, pythonConfig } from './config.ts';
import { cutoffIn, floorOf } from './floor.ts';
import { canonical, Index, type Release } from './package-index.ts';
import { changesStrategy, problemOf } from './problem.ts';
import { loadProject, type Project } from './project.ts';
import { poetryRedirects, redirectsFor, repinsFor } from './redirects.ts';
import { fits, parseRequirement, pinOf, type Requirement } from './requirements.ts';
import { resolverFor, solve } from './resolver.ts';
import { indexAt, routesOf } from './routes.ts';
import type { Asked } from './wanted.ts';

const isAmong = (url: string, config: PythonConfig): boolean => indexAt(url, config) !== undefined;
const isSame = (a: Package, b: Package): boolean => a.name === b.name && canonical(a.version) === canonical(b.version);
const fromRegistry = (item: Package): Resolved => ({ ...item, source: 'registry' });

/** The client would take the lockfile as it is. */
function isLockEnough(project: Project, job: Job): boolean {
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

/** `uv run` would install nothing. */
function isUpToDate(project: Project, job: Job): boolean {
  const { wanted, locked, environment } = project;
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

async function configurationOf(
  { wanted, locked, lockfile }: Project,
  job: Job,
): Promise<{ config: PythonConfig; objections: Objection[] }> {
  const inLock = locked.flatMap(({ source, resolved: url }) =>
    source === 'registry' && url && lockfile ? [{ file: lockfile, url }] : [],
  );
  const named = [
    ...new Map([...wanted.indexes, ...inLock].map((entry) => [`${entry.file} ${entry.url}`, entry])).values(),
  ];
  const trusted = named
    .filter(({ file }) => job.call.loaded.trusted(file))
    .map((entry) => ({ isDefault: false, ...entry }));
  const config = await pythonConfig(trusted, job);
  const others = named.filter(({ url }) => !isAmong(url, config));
  // A lockfile made elsewhere names the public index, whichever mirror is used here.
  const open =
    others.length > 0
      ? await pythonConfig([], {
          ...job,
          env: { PATH: job.env.PATH, PIP_CONFIG_FILE: '/dev/null', UV_CONFIG_FILE: '/dev/null' },
        })
      : config;
  const foreign = others.filter(({ file, url }) => file !== lockfile || !isAmong(url, open));
  return {
    config,
    objections: foreign.slice(0, 1).map(({ file, url }) => foreignRegistry(job.inputs.shown(file), [url])),
  };
}

/** A repository or URL that the last commit both declares and locks is the project's settled choice. */
async function straysOf({ wanted, committed }: Project, { inputs, install }: Job): Promise<Resolved[]> {
  const open: Resolved[] = [];
  for (const { name, origin, location, file } of wanted.strays) {
    if (install.action === 'remove' && install.specs.some((spec) => normalName('PyPI', spec) === name)) continue;
    const isLocked = committed.some((item) => item.name === name && item.source !== 'registry');
    if (isLocked && (await inputs.committed(file))?.includes(location.replace(/^git\+/, ''))) continue;
    const via = file ? inputs.shown(file) : 'This command';
    open.push({
      ecosystem: 'PyPI',
      name: name || 'a requirement',
      version: '',
      source: origin,
      resolved: location,
      via,
    });
  }
  return open;
}

function completed(chosen: readonly Package[], { wanted, locked }: Project, index: Index): Resolution {
  const isNew = (item: Package): boolean => !locked.some((other) => isSame(item, other));
  const fresh = chosen.filter(isNew);
  const extras = new Set(['', ...wanted.requirements.flatMap((item) => item.extras)]);
  const strays = fresh
    .flatMap(({ name, version }) => index.straysOf(name, version))
    .filter(({ version }) => extras.has(version));
  const unbuilt = fresh.filter(({ name, version }) => index.sourceOnly.has(`${name}==${canonical(version)}`));
  // What hangs below a repository or an unbuilt package is known from the lockfile alone.
  const isPartial = wanted.strays.length + index.sourceOnly.size + wanted.locked.length > 0;
  const unseen = isPartial ? locked.filter(({ name }) => !chosen.some((item) => item.name === name)) : [];
  const gaps = [
    ...wanted.gaps,
    ...unbuilt.map(({ name, version }) => `what the source-only ${name}==${version} needs`),
  ];
  return resolutionOf([...chosen.map(fromRegistry), ...strays.map((item) => ({ ...item, version: '' })), ...unseen], {
    gaps,
    live: true,
  });
}

async function plan(job: Job): Promise<Plan | undefined> {
  const { install, call, inputs } = job;
  const project = await loadProject(job);
  const { locked, environment, wanted } = project;
  // Without an index, only an address in a file still fetches anything.
  if (install.options.has('--no-index') && wanted.strays.length + wanted.indexes.length === 0) return undefined;
  if (install.implicit && isUpToDate(project, job)) return undefined;
  if (install.implicit && project.lockfile) project.committed.push(...(await inputs.committedLock(project.lockfile)));
  const { config, objections } = await configurationOf(project, job);
  const routes = routesOf(project, config, isLockEnough(project, job), job);
  const index = remembered(
    call.memo as Map<string, Index>,
    `index ${install.client} ${JSON.stringify(routes)}`,
    () => new Index(config, routes, job.deadline),
  );
  const problem = problemOf(project, job);
  const strays = await straysOf(project, job);
  const floor = await floorOf(project, config, job);
  const before =
    (cutoff = Infinity) =>
    (_: string, { published = 0 }: Release): boolean =>
      published <= cutoff;
  const older = async ({ name, version }: Package, cutoff: number): Promise<string | undefined> =>
    [...(await index.releases(name)).values()]
      .filter(
        (release) =>
          before(cutoff)(name, release) && /^[\d.]+$/.test(release.version) && compare(release.version, version) < 0,
      )
      .map((release) => release.version)
      .sort(compare)
      .at(-1);
  const pinning = (item: Package): Asked | undefined =>
    wanted.requirements.find(
      (asked) =>
        asked.file &&
        pinOf(asked) &&
        fits(asked, item) &&
        !install.specs.some((spec) => parseRequirement(spec).name === item.name),
    );
  return {
    key: [
      problem,
      [...routes.tiers, ...routes.homes].map((list) => list.map(withoutLogin)),
      routes.goesOn,
      floor,
      resolverFor(job),
      strays,
      isLockEnough(project, job),
    ],
    objections,
    locked,
    committed: project.committed,
    privateScopes: [],
    installed: async (packages) =>
      packages.filter((item) => environment?.installed.some((other) => isSame(item, other))),
    async resolve() {
      if (isLockEnough(project, job)) return resolutionOf([...strays, ...locked]);
      if (install.action === 'update' && install.into === 'global' && !install.specs[0])
        throw new NotScanned('it does not name the tools that it installs');
      // Only uv gives up what it has locked for its floor.
      const isKept = (name: string, { version }: Release): boolean =>
        install.client !== 'uv' && problem.preferred.some((item) => isSame(item, { ...item, name, version }));
      const serve = index.serve(
        (name, release) => before(cutoffIn(floor, name))(name, release) || isKept(name, release),
      );
      const chosen = problem.requirements.length > 0 ? await solve(problem, index, serve, job) : [];
      const resolution = completed(chosen, project, index);
      return { ...resolution, packages: [...strays, ...resolution.packages] };
    },
    async named() {
      const picks = problem.requirements.map(async (requirement): Promise<Resolved[]> => {
        const { name } = requirement;
        const listed = async (): Promise<string[]> =>
          [...(await index.releases(name)).values()].map(({ version }) => version);
        const pinned = pinOf(requirement);
        const versions = pinned ? [pinned] : await listed().catch(() => []);
        const fitting = versions
          .map((version) => fromRegistry({ ecosystem: 'PyPI', name, version }))
          .filter((item) => fits(requirement, item));
        return fitting.sort((a, b) => compare(a.version, b.version)).slice(-1);
      });
      return [...strays, ...(await Promise.all(picks)).flat()];
    },
    registryOf: (name) => index.tiersFor(name).flat().map(withoutLogin).join(' '),
    async releases(name) {
      const releases = await index.releases(name);
      const spellings = [
        ...[...releases.values()].map(({ version }) => version),
        ...locked.filter((item) => item.name === name).map(({ version }) => version),
      ];
      return new Map(
        spellings.flatMap((version) => {
          const published = releases.get(canonical(version))?.published;
          return published === undefined ? [] : [[version, published] as const];
        }),
      );
    },
    older,
    placeOf(item) {
      const file = pinning(item)?.file;
      return file ? inputs.shown(file) : install.into === 'project' ? 'pyproject.toml' : 'the requirements';
    },
    async redirects(young, cutoff) {
      const pinned = young.flatMap((item) => pinning(item) ?? []);
      const repins = pinned.map(async (asked) => {
        const version = await older({ ecosystem: 'PyPI', name: asked.name, version: pinOf(asked) ?? '' }, cutoff);
        return version ? [{ ...asked, specifier: `==${version}` }] : [];
      });
      if (pinned.length > 0) return repinsFor((await Promise.all(repins)).flat(), cutoff, project, job);
      const settled = new Set([...project.committed, ...(environment?.installed ?? [])].map(keyOf));
      const isOffered = (name: string, release: Release): boolean => {
        const item = { ecosystem: 'PyPI', name, version: release.version } as const;
        return (
          before(cutoff)(name, release) || settled.has(keyOf(item)) || isListed(item, call.policy.supplyChain.ageExempt)
        );
      };
      const isNamedPin = (item: Requirement): boolean =>
        install.specs.some((spec) => parseRequirement(spec).name === item.name) &&
        young.some((other) => pinOf(item) && fits(item, other));
      const requirements = problem.requirements.map((item) =>
        isNamedPin(item) ? { ...item, specifier: `<${pinOf(item)}` } : item,
      );
      const preferred = problem.preferred.filter((item) => !young.some((other) => isSame(item, other)));
      const chosen = await solve({ ...problem, requirements, preferred }, index, index.serve(isOffered), job);
      const held: Package[] = [];
      for (const item of distinct(chosen)) {
        const isKept = preferred.some((other) => isSame(item, other));
        const hides = (release: Release): boolean =>
          !isOffered(item.name, release) && compare(release.version, item.version) > 0;
        const isPinned = requirements.some((asked) => asked.name === item.name && pinOf(asked));
        if (!isKept && !isPinned && [...(await index.releases(item.name)).values()].some(hides)) held.push(item);
      }
      const own = redirectsFor(held, cutoff, install);
      return install.client === 'poetry' ? poetryRedirects(own, young, locked, job) : own;
    },
  };
}

export const PYTHON: Ecosystem = {
  offRegistry: ({ specs }) => specs.filter((spec) => ['git', 'url'].includes(parseRequirement(spec).origin)),
  isOwnRegistry: async (url, _, job) => /^https?:/.test(url) && isAmong(url, await pythonConfig([], job)),
  plan,
};
