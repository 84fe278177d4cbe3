// The age floor, and its one bypass.
import { remembered } from '../../once.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { aFewOf, counted, messageOf, shown } from '../../text.ts';
import { DAY_MS, HOUR_MS } from '../../times.ts';
import { NotScanned } from '../not-scanned.ts';
import { fetchAdvisory, fixedVersions } from '../osv.ts';
import { distinct, isListed, isPrivate, keyOf, type Package, specOf } from '../packages.ts';
import { publishTimes } from './cache.ts';
import { osvFor } from './malware.ts';
import type { Job, Objection, Plan, Resolved } from './plan.ts';

const LOOKUPS_AT_ONCE = 16;

/** On the hour, so that a redirect reads well and stays the same for a while. */
export const cutoffOf = ({ call }: Job): number =>
  Math.floor((Date.now() - call.policy.supplyChain.minAgeDays * DAY_MS) / HOUR_MS) * HOUR_MS;

function ago(time: number): string {
  const minutes = Math.max(0, Math.floor((Date.now() - time) / 60_000));
  if (minutes < 60) return `${counted(minutes, 'minute')} ago`;
  return `${minutes < 48 * 60 ? counted(Math.floor(minutes / 60), 'hour') : counted(Math.floor(minutes / 1440), 'day')} ago`;
}

/** The packages that the floor applies to. */
export async function subjectToFloor(
  packages: readonly Resolved[],
  plan: Plan,
  { call, install }: Job,
): Promise<Resolved[]> {
  const { minAgeDays, ageExempt } = call.policy.supplyChain;
  if (minAgeDays === 0) return [];
  const committed = new Set(plan.committed.map(keyOf));
  const arriving = packages.filter(
    (item) => item.source === 'registry' && !item.ageless && !committed.has(keyOf(item)) && !isListed(item, ageExempt),
  );
  // A frozen install fetches everything again; any other leaves alone what is in place.
  const inPlace = new Set(install.action === 'frozen' && !install.implicit ? [] : await plan.installed(arriving));
  return arriving.filter((item) => !inPlace.has(item));
}

/** Fills in `published`, and says why if that fails for some. */
export async function date(packages: readonly Resolved[], plan: Plan, { call }: Job): Promise<string | undefined> {
  const known = new Map<string, Record<string, number>>();
  const timesFor = (item: Package): Record<string, number> => {
    const registry = plan.registryOf(item.name);
    return remembered(known, registry, () => publishTimes(registry, call).read()?.times ?? {});
  };
  for (const item of packages) item.published ??= timesFor(item)[keyOf(item)];
  const queue = packages.filter(({ published }) => published === undefined);
  if (queue.length === 0) return undefined;
  let failure: string | undefined;
  const work = async (): Promise<void> => {
    for (let item = queue.pop(); item; item = queue.pop()) {
      item.published = (await plan.releases(item.name)).get(item.version);
      if (item.published !== undefined) timesFor(item)[keyOf(item)] = item.published;
    }
  };
  const noteFailure = (error: unknown): void => {
    if (!(error instanceof NotScanned)) throw error;
    failure = error.message;
  };
  await Promise.all(Array.from({ length: LOOKUPS_AT_ONCE }, () => work().catch(noteFailure)));
  for (const [registry, times] of known) publishTimes(registry, call).write({ times });
  const undated = packages.filter(({ published }) => published === undefined).map(specOf);
  if (undated.length === 0) return undefined;
  return `The age of ${aFewOf(undated)} was not scanned: ${failure ?? 'the registry gives no publish time'}.`;
}

export function youngAmong(packages: readonly Resolved[], { call }: Job): Resolved[] {
  const floor = Date.now() - call.policy.supplyChain.minAgeDays * DAY_MS;
  return distinct(packages.filter(({ published = 0 }) => published > floor));
}

export function describeYoung(young: readonly Resolved[], { call }: Job): string {
  const [first, ...others] = young;
  if (!first) return '';
  const floor = `below your ${call.policy.supplyChain.minAgeDays}-day floor`;
  const more = others.length > 0 ? ` Also too young: ${aFewOf(others.map(specOf))}.` : '';
  return `${shown(specOf(first))} was published ${ago(first.published ?? 0)}, ${floor}.${more}`;
}

export interface Bypass {
  /** Still too young. */
  young: Resolved[];
  /** To be logged. */
  accepted?: Objection | undefined;
  /** A sentence on why the advisory does not count. */
  refused?: string;
}

/** `PARAPET_ADVISORY=<id>` lets through the very versions that OSV names as fixing that advisory. */
export async function applyBypass(young: Resolved[], plan: Plan, job: Job): Promise<Bypass> {
  const id = job.install.invocation.env.PARAPET_ADVISORY;
  if (!id || young.length === 0) return { young };
  const refuse = (why: string): Bypass => ({ young, refused: `PARAPET_ADVISORY does not apply: ${why}.` });
  if (!isLiteral(id) || !/^\w+-[\w.:-]{1,80}$/.test(id)) return refuse('its value is not an advisory id');
  if (job.call.rehearsal) return refuse('a rehearsal does not ask OSV');
  try {
    const advisory = await fetchAdvisory(id, await osvFor(job));
    if (!advisory || advisory.withdrawn) return refuse(`OSV has no current advisory ${id}`);
    // A private package is not the public one of the same name.
    const isFix = (item: Resolved): boolean =>
      !isPrivate(item, job.call.policy.supplyChain.privateNames, plan.privateScopes) &&
      fixedVersions(advisory, item).some((version) => trimmed(version) === trimmed(item.version));
    const fixes = young.filter(isFix);
    if (fixes.length === 0) return refuse(`OSV does not name ${aFewOf(young.map(specOf))} as fixing ${id}`);
    const what = `The age floor was bypassed for ${aFewOf(fixes.map(specOf))}, which fixes ${id}.`;
    return { young: young.filter((item) => !isFix(item)), accepted: { concern: 'age', verdict: 'pass', what } };
  } catch (error) {
    return refuse(messageOf(error));
  }
}

/** To Python, `1.0` and `1.0.0` are one version. */
const trimmed = (version: string): string => version.replace(/(?:\.0){1,4}$/, '');
