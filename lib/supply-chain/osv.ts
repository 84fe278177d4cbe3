// The OSV service: which advisories name these versions, and what each one says.
import * as v from 'valibot';
import { messageOf } from '../text.ts';
import { type Connection, jsonOf, request } from './http.ts';
import { NotScanned } from './not-scanned.ts';
import { distinct, keyOf, normalName, type Package, type Scan } from './packages.ts';

const BATCH = 1000;
const MAX_PAGES = 20;

export interface Osv extends Connection {
  url: string;
}

const text = v.optional(v.string());
const listOf = <Item extends v.GenericSchema>(item: Item): v.NullishSchema<v.ArraySchema<Item, undefined>, []> =>
  v.nullish(v.array(item), []);

const BATCH_ANSWER = v.object({
  results: v.array(v.object({ vulns: listOf(v.object({ id: v.string() })), next_page_token: text })),
});

const ADVISORY = v.object({
  id: v.string(),
  /** When it was withdrawn, if it was. */
  withdrawn: text,
  affected: listOf(
    v.object({
      package: v.optional(v.object({ ecosystem: text, name: text })),
      ranges: listOf(v.object({ type: text, events: listOf(v.object({ fixed: text })) })),
    }),
  ),
});

export type Advisory = v.InferOutput<typeof ADVISORY>;

const endpoint = ({ url }: Osv, path: string): string => `${url.replace(/\/$/, '')}/v1/${path}`;

async function scanBatch(batch: Package[], osv: Osv, scan: Scan): Promise<void> {
  let pending: { item: Package; token?: string }[] = batch.map((item) => ({ item }));
  try {
    for (let page = 0; pending.length > 0; page++) {
      if (page === MAX_PAGES) throw new NotScanned('OSV left its answer unfinished');
      const queries = pending.map(({ item: { ecosystem, name, version }, token }) => ({
        package: { ecosystem, name: normalName(ecosystem, name) },
        version,
        page_token: token,
      }));
      const answer = await request(endpoint(osv, 'querybatch'), { ...osv, json: { queries } });
      const { results } = jsonOf(answer, (json) => v.parse(BATCH_ANSWER, json));
      if (results.length !== pending.length) throw new NotScanned('OSV did not answer for every package');
      pending = pending.flatMap(({ item }, index) => {
        const { vulns = [], next_page_token: token } = results[index] ?? {};
        const ids = new Set([...(scan.found.get(keyOf(item)) ?? []), ...vulns.map(({ id }) => id)]);
        if (ids.size > 0) scan.found.set(keyOf(item), [...ids]);
        return token ? [{ item, token }] : [];
      });
    }
  } catch (error) {
    scan.unscanned.push(...pending.map(({ item }) => item));
    scan.failure = messageOf(error);
  }
}

/** Never throws, so that what was found before a failure still counts. Leave private names out. */
export async function scanWithOsv(packages: readonly Package[], osv: Osv): Promise<Scan> {
  // An empty name fails its whole batch, and an empty version matches the advisories of every version.
  const unscanned = packages.filter(({ name, version }) => !name || !version);
  const failure = unscanned.length > 0 ? 'a package has no name or no version' : undefined;
  const scan: Scan = { found: new Map(), unscanned, failure };
  const askable = distinct(packages.filter(({ name, version }) => name && version));
  const batches = Array.from({ length: Math.ceil(askable.length / BATCH) }, (_, index) =>
    askable.slice(index * BATCH, (index + 1) * BATCH),
  );
  await Promise.all(batches.map((batch) => scanBatch(batch, osv, scan)));
  return scan;
}

/** Nothing if OSV has no such record. A withdrawn record is still returned. */
export async function fetchAdvisory(id: string, osv: Osv): Promise<Advisory | undefined> {
  const answer = await request(endpoint(osv, `vulns/${encodeURIComponent(id)}`), { ...osv, accept: [404] });
  return answer.status === 404 ? undefined : jsonOf(answer, (json) => v.parse(ADVISORY, json));
}

/** The versions of this package that the advisory names as fixing it, spelled as in the record. */
export function fixedVersions({ affected }: Advisory, { ecosystem, name }: Omit<Package, 'version'>): string[] {
  return affected
    .filter((entry) => entry.package?.ecosystem === ecosystem)
    .filter((entry) => normalName(ecosystem, entry.package?.name ?? '') === normalName(ecosystem, name))
    .flatMap(({ ranges }) => ranges.filter(({ type }) => type !== 'GIT'))
    .flatMap(({ events }) => events.flatMap(({ fixed }) => fixed ?? []));
}
