// The Socket CLI as a feed. It exits 0 when it reports malware, so only its JSON counts.
import * as v from 'valibot';
import type { Environment } from '../event.ts';
import { homeOf } from '../places.ts';
import { findProgram } from '../programs.ts';
import { counted, messageOf, shown } from '../text.ts';
import { NotScanned } from './not-scanned.ts';
import { distinct, type Ecosystem, keyOf, normalName, type Package, type Scan } from './packages.ts';
import { outputOf } from './run.ts';

const BATCH = 500;
const UNITS_PER_BATCH = 100;
const PURL_TYPES: Record<Ecosystem, string> = { npm: 'npm', PyPI: 'pypi', 'crates.io': 'cargo', Go: 'golang' };

export interface Socket {
  env: Environment;
  deadline: number;
}

const text = v.optional(v.string());
const FAILURE = v.object({ ok: v.literal(false), message: text, cause: text });
const ROWS = v.array(
  v.object({
    type: v.string(),
    namespace: v.nullish(v.string()),
    name: v.string(),
    version: v.string(),
    alerts: v.optional(v.array(v.object({ type: v.string(), action: text })), []),
  }),
);

async function ask<Data>(args: string[], shape: v.GenericSchema<unknown, Data>, socket: Socket): Promise<Data> {
  const program = findProgram('socket', socket.env);
  if (!program) throw new NotScanned('the Socket CLI (socket) is not on PATH');
  // Away from the project, whose socket.json and .env files the CLI would read.
  const output = await outputOf(program, [...args, '--json'], { ...socket, cwd: homeOf(socket.env) });
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), output).output;
  if (v.is(FAILURE, json)) throw new NotScanned(`Socket refused: ${shown(`${json.message}: ${json.cause ?? ''}`)}`);
  const answer = v.safeParse(v.object({ ok: v.literal(true), data: shape }), json);
  if (!answer.success) throw new NotScanned('Socket gave an answer that cannot be understood');
  return answer.output.data as Data;
}

const purlOf = ({ ecosystem, name, version }: Package): string =>
  `pkg:${PURL_TYPES[ecosystem]}/${normalName(ecosystem, name)}@${ecosystem === 'Go' ? 'v' : ''}${version}`;

async function alertsByPurl(batch: Package[], socket: Socket): Promise<Map<string, string[]>> {
  const alertsOf = new Map<string, string[]>();
  const rows = await ask(['package', 'shallow', ...batch.map(purlOf)], ROWS, socket);
  for (const { type, namespace, name, version, alerts } of rows) {
    const fullName = type === 'pypi' ? normalName('PyPI', name) : `${namespace ? `${namespace}/` : ''}${name}`;
    const purl = `pkg:${type}/${fullName}@${version}`;
    const ids = alerts.filter((alert) => alert.type === 'malware' || alert.action === 'error');
    // A Python package has a row for each of its files.
    alertsOf.set(purl, [...new Set([...(alertsOf.get(purl) ?? []), ...ids.map((alert) => `socket:${alert.type}`)])]);
  }
  return alertsOf;
}

/** Ids are `socket:malware` and `socket:<type>` for the alerts that the user's Socket policy blocks. Never throws. */
export async function scanWithSocket(packages: readonly Package[], socket: Socket): Promise<Scan> {
  const scan: Scan = { found: new Map(), unscanned: [] };
  const all = distinct(packages);
  for (let start = 0; start < all.length; start += BATCH) {
    const batch = all.slice(start, start + BATCH);
    try {
      const alerts = await alertsByPurl(batch, socket);
      for (const item of batch) {
        const ids = alerts.get(purlOf(item));
        if (!ids) scan.unscanned.push(item);
        else if (ids.length > 0) scan.found.set(keyOf(item), ids);
      }
    } catch (error) {
      return { ...scan, unscanned: [...scan.unscanned, ...all.slice(start)], failure: messageOf(error) };
    }
  }
  if (scan.unscanned.length > 0) scan.failure = `Socket does not know ${counted(scan.unscanned.length, 'package')}`;
  return scan;
}

/** The quota units that `scanWithSocket` spends on this many packages. */
export const socketCost = (count: number): number => Math.ceil(count / BATCH) * UNITS_PER_BATCH;

export const socketQuota = async (socket: Socket): Promise<number> =>
  (await ask(['organization', 'quota'], v.object({ quota: v.number() }), socket)).quota;
