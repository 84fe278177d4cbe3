// An install by pip, uv, poetry or pipx.
import { compare, valid } from '@renovatebot/pep440';
import { remembered } from '../../../once.ts';
import { shown } from '../../../text.ts';
import { NotScanned } from '../../not-scanned.ts';
import { distinct, isListed, keyOf, normalName, type Package, specOf } from '../../packages.ts';
import {
  type Ecosystem,
  type Job,
  type Plan,
  type Resolution,
  type Resolved,
  resolutionOf,
  withoutLogin,
} from '../plan.ts';
import type { Serve } from '../scratch.ts';
import { buildProblems, committedBuild, resolveBuild } from './builds.ts';
import { pythonConfig } from './config.ts';
import { cutoffIn, floorOf } from './floor.ts';
import { olderChoice } from './older.ts';
import { canonical, Index, type Release } from './package-index.ts';
import { withPipSettings } from './pip-settings.ts';
import { type Archive, archivesOf, problemOf, variantsOf } from './problem.ts';
import { loadProject, type Project } from './project.ts';
import { configurationOf, isAmong } from './project-indexes.ts';
import { poetryRedirects, redirectsFor, repinsFor } from './redirects.ts';
import { fits, parseRequirement, pinOf, type Requirement } from './requirements.ts';
import { type Problem, resolverFor, solve } from './resolver.ts';
import { routesOf } from './routes.ts';
import { isLockEnough, isUpToDate } from './up-to-date.ts';
import type { Asked, Wanted } from './wanted.ts';

const isSame = (a: Package, b: Package): boolean => a.name === b.name && canonical(a.version) === canonical(b.version);
const fromRegistry = (item: Package): Resolved => ({ ...item, source: 'registry' });

/** A repository or URL that the last commit both declares and locks is the project's settled choice. */
async function straysOf({ wanted, committed }: Project, job: Job): Promise<Resolved[]> {
  const { inputs, install } = job;
  const open: Resolved[] = [];
  for (const { name, origin, location, file } of wanted.strays) {
    if (install.action === 'remove' && install.specs.some((spec) => normalName('PyPI', spec) === name)) continue;
    const isLocked = committed.some((item) => item.name === name && item.source !== 'registry');
    if (isLocked && (await inputs.committed(file))?.includes(location.replace(/^git\+/, ''))) continue;
    const builtWith = /\/(?:pyproject\.toml|setup\.cfg)$/.test(file) ? await committedBuild(file, job) : [];
    if (builtWith.some((item) => item.location === location)) continue;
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

/** A package that is installed already, or lies in a folder of wheels, need not be on any index. */
async function withoutUnlisted(
  requirements: Problem['requirements'],
  atHand: readonly Package[],
  index: Index,
): Promise<Problem['requirements']> {
  const kept = requirements.map(async (requirement) => {
    if (!atHand.some((item) => fits(requirement, item))) return [requirement];
    const { name } = requirement;
    const releases = [...(await index.releases(name)).values()];
    return releases.some(({ version }) => fits(requirement, { ecosystem: 'PyPI', name, version })) ? [requirement] : [];
  });
  return (await Promise.all(kept)).flat();
}

/** A wheel that only such a folder has brings its own requirements, which may name another. */
async function addUnlistedWheels(wanted: Wanted, archives: readonly Archive[], index: Index): Promise<void> {
  const wheels = archives.filter(({ path, version }) => path.endsWith('.whl') && valid(version));
  wheels.sort((a, b) => compare(b.version, a.version));
  for (let done = 0; done < wanted.requirements.length;) {
    const added = wanted.requirements.slice(done);
    done += added.length;
    const listed = await withoutUnlisted(added, wheels, index).catch(() => added);
    for (const asked of added.filter((item) => !listed.includes(item))) {
      const wheel = wheels.find((item) => fits(asked, item));
      if (wheel) await wanted.addWheel(wheel.path, asked.extras);
    }
  }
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
  });
}

