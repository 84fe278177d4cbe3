// The part of a host's settings that runs or redirects something. Hosts keep counters, themes and approvals beside it.
import { basename } from 'node:path';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { quote } from '../shell/quote.ts';

type Leaf = [keys: string[], value: string];

const RUNNING_SECTION =
  /hook|mcp|lsp|command|helper|refresh|export|plugin|extension|package|marketplace|^env$|environment|sandbox|approval|url|endpoint|proxy|provider|^notify$|statusline|suggestion|formatter|shell|^tools$|compat/i;
const RUNNING_KEY = /(?:command|url|endpoint|hooks|defaultMode|approvalMode|BypassPermissionsMode)$|^deny$/i;
const BOOKKEEPING_KEY = /^(?:trusted_hash|last_?(?:updated|revision|changelog\w*)|enabledMcpjsonServers)$/i;

/** Files in which less counts than in general settings. */
const NARROWER: Record<string, (leaf: Leaf) => boolean> = {
  '.claude.json': ([keys]) => keys[0] === 'mcpServers' || (keys[0] === 'projects' && keys[2] === 'mcpServers'),
  'installed_plugins.json': ([keys]) => keys.at(-1) === 'installPath',
  'known_marketplaces.json': ([keys]) => keys[1] === 'source' || keys[1] === 'installLocation',
  'trustedFolders.json': isDistrust,
  'trusted_folders.toml': isDistrust,
  'trust.json': isDistrust,
};

// Trusting one more folder is routine; distrusting one switches its hooks off.
function isDistrust([, value]: Leaf): boolean {
  return /false|not_trust|untrusted/i.test(value);
}

const runsOrRedirects = ([keys]: Leaf): boolean =>
  (RUNNING_SECTION.test(keys[0] ?? '') || RUNNING_KEY.test(keys.at(-1) ?? '')) &&
  !BOOKKEEPING_KEY.test(keys.at(-1) ?? '');

const isNested = (value: unknown): value is object => typeof value === 'object' && value !== null;

function* leavesOf(value: unknown, keys: string[] = []): Generator<Leaf> {
  if (!isNested(value)) yield [keys, String(value)];
  // On one line, so that the word after `--token` can be masked.
  else if (Array.isArray(value) && value.length > 0 && !value.some(isNested)) {
    yield [keys, value.map((word) => quote(String(word))).join(' ')];
  } else for (const [key, inner] of Object.entries(value)) yield* leavesOf(inner, [...keys, key]);
}

function parseSettings(path: string, text: string): unknown {
  if (path.endsWith('.toml')) return parseToml(text);
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings = parseJsonc(text, errors, options);
  if (errors.length > 0) throw new Error(`${path} is not JSON`);
  return settings ?? {};
}

/** One line for each setting that counts, whatever the file's order and layout. Throws if it cannot be parsed. */
export function settingsThatRun(path: string, text: string): string[] {
  const name = basename(path);
  // This one grows to megabytes, and only the host writes it.
  const settings = name === '.claude.json' ? JSON.parse(text) : parseSettings(path, text);
  const counts = NARROWER[name] ?? (/hook|mcp|extension/.test(name) ? () => true : runsOrRedirects);
  const lines = [];
  for (const leaf of leavesOf(settings)) {
    if (!counts(leaf)) continue;
    const [keys, value] = leaf;
    const steady = keys.at(-1) === 'installPath' ? withoutPluginVersion(value) : value;
    lines.push(`${keys.join(' > ')} = ${steady.replaceAll('\n', '\\n')}`);
  }
  return lines.sort();
}

/** Each release of a plugin is unpacked into a folder of its own. */
export const withoutPluginVersion = (path: string): string =>
  path.replace(/(\/plugins\/cache\/[^/]+\/[^/]+)\/[^/]+/, '$1/*');
