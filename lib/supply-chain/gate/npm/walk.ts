// Resolves each range on its own, the way yarn does. Classic yarn has no lock-only mode, and a modern one is mostly a
// file of the project's, which must not run. This also stands in for any other client that cannot be run.
import { minimatch } from 'minimatch';
import semver from 'semver';
import { at, type Table, tableAt, textAt, textEntries } from '../../../fields.ts';
import { shown } from '../../../text.ts';
import type { Locked } from '../../lockfiles/index.ts';
import { parseYarnFile } from '../../lockfiles/yarn-pnpm.ts';
import { NotScanned } from '../../not-scanned.ts';
import { distinct, isListed, splitSpec } from '../../packages.ts';
import { type Job, type Resolution, type Resolved, resolutionOf, unknownName } from '../plan.ts';
import { overrider } from './overrides.ts';
import { catalogRange, PROJECT_FIELDS, type Project } from './project.ts';
import type { Document, Registry } from './registry.ts';
import { originOf, unaliased } from './specs.ts';

export interface Manner {
  /** Modern yarn takes the highest version that fits; the others take `latest` if it fits. */
  highest: boolean;
  /** The client's own age floor. */
  cutoff?: number | undefined;
  /** Patterns of the names that the client exempts from it. */
  exempt?: readonly string[];
  /** Yarn 1 */
  classic?: boolean;
}

/** An entry for the root's manifest. */
export type Hold = [field: string, key: string, version: string];

/** Makes the walk take older versions, and note the entries that would make classic yarn do the same. */
export interface Holding {
  cutoff: number;
  /** `published` is absent for a version from the lockfile. */
  isYoung(name: string, version: string, published?: number): boolean;
  holds: Hold[];
}

// Classic yarn makes the workspaces children of a package of its own.
const WORKSPACES = 'workspace-aggregator';

type Edge = [name: string, range: string, optional?: boolean];

export function pick(
  { versions, time, 'dist-tags': tags }: Document,
  range: string,
  { highest, cutoff }: Manner,
): string | undefined {
  const allowed = Object.keys(versions).filter((version) => !(Date.parse(time[version] ?? '') > (cutoff ?? Infinity)));
  const tagged = tags[range || 'latest'];
  if (tagged) return allowed.includes(tagged) ? tagged : (semver.maxSatisfying(allowed, `<${tagged}`) ?? undefined);
  const { latest = '' } = tags;
  if (!highest && allowed.includes(latest) && semver.satisfies(latest, range, true)) return latest;
  return semver.maxSatisfying(allowed, range, true) ?? undefined;
}

/** An entry with a range exempts its whole name here, which can only make the gate check a newer version. */
export const mannerFor = (name: string, manner: Manner): Manner =>
  manner.exempt?.some((entry) => minimatch(name, splitSpec(entry)[0])) ? { ...manner, cutoff: undefined } : manner;

const edgesOf = (manifest: unknown, fields: readonly string[]): Edge[] =>
  fields.flatMap((field) =>
    textEntries(tableAt(manifest, field))
      .filter(([name]) => field !== 'peerDependencies' || !at(manifest, 'peerDependenciesMeta', name, 'optional'))
      .map(([name, range]): Edge => [name, range, Object.hasOwn(tableAt(manifest, 'optionalDependencies'), name)]),
  );

/** A yarn.lock's entries by each `name@range` that leads to them. */
function descriptorsOf({ lockfile }: Project): Map<string, Table> | undefined {
  if (lockfile?.name !== 'yarn.lock') return undefined;
  const entries = Object.entries(parseYarnFile(lockfile.text));
  return new Map(
    entries.flatMap(([keys, entry]) => keys.split(/, */).map((key) => [unaliased(...splitSpec(key)).join('@'), entry])),
  );
}