async function plan(job: Job): Promise<Plan | undefined> {
  const { install, call, inputs } = job;
  const project = await loadProject(job);
  const { locked, environment, wanted } = project;
  // Without an index, only an address in a file still fetches anything.
  const obeyed = install.client === 'pip' || install.into === 'environment' ? wanted.options : [];
  const hasNoIndex = [install.options, ...obeyed].some((given) => given.has('--no-index'));
  if (hasNoIndex && wanted.strays.length + wanted.indexes.length === 0) return undefined;
  if (install.action === 'build' && wanted.builds.length + wanted.strays.length + wanted.gaps.length === 0)
    return undefined;
  if (install.implicit && isUpToDate(project, job)) return undefined;
  if (install.implicit && project.lockfile) project.committed.push(...(await inputs.committedLock(project.lockfile)));
  const { config, objections } = await configurationOf(project, job);
  const routes = routesOf(project, config, isLockEnough(project, job), job);
  const index = remembered(
    call.memo as Map<string, Index>,
    `index ${install.client} ${JSON.stringify(routes)}`,
    () => new Index(config, routes, job.deadline),
  );
  const archives = archivesOf(project, job);
  if (!call.rehearsal && objections.length === 0 && !install.options.has('--no-deps'))
    await addUnlistedWheels(wanted, archives, index);
  const problem = problemOf(project, job);
  const atHand = [...archives, ...(install.into === 'environment' ? problem.preferred : [])];
  const choose = async (whole: Problem, serve: Serve): Promise<Package[]> => {
    const requirements = await withoutUnlisted(whole.requirements, atHand, index);
    const chosen: Package[] = [];
    for (const variant of variantsOf({ ...whole, requirements }, project))
      chosen.push(...(await solve(variant, index, serve, job)));
    return distinct(chosen);
  };
  const strays = await straysOf(project, job);
  const floor = await floorOf(project, config, job);
  const before =
    (cutoff = Infinity) =>
    (_: string, { published = 0 }: Release): boolean =>
      published <= cutoff;
  const builds = await buildProblems(project, problem, job);
  const settled = new Set([...project.committed, ...(environment?.installed ?? [])].map(keyOf));
  const oldEnough =
    (cutoff: number) =>
    (name: string, release: Release): boolean => {
      const item = { ecosystem: 'PyPI', name, version: release.version } as const;
      return (
        before(cutoff)(name, release) || settled.has(keyOf(item)) || isListed(item, call.policy.supplyChain.ageExempt)
      );
    };
  const choices = new Map<Problem, Promise<Package[]>>();
  const older = async ({ name, version }: Package, cutoff: number): Promise<string | undefined> => {
    const own = builds.find(({ added }) => added.some((item) => item.name === name)) ?? problem;
    const chosen = await remembered(choices, own, () => olderChoice(own, index, oldEnough(cutoff), choose));
    return chosen.find((item) => item.name === name && item.version !== version)?.version;
  };
  const isNamed = ({ name }: Asked): boolean => install.specs.some((spec) => parseRequirement(spec).name === name);
  const inFiles = [
    ...wanted.requirements.filter((item) => item.file && !isNamed(item)),
    ...[wanted.constraints, wanted.overrides, ...wanted.builds.map(({ requirements }) => requirements)].flat(),
  ];
  const pinning = (item: Package): Asked | undefined => inFiles.find((asked) => pinOf(asked) && fits(asked, item));
  return {
    key: [
      problem,
      builds,
      archives,
      wanted.conflicts,
      wanted.gaps,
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
      if (install.action === 'update' && install.into === 'global' && !install.specs[0])
        throw new NotScanned('it does not name the tools that it installs');
      // Only uv gives up what it has locked for its floor.
      const isKept = (name: string, { version }: Release): boolean =>
        install.client !== 'uv' && problem.preferred.some((item) => isSame(item, { ...item, name, version }));
      const serve = index.serve(
        (name, release) => before(cutoffIn(floor, name))(name, release) || isKept(name, release),
      );
      const parts = [
        isLockEnough(project, job) ? resolutionOf(locked) : completed(await choose(problem, serve), project, index),
      ];
      const isChosen = ({ name }: Package): boolean => parts[0]?.packages.some((item) => item.name === name) === true;
      const unlisted = archives.filter(
        (item) =>
          !isChosen(item) && !wanted.locals.has(item.name) && problem.requirements.some((asked) => fits(asked, item)),
      );
      parts.push(resolutionOf([], { gaps: unlisted.map((item) => `what ${specOf(item)} depends on`) }));
      for (const build of builds) parts.push(await resolveBuild(build, index, serve, job));
      return resolutionOf([...strays, ...parts.flatMap(({ packages }) => packages)], {
        gaps: parts.flatMap(({ gaps }) => gaps),
        live: builds.length > 0 || !isLockEnough(project, job),
      });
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
      const files = inFiles.filter(({ name, specifier }) => name === item.name && specifier).map(({ file }) => file);
      const fallback = install.into === 'project' ? 'pyproject.toml' : (install.files[0] ?? 'the requirements');
      const hashes = files.some((file) => inputs.text(file)?.includes('--hash')) ? ", with that version's hashes" : '';
      return ([...new Set(files)].map((file) => inputs.shown(file)).join(' and ') || shown(fallback)) + hashes;
    },
    async redirects(young, cutoff) {
      const pinned = young.flatMap((item) => pinning(item) ?? []);
      const repins = pinned.map(async (asked) => {
        const version = await older({ ecosystem: 'PyPI', name: asked.name, version: pinOf(asked) ?? '' }, cutoff);
        return version ? [{ ...asked, specifier: `==${version}` }] : [];
      });
      if (pinned.length > 0) return repinsFor((await Promise.all(repins)).flat(), cutoff, project, job);
      const isOffered = oldEnough(cutoff);
      const isNamedPin = (item: Requirement): boolean =>
        install.specs.some((spec) => parseRequirement(spec).name === item.name) &&
        young.some((other) => pinOf(item) && fits(item, other));
      const requirements = problem.requirements.map((item) =>
        isNamedPin(item) ? { ...item, specifier: `<${pinOf(item)}` } : item,
      );
      const preferred = problem.preferred.filter((item) => !young.some((other) => isSame(item, other)));
      const chosen = await choose({ ...problem, requirements, preferred }, index.serve(isOffered));
      const held: Package[] = [];
      for (const item of chosen) {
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
  plan: (job) => plan(withPipSettings(job)),
};
