// The user's own npm configuration. A project's .npmrc is kept apart, so that the caller decides whether to trust it.
import { dirname, resolve } from 'node:path';
import { decode } from 'ini';
import * as v from 'valibot';
import { attempt } from '../attempt.ts';
import type { Environment } from '../event.ts';
import { readText, statOf } from '../files.ts';
import { expandHome } from '../paths.ts';
import { homeOf, stateOf } from '../places.ts';
import { findProgram } from '../programs.ts';
import { store } from '../store.ts';
import { type Network, networkOf } from './http.ts';
import { NotScanned } from './not-scanned.ts';
import { scopeOf } from './packages.ts';
import { inTempFolder, outputOf } from './run.ts';

/** Keys as in an .npmrc, with `${VARIABLES}` filled in: values may be secrets. */
export type NpmSettings = Readonly<Record<string, string>>;

export interface NpmConfig {
  /** The global file, the user's file, a project's file once `withProject` adds it, and the environment. */
  settings: NpmSettings;
  fromEnvironment: NpmSettings;
  /** The registry that npm uses when nothing is configured, ending in a slash. Absent if npm is not installed. */
  publicRegistry: string | undefined;
}

const NPM_VARIABLE = /^npm_config_/i;
const ASKING_MS = 15_000;

const withSlash = (url: string): string => (url.endsWith('/') ? url : `${url}/`);

export function parseNpmrc(text: string, env: Environment): NpmSettings {
  const filled = (value: string): string =>
    value.replace(/(?<!\\)\$\{([^${}?]+)(\?)?\}/g, (whole, name, optional) => env[name] ?? (optional ? '' : whole));
  return Object.fromEntries(
    Object.entries(decode(text))
      .filter(([, value]) => typeof value !== 'object' || Array.isArray(value))
      .map(([key, value]) => [filled(key), filled([value].flat().join('\n'))]),
  );
}

export const readNpmrc = (path: string, env: Environment): NpmSettings => parseNpmrc(readText(path) ?? '', env);

export function settingsInEnvironment(env: Environment): NpmSettings {
  const entries = Object.entries(env).flatMap(([name, value]) => {
    if (!value || !NPM_VARIABLE.test(name)) return [];
    const key = name.replace(NPM_VARIABLE, '');
    return [[key.startsWith('//') ? key : key.replace(/(?!^)_/g, '-').toLowerCase(), value]];
  });
  return Object.fromEntries(entries);
}

interface Defaults {
  registry?: string | undefined;
  globalconfig?: string | undefined;
}

async function askNpm(npm: string, callers: Environment, cwd: string): Promise<Defaults> {
  const kept = Object.entries(callers).filter(([name]) => !/^(?:npm_config_.*|NODE_OPTIONS|PREFIX)$/i.test(name));
  const options = { cwd, env: Object.fromEntries(kept), deadline: Date.now() + ASKING_MS };
  const blank = ['--global', `--userconfig=${cwd}/user`, `--cache=${cwd}`, '--no-update-notifier'];
  const get = async (...args: string[]): Promise<string> =>
    (await outputOf(npm, ['config', 'get', ...args, ...blank], options)).trim();
  const [registry, globalconfig] = await Promise.all([
    get('registry', `--globalconfig=${cwd}/global`),
    get('globalconfig'),
  ]);
  if (!URL.canParse(registry)) throw new NotScanned('npm did not name its default registry');
  return { registry: withSlash(registry), globalconfig };
}

const ANSWER = store(
  1,
  v.object({ key: v.string(), registry: v.optional(v.string()), globalconfig: v.optional(v.string()) }),
);

/** Starting npm slows a cold session start, so its answer is kept until npm is replaced. */
async function askNpmOnce(npm: string, key: string, env: Environment): Promise<Defaults> {
  const path = `${stateOf(env)}/cache/npm-defaults.json`;
  const kept = attempt(() => ANSWER.read(path));
  if (kept?.key === key) return kept;
  const defaults = await inTempFolder('npm', (cwd) => askNpm(npm, env, cwd));
  attempt(() => ANSWER.write(path, { key, ...defaults }));
  return defaults;
}

const defaultsByNpm = new Map<string, Promise<Defaults>>();

