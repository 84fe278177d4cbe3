// The user's indexes, as a resolver may see them: every release is a wheel that holds nothing but its metadata.
// So there is no source to build and no URL to follow, and no large download.
import { clean } from '@renovatebot/pep440';
import * as v from 'valibot';
import { remembered } from '../../../once.ts';
import { type Answer, jsonOf, request } from '../../http.ts';
import { normalName } from '../../packages.ts';
import type { Resolved } from '../plan.ts';
import type { Serve } from '../scratch.ts';
import type { PythonConfig } from './config.ts';
import type { Routes } from './routes.ts';
import { extrasNamedIn, headersIn, metadataIn, requirementIn } from './wheel.ts';
import { zip } from './zip.ts';

const SIMPLE_JSON = 'application/vnd.pypi.simple.v1+json';
const FILE = v.object({
  filename: v.string(),
  url: v.string(),
  'upload-time': v.nullish(v.string()),
  'requires-python': v.nullish(v.string()),
  'core-metadata': v.optional(v.unknown()),
  yanked: v.optional(v.unknown()),
});
const WHEEL = /^[\w.]+-([\w.!+]+)(?:-\d\w*)?-[\w.]+-[\w.]+-[\w.]+\.whl$/;
const SOURCE = /^[\w.-]+?-(\d[\w.!+]*)\.(?:tar\.gz|zip|tar\.bz2|tgz)$/;
const ENTITIES: Record<string, string> = { gt: '>', lt: '<', amp: '&', quot: '"' };

type File = v.InferOutput<typeof FILE>;

export interface Release {
  version: string;
  files: File[];
  /** When its newest file came: a file can be added to an old release. */
  published: number | undefined;
  /** The first tier of indexes that has it. */
  tier: number;
}

/** One spelling for `1.0` and `1.0.0`. */
export const canonical = (version: string): string =>
  (clean(version) ?? version).replace(/^((?:\d+!)?\d+(?:\.\d+)*?)(?:\.0)+(?![.]?\d)/, '$1');

