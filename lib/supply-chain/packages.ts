// What a package is called, and whose names stay private.

/** Spelled as OSV spells them. */
export const ECOSYSTEMS = ['npm', 'PyPI', 'crates.io', 'Go'] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

export interface Package {
  ecosystem: Ecosystem;
  name: string;
  version: string;
}

/** What a feed knows about some packages. A package is clean only if it is in neither collection. */
export interface Scan {
  /** Advisory ids by `keyOf`. An unfinished answer may have put a package both here and in `unscanned`. */
  found: Map<string, string[]>;
  unscanned: Package[];
  /** Why, if any package is unscanned. */
  failure?: string | undefined;
}

const SOCKET_MALWARE = 'socket:malware';

export const isMalware = (id: string): boolean => id.startsWith('MAL-') || id === SOCKET_MALWARE;

/** PEP 503 for Python; the other ecosystems compare names as they are. */
export const normalName = (ecosystem: Ecosystem, name: string): string =>
  ecosystem === 'PyPI' ? name.toLowerCase().replace(/[-_.]+/g, '-') : name;

export const keyOf = ({ ecosystem, name, version }: Package): string =>
  `${ecosystem}:${normalName(ecosystem, name)}@${version}`;

/** As its installer would be given it. Outside text: pass it through `shown` or `quote`. */
export const specOf = ({ ecosystem, name, version }: Package): string =>
  `${name}${ecosystem === 'PyPI' ? '==' : '@'}${version}`;

export const distinct = <Item extends Package>(packages: readonly Item[]): Item[] => [
  ...new Map(packages.map((item) => [keyOf(item), item])).values(),
];

export const scopeOf = (name: string): string | undefined => /^@[^/]+(?=\/)/.exec(name)?.[0];

type Named = Pick<Package, 'ecosystem' | 'name'>;

/** An entry is a name, a scope (`@acme`), or the start of a name and a star (`@acme/*`, `acme-*`). */
export function isListed({ ecosystem, name }: Named, entries: readonly string[]): boolean {
  const normal = normalName(ecosystem, name);
  return entries.some((written) => {
    const entry = normalName(ecosystem, written);
    return entry.endsWith('*') ? normal.startsWith(entry.slice(0, -1)) : entry === normal || entry === scopeOf(normal);
  });
}

/** Never sent to a public service. `privateScopes` have a registry of their own: see npm-config.ts. */
export const isPrivate = (item: Named, privateNames: readonly string[], privateScopes: readonly string[]): boolean =>
  isListed(item, privateNames) || (item.ecosystem === 'npm' && isListed(item, privateScopes));

/** `@scope/name@rest` as its name and the rest. */
export function splitSpec(spec: string): [name: string, rest: string] {
  const at = spec.indexOf('@', 1);
  return at < 0 ? [spec, ''] : [spec.slice(0, at), spec.slice(at + 1)];
}
