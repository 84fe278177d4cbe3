// The user's registries, as a resolver may see them: without any dependency on a repository, a URL or a path.
import { isTable, picked, type Table, tableAt, textAt, textEntries } from '../../../fields.ts';
import { remembered } from '../../../once.ts';
import { type Answer, jsonOf, type Network, request } from '../../http.ts';
import { NotScanned } from '../../not-scanned.ts';
import { authorizationFor, type NpmConfig, registryFor } from '../../npm-config.ts';
import type { Resolved } from '../plan.ts';
import type { Serve } from '../scratch.ts';
import { DEPENDENCY_FIELDS, originOf } from './specs.ts';

const VALID_NAME = /^(?:@[\w~-][\w.~-]*\/)?[\w~-][\w.~!*'()-]*$/;
/** A package's name, then nothing, a tag or version, or the place of a tarball. */
export const SERVED_PATH = /^((?:@[^/]+\/)?[^/]+)(?:\/(.+))?$/;
const KEPT_FIELDS = `peerDependenciesMeta bundleDependencies bundledDependencies engines os cpu libc bin deprecated
  _hasShrinkwrap`.split(/\s+/);

export interface Release extends Table {
  name: string;
  version: string;
  hasInstallScript: boolean;
  dist: { tarball?: string | undefined };
}

export interface Document {
  name: string;
  'dist-tags': Record<string, string>;
  time: Record<string, string>;
  versions: Record<string, Release>;
}

export class Registry {
  /** Names that were asked for and do not exist. */
  readonly missing = new Set<string>();
  private readonly documents = new Map<string, Promise<Document | undefined>>();
  private readonly loaded = new Map<string, Document>();
  private readonly strays = new Map<string, Resolved[]>();

  constructor(
    private readonly config: NpmConfig,
    private readonly network: Network,
    private readonly deadline: number,
  ) {}

  document(name: string): Promise<Document | undefined> {
    return remembered(this.documents, name, async () => {
      const url = registryFor(this.config, name) + name.replace('/', '%2f');
      const answer = VALID_NAME.test(name) ? await this.get(url, [404]) : undefined;
      const document = answer?.status === 200 ? jsonOf(answer, (json) => this.reduce(name, json)) : undefined;
      if (!document || Object.keys(document.versions).length === 0) return void this.missing.add(name);
      this.loaded.set(name, document);
      return document;
    });
  }

  /** Only of a document that has already come in. */
  release({ name, version }: { name: string; version: string }): Release | undefined {
    return this.loaded.get(name)?.versions[version];
  }

  /** The repositories and URLs that a release depends on, which were kept from the resolver. */
  straysOf({ name, version }: { name: string; version: string }): Resolved[] {
    return this.strays.get(`${name}@${version}`) ?? [];
  }

  /** Tarballs too go through here: npm opens those that hold a shrinkwrap or bundled packages. */
  readonly serve: Serve = async (path, base) => {
    const [, name = path, part] = SERVED_PATH.exec(path) ?? [];
    const document = await this.document(name);
    if (!document) return undefined;
    const pathOf = (version: string): string => `${name}/-/${name.split('/').at(-1)}-${version}.tgz`;
    const releases = Object.values(document.versions);
    if (part?.startsWith('-/')) {
      const tarball = releases.find(({ version }) => pathOf(version) === path)?.dist.tarball;
      return tarball ? { type: 'application/octet-stream', body: (await this.get(tarball)).bytes } : undefined;
    }
    const versions = Object.fromEntries(
      releases.map((item) => [item.version, { ...item, dist: { ...item.dist, tarball: base + pathOf(item.version) } }]),
    );
    const found = part ? versions[document['dist-tags'][part] ?? part] : { ...document, versions };
    return found && { type: 'application/json', body: JSON.stringify(found) };
  };

  private get(url: string, accept: number[] = []): Promise<Answer> {
    if (!URL.canParse(url)) return Promise.reject(new NotScanned('the configured registry is not a URL'));
    const { network, deadline } = this;
    return request(url, { network, deadline, accept, authorization: authorizationFor(this.config, url) });
  }

  private reduce(name: string, json: unknown): Document {
    if (!isTable(json) || !(json.versions ?? json.time)) throw new Error('not a package document');
    const versions = Object.entries(tableAt(json, 'versions')).map(([version, manifest]) => [
      version,
      this.reduceRelease(name, version, tableAt(manifest)),
    ]);
    const texts = (key: string): Record<string, string> => Object.fromEntries(textEntries(tableAt(json, key)));
    return { name, 'dist-tags': texts('dist-tags'), time: texts('time'), versions: Object.fromEntries(versions) };
  }

  private reduceRelease(name: string, version: string, manifest: Table): Release {
    const hasScript = ['preinstall', 'install', 'postinstall'].some((script) => textAt(manifest, 'scripts', script));
    const release: Release = {
      ...picked(manifest, KEPT_FIELDS),
      name,
      version,
      hasInstallScript: hasScript || manifest.hasInstallScript === true || manifest.gypfile === true,
      dist: picked(tableAt(manifest, 'dist'), ['tarball', 'integrity', 'shasum']),
    };
    const via = `${name}@${version}`;
    for (const field of DEPENDENCY_FIELDS) {
      if (!isTable(manifest[field])) continue;
      const kept = textEntries(manifest[field]).filter(([dependency, range]) => {
        const origin = originOf(range);
        if (origin === 'registry') return true;
        if (origin === 'local' || origin === 'workspace') return false;
        const source = origin === 'git' ? origin : 'url';
        remembered(this.strays, via, () => []).push({
          ecosystem: 'npm',
          name: dependency,
          version: '',
          source,
          resolved: range,
          via,
        });
        return false;
      });
      release[field] = Object.fromEntries(kept);
    }
    return release;
  }
}
