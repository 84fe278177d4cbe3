// The part of a host's settings that runs or redirects something. Hosts keep counters, themes and approvals beside it.
import { basename } from 'node:path';
import { parseSettings } from '../hosts/settings-text.ts';
import { quote } from '../shell/quote.ts';

type Leaf = [keys: string[], value: string];

const RUNNING_SECTION =
  /hook|mcp|lsp|command|helper|refresh|export|plugin|extension|package|marketplace|^env$|environment|sandbox|approval|url|endpoint|proxy|provider|^notify$|statusline|suggestion|formatter|shell|^tools$|compat/i;
const RUNNING_KEY = /(?:command|url|endpoint|hooks|defaultMode|approvalMode|BypassPermissionsMode)$|^deny$/i;
const BOOKKEEPING_KEY = /^(?:trusted_hash|last_?(?:updated|revision|changelog\w*)|enabledMcpjsonServers)$/i;

/** Files in which less counts than in general settings. */
const NARROWER: Record<string, (leaf: Leaf) => boolean> = {
  '.claude.json': () => true,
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

function* valuesIn(value: unknown, keys: string[] = []): Generator<Leaf> {
  if (!isNested(value)) yield [keys, String(value)];
  // On one line, so that the word after `--token` can be masked.
  else if (Array.isArray(value) && value.length > 0 && !value.some(isNested)) {
    yield [keys, value.map((word) => quote(String(word))).join(' ')];
  } else for (const [key, inner] of Object.entries(value)) yield* valuesIn(inner, [...keys, key]);
}

/** `~/.claude.json` grows to megabytes, of which only the MCP servers count. */
function mcpServersIn(text: string): object {
  const { mcpServers = {}, projects = {} } = JSON.parse(text);
  const byProject = Object.keys(projects).map((path) => [path, { mcpServers: projects[path].mcpServers ?? {} }]);
  return { mcpServers, projects: Object.fromEntries(byProject) };
}

/** One line for each setting that counts, whatever the file's order and layout. Throws if it cannot be parsed. */
export function settingsThatRun(path: string, text: string): string[] {
  const name = basename(path);
  const settings = name === '.claude.json' ? mcpServersIn(text) : parseSettings(path, text);
  if (settings === undefined && text.trim()) throw new Error(`${path} cannot be parsed`);
  const counts = NARROWER[name] ?? (/hook|mcp|extension/.test(name) ? () => true : runsOrRedirects);
  const lines = [];
  for (const leaf of valuesIn(settings ?? {})) {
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
