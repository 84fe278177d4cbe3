// The state of the scanned trees, as it is told to people.
import { type Flagged, flawOf, newSince } from '../../../security/audit-diff.ts';
import { displayPath } from '../../paths.ts';
import type { Places } from '../../places.ts';
import { aFewOf, counted, shown } from '../../text.ts';
import { isMalware, specOf } from '../packages.ts';
import { coverageOf } from './coverage.ts';
import { baselines, type Result, reported, results } from './records.ts';
import { keyOfTree, type Tree, treeAt } from './trees.ts';

export interface Standing {
  tree: Tree;
  /** Absent until the first scan. */
  result: Result | undefined;
  malware: Flagged[];
  /** Flaws, malware among them, that nobody has been told of. */
  news: Flagged[];
}

export const folderName = (folder: string, { home }: Pick<Places, 'home'>): string =>
  shown(displayPath(folder, { home, project: home }));

export const findingName = (finding: Flagged): string =>
  `${specOf(finding)} (${[finding.severity, finding.id].filter(Boolean).join(', ')})`;

/** Each scanned tree that still exists, and those of `found` that are waiting for their first scan. */
export function standings(state: string, found: readonly Tree[] = []): Standing[] {
  const stored = new Map(results.all(state).values.map((result) => [keyOfTree(result), result]));
  const trees = [...found, ...[...stored.values()].flatMap((result) => treeAt(result) ?? [])];
  return newSince([], trees, keyOfTree)
    .filter((tree) => coverageOf(tree, state) === 'scan')
    .map((tree) => {
      const key = keyOfTree(tree);
      const result = stored.get(key);
      const findings = result?.findings ?? [];
      const told = findings.length > 0 ? [reported, baselines].flatMap((s) => s.read(state, key)?.flaws ?? []) : [];
      return {
        tree,
        result,
        malware: findings.filter(({ id }) => isMalware(id)),
        news: newSince(told, findings, flawOf),
      };
    });
}

/** A flaw that has been fixed is forgotten, so that it is news again if it comes back. */
export function markReported(state: string, all: readonly Standing[]): void {
  for (const { tree, result } of all) {
    const flaws = [...new Set(result?.findings.map(flawOf))];
    const before = reported.read(state, keyOfTree(tree))?.flaws ?? [];
    if (result && flaws.join() !== before.join()) reported.write(state, keyOfTree(tree), { flaws });
  }
}

/** `supply chain: 7 trees, 0 new findings`, with the trees that were not scanned counted apart. */
export function headline(all: readonly Standing[], places: Places): string {
  const failed = all.filter(({ result }) => result?.failure);
  const waiting = all.filter(({ result }) => !result).length;
  const news = all.reduce((sum, { news }) => sum + news.length, 0);
  const [first] = failed;
  const cause = first && `${folderName(first.tree.folder, places)}: ${shown(first.result?.failure ?? '')}`;
  return [
    `supply chain: ${counted(all.length - failed.length - waiting, 'tree')}, ${counted(news, 'new finding')}`,
    ...(cause ? [`${failed.length} not scanned (${cause})`] : []),
    ...(waiting > 0 ? [`${waiting} not scanned yet`] : []),
  ].join(', ');
}

export const malwareLine = (folder: string, malware: readonly Flagged[], places: Places): string =>
  `MALWARE in ${folderName(folder, places)}: ${aFewOf(malware.map(findingName))}. Do not run that project. ` +
  'Remove the package and anything it planted (`parapet integrity diff`), and only then rotate your credentials.';
