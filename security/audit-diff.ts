// What is newly vulnerable: the one set difference behind the audit after an install and the rescan.
import { normalName, type Package } from '../lib/supply-chain/packages.ts';

/** One advisory against one installed version. */
export interface Flagged extends Package {
  id: string;
  severity?: string | undefined;
}

/** Without the version: moving from one vulnerable version to another does not make a known flaw new. */
export const flawOf = ({ ecosystem, name, id }: Flagged): string => `${ecosystem}:${normalName(ecosystem, name)} ${id}`;

/** The items that the baseline does not name, one for each key. */
export function newSince<Item>(
  baseline: readonly string[],
  items: readonly Item[],
  keyOf: (item: Item) => string,
): Item[] {
  const known = new Set(baseline);
  return items.filter((item) => !known.has(keyOf(item)) && known.add(keyOf(item)));
}