function npmDefaults(env: Environment): Promise<Defaults> {
  const path = `${env.PATH ?? ''}:${dirname(process.execPath)}`;
  const npm = findProgram('npm', { PATH: path });
  if (!npm) return Promise.resolve({});
  const stats = statOf(npm);
  const key = `${npm} ${stats?.ino} ${stats?.ctimeMs}`;
  const defaults = defaultsByNpm.get(key) ?? askNpmOnce(npm, key, { ...env, PATH: path });
  defaultsByNpm.set(key, defaults);
  defaults.catch(() => defaultsByNpm.delete(key));
  return defaults;
}

/** Leave out of `env` the variables that an untrusted repo set. The files are read afresh each time. */
export async function userNpmConfig(env: Environment): Promise<NpmConfig> {
  const defaults = await npmDefaults(env);
  const home = homeOf(env);
  const read = (path: string | undefined): NpmSettings =>
    path ? readNpmrc(resolve(home, expandHome(path, home)), env) : {};
  const fromEnvironment = settingsInEnvironment(env);
  const own = { ...read(fromEnvironment.userconfig ?? '.npmrc'), ...fromEnvironment };
  const prefix = own.prefix ?? env.PREFIX;
  const global = read(own.globalconfig ?? (prefix ? `${prefix}/etc/npmrc` : defaults.globalconfig));
  return { settings: { ...global, ...own }, fromEnvironment, publicRegistry: defaults.registry };
}

/** For a trusted project file only: it can send the user's tokens anywhere. */
export const withProject = (config: NpmConfig, project: NpmSettings): NpmConfig => ({
  ...config,
  settings: { ...config.settings, ...project, ...config.fromEnvironment },
});

/** Ends in a slash. With no name, the registry of unscoped packages. */
export function registryFor({ settings, publicRegistry }: NpmConfig, name = ''): string {
  const registry = settings[`${scopeOf(name)}:registry`] || settings.registry || publicRegistry;
  if (!registry) throw new NotScanned('npm is not installed and no .npmrc names a registry');
  return withSlash(registry);
}

/** The keys `registry` and `@scope:registry`, each with its URL ending in a slash. */
export const registriesIn = (settings: NpmSettings): [key: string, url: string][] =>
  Object.entries(settings)
    .filter(([key, url]) => url && /^(?:@[^:]+:)?registry$/.test(key))
    .map(([key, url]) => [key, withSlash(url)]);

/** Scopes with a registry of their own. One that is pinned to the public registry is not private. */
export const privateScopes = ({ settings, publicRegistry }: NpmConfig): string[] =>
  registriesIn(settings)
    .filter(([key, url]) => key !== 'registry' && url !== publicRegistry)
    .map(([key]) => key.slice(0, key.indexOf(':')));

/** The header for the longest `//host/path/:` key that covers the URL. */
export function authorizationFor({ settings }: NpmConfig, url: string): string | undefined {
  const { host, pathname } = new URL(url);
  for (let key = `//${host}${pathname}`; key.length > 2; key = key.replace(/(?:[^/]+|\/)$/, '')) {
    const [token, auth, user, password] = ['_authToken', '_auth', 'username', '_password'].map(
      (field) => settings[`${key}:${field}`],
    );
    if (token) return `Bearer ${token}`;
    if (auth) return `Basic ${auth}`;
    if (user && password) {
      return `Basic ${Buffer.from(`${user}:${Buffer.from(password, 'base64')}`).toString('base64')}`;
    }
  }
  return undefined;
}

/** npm's proxy and certificate settings, over those of the environment. */
export function npmNetwork({ settings }: NpmConfig, env: Environment): Network {
  const base = networkOf(env);
  const set = (key: string): string | undefined =>
    /^(?:false|null|)$/.test(settings[key] ?? '') ? undefined : settings[key];
  const proxy = set('https-proxy') ?? set('proxy');
  const cafile = set('cafile');
  const certificates = [
    base.ca,
    set('ca')?.replaceAll('\\n', '\n'),
    cafile && readText(expandHome(cafile, homeOf(env))),
  ];
  return {
    httpProxy: proxy ?? base.httpProxy,
    httpsProxy: proxy ?? base.httpsProxy,
    noProxy: set('noproxy') ?? base.noProxy,
    ca: certificates.filter(Boolean).join('\n') || undefined,
    lax: settings['strict-ssl'] === 'false',
  };
}