export async function resolveByWalking(
  project: Project,
  locked: readonly Locked[],
  manner: Manner,
  registry: Registry,
  { install }: Job,
  holding?: Holding,
): Promise<Resolution> {
  const { action, client } = install;
  const descriptors = descriptorsOf(project);
  const overridden = overrider(project, client, manner.classic);
  const named = project.specs.map(({ name }) => name);
  const isNamed = (name: string): boolean => isListed({ ecosystem: 'npm', name }, named);
  const isRenewed = (name: string): boolean => action === 'update' && (named.length === 0 || isNamed(name));
  const workspaces = new Set([...project.manifests.values()].map((manifest) => textAt(manifest, 'name')));
  const fields = ['dependencies', 'optionalDependencies', ...(client === 'yarn' ? [] : ['peerDependencies'])];
  const seen = new Set<string>();
  const found: Resolved[] = [];
  let live = false;

  const forced = new Set<string>();
  const held = new Map<string, string>();
  const edges: [descriptor: string, parent: string | undefined, alias: string][] = [];

  async function visit([alias, written, optional]: Edge, parents: readonly string[], fresh = false): Promise<void> {
    const wanted = overridden(alias, written, parents) ?? written;
    const parent = parents.at(-1);
    if (descriptors && wanted !== written) forced.add(alias);
    const spelled = wanted.startsWith('catalog:') ? (catalogRange(project, alias, wanted) ?? wanted) : wanted;
    const [name, range] = unaliased(alias, spelled);
    const descriptor = `${name}@${range}`;
    if (holding && name === alias && (parent || !isNamed(name))) edges.push([descriptor, parent, alias]);
    if (seen.has(descriptor) || ((!parent || parents[0] === WORKSPACES) && parents.length < 3 && workspaces.has(name)))
      return;
    seen.add(descriptor);
    const entry = fresh || isRenewed(name) ? undefined : descriptors?.get(descriptor);
    if (entry && !holding?.isYoung(name, textAt(entry, 'version') ?? '')) {
      found.push(...locked.filter((item) => item.name === name && item.version === textAt(entry, 'version')));
      return void (await Promise.all(edgesOf(entry, fields).map((edge) => visit(edge, [...parents, name]))));
    }
    if (spelled.startsWith('catalog:')) throw new NotScanned(`the catalog has no entry for ${shown(name)}`);
    if (originOf(range) !== 'registry') return;
    const fits = (item: Locked): boolean => item.name === name && semver.satisfies(item.version, range, true);
    if (!descriptors && !fresh && !isRenewed(name) && locked.some(fits)) return;
    live = true;
    const document = await registry.document(name);
    let version = document && pick(document, range, mannerFor(name, manner));
    if (
      document &&
      version &&
      holding &&
      (entry || holding.isYoung(name, version, Date.parse(document.time[version] ?? '')))
    ) {
      const old = { highest: true, cutoff: holding.cutoff };
      // Only the project's own choice may be overruled.
      version = pick(document, range, old) ?? (parent ? undefined : pick(document, `<${version}`, old)) ?? version;
      held.set(descriptor, version);
    }
    if (!version && optional) return;
    if (!document) throw unknownName(name);
    if (!version) throw new NotScanned(`no version of ${shown(name)} fits ${shown(range || 'latest')}`);
    found.push({ ecosystem: 'npm', name, version, source: 'registry' });
    await Promise.all(edgesOf(document.versions[version], fields).map((edge) => visit(edge, [...parents, name])));
  }

  const keepsRange = action === 'update' && !manner.highest && !install.options.has('--latest', '-L');
  const added =
    action === 'remove'
      ? []
      : project.specs.filter(({ name, range }) => name && !name.includes('*') && (range || !keepsRange));
  const isReplaced = (name: string, folder: string): boolean =>
    (folder === project.member || install.options.has('--workspace')) &&
    (action === 'remove' ? isNamed(name) : added.some((spec) => spec.name === name));
  const declared = [...project.manifests].flatMap(([folder, manifest]) => {
    const parents = manner.classic && folder !== project.root ? [WORKSPACES, textAt(manifest, 'name') ?? ''] : [];
    return edgesOf(manifest, client === 'yarn' ? [...fields, 'devDependencies'] : PROJECT_FIELDS)
      .filter(([name]) => !isReplaced(name, folder))
      .map((edge) => [edge, parents] as const);
  });
  const isLatest = action === 'update' && install.options.has('--latest', '-L');
  await Promise.all([
    ...added.map(({ name, range }) => visit([name, range], [], !semver.valid(range))),
    ...declared.map(([[name, range, optional], parents]) =>
      visit([name, isLatest && isRenewed(name) ? '' : range, optional], parents),
    ),
  ]);
  for (const [descriptor, parent, name] of edges) {
    const version = held.get(descriptor);
    const field = parent
      ? 'resolutions'
      : PROJECT_FIELDS.findLast((key) => at(project.manifests.get(project.root), key, name));
    if (version && field) holding?.holds.push([field, parent ? `**/${parent}/${name}` : name, version]);
  }
  // What the walk did not reach may still be installed, unless the command is there to replace it.
  const isComplete = descriptors && (action !== 'install' || added.length > 0);
  const kept = isComplete ? [] : locked.filter(({ name }) => !isNamed(name) && !isRenewed(name) && !forced.has(name));
  const wrapped = client === 'npm' ? found.filter((item) => registry.release(item)?._hasShrinkwrap) : [];
  const gaps = wrapped.map(({ name }) => `the versions that ${name} pins in its shrinkwrap`);
  return resolutionOf(distinct([...found, ...kept]), { live, gaps });
}
