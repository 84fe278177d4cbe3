// Every JavaScript client's settings, in the words of an .npmrc.
import { basename } from 'node:path';
import type { Client } from '../effects/installs/index.ts';
import type { Environment } from '../event.ts';
import { at, type Table, tableAt, textAt, textEntries, textsAt } from '../fields.ts';
import { readText } from '../files.ts';
import { upwardsFrom } from '../paths.ts';
import { configHomeOf, homeOf } from '../places.ts';
import { parseDocument } from './documents.ts';
import { type NpmConfig, type NpmSettings, parseNpmrc, privateScopes, settingsInEnvironment } from './npm-config.ts';

/** What a client takes from one source: the path of a file, `npm` for npm's settings, or `client` for its own variables. */
export type Heeded = (source: string, settings: NpmSettings) => NpmSettings;
type Entry = [key: string, value: string | undefined];

/** A project's files, weakest first. */
export const RC_FILES: Record<Client, readonly string[]> = {
  npm: ['.npmrc'],
  pnpm: ['.npmrc', 'pnpm-workspace.yaml'],
  yarn: ['.npmrc', '.yarnrc', '.yarnrc.yml'],
  bun: ['.npmrc', 'bunfig.toml'],
  pip: [],
  uv: ['pyproject.toml', 'uv.toml'],
  poetry: ['pyproject.toml'],
  pipx: [],
};
const USER_FILES: Record<string, readonly string[]> = {
  pnpm: [
    '.config/pnpm/rc',
    'Library/Preferences/pnpm/rc',
    '.config/pnpm/config.yaml',
    'Library/Preferences/pnpm/config.yaml',
  ],
  yarn: ['.yarnrc', '.yarnrc.yml'],
  bun: ['.bunfig.toml', '.config/.bunfig.toml'],
};

const dashed = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const scoped = (scope: string): string => `@${scope.replace(/^@/, '')}:`;

function server(prefix: string, url: string | undefined, token?: string, login?: string): Entry[] {
  const place = url && `${url.replace(/^https?:/, '').replace(/\/?$/, '/')}:`;
  const basic = login?.includes(':') ? Buffer.from(login).toString('base64') : login;
  const secrets: Entry[] = place
    ? [
        [`${place}_authToken`, token],
        [`${place}_auth`, basic],
      ]
    : [];
  return [[`${prefix}registry`, url?.startsWith('//') ? undefined : url], ...secrets];
}

function yarnEntries(rc: Table): Entry[] {
  const described = (prefix: string, table: unknown, url = textAt(table, 'npmRegistryServer')): Entry[] =>
    server(prefix, url, textAt(table, 'npmAuthToken'), textAt(table, 'npmAuthIdent'));
  return [
    ...Object.entries(tableAt(rc, 'npmRegistries')).flatMap(([url, table]) => described('', table, url).slice(1)),
    ...described('', rc),
    ...Object.entries(tableAt(rc, 'npmScopes')).flatMap(([scope, table]) => described(scoped(scope), table)),
    ['proxy', textAt(rc, 'httpProxy')],
    ['https-proxy', textAt(rc, 'httpsProxy')],
    ['cafile', textAt(rc, 'httpsCaFilePath')],
    ['strict-ssl', textAt(rc, 'enableStrictSsl')],
    ['ignore-scripts', textAt(rc, 'enableScripts') === 'true' ? 'false' : undefined],
    ['yarn-age-gate', textAt(rc, 'npmMinimalAgeGate')],
    ['yarn-age-exempt', textsAt(rc, 'npmPreapprovedPackages').join('\n') || undefined],
    ['yarn-path', textAt(rc, 'yarnPath')],
  ];
}

function bunEntries(install: unknown): Entry[] {
  const described = (prefix: string, value: unknown): Entry[] => {
    const [user, password] = [textAt(value, 'username'), textAt(value, 'password')];
    return server(prefix, textAt(value) ?? textAt(value, 'url'), textAt(value, 'token'), user && `${user}:${password}`);
  };
  return [
    ...described('', at(install, 'registry')),
    ...Object.entries(tableAt(install, 'scopes')).flatMap(([scope, value]) => described(scoped(scope), value)),
    ['ca', textAt(install, 'ca')],
    ['cafile', textAt(install, 'cafile')],
    ['bun-release-age', textAt(install, 'minimumReleaseAge')],
    ['bun-age-exempt', textsAt(install, 'minimumReleaseAgeExcludes').join('\n') || undefined],
  ];
}

