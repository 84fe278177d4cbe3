// The versions that a project forces on its dependencies. Each client obeys only its own tables.
import { minimatch } from 'minimatch';
import { type Table, tableAt, textEntries } from '../../../fields.ts';
import type { Project } from './project.ts';

type Overrider = (name: string, range: string, parents: readonly string[]) => string | undefined;

/** Except for classic yarn, only the overrides that hold wherever a name, or a parent and a name, appears. */
export function overrider(
  { manifests, root, pnpmWorkspace, generation }: Project,
  client: string,
  classic = false,
): Overrider {
  const field = (...path: string[]): Table => tableAt(manifests.get(root), ...path);
  const tables: Record<string, Table[]> = {
    npm: [field('overrides')],
    yarn: [field('resolutions')],
    bun: [field('resolutions'), field('overrides')],
    pnpm: [
      field('resolutions'),
      generation.pnpm === 'own' ? {} : field('pnpm', 'overrides'),
      tableAt(pnpmWorkspace, 'overrides'),
    ],
  };
  const entries = (tables[client] ?? []).flatMap(textEntries).filter(([, range]) => !range.startsWith('$'));
  // Classic yarn takes the first pattern that matches the whole way down, and leaves direct dependencies alone.
  if (classic) {
    return (name, _, parents) => {
      const applies = (key: string): boolean =>
        key === name || (key.endsWith(`/${name}`) && minimatch([...parents, name].join('/'), key));
      return parents.length > 0 ? entries.find(([key]) => applies(key))?.[1] : undefined;
    };
  }
  const ranges = new Map(entries.map(([key, range]) => [key.replace(/^\*\*\//, '').replace('@npm:', '@'), range]));
  return (name, range, parents) =>
    ranges.get(`${parents.at(-1)}/${name}`) ?? ranges.get(`${name}@${range.replace(/^npm:/, '')}`) ?? ranges.get(name);
}
