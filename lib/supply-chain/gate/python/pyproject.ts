// What a pyproject.toml says about requirements and workspaces.
import { resolve } from 'node:path';
import { at, listAt, type Table, tableAt, textsAt } from '../../../fields.ts';
import { upwardsFrom } from '../../../paths.ts';
import { parseDocument } from '../../documents.ts';
import { normalName } from '../../packages.ts';
import type { Job } from '../plan.ts';
import { fromPoetry, parseRequirement, type Requirement } from './requirements.ts';

export interface Declared extends Requirement {
  /** The option that makes `add` write to its table: empty for the main one, and absent outside a pyproject.toml. */
  table?: readonly string[] | undefined;
  /** It belongs to an extra or a group that is installed only on request. */
  onRequest?: boolean;
}

/** In place of an extra's name. */
export const ALL_EXTRAS = '*';

export const isChosen = (extra: string, extras: readonly string[]): boolean =>
  extras.some((asked) => asked === ALL_EXTRAS || normalName('PyPI', asked) === normalName('PyPI', extra));

const extrasAmong = (table: Table, extras: readonly string[]): string[] =>
  Object.keys(table).filter((extra) => isChosen(extra, extras));

/** Poetry's tables of dependencies, each with the option that names it. */
export function poetryTables(document: Table): [table: string[], entries: Table][] {
  const poetry = tableAt(document, 'tool', 'poetry');
  const groups = Object.keys(tableAt(poetry, 'group'));
  return [
    [[], tableAt(poetry, 'dependencies')],
    [['--dev'], tableAt(poetry, 'dev-dependencies')],
    ...groups.map((group): [string[], Table] => [
      [`--group=${group}`],
      tableAt(poetry, 'group', group, 'dependencies'),
    ]),
  ];
}

export function declaredIn(document: Table, extras: readonly string[], withGroups: boolean): Declared[] {
  const listed = (table: string[], onRequest: boolean, ...path: string[]): Declared[] =>
    textsAt(document, ...path).map((line) => ({ ...parseRequirement(line), table, onRequest }));
  const optional = tableAt(document, 'project', 'optional-dependencies');
  const ofPoetry = tableAt(document, 'tool', 'poetry', 'extras');
  const chosen = extrasAmong(ofPoetry, extras).flatMap((extra) =>
    textsAt(ofPoetry, extra).map((name) => normalName('PyPI', name)),
  );
  const poetry = poetryTables(document).flatMap(([table, entries]) =>
    Object.keys(entries).flatMap((name) => {
      const [entry] = listAt(entries, name);
      const isWanted =
        withGroups || (!table[0] && (!at(entry, 'optional') || chosen.includes(normalName('PyPI', name))));
      return isWanted && name !== 'python' ? [{ ...fromPoetry(name, entry), table }] : [];
    }),
  );
  const groups = Object.keys(tableAt(document, 'dependency-groups'));
  return [
    ...listed([], false, 'project', 'dependencies'),
    ...poetry,
    ...extrasAmong(optional, extras).flatMap((extra) =>
      listed([`--optional=${extra}`], true, 'project', 'optional-dependencies', extra),
    ),
    ...(withGroups ? listed(['--dev'], false, 'tool', 'uv', 'dev-dependencies') : []),
    ...(withGroups ? groups : []).flatMap((group) =>
      listed([`--group=${group}`], group !== 'dev', 'dependency-groups', group),
    ),
  ];
}

/** The requirement files from which setuptools takes the dependencies, and those of these extras. */
export function dynamicFiles(document: Table, extras: readonly string[]): [main: string[], optional: string[]] {
  const dynamic = tableAt(document, 'tool', 'setuptools', 'dynamic');
  const optional = tableAt(dynamic, 'optional-dependencies');
  return [
    textsAt(dynamic, 'dependencies', 'file'),
    extrasAmong(optional, extras).flatMap((extra) => textsAt(optional, extra, 'file')),
  ];
}

/** By name, what `tool.uv.sources` takes from a folder, a repository or a URL. */
export function uvSources(document: Table, folder: string): [string, Requirement][] {
  const sources = tableAt(document, 'tool', 'uv', 'sources');
  return Object.keys(sources).flatMap((name) => {
    const found = listAt(sources, name)
      .map((source) => fromPoetry(name, source))
      .find(({ origin }) => origin !== 'registry');
    if (!found) return [];
    return [[found.name, found.origin === 'local' ? { ...found, location: resolve(folder, found.location) } : found]];
  });
}

/** The sets of extras and groups that uv never installs together, each as its `table`. */
export const conflictsIn = (uv: Table): string[][] =>
  listAt(uv, 'conflicts').map((set) =>
    [set]
      .flat()
      .map((item) => (at(item, 'extra') ? `--optional=${at(item, 'extra')}` : `--group=${at(item, 'group')}`)),
  );

/** The root of the uv workspace above a project. */
export async function workspaceAround(folder: string, { inputs, install }: Job): Promise<string | undefined> {
  for (const path of install.client === 'uv' ? upwardsFrom(folder).slice(1) : []) {
    const document = await parseDocument('pyproject.toml', inputs.text(`${path}/pyproject.toml`));
    if (at(document, 'tool', 'uv', 'workspace')) return path;
  }
  return undefined;
}
