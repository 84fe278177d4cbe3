// Reads parsed documents leniently: a field of the wrong shape counts as absent.

export type Table = Record<string, unknown>;

export const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const at = (value: unknown, ...path: string[]): unknown =>
  path.reduce((inner, key) => (isTable(inner) && Object.hasOwn(inner, key) ? inner[key] : undefined), value);

export function tableAt(value: unknown, ...path: string[]): Table {
  const found = at(value, ...path);
  return isTable(found) ? found : {};
}

export function textAt(value: unknown, ...path: string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === 'object' || found === undefined ? undefined : String(found);
}

export const listAt = (value: unknown, ...path: string[]): unknown[] => [at(value, ...path) ?? []].flat();

export const textsAt = (value: unknown, ...path: string[]): string[] =>
  listAt(value, ...path).filter((item) => typeof item === 'string');

export const textEntries = (table: Table): [string, string][] =>
  Object.entries(table).filter((entry): entry is [string, string] => typeof entry[1] === 'string');

export const picked = (table: Table, keys: readonly string[]): Table =>
  Object.fromEntries(keys.flatMap((key) => (table[key] === undefined ? [] : [[key, table[key]]])));
