// An install by npm, pnpm, yarn or bun.
import { dirname } from 'node:path';
import semver from 'semver';
import { at, picked, type Table, tableAt } from '../../../fields.ts';
import { readText, statOf } from '../../../files.ts';
import { once, remembered } from '../../../once.ts';
import { UNIT_MS } from '../../../times.ts';
import { parseDocument } from '../../documents.ts';
import type { Locked } from '../../lockfiles/index.ts';
import { NotScanned } from '../../not-scanned.ts';
import {
  type NpmConfig,
  type NpmSettings,
  npmNetwork,
  privateScopes,
  registriesIn,
  registryFor,
} from '../../npm-config.ts';
import { isListed, keyOf, type Package } from '../../packages.ts';
import { lockedIn } from '../inputs.ts';
import {
  type Ecosystem,
  foreignRegistry,
  type Job,
  type Plan,
  type Resolution,
  type Resolved,
  resolutionOf,
} from '../plan.ts';
import { ownProgram } from '../scratch.ts';
import { resolveWithClient, steeringOptions } from './client.ts';
import { configurationFor, fromForeignHosts, hostOf, isConfigured, ownConfig } from './config.ts';
import { generationAt, RESOLVING_SETTINGS } from './generation.ts';
import { installedAmong } from './installed.ts';
import { loadProject, locate, PROJECT_FIELDS, type Project } from './project.ts';
import { floorFor, redirectsFor } from './redirects.ts';
import { Registry } from './registry.ts';
import { parseSpec, unaliased } from './specs.ts';
import { type Hold, type Manner, pick, resolveByWalking } from './walk.ts';

/** One for each command and configuration, so that checking a redirect fetches nothing twice. */
function registryOf(config: NpmConfig, { call, env, deadline }: Job): Registry {
  const key = `registry ${JSON.stringify(Object.entries(config.settings).filter(([name]) => !/age|before/.test(name)))}`;
  return remembered(
    call.memo as Map<string, Registry>,
    key,
    () => new Registry(config, npmNetwork(config, env), deadline),
  );
}

function yarnVersion({ packageManager, lockfile }: Project, settings: NpmSettings, job: Job): string {
  const program = ownProgram('yarn', job);
  const installed = program && readText(`${dirname(dirname(job.call.disk.resolve(program)))}/package.json`);
  const told =
    /^yarn@([\d.]+)/.exec(packageManager ?? '') ??
    /yarn-(\d+\.\d+\.\d+)/.exec(settings['yarn-path'] ?? '') ??
    /"version":\s*"([1-9][\d.]+)/.exec(installed ?? '');
  return semver.valid(told?.[1]) ?? (lockfile?.text.includes('__metadata') ? '2.0.0' : '1.0.0');
}

/** How the client picks a version, for when Parapet has to do the picking. */
function mannerOf(yarn: string | undefined, settings: NpmSettings, { install: { client, options } }: Job): Manner {
  const since = (written: string | undefined, unit: string): number | undefined => {
    const [, amount, own] = /^(\d+)([smhdw])?$/.exec(written ?? '') ?? [];
    return Number(amount) > 0 ? Date.now() - Number(amount) * (UNIT_MS[own ?? unit] ?? 0) : undefined;
  };
  const cutoffs: Record<string, number | undefined> = {
    npm: Date.parse(options.value('--before') ?? settings.before ?? '') || undefined,
    pnpm: since(options.value('--config.minimum-release-age') ?? settings['minimum-release-age'], 'm'),
    bun: since(options.value('--minimum-release-age') ?? settings['bun-release-age'], 's'),
    yarn:
      yarn && semver.gte(yarn, '4.10.0')
        ? since(settings['yarn-age-gate'] ?? (semver.gte(yarn, '4.15.0') ? '1d' : ''), 'm')
        : undefined,
  };
  const classic = yarn !== undefined && semver.major(yarn) === 1;
  const exempt =
    settings[client === 'pnpm' ? 'minimum-release-age-exclude' : `${client}-age-exempt`]?.split(/[\n,]/) ?? [];
  return { highest: yarn !== undefined && !classic, cutoff: cutoffs[client], exempt, classic };
}

/** A repository or URL that the last commit both declares and locks is the project's settled choice. */
async function straysOf(
  { strays }: Project,
  committed: readonly Locked[],
  { inputs, install }: Job,
): Promise<Resolved[]> {
  const open: Resolved[] = [];
  for (const { name, range, origin, file } of strays) {
    const isRemoved = install.action === 'remove' && install.specs.includes(name);
    if (origin === 'other' || isRemoved) continue;
    const isLocked = committed.some((item) => item.source === 'git' || item.source === 'url');
    if (isLocked && (await inputs.committed(file))?.includes(range)) continue;
    open.push({
      ecosystem: 'npm',
      name,
      version: '',
      source: origin === 'git' ? 'git' : 'url',
      resolved: range,
      via: inputs.shown(file),
    });
  }
  return open;
}

