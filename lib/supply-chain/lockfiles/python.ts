// uv.lock, poetry.lock, pdm.lock, pylock.toml and Pipfile.lock.
import { parse } from 'smol-toml';
import * as v from 'valibot';
import { normalName } from '../packages.ts';
import { entriesOf, type Locked, text } from './locked.ts';

type Origin = [source: Locked['source'], resolved: string | undefined];

const named = { name: v.string(), version: v.optional(v.string(), '') };
const place = v.optional(v.object({ url: text, path: text }));

/** The first origin that the entry gives; a package with none comes from the configured index. */
function entry({ name, version }: { name: string; version: string }, ...origins: Origin[]): Locked {
  const [kind, resolved] = origins.find(([, where]) => where !== undefined) ?? ['registry', undefined];
  const isPath = resolved !== undefined && kind !== 'git' && !/^(?!file:)[a-z][a-z+]*:\/\//i.test(resolved);
  return { ecosystem: 'PyPI', name: normalName('PyPI', name), version, source: isPath ? 'local' : kind, resolved };
}

const UV = v.object({
  version: v.number(),
  package: v.optional(v.array(v.object({ ...named, source: v.record(v.string(), v.string()) })), []),
});

export const parseUvLock = (content: string): Locked[] =>
  v.parse(UV, parse(content)).package.map(({ source: { registry, git, url, ...local }, ...item }) => {
    return entry(item, ['registry', registry], ['git', git], ['url', url], ['local', Object.values(local)[0]]);
  });

const POETRY_SOURCES: Record<string, Locked['source']> = { git: 'git', url: 'url', directory: 'local', file: 'local' };
const POETRY_OR_PDM = v.object({
  metadata: v.object({}),
  package: v.optional(
    v.array(
      v.object({ ...named, source: v.optional(v.object({ type: text, url: text })), git: text, url: text, path: text }),
    ),
    [],
  ),
});

export const parsePoetryOrPdmLock = (content: string): Locked[] =>
  v.parse(POETRY_OR_PDM, parse(content)).package.map(({ source, git, url, path, ...item }) => {
    const poetry: Origin = [POETRY_SOURCES[source?.type ?? ''] ?? 'registry', source?.url];
    return entry(item, poetry, ['git', git], ['url', url], ['local', path]);
  });

const PYLOCK = v.object({
  'lock-version': v.string(),
  packages: v.optional(
    v.array(
      v.object({
        ...named,
        index: text,
        vcs: place,
        directory: place,
        archive: place,
        sdist: place,
        wheels: v.optional(v.array(place)),
      }),
    ),
    [],
  ),
});

export const parsePylock = (content: string): Locked[] =>
  v.parse(PYLOCK, parse(content)).packages.map(({ index, vcs, directory, archive, sdist, wheels, ...item }) => {
    const file = wheels?.[0] ?? sdist;
    return entry(
      item,
      ['git', vcs?.url ?? vcs?.path],
      ['local', directory?.path],
      ['url', archive?.url ?? archive?.path],
      ['registry', index ?? file?.url ?? file?.path],
    );
  });

const PIPFILE = v.looseObject({
  _meta: v.object({ sources: v.optional(v.array(v.object({ name: text, url: text })), []) }),
});
const PIPFILE_ENTRY = v.object({ version: text, index: text, git: text, file: text, path: text });

export function parsePipfileLock(content: string): Locked[] {
  const { _meta, ...groups } = v.parse(PIPFILE, JSON.parse(content));
  const indexUrl = (index = _meta.sources[0]?.name): string | undefined =>
    _meta.sources.find(({ name }) => name === index)?.url;
  return Object.values(groups)
    .flatMap((group) => entriesOf(group, PIPFILE_ENTRY))
    .map(([name, { version = '', index, git, file, path }]) => {
      const item = { name, version: version.replace(/^=+/, '') };
      return entry(item, ['git', git], ['url', file], ['local', path], ['registry', indexUrl(index)]);
    });
}
