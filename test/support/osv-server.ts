// A loopback OSV that follows the documented API.
import { type Logged, type Loopback, type Reply, startLoopback } from './loopback.ts';

const ECOSYSTEMS = ['npm', 'PyPI', 'crates.io', 'Go'];
const MODIFIED = '2026-01-01T00:00:00Z';

export interface Flaw {
  /** `MAL-…` for malware. */
  id: string;
  name: string;
  ecosystem?: string;
  /** All versions, if absent. */
  versions?: string[];
  fixed?: string;
  aliases?: string[];
  summary?: string;
  severity?: 'LOW' | 'MODERATE' | 'HIGH' | 'CRITICAL';
  withdrawn?: boolean;
}

export interface OsvServer extends Loopback {
  /** Change it at any time. */
  flaws: Flaw[];
  /** Ids for each query on one page. */
  pageSize: number;
  /** Every result carries a page token and no ids, for ever. */
  unfinished: boolean;
  /** Each `name@version` that was asked about. */
  asked(): string[];
}

interface Query {
  package: { ecosystem: string; name: string };
  version?: string;
  page_token?: string;
}

function recordOf({ id, name, ecosystem = 'npm', versions, fixed, aliases, summary, severity, withdrawn }: Flaw) {
  const events = [{ introduced: '0' }, ...(fixed ? [{ fixed }] : [])];
  const ranges = fixed || !versions ? [{ type: ecosystem === 'PyPI' ? 'ECOSYSTEM' : 'SEMVER', events }] : undefined;
  return {
    id,
    modified: MODIFIED,
    withdrawn: withdrawn ? MODIFIED : undefined,
    aliases,
    summary,
    database_specific: severity && { severity },
    affected: [{ package: { ecosystem, name }, versions, ranges }],
  };
}

export async function startOsv(flaws: Flaw[] = []): Promise<OsvServer> {
  function resultFor({ package: { ecosystem, name }, version, page_token }: Query) {
    if (osv.unfinished) return { next_page_token: '0' };
    const matches = osv.flaws
      .filter((flaw) => !flaw.withdrawn && flaw.name === name && (flaw.ecosystem ?? 'npm') === ecosystem)
      .filter((flaw) => !version || (flaw.versions?.includes(version) ?? version !== flaw.fixed));
    const start = Number(page_token ?? 0);
    const end = start + osv.pageSize;
    const vulns = matches.slice(start, end).map(({ id }) => ({ id, modified: MODIFIED }));
    return { ...(vulns.length > 0 && { vulns }), ...(end < matches.length && { next_page_token: String(end) }) };
  }

  function answer({ method, path, body }: Logged): Reply {
    if (method === 'POST' && path === '/v1/querybatch') {
      const queries: Query[] = body.queries;
      if (queries.length > 1000) return { status: 400, body: { code: 3, message: 'too many queries' } };
      if (queries.some((query) => !query.package.name || !ECOSYSTEMS.includes(query.package.ecosystem))) {
        return { status: 400, body: { code: 3, message: 'invalid query' } };
      }
      return { body: { results: queries.map(resultFor) } };
    }
    const [record, ...others] = osv.flaws.filter(({ id }) => path === `/v1/vulns/${id}`).map(recordOf);
    if (!record) return { status: 404, body: { code: 5, message: 'not found' } };
    return { body: { ...record, affected: [record, ...others].flatMap(({ affected }) => affected) } };
  }

  const osv: OsvServer = Object.assign(await startLoopback(answer), {
    flaws,
    pageSize: 1000,
    unfinished: false,
    asked: () =>
      osv.requests
        .flatMap(({ body }): Query[] => body?.queries ?? [])
        .map((query) => `${query.package.name}@${query.version}`),
  });
  return osv;
}