/** Adds what the resolver was not shown, and what only the registry knows. */
function completed(
  { packages, live, gaps: known }: Resolution,
  project: Project,
  locked: readonly Locked[],
  registry: Registry,
  { inputs, install }: Job,
): Resolution {
  const before = new Set(locked.map(keyOf));
  const dated = packages.map((item): Resolved => {
    const release = item.source === 'registry' ? registry.release(item) : undefined;
    return release ? { ...item, hasInstallScript: release.hasInstallScript } : item;
  });
  const strays = packages.filter((item) => !before.has(keyOf(item))).flatMap((item) => registry.straysOf(item));
  // What hangs below a dependency that the copy goes without is known from the lockfile alone.
  const names = new Set([...packages.map(({ name }) => name), ...install.specs]);
  const isPartial = project.strays.length + project.archives.length > 0 && install.action !== 'remove';
  const unseen = isPartial ? locked.filter(({ name }) => !names.has(name)) : [];
  const isLocked = (text: string): boolean => project.lockfile?.text.includes(text) === true;
  const gaps = [
    ...known,
    ...project.archives
      .filter((path) => !isLocked(path.slice(path.lastIndexOf('/'))))
      .map((path) => `what ${inputs.shown(path)} depends on`),
    ...project.strays.filter(({ origin, range }) => origin === 'other' && !isLocked(range)).map(({ range }) => range),
  ];
  const commands = packages.flatMap((item) => Object.keys(tableAt(registry.release(item), 'bin')));
  return {
    packages: [...dated, ...strays, ...unseen],
    gaps,
    commands: [...commands, ...lockedCommands(project)],
    live,
  };
}

const lockedCommands = ({ lockfile }: Project): string[] =>
  [...(lockfile?.text.matchAll(/"bin": \{([^}]*)\}/g) ?? [])].flatMap(
    ([, table = '']) => table.match(/[^"\s]+(?=":)/g) ?? [],
  );

