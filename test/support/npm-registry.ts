// A loopback npm registry with real tarballs, which npm, pnpm, yarn and bun install from.
import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import semver from 'semver';
import { type Logged, type Loopback, type Reply, startLoopback } from './loopback.ts';

const DAY_MS = 86_400_000;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];

/** Any other field goes into package.json as it is: dependencies of each kind, `scripts`, `bin`, `engines`. */
export interface Release {
  name: string;
  version: string;
  /** Days since it was published; 100 if absent. `null` leaves its time out. */
  ageDays?: number | null;
  /** The dist-tag to give it. Without one, `latest` is the highest stable version. */
  tag?: string;
  /** More files for the tarball: bins, npm-shrinkwrap.json, bundled node_modules. */
  files?: Record<string, string>;
  /** An absolute path that its postinstall script creates. */
  marker?: string;
  [field: string]: unknown;
}

export interface AuditAdvisory {
  name: string;
  /** A GHSA id. */
  id: string;
  range: string;
  severity?: 'low' | 'moderate' | 'high' | 'critical';
  title?: string;
}

export interface NpmRegistry extends Loopback {
  publish(...releases: Release[]): void;
  tarballUrl(name: string, version: string): string;
  /** When set, a request without this bearer token gets 401. */
  token: string | undefined;
  /** No document has a `time`. */
  omitTimes: boolean;
  /** What the audit endpoint knows. While this is absent, it answers 405. */
  audit: AuditAdvisory[] | undefined;
}

function tarEntry(path: string, content: string): Buffer {
  const body = Buffer.from(content);
  const header = Buffer.alloc(512);
  const octal = (value: number, width: number) => `${value.toString(8).padStart(width - 1, '0')}\0`;
  header.write(path, 0, 100);
  header.write(
    `${octal(0o755, 8)}${octal(0, 8)}${octal(0, 8)}${octal(body.length, 12)}${octal(1e9, 12)}        0`,
    100,
  );
  header.write('ustar\u000000', 257);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(octal(checksum, 7), 148);
  return Buffer.concat([header, body, Buffer.alloc(-body.length & 511)]);
}

function pack({ ageDays = 100, tag, files = {}, marker, ...fields }: Release) {
  const scripts: Record<string, string> = {
    ...(fields.scripts as object),
    ...(marker && { postinstall: `touch '${marker}'` }),
  };
  const manifest = { ...fields, scripts };
  const contents = { 'package.json': JSON.stringify(manifest), 'index.js': '', ...files };
  const entries = Object.entries(contents).map(([path, content]) => tarEntry(`package/${path}`, content));
  const tarball = gzipSync(Buffer.concat([...entries, Buffer.alloc(1024)]));
  const flags = {
    ...(INSTALL_SCRIPTS.some((script) => script in scripts) && { hasInstallScript: true }),
    _hasShrinkwrap: 'npm-shrinkwrap.json' in files,
  };
  const time = ageDays === null ? undefined : new Date(Date.now() - ageDays * DAY_MS).toISOString();
  return { manifest: { ...manifest, ...flags }, tarball, time, tag };
}

const digest = (algorithm: string, data: Buffer | string, encoding: 'hex' | 'base64') =>
  createHash(algorithm).update(data).digest(encoding);

export async function startNpmRegistry(releases: Release[] = []): Promise<NpmRegistry> {
  const packages = new Map<string, Map<string, ReturnType<typeof pack>>>();
  const tarballs = new Map<string, Buffer>();
  const tarballPath = (name: string, version: string) => `/${name}/-/${name.split('/').at(-1)}-${version}.tgz`;

  function documentOf(name: string, abbreviated: boolean) {
    const all = [...(packages.get(name) ?? [])];
    const numbers = all.map(([version]) => version);
    const tags = all.flatMap(([version, { tag }]) => (tag ? [[tag, version]] : []));
    const times = all.flatMap(([version, { time }]) => (time ? [[version, time]] : []));
    const dates = times.map(([, time]) => time).sort();
    const versions = all.map(([version, { manifest, tarball }]) => {
      const dist = {
        tarball: registry.tarballUrl(name, version),
        shasum: digest('sha1', tarball, 'hex'),
        integrity: `sha512-${digest('sha512', tarball, 'base64')}`,
      };
      return [version, { ...manifest, ...(abbreviated && { scripts: undefined }), dist }];
    });
    const modified = dates.at(-1);
    const dated = abbreviated ? { modified } : { time: { created: dates[0], modified, ...Object.fromEntries(times) } };
    return {
      name,
      'dist-tags': { latest: semver.maxSatisfying(numbers, '*') ?? numbers.at(-1), ...Object.fromEntries(tags) },
      versions: Object.fromEntries(versions),
      ...(!registry.omitTimes && dated),
    };
  }

  function auditOf(asked: Record<string, string[]>, known: AuditAdvisory[]) {
    const report: Record<string, object[]> = {};
    for (const [index, { name, id, range, severity = 'high', title = 'A flaw' }] of known.entries()) {
      if (!asked[name]?.some((version) => semver.satisfies(version, range))) continue;
      const advisory = { id: index + 1, url: `${registry.url}/advisories/${id}`, title, severity, cwe: [] };
      report[name] = [...(report[name] ?? []), { ...advisory, vulnerable_versions: range, cvss: { score: 7.5 } }];
    }
    return report;
  }

  function answer({ method, path, headers, body }: Logged): Reply {
    if (registry.token && headers.authorization !== `Bearer ${registry.token}`) {
      return { status: 401, body: { error: 'authentication required' } };
    }
    if (method === 'POST') {
      const audits = path === '/-/npm/v1/security/advisories/bulk' && registry.audit;
      return audits ? { body: auditOf(body, audits) } : { status: 405, body: { error: 'method not allowed' } };
    }
    const tarball = tarballs.get(path);
    if (tarball) return { body: tarball, headers: { 'content-type': 'application/octet-stream' } };
    const tagged = /^\/(.+)\/latest$/.exec(path)?.[1];
    if (tagged && packages.has(tagged)) {
      const { versions, 'dist-tags': tags } = documentOf(tagged, false);
      return { body: versions[tags.latest] };
    }
    if (!packages.has(path.slice(1))) return { status: 404, body: { error: 'Not found' } };
    const abbreviated = String(headers.accept).includes('application/vnd.npm.install-v1+json');
    const document = JSON.stringify(documentOf(path.slice(1), abbreviated));
    const caching = { etag: `"${digest('sha1', document, 'hex')}"`, vary: 'accept' };
    if (headers['if-none-match'] === caching.etag) return { status: 304, headers: caching };
    return { body: document, headers: caching };
  }

  const registry: NpmRegistry = Object.assign(await startLoopback(answer), {
    token: undefined,
    omitTimes: false,
    audit: undefined,
    tarballUrl: (name: string, version: string) => registry.url + tarballPath(name, version),
    publish(...added: Release[]) {
      for (const release of added) {
        const packed = pack(release);
        packages.set(release.name, (packages.get(release.name) ?? new Map()).set(release.version, packed));
        tarballs.set(tarballPath(release.name, release.version), packed.tarball);
      }
    },
  });
  registry.publish(...releases);
  return registry;
}