function filesIn(answer: Answer): File[] {
  if (!/^\s*</.test(answer.text) || String(answer.headers['content-type']).includes('json')) {
    return jsonOf(answer, (json) => v.parse(v.object({ files: v.array(FILE) }), json)).files;
  }
  return [...answer.text.matchAll(/<a\s([^<>]*(?:>=[^<>]*)?)>([^<]*)/gi)].map(([, attributes = '', filename = '']) => {
    const of = (name: string): string | undefined =>
      new RegExp(`(?:^|\\s)${name}="([^"]*)"`)
        .exec(attributes)?.[1]
        ?.replace(/&(?:(gt|lt|amp|quot)|#(\d+));/g, (_, word, code) => ENTITIES[word] ?? String.fromCharCode(code));
    const described = {
      'upload-time': of('data-upload-time'),
      'requires-python': of('data-requires-python'),
      'core-metadata': of('data-(?:core|dist-info)-metadata'),
    };
    return {
      filename: filename.trim(),
      url: of('href') ?? '',
      yanked: attributes.includes('data-yanked'),
      ...described,
    };
  });
}

export class Index {
  readonly missing = new Set<string>();
  /** `name==version` of releases whose dependencies only a build would tell. */
  readonly sourceOnly = new Set<string>();
  private readonly strays = new Map<string, Resolved[]>();
  private readonly projects = new Map<string, Promise<Map<string, Release>>>();
  private readonly texts = new Map<string, Promise<string>>();

  constructor(
    private readonly config: PythonConfig,
    readonly routes: Routes,
    private readonly deadline: number,
  ) {}

  tiersFor(name: string): string[][] {
    const home = this.routes.homes.findLast(([tied]) => tied === name);
    return home ? [[home[1]]] : this.routes.tiers;
  }

  /** By canonical version. */
  releases(name: string): Promise<Map<string, Release>> {
    return remembered(this.projects, name, async () => {
      const releases = new Map<string, Release>();
      const ask = (index: string): Promise<Answer> =>
        this.get(`${index}${encodeURIComponent(name)}/`, [404], `${SIMPLE_JSON}, text/html;q=0.1`);
      for (const [tier, indexes] of this.tiersFor(name).entries()) {
        const answers = (await Promise.all(indexes.map(ask))).filter(({ status }) => status !== 404);
        for (const { file, answer } of answers.flatMap((answer) => filesIn(answer).map((file) => ({ file, answer })))) {
          const version = (WHEEL.exec(file.filename) ?? SOURCE.exec(file.filename))?.[1];
          if (!version || !clean(version) || !URL.canParse(file.url, answer.url)) continue;
          const release = remembered(releases, canonical(version), () => ({ version, files: [], published: 0, tier }));
          release.files.push({ ...file, url: new URL(file.url, answer.url).href.replace(/#.*/, '') });
          release.published =
            Math.max(release.published ?? Number.NaN, Date.parse(file['upload-time'] ?? '')) || undefined;
        }
        if (releases.size > 0 && !this.routes.goesOn) break;
      }
      if (releases.size === 0) this.missing.add(name);
      return releases;
    });
  }

  /** The URL dependencies that were kept from the resolver, with the extra that each belongs to left in `version`. */
  straysOf(name: string, version: string): Resolved[] {
    return this.strays.get(`${name}==${canonical(version)}`) ?? [];
  }

  /** Under `~1/`, only the tiers up to that one are offered. */
  serve(isOffered: (name: string, release: Release) => boolean): Serve {
    return async (path, base) => {
      const [, last = Infinity, rest = ''] = /^(?:~(\d+)\/)?(.*)/s.exec(path) ?? [];
      const [written = '', version, filename = ''] = rest.split('/');
      const name = normalName('PyPI', written);
      const releases = await this.releases(name);
      if (!version) {
        const offered = [...releases].filter(([, release]) => release.tier <= Number(last) && isOffered(name, release));
        const files = offered.flatMap(([key, release]) =>
          wheelsOf(name, release, `${base}${name}/${encodeURIComponent(key)}/`),
        );
        const body = JSON.stringify({ meta: { 'api-version': '1.0' }, name, files });
        return releases.size > 0 ? { type: SIMPLE_JSON, body } : undefined;
      }
      const release = releases.get(version);
      if (!release) return undefined;
      const metadata = await remembered(this.texts, `${name}==${version}`, () => this.metadataOf(name, release));
      const folder = `${name.replaceAll('-', '_')}-${release.version}.dist-info`;
      const wheel = (): Buffer =>
        zip({
          [`${folder}/METADATA`]: metadata,
          [`${folder}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\n',
          [`${folder}/RECORD`]: '',
        });
      return { type: 'application/octet-stream', body: filename.endsWith('.metadata') ? metadata : wheel() };
    };
  }

  private async publishedMetadata({ files }: Release): Promise<string | undefined> {
    const wheels = files.filter(({ filename }) => filename.endsWith('.whl'));
    const described = wheels.find((file) => file['core-metadata']);
    if (described) return (await this.get(`${described.url}.metadata`)).text;
    if (!wheels[0]) return undefined;
    const { bytes } = await this.get(wheels[0].url);
    return metadataIn(wheels[0].filename, () => bytes);
  }

  private async metadataOf(name: string, release: Release): Promise<string> {
    const via = `${name}==${release.version}`;
    const published = await this.publishedMetadata(release);
    if (published === undefined) this.sourceOnly.add(`${name}==${canonical(release.version)}`);
    const kept = headersIn(published).filter((line) => {
      const requirement = requirementIn(line);
      if (!requirement) return /^(?:requires-python|provides-extra):/i.test(line);
      const { name: needed, origin, location, marker } = requirement;
      if (origin === 'registry') return true;
      const [extra = ''] = extrasNamedIn(marker);
      const stray = {
        ecosystem: 'PyPI',
        name: needed,
        version: extra,
        source: origin === 'git' ? origin : 'url',
        resolved: location,
        via,
      } as const;
      remembered(this.strays, `${name}==${canonical(release.version)}`, () => []).push(stray);
      return false;
    });
    return ['Metadata-Version: 2.1', `Name: ${name}`, `Version: ${release.version}`, ...kept, ''].join('\n');
  }

  /** A file on an index's own host gets that index's login. */
  private get(url: string, accept: number[] = [], type = '*/*'): Promise<Answer> {
    const logins = this.config.indexes.filter((index) => URL.canParse(index)).map((index) => new URL(index));
    const own = URL.canParse(url)
      ? logins.find(({ origin, username }) => username && origin === new URL(url).origin)
      : undefined;
    const address = own && !/\/\/[^/]*@/.test(url) ? url.replace('//', `//${own.username}:${own.password}@`) : url;
    return request(address, {
      network: this.config.network,
      deadline: this.deadline,
      accept,
      headers: { accept: type },
    });
  }
}

/** A source archive appears as a wheel for any platform. */
function wheelsOf(name: string, { version, files }: Release, folder: string): object[] {
  const pure = `${name.replaceAll('-', '_')}-${version}-py3-none-any.whl`;
  const wheels = new Map(files.map((file) => [file.filename.endsWith('.whl') ? file.filename : pure, file]));
  return [...wheels].map(([filename, file]) => ({
    filename,
    url: folder + encodeURIComponent(filename),
    hashes: {},
    'core-metadata': true,
    'requires-python': file['requires-python'],
    yanked: Boolean(file.yanked),
  }));
}
