// Parses manifests and settings. Each parser is loaded when it is first needed.
import { basename } from 'node:path';
import { type Table, tableAt } from '../fields.ts';
import { messageOf, shown } from '../text.ts';
import { NotScanned } from './not-scanned.ts';

async function parserFor(path: string): Promise<(text: string) => unknown> {
  if (path.endsWith('.json')) return (await import('./lockfiles/npm.ts')).parseBunJson;
  if (/\.ya?ml$/.test(path)) return (await import('yaml')).parse;
  if (path.endsWith('.yarnrc')) return (await import('./lockfiles/yarn-pnpm.ts')).parseYarnFile;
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
