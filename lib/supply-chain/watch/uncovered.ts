// The line about dependency trees that nothing scans.
import { newSince } from '../../../security/audit-diff.ts';
import type { Start } from '../../call.ts';
import { displayPath, isInside } from '../../paths.ts';
import { aFewOf, counted } from '../../text.ts';
import { coverageOf, rootsOf } from './coverage.ts';
import { treesAtStart } from './notices.ts';
import { searches } from './records.ts';
import { keyOfTree, mainFileOf, treeAt } from './trees.ts';

/** The project is searched now. The roots are large, so the worker's last search stands for them. */
export function uncoveredLines(start: Start): string[] {
  const { places } = start;
  const roots = rootsOf(start);
  const underRoots = (searches.read(places.state, 'last')?.uncovered ?? [])
    .filter(({ folder }) => roots.some((root) => isInside(folder, root)))
    .flatMap((place) => treeAt(place) ?? []);
  const names = newSince([], [...treesAtStart(start), ...underRoots], keyOfTree)
    .filter((tree) => coverageOf(tree, places.state) === 'uncovered')
    .map((tree) => `${displayPath(mainFileOf(tree), places)} (${tree.kind})`);
  if (names.length === 0) return [];
  const trees = counted(names.length, 'dependency tree');
  return [`${trees} that nothing scans: ${aFewOf(names)}. Choose with \`parapet trees scan|ignore <path>\`.`];
}