async function plan(job: Job): Promise<Plan | undefined> {
  const { install, inputs, call } = job;
  const inProject = install.into === 'project';

  const folder = inProject ? inputs.projectFolder('package.json') : undefined;
  const place = folder === undefined ? undefined : await locate(folder, job);
  // A one-off run takes the project's settings, and does not depend on its manifest.
  const here = call.disk.resolve(install.folder);
  const near = install.into === 'temporary' ? await locate(here, job).catch(() => ({ root: here })) : place;
  const generation = await generationAt(near?.root, job);
  const { config, objections, enablesScripts, scopesInQuestion } = await configurationFor(near?.root, generation, job);
  const project = await loadProject(place, generation, job);
  const { lockfile } = project;
  if (lockfile?.name === 'bun.lockb')
    throw new NotScanned('bun.lockb is binary; `bun install --save-text-lockfile` replaces it');

  const [locked, committed] = await Promise.all([
    lockfile ? lockedIn(lockfile.path, lockfile.text) : [],
    lockfile ? inputs.committedLock(lockfile.path) : [],
  ]);
  const hosts = new Set((await fromForeignHosts(locked, config, job)).map(({ resolved }) => hostOf(resolved)));
  if (lockfile && hosts.size > 0 && !call.loaded.trusted(lockfile.path))
    objections.push(foreignRegistry(inputs.shown(lockfile.path), [...hosts]));
  const registry = registryOf(config, job);
  const yarn = install.client === 'yarn' ? yarnVersion(project, config.settings, job) : undefined;
  const manner = mannerOf(yarn, config.settings, job);
  const strays = await straysOf(project, committed, job);
  const program = ownProgram(install.client, job);
  const older = async ({ name, version }: Package, cutoff: number, range = ''): Promise<string | undefined> => {
    const document = await registry.document(name);
    const below = (within: string): string | undefined => document && pick(document, within, { highest: true, cutoff });
    return semver.validRange(range) && range && !semver.valid(range) ? below(range) : below(`<${version}`);
  };
  const holdsFor = async (young: readonly Package[], cutoff: number): Promise<[Hold[], Table]> => {
    const [flagged, settled] = [young, committed].map((list) => new Set(list.map(keyOf)));
    const isYoung = (name: string, version: string, published = 0): boolean => {
      const item = { ecosystem: 'npm', name, version } as const;
      const isExempt = settled?.has(keyOf(item)) || isListed(item, call.policy.supplyChain.ageExempt);
      return flagged?.has(keyOf(item)) || (published > cutoff && !isExempt);
    };
    const holds: Hold[] = [];
    await resolveByWalking(project, locked, manner, registry, job, { cutoff, isYoung, holds });
    return [holds, { ...(await parseDocument('package.json', inputs.text(`${project.root}/package.json`))) }];
  };
  return {
    key: [
      [program, program && statOf(program)?.ctimeMs, yarn, generation, project.member, strays, project.archives],
      [steeringOptions(install), install.client === 'yarn' && install.options.options],
      [
        registriesIn(config.settings),
        picked(config.settings, [
          ...RESOLVING_SETTINGS,
          'yarn-age-gate',
          'bun-release-age',
          `${install.client}-age-exempt`,
        ]),
      ],
    ],
    objections,
    locked,
    committed,
    privateScopes: [...privateScopes(config), ...scopesInQuestion],
    enablesScripts,
    installed: async (packages) => (place ? installedAmong(packages, project, job) : []),
    async resolve() {
      if (install.action === 'frozen') return resolutionOf(locked, { commands: lockedCommands(project) });
      if (!inProject && install.action === 'update' && !install.specs[0])
        throw new NotScanned('it updates global packages without naming them');
      const walk = once(() => resolveByWalking(project, locked, manner, registry, job));
      // While the client starts up, the walk fetches most of what it will ask for.
      if (!lockfile || (install.action === 'install' && install.specs.length > 0)) walk().catch(() => {});
      const resolution = (await resolveWithClient(project, config.settings, registry, job)) ?? (await walk());
      const all = completed(resolution, project, locked, registry, job);
      // Only a dependency's own shrinkwrap can bring in a host that the lockfile did not have.
      const smuggled = (await fromForeignHosts(all.packages, config, job)).filter(
        ({ resolved }) => !hosts.has(hostOf(resolved)),
      );
      const urls = smuggled.map((item): Resolved => ({ ...item, source: 'url', via: "A dependency's shrinkwrap" }));
      return { ...all, packages: [...strays, ...urls, ...all.packages] };
    },
    async named() {
      const picks = project.specs.map(async ({ name: alias, range: written }): Promise<Resolved[]> => {
        const [name, range] = unaliased(alias, written);
        const document = semver.valid(range) ? undefined : await registry.document(name).catch(() => undefined);
        const version = semver.valid(range) ?? (document && pick(document, range, manner));
        return version && install.action !== 'remove' ? [{ ecosystem: 'npm', name, version, source: 'registry' }] : [];
      });
      return [...strays, ...(await Promise.all(picks)).flat()];
    },
    registryOf: (name) => registryFor(config, name),
    async releases(name) {
      const times = Object.entries((await registry.document(name))?.time ?? {});
      return new Map(
        times.map(([version, time]) => [version, Date.parse(time)] as const).filter(([, time]) => time >= 0),
      );
    },
    older,
    placeOf({ name }) {
      if (!place) return 'a project that lists it';
      const declares = ([, manifest]: [string, Table]): unknown =>
        PROJECT_FIELDS.some((key) => at(manifest, key, name));
      const [holder] = [...project.manifests].find(declares) ?? [];
      if (!holder && generation.pnpm === 'own')
        return `${inputs.shown(`${project.root}/pnpm-workspace.yaml`)} under "overrides"`;
      const table = yarn ? 'resolutions' : install.client === 'pnpm' ? 'pnpm.overrides' : 'overrides';
      return `${inputs.shown(`${holder ?? project.root}/package.json`)}${holder ? '' : ` under "${table}"`}`;
    },
    redirects: (young, cutoff) =>
      redirectsFor(
        young,
        {
          floor: floorFor(yarn, cutoff, job),
          older: (item, range) => older(item, cutoff, range),
          project,
          locked,
          yarn,
          manifestAt: (path) => parseDocument('package.json', inputs.text(`${path}/package.json`)),
          holds: manner.classic && place ? () => holdsFor(young, cutoff) : undefined,
        },
        install,
      ),
  };
}

export const NPM: Ecosystem = {
  // Packing builds a repository, and takes anything else as it is.
  onlyDownloads: ({ specs, action }) => action === 'build' && specs.every((spec) => parseSpec(spec).origin !== 'git'),
  offRegistry: ({ specs }) => specs.filter((spec) => ['git', 'url'].includes(parseSpec(spec).origin)),
  isOwnRegistry: async (url, key, job) => /registry/i.test(key) && isConfigured(url, key, await ownConfig(job), job),
  plan,
};
