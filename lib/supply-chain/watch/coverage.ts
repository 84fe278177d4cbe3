// Which trees are scanned, and when each is due.
import { resolve } from 'node:path';
import type { Context } from '../../call.ts';
import { Disk } from '../../disk.ts';
import { expandHome } from '../../paths.ts';
import type { Policy } from '../../policy/settings.ts';
import { HOUR_MS } from '../../times.ts';
import { choices, type Result } from './records.ts';
import { keyOfTree, stampOf, type Tree } from './trees.ts';

export type Coverage = 'scan' | 'ignore' | 'uncovered';

/** npm trees are scanned unasked. The others wait for `parapet trees`. */
export const coverageOf = (tree: Pick<Tree, 'kind' | 'folder'>, state: string): Coverage =>
  choices.read(state, keyOfTree(tree))?.choice ?? (tree.kind === 'npm' ? 'scan' : 'uncovered');

export const rootsOf = ({ policy, places: { home } }: Context): string[] =>
  policy.supplyChain.rescan.roots.map((root) => new Disk().resolve(resolve(home, expandHome(root, home))));

/** A time in the future means that the clock was wrong, and must not put the next scan off. */
export const isOlder = (time: number, hours: number): boolean =>
  time > Date.now() || Date.now() - time >= hours * HOUR_MS;

export function isDue(tree: Tree, last: Result | undefined, { supplyChain: { rescan } }: Policy): boolean {
  if (!last || last.stamp !== stampOf(tree)) return true;
  return isOlder(last.triedAt, last.failure ? Math.min(1, rescan.everyHours) : rescan.everyHours);
}
