// How each JavaScript client is told to take older versions.
import semver from 'semver';
import type { Install } from '../../../effects/installs/index.ts';
import { type Table, tableAt, textAt, textEntries } from '../../../fields.ts';
import { keyOf, type Package } from '../../packages.ts';
import type { Job, Redirect, Repair } from '../plan.ts';
import { PROJECT_FIELDS, type Project } from './project.ts';
import { parseSpec, unaliased } from './specs.ts';
import type { Hold } from './walk.ts';

export interface Choices {
  floor: Redirect | undefined;
  /** The newest old-enough version in the range, or else below the package's own. */
  older(item: Package, range: string): Promise<string | undefined>;
  project: Project;
  locked: readonly Package[];
  yarn: string | undefined;
  /** As written, where `project` has it reduced. */
  manifestAt(folder: string): Promise<Table>;
  /** For a client with no floor of its own: what the root's manifest must say, and that manifest as it is. */
  holds?: (() => Promise<[Hold[], Table]>) | undefined;
}

const repair = (action: Install['action'], ...verb: string[]): Repair => ({ verb, install: { action } });
const update = (...verb: string[]): Repair => repair('update', ...verb);

/** How to choose a locked package anew at any depth, and how to set the version of a declared one. */
const REPAIRS: Record<string, { renew?: Repair; pin: Repair }> = {
  npm: { renew: update('update'), pin: repair('install', 'install') },
  pnpm: { renew: update('update'), pin: update('update') },
  bun: { renew: update('update'), pin: repair('install', 'add') },
  yarn: { renew: update('up', '--recursive'), pin: update('up') },
  'yarn 1': { pin: update('upgrade') },
};

/** The client's own way to leave out young versions. */
export function floorFor(yarn: string | undefined, cutoff: number, { install, call }: Job): Redirect | undefined {
  const minutes = Math.ceil(call.policy.supplyChain.minAgeDays * 1440);
  if (install.client === 'npm') return { option: [['--before', `${new Date(cutoff).toISOString().slice(0, 16)}Z`]] };
  if (install.client === 'pnpm') return { option: [['--config.minimum-release-age', `${minutes}`]] };
  if (install.client === 'bun') return { option: [['--minimum-release-age', `${minutes * 60}`]] };
  return yarn && semver.gte(yarn, '4.10.0') ? { env: { YARN_NPM_MINIMAL_AGE_GATE: `${minutes}` } } : undefined;
}

async function repairsFor(
  young: readonly Package[],
  { floor, older, project, yarn }: Choices,
  { client }: Install,
): Promise<Redirect[]> {
  const { renew, pin } = REPAIRS[yarn?.startsWith('1.') ? 'yarn 1' : client] ?? {};
  const manifest = project.manifests.get(project.member);
  const pins: string[] = [];
  let canRenew = renew !== undefined;
  for (const item of young) {
    const declared = PROJECT_FIELDS.map((field) => textAt(manifest, field, item.name)).find(Boolean);
    const version = declared && (await older(item, declared).then((fitting) => fitting ?? older(item, '')));
    if (!version) continue;
    pins.push(`${item.name}@${version}`);
    canRenew &&= semver.satisfies(version, declared);
  }
  // npm never lowers a package that it is told to update by name.
  const names = client === 'npm' ? [] : [...new Set(young.map(({ name }) => name))];
  const renewed = canRenew && floor ? [{ ...floor, repair: renew, specs: names }] : [];
  const pinned = pins.length > 0 ? [{ ...floor, repair: pin, specs: pins }] : [];
  return names.length > 0 ? [...renewed, ...pinned] : [...pinned, ...renewed];
}

function edit(folder: string, manifest: Table, held: readonly Hold[], purpose: string): Repair {
  for (const [field, key, version] of held) manifest[field] = { ...tableAt(manifest, field), [key]: version };
  return {
    program: 'npm',
    verb: ['pkg', 'set', ...new Set(held.map(([field, key, version]) => `${field}[${key}]=${version}`).sort())],
    install: { folder },
    writes: [`${folder}/package.json`, JSON.stringify(manifest)],
    purpose,
  };
}

/** No floor helps where a manifest allows only young versions. One command edits one manifest. */
async function repinsFor(young: readonly Package[], { project, older, manifestAt }: Choices): Promise<Redirect[]> {
  for (const folder of new Set([project.root, ...project.members].filter((path) => project.manifests.has(path)))) {
    const manifest = await manifestAt(folder);
    const held: Hold[] = [];
    for (const field of [...PROJECT_FIELDS, 'overrides', 'resolutions']) {
      for (const [key, written] of textEntries(tableAt(manifest, field))) {
        const [name, range] = unaliased(key, written);
        const item = young.find((other) => other.name === name && semver.satisfies(other.version, range));
        if (!item || written.startsWith('patch:') || semver.satisfies((await older(item, range)) ?? '', range))
          continue;
        const version = await older(item, '');
        if (version) held.push([field, key, name === key ? version : `npm:${name}@${version}`]);
      }
    }
    const purpose = 'package.json allows no older version. Change it, as a step of its own,';
    if (held.length > 0) return [{ repair: { ...edit(folder, { ...manifest }, held, purpose), isStep: true } }];
  }
  return [];
}

/** Classic yarn takes an older indirect version only from `resolutions`, and has no command that writes them. */
async function editsFor({ holds, project: { root } }: Choices, pins: Map<string, string>): Promise<Redirect[]> {
  const [held = [], manifest = {}] = (await holds?.()) ?? [];
  const purpose =
    'This yarn has no age floor of its own. Pin the old-enough versions in package.json, as a step of its own,';
  return held.length > 0 ? [{ pins, repair: edit(root, manifest, held, purpose) }] : [];
}

async function changesFor(young: readonly Package[], choices: Choices, install: Install): Promise<Redirect[]> {
  const { floor, older, locked } = choices;
  const pins = new Map<string, string>();
  const rest = new Set(young);
  for (const { text, name: alias, range: written } of install.action === 'remove' ? [] : install.specs.map(parseSpec)) {
    const [name, range] = unaliased(alias, written);
    const item = young.find((candidate) => candidate.name === name);
    const version = item && (await older(item, range));
    if (!item || !version) continue;
    pins.set(text, name === alias ? `${name}@${version}` : `${alias}@npm:${name}@${version}`);
    rest.delete(item);
  }
  const before = new Set(locked.map(keyOf));
  const isLocked = (item: Package): boolean => before.has(keyOf(item));
  // No client's floor reconsiders a version that the lockfile already has.
  if ([...rest].some(isLocked))
    return [...(await repairsFor(young.filter(isLocked), choices, install)), ...(await editsFor(choices, pins))];
  if (install.implicit) return [];
  const pinned = pins.size > 0 && !(install.client === 'npm' && install.action === 'update') ? [{ pins }] : [];
  if (!floor) return [...pinned, ...(await editsFor(choices, pins))];
  const floored = { ...floor, ...pinned[0] };
  return rest.size === 0 ? [...pinned, floored] : [floored, ...pinned];
}

export async function redirectsFor(young: readonly Package[], choices: Choices, install: Install): Promise<Redirect[]> {
  const repins = install.into === 'project' ? await repinsFor(young, choices) : [];
  const changes = await changesFor(young, choices, install);
  // Trying the floor against a pin would only cost a resolve. A lockfile and a named package have better cures.
  const isFirst = choices.floor && choices.locked.length === 0 && install.specs.length === 0;
  return isFirst ? [...repins, ...changes] : [...changes, ...repins];
}
