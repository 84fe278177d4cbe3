// Parses manifests and settings. Each parser is loaded when it is first needed.
import { basename } from 'node:path';
import { type Table, tableAt } from '../fields.ts';
import { messageOf, shown } from '../text.ts';
import { NotScanned } from './not-scanned.ts';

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
