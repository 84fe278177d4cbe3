// The indexes of the user's own configuration.

import { at, listAt, type Table, tableAt, textAt, textsAt } from '../../../fields.ts';
import { readText } from '../../../files.ts';
import { configHomeOf } from '../../../places.ts';
import { parseDocument } from '../../documents.ts';
import { type Network, networkOf } from '../../http.ts';
import { NotScanned } from '../../not-scanned.ts';
import { type Job, withoutLogin } from '../plan.ts';
import { askDefault } from '../scratch.ts';
import { pipConfig } from './pip-settings.ts';

export interface IndexAddress {
  /** May hold a login. */
  url: string;
  /** It takes the place of the public index. */
  isDefault: boolean;
  name?: string | undefined;
  /** In poetry's words: `primary`, `supplemental` or `explicit`. */
  priority?: string;
}

export interface PythonConfig {
  /** In the order in which they are asked. */
  indexes: string[];
  /** As the user's own files for uv describe them. */
  sources: IndexAddress[];
  network: Network;
  /** The user's own, for uv or else for pip. */
  settings: Table;
}

/** pip skips a word that is no address, as in a comment after one. */
const addresses = (isDefault: boolean, ...lists: (string | undefined)[]): IndexAddress[] =>
  lists
    .flatMap((list) => list?.split(/\s+/) ?? [])
    .filter((entry) => /[:/]/.test(entry))
    .map((entry) => {
      const [, name, url = entry] = /^([\w-]+)=(.*)/.exec(entry) ?? [];
      return { url, isDefault, name };
    });

export function uvIndexes(uv: Table): IndexAddress[] {
  const named = listAt(uv, 'index').map((index) => ({
    url: textAt(index, 'url') ?? '',
    isDefault: at(index, 'default') === true,
    name: textAt(index, 'name'),
    priority: at(index, 'explicit') === true ? 'explicit' : 'primary',
  }));
  const plain = [uv, tableAt(uv, 'pip')].flatMap((table) => [
    ...addresses(true, ...textsAt(table, 'index-url')),
    ...addresses(false, ...textsAt(table, 'extra-index-url'), ...textsAt(table, 'find-links')),
  ]);
  return [...named, ...plain].filter(({ url }) => /^https?:/i.test(url));
}

async function publicIndex(job: Job): Promise<string> {
  const url =
    (await askDefault('uv', ['help', 'pip', 'install'], /by\s+default:\s+<?(https:[^\s>)]+)/, job)) ??
    (await askDefault(
      'python3',
      ['-I', '-m', 'pip', 'install', '--help'],
      /Package\s+Index\s+\(default\s+(https:[^\s)]+)/,
      job,
    ));
  if (!url) throw new NotScanned('neither uv nor pip is on PATH to name the default index');
  return url;
}

function withLogin({ url, name }: IndexAddress, { env }: Job): string {
  const prefix = `UV_INDEX_${name?.toUpperCase().replace(/\W/g, '_')}_`;
  const [user = '', password] = [env[`${prefix}USERNAME`], env[`${prefix}PASSWORD`]];
  if (password) return url.replace('//', `//${encodeURIComponent(user)}:${encodeURIComponent(password)}@`);
  const words = (readText(env.NETRC ?? `${env.HOME}/.netrc`) ?? '').split(/\s*\bmachine\s+/);
  const entry =
    URL.canParse(url) && url === withoutLogin(url)
      ? words.find((text) => text.split(/\s/)[0] === new URL(url).hostname)
      : undefined;
  const field = (key: string): string =>
    encodeURIComponent(new RegExp(`\\s${key}\\s+(\\S+)`).exec(entry ?? '')?.[1] ?? '');
  return entry ? url.replace('//', `//${field('login')}:${field('password')}@`) : url;
}

/** `trusted` are a project's indexes that the user has approved. */
export async function pythonConfig(trusted: readonly IndexAddress[], job: Job): Promise<PythonConfig> {
  const { env, install } = job;
  const pip = pipConfig(job);
  const paths = [env.UV_CONFIG_FILE ?? `${configHomeOf(env)}/uv/uv.toml`, '/etc/uv/uv.toml'];
  const uv = install.client === 'uv' ? await Promise.all(paths.map((path) => parseDocument(path, readText(path)))) : [];
  const ofUv = [
    ...addresses(true, env.UV_DEFAULT_INDEX, env.UV_INDEX_URL),
    ...addresses(false, env.UV_INDEX, env.UV_EXTRA_INDEX_URL),
    ...uv.flatMap(uvIndexes),
  ];
  const ofPip = [...addresses(true, textAt(pip, 'index-url')), ...addresses(false, textAt(pip, 'extra-index-url'))];
  // uv does not read pip's files; without an index of its own, the one that the user gave pip is the best guess.
  const all = [...trusted, ...(install.client === 'uv' && ofUv.length > 0 ? ofUv : ofPip)];
  const last = all.find(({ isDefault }) => isDefault) ?? { url: await publicIndex(job), isDefault: true };
  const indexes = [...all.filter(({ isDefault }) => !isDefault), last].map((address) =>
    withLogin(address, job).replace(/\/*$/, '/'),
  );
  const proxy = textAt(pip, 'proxy');
  const base = networkOf({ ...env, SSL_CERT_FILE: textAt(pip, 'cert') ?? env.REQUESTS_CA_BUNDLE ?? env.SSL_CERT_FILE });
  return {
    indexes: [...new Set(indexes)],
    sources: uv.flatMap(uvIndexes),
    network: proxy ? { ...base, httpProxy: proxy, httpsProxy: proxy } : base,
    settings: install.client === 'uv' ? (uv[0] ?? {}) : pip,
  };
}