const pnpmEntries = (settings: Table): Entry[] => [
  ...Object.keys(settings).map((key): Entry => [/^[@/]/.test(key) ? key : dashed(key), textAt(settings, key)]),
  ['minimum-release-age-exclude', textsAt(settings, 'minimumReleaseAgeExclude').join('\n') || undefined],
  ...textEntries(tableAt(settings, 'registries')).flatMap(([scope, url]) =>
    server(scope === 'default' ? '' : scoped(scope), url),
  ),
];

export const defined = (entries: Entry[]): NpmSettings =>
  Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));

export async function settingsIn(path: string, text: string | undefined, env: Environment): Promise<NpmSettings> {
  if (!text || /^(?:\.npm)?rc$/.test(basename(path))) return parseNpmrc(text ?? '', env);
  const filled = text.replace(
    /\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/g,
    (whole, name, fallback, bare) => env[name ?? bare] ?? fallback ?? whole,
  );
  const document = await parseDocument(path, filled);
  if (path.endsWith('.yarnrc.yml')) return defined(yarnEntries(document));
  if (path.endsWith('.toml')) return defined(bunEntries(document.install));
  if (path.endsWith('.yaml')) return defined(pnpmEntries(document));
  return defined(Object.keys(document).map((key) => [key.replace(/^--(?:[\w*]+\.)?/, ''), textAt(document, key)]));
}

/** What the client's own variables set, besides npm's. */
export function clientVariables(client: string, env: Environment): NpmSettings {
  const renamed = Object.entries(env).flatMap(([name, value]) => {
    const match = /^(pnpm|bun|yarn)_(?:config_)?(.+)/i.exec(name);
    return match?.[1]?.toLowerCase() === client ? [[`npm_config_${match[2]}`, value]] : [];
  });
  const all = settingsInEnvironment(Object.fromEntries(renamed));
  const registry = server('', all['npm-registry-server'] ?? all.registry, all['npm-auth-token'] ?? all.token);
  return {
    ...all,
    ...defined([
      ...registry,
      ['yarn-age-gate', all['npm-minimal-age-gate']],
      // pnpm takes a list as JSON.
      ['minimum-release-age-exclude', all['minimum-release-age-exclude']?.match(/[^\s,"[\]][^\n,"[\]]*/g)?.join('\n')],
      ['yarn-age-exempt', all['npm-preapproved-packages']],
    ]),
  };
}

/** The user's own configuration as this client reads it, on top of npm's. */
export async function clientConfig(
  client: Client,
  npm: NpmConfig,
  env: Environment,
  heeded: Heeded = (_, settings) => settings,
): Promise<NpmConfig> {
  const pathOf = (name: string): string =>
    name.startsWith('.config/') ? configHomeOf(env) + name.slice('.config'.length) : `${homeOf(env)}/${name}`;
  const paths = (USER_FILES[client] ?? []).map(pathOf);
  const files = await Promise.all(paths.map(async (path) => heeded(path, await settingsIn(path, readText(path), env))));
  const fromEnvironment = { ...heeded('npm', npm.fromEnvironment), ...heeded('client', clientVariables(client, env)) };
  return {
    ...npm,
    fromEnvironment,
    settings: Object.assign({}, heeded('npm', npm.settings), ...files, fromEnvironment),
  };
}

/** Whichever client is used in the folder. A project's file needs no trust to keep a name from being sent. */
export async function privateScopesAt(folder: string, npm: NpmConfig, env: Environment): Promise<string[]> {
  const clients = ['npm', 'pnpm', 'yarn', 'bun'] as const;
  const names = [...new Set(clients.flatMap((client) => RC_FILES[client]))];
  const paths = upwardsFrom(folder).flatMap((above) => names.map((name) => `${above}/${name}`));
  const configs = await Promise.all([
    ...clients.map((client) => clientConfig(client, npm, env)),
    ...paths.map(async (path) => ({ ...npm, settings: await settingsIn(path, readText(path), {}) })),
  ]);
  return configs.flatMap(privateScopes);
}
