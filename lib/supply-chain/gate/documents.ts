// Manifests and settings, read leniently: a field of the wrong shape counts as absent.
import { basename } from 'node:path';
import { messageOf, shown } from '../../text.ts';
import { NotScanned } from '../http.ts';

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

async function parserFor(path: string): Promise<(text: string) => unknown> {
  if (path.endsWith('.json')) return JSON.parse;
  if (/\.ya?ml$/.test(path)) return (await import('yaml')).parse;
  if (path.endsWith('.yarnrc')) {
    const { parseSyml } = await import('@yarnpkg/parsers');
    return (text) => parseSyml(`# yarn lockfile v1\n${text.replaceAll('\r', '')}\n`);
  }
  return (await import('smol-toml')).parse;
}

/** JSON, YAML or a .yarnrc by its name, else TOML. Empty if there is no text. */
export async function parseDocument(path: string, text: string | undefined): Promise<Table> {
  if (!text?.trim()) return {};
  try {
    return tableAt((await parserFor(path))(text));
  } catch (error) {
    throw new NotScanned(`${shown(basename(path))} cannot be read: ${shown(messageOf(error).split('\n')[0] ?? '')}`);
  }
}
