// A loopback Python index with real wheels and source archives, which pip, uv, poetry and pipx install from.
import { createHash } from 'node:crypto';
import { zip } from '../../lib/supply-chain/gate/python/zip.ts';
import { type Logged, type Loopback, type Reply, startLoopback } from './loopback.ts';

const SIMPLE_JSON = 'application/vnd.pypi.simple.v1+json';

export interface PythonRelease {
  name: string;
  version: string;
  /** Days since it was uploaded; 100 if absent. `null` leaves its time out. */
  ageDays?: number | null;
  requires?: string[];
  /** Makes it a source archive whose build creates this file. */
  marker?: string;
}

export interface PythonIndex extends Loopback {
  /** The address to configure. */
  simple: string;
  publish(...releases: PythonRelease[]): void;
  /** `html` is an older kind of index: no JSON, no times and no separate metadata. */
  format: 'json' | 'html';
  /** When set, a request without this `user:password` gets 401. */
  login: string | undefined;
}

function pack({ name, version, requires = [], marker }: PythonRelease) {
  const module = name.replaceAll('-', '_');
  const stem = `${module}-${version}`;
  const headers = ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${version}`];
  const extras = requires.flatMap((line) => /extra == "(.+?)"/.exec(line)?.[1] ?? []);
  headers.push(...extras.map((extra) => `Provides-Extra: ${extra}`));
  const metadata = `${[...headers, ...requires.map((line) => `Requires-Dist: ${line}`)].join('\n')}\n`;
  if (marker) {
    const files = {
      [`${stem}/PKG-INFO`]: metadata,
      [`${stem}/pyproject.toml`]: '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
      [`${stem}/backend.py`]: `open(${JSON.stringify(marker)}, "w").close()\n`,
    };
    return { filename: `${stem}.zip`, body: zip(files), metadata: undefined };
  }
  const files = {
    [`${module}.py`]: `def main():\n    print("${name} ${version}")\n`,
    [`${stem}.dist-info/METADATA`]: metadata,
    [`${stem}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${stem}.dist-info/entry_points.txt`]: `[console_scripts]\n${name} = ${module}:main\n`,
  };
  const record = `${stem}.dist-info/RECORD`;
  const listing = [...Object.keys(files), record].map((path) => `${path},,\n`).join('');
  return { filename: `${stem}-py3-none-any.whl`, body: zip({ ...files, [record]: listing }), metadata };
}

export async function startPythonIndex(releases: PythonRelease[] = []): Promise<PythonIndex> {
  const published: (PythonRelease & ReturnType<typeof pack> & { time: string | undefined })[] = [];

  function listing(name: string): Reply {
    const own = published.filter((release) => release.name === name);
    if (own.length === 0) return { status: 404, body: 'Not Found' };
    const files = own.map(({ filename, body, metadata, time }) => ({
      filename,
      url: `${index.url}/files/${filename}`,
      hashes: { sha256: createHash('sha256').update(body).digest('hex') },
      size: body.length,
      'upload-time': time,
      'core-metadata': metadata !== undefined,
    }));
    if (index.format === 'json') {
      const body = { meta: { 'api-version': '1.1' }, name, versions: own.map(({ version }) => version), files };
      return { body, headers: { 'content-type': SIMPLE_JSON } };
    }
    const links = files.map(
      ({ filename, hashes }) => `<a href="../../files/${filename}#sha256=${hashes.sha256}">${filename}</a>`,
    );
    return {
      body: `<!DOCTYPE html><html><body>${links.join('<br>')}</body></html>`,
      headers: { 'content-type': 'text/html' },
    };
  }

  function answer({ path, headers }: Logged): Reply {
    if (index.login && headers.authorization !== `Basic ${btoa(index.login)}`) return { status: 401 };
    const [, kind, name = ''] = path.split('/');
    if (kind === 'simple') return listing(name);
    const file = published.find(({ filename }) => filename === name.replace(/\.metadata$/, ''));
    const body = name.endsWith('.metadata') ? file?.metadata : file?.body;
    return body
      ? { body, headers: { 'content-type': 'application/octet-stream', 'content-length': `${body.length}` } }
      : { status: 404 };
  }

  const loopback = await startLoopback(answer);
  const index: PythonIndex = Object.assign(loopback, {
    simple: `${loopback.url}/simple/`,
    format: 'json' as const,
    login: undefined,
    publish(...added: PythonRelease[]) {
      for (const { ageDays = 100, ...release } of added) {
        const time = ageDays === null ? undefined : new Date(Date.now() - ageDays * 86_400_000).toISOString();
        published.push({ ...release, ...pack(release), time });
      }
    },
  });
  index.publish(...releases);
  return index;
}
