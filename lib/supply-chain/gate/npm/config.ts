// Every JavaScript client's settings, in the words of an .npmrc. A project's own count only once they are trusted.
import { basename } from 'node:path';
import type { Environment } from '../../../event.ts';
import { readText } from '../../../files.ts';
import { isInside, upwardsFrom } from '../../../paths.ts';
import type { Locked } from '../../lockfiles/index.ts';
import {
  type NpmConfig,
  type NpmSettings,
  parseNpmrc,
  registriesIn,
  registryFor,
  settingsInEnvironment,
  userNpmConfig,
  withProject,
} from '../../npm-config.ts';
import { at, parseDocument, type Table, tableAt, textAt, textEntries } from '../documents.ts';
import { foreignRegistry, type Job, type Objection } from '../plan.ts';
import { RC_FILES } from '../registry-files.ts';
import { askDefault } from '../scratch.ts';

type Entry = [key: string, value: string | undefined];

/** They steer the choice of versions, and can neither run code nor reach a server. */
export const RESOLVING_SETTINGS = `before min-release-age min-release-age-exclude minimum-release-age tag package-lock
  legacy-peer-deps force prefer-dedupe install-strategy install-links resolution-mode auto-install-peers
  link-workspace-packages prefer-workspace-packages dedupe-peer-dependents`.split(/\s+/);
const DIVERTS_TRAFFIC = /^(?:(?:https?-)?proxy|ca|cafile|userconfig|globalconfig)$/;
const USER_FILES: Record<string, readonly string[]> = {
  pnpm: ['.config/pnpm/rc', 'Library/Preferences/pnpm/rc', '.config/pnpm/config.yaml'],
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
  ];
}

const pnpmEntries = (settings: Table): Entry[] => [
  ...Object.keys(settings).map((key): Entry => [/^[@/]/.test(key) ? key : dashed(key), textAt(settings, key)]),
  ...textEntries(tableAt(settings, 'registries')).flatMap(([scope, url]) =>
    server(scope === 'default' ? '' : scoped(scope), url),
  ),
];

const defined = (entries: Entry[]): NpmSettings =>
  Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));

