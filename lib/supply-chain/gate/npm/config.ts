// The settings that an install runs under. A project's own count only once they are trusted.
import { isInside, upwardsFrom } from '../../../paths.ts';
import { clientConfig, clientVariables, defined, type Heeded, RC_FILES, settingsIn } from '../../client-settings.ts';
import type { Locked } from '../../lockfiles/index.ts';
import {
  type NpmConfig,
  privateScopes,
  registriesIn,
  registryFor,
  settingsInEnvironment,
  userNpmConfig,
  withProject,
} from '../../npm-config.ts';
import { foreignRegistry, type Job, type Objection } from '../plan.ts';
import { askDefault } from '../scratch.ts';
import { type Generation, heededBy, RESOLVING_SETTINGS } from './generation.ts';

const DIVERTS_TRAFFIC = /^(?:(?:https?-)?proxy|ca|cafile|userconfig|globalconfig)$/;

export const ownConfig = async ({ install, env }: Job, heeded?: Heeded): Promise<NpmConfig> =>
  clientConfig(install.client, await userNpmConfig(env), env, heeded);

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
  /** Scopes that an untrusted file gives a registry. The install asks, and meanwhile their names stay private. */
  scopesInQuestion: string[];
}

function rcPaths(root: string | undefined, { install: { client, folder }, call: { places, disk } }: Job): string[] {
  const start = disk.resolve(folder);
  // npm reads the project's root only. The others read every folder on the way up, also for a one-off run.
  const folders = client === 'npm' ? (root ? [root] : []) : upwardsFrom(start).reverse();
  return folders
    .filter((path) => path !== places.home && (client === 'yarn' || isInside(path, root ?? start)))
    .flatMap((path) => RC_FILES[client].map((name) => `${path}/${name}`));
}

export async function configurationFor(
  root: string | undefined,
  generation: Generation,
  job: Job,
): Promise<Configuration> {
  const { inputs, env, call, install } = job;
  const heeded = heededBy(generation, job);
  const own = await ownConfig(job, heeded);
  const result: Configuration = { config: own, objections: [], enablesScripts: undefined, scopesInQuestion: [] };
  inputs.text(`${call.places.home}/.npmrc`);
  for (const path of rcPaths(root, job)) {
    const text = inputs.text(path);
    const isTrusted = text !== undefined && call.loaded.trusted(path);
    // An untrusted file's `${VARIABLE}` stays unfilled, so that no message can show a secret.
    const settings = heeded(path, await settingsIn(path, text, isTrusted ? env : {}));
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
    for (const [key, url] of registriesIn(settings)) {
      if (await isConfigured(url, key, result.config, job)) continue;
      foreign.push(url);
      result.scopesInQuestion.push(...privateScopes({ ...own, settings: { [key]: url } }));
    }
    if (foreign.length > 0) result.objections.push(foreignRegistry(inputs.shown(path), foreign));
    const overrides = own.settings['ignore-scripts'] === 'true' && settings['ignore-scripts'] === 'false';
    if (overrides) result.enablesScripts = inputs.shown(path);
    const isHarmless = (key: string): boolean => RESOLVING_SETTINGS.includes(key) || /^(?:yarn|bun)-/.test(key);
    result.config = withProject(result.config, defined(Object.entries(settings).filter(([key]) => isHarmless(key))));
  }
  const given = {
    ...heeded('npm', settingsInEnvironment(install.invocation.env)),
    ...heeded('client', clientVariables(install.client, install.invocation.env)),
  };
  const steering = Object.entries(given).filter(
    ([key]) => RESOLVING_SETTINGS.includes(key) || key.startsWith('yarn-age-'),
  );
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