async function settingsIn(path: string, text: string | undefined, env: Environment): Promise<NpmSettings> {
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
function clientVariables(client: string, env: Environment): NpmSettings {
  const renamed = Object.entries(env).flatMap(([name, value]) => {
    const match = /^(pnpm|bun|yarn)_(?:config_)?(.+)/i.exec(name);
    return match?.[1]?.toLowerCase() === client ? [[`npm_config_${match[2]}`, value]] : [];
  });
  const all = settingsInEnvironment(Object.fromEntries(renamed));
  const registry = server('', all['npm-registry-server'] ?? all.registry, all['npm-auth-token'] ?? all.token);
  return { ...all, ...defined([...registry, ['yarn-age-gate', all['npm-minimal-age-gate']]]) };
}

export async function ownConfig({ install: { client }, env, call }: Job): Promise<NpmConfig> {
  const npm = await userNpmConfig(env);
  const paths = (USER_FILES[client] ?? []).map((name) => `${call.places.home}/${name}`);
  const files = await Promise.all(paths.map((path) => settingsIn(path, readText(path), env)));
  const fromEnvironment = { ...npm.fromEnvironment, ...clientVariables(client, env) };
  return { ...npm, fromEnvironment, settings: Object.assign({}, npm.settings, ...files, fromEnvironment) };
}

const bare = (url: string): string => url.replace(/\/+$/, '').toLowerCase();

/** Classic yarn has a name of its own for the public registry. */
const yarnDefault = (job: Job): Promise<string | undefined> =>
  askDefault('yarn', ['config', 'get', 'registry'], /^(https:\S+)/m, job).then(
    (url) => url ?? askDefault('yarn', ['config', 'get', 'npmRegistryServer'], /^(https:\S+)/m, job),
  );

/** `key` is a setting, an option or a variable, and names a scope or none. */
export async function isConfigured(url: string, key: string, config: NpmConfig, job: Job): Promise<boolean> {
  const scope = /(@[^:]+):registry$/i.exec(key)?.[1];
  const own = registryFor(config, scope ? `${scope}/name` : '');
  if (bare(url) === bare(own)) return true;
  return (
    own === config.publicRegistry && job.install.client === 'yarn' && bare(url) === bare((await yarnDefault(job)) ?? '')
  );
}

export interface Configuration {
  config: NpmConfig;
  objections: Objection[];
  enablesScripts: string | undefined;
}

function rcPaths(root: string | undefined, { install: { client, folder }, call: { places, disk } }: Job): string[] {
  const start = disk.resolve(folder);
  // npm reads the project's root only. The others read every folder on the way up, also for a one-off run.
  const folders = client === 'npm' ? (root ? [root] : []) : upwardsFrom(start).reverse();
  return folders
    .filter((path) => path !== places.home && (client === 'yarn' || isInside(path, root ?? start)))
    .flatMap((path) => RC_FILES[client].map((name) => `${path}/${name}`));
}

export async function configurationFor(root: string | undefined, job: Job): Promise<Configuration> {
  const { inputs, env, call, install } = job;
  const own = await ownConfig(job);
  const result: Configuration = { config: own, objections: [], enablesScripts: undefined };
  inputs.text(`${call.places.home}/.npmrc`);
  for (const path of rcPaths(root, job)) {
    const text = inputs.text(path);
    const isTrusted = text !== undefined && call.loaded.trusted(path);
    // An untrusted file's `${VARIABLE}` stays unfilled, so that no message can show a secret.
    const settings = await settingsIn(path, text, isTrusted ? env : {});
    if (isTrusted) {
      result.config = withProject(result.config, settings);
      continue;
    }
    const foreign = Object.entries(settings)
      .filter(
        ([key, value]) =>
          (DIVERTS_TRAFFIC.test(key) || (key === 'strict-ssl' && value === 'false')) && value !== own.settings[key],
      )
      .map(([key, value]) => `${key}=${value}`);
    for (const [key, url] of registriesIn(settings))
      if (!(await isConfigured(url, key, result.config, job))) foreign.push(url);
    if (foreign.length > 0) result.objections.push(foreignRegistry(inputs.shown(path), foreign));
    const overrides = own.settings['ignore-scripts'] === 'true' && settings['ignore-scripts'] === 'false';
    if (overrides) result.enablesScripts = inputs.shown(path);
    const isHarmless = (key: string): boolean => RESOLVING_SETTINGS.includes(key) || /^(?:yarn|bun)-/.test(key);
    result.config = withProject(result.config, defined(Object.entries(settings).filter(([key]) => isHarmless(key))));
  }
  const given = {
    ...settingsInEnvironment(install.invocation.env),
    ...clientVariables(install.client, install.invocation.env),
  };
  const steering = Object.entries(given).filter(([key]) => RESOLVING_SETTINGS.includes(key) || key === 'yarn-age-gate');
  result.config = { ...result.config, settings: { ...result.config.settings, ...Object.fromEntries(steering) } };
  return result;
}

export const hostOf = (url = ''): string => /^https?:\/\/(?:[^/@]*@)?([^/]+)/i.exec(url)?.[1]?.toLowerCase() ?? '';

/** The entries that pass for a registry's, but come from a host that is neither the user's nor the public one. */
export async function fromForeignHosts(entries: readonly Locked[], config: NpmConfig, job: Job): Promise<Locked[]> {
  const own = new Set([
    '',
    hostOf(config.publicRegistry),
    ...registriesIn(config.settings).map(([, url]) => hostOf(url)),
  ]);
  const others = entries.filter(({ source, resolved }) => source === 'registry' && !own.has(hostOf(resolved)));
  const yarns = others.length > 0 ? hostOf(await yarnDefault(job)) : '';
  return others.filter(({ resolved }) => hostOf(resolved) !== yarns);
}
