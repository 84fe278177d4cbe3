// npm's `ignore-scripts`: whether the user has it on, setting it, and whether a command turns it off.
import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Install } from '../effects/installs/index.ts';
import type { Environment } from '../event.ts';
import { readText, statOf, writeAtomically } from '../files.ts';
import { expandHome } from '../paths.ts';
import { homeOf } from '../places.ts';
import { readNpmrc, settingsInEnvironment, userNpmConfig } from './npm-config.ts';

const SETTING = /^[ \t]*ignore-scripts[ \t]*(?:=.*)?$/gm;
const ENABLING =
  /^--(?:no-ignore-scripts|(?:config\.)?dangerously-?allow-?all-?(?:scripts|builds)|allow-(?:build|scripts)|trust)$/i;

function userNpmrc(env: Environment): string {
  const home = homeOf(env);
  return resolve(home, expandHome(settingsInEnvironment(env).userconfig ?? '.npmrc', home));
}

/** In the user's own configuration. npm is asked for its global file only if nothing nearer decides. */
export async function ignoresScripts(env: Environment): Promise<boolean> {
  const own = { ...readNpmrc(userNpmrc(env), env), ...settingsInEnvironment(env) }['ignore-scripts'];
  return (own ?? (await userNpmConfig(env)).settings['ignore-scripts']) === 'true';
}

/** Writes the user's .npmrc, through a symlink if it is one, and gives its path. */
export function setIgnoreScripts(env: Environment): string {
  const path = userNpmrc(env);
  const stats = statOf(path);
  const text = readText(path) ?? '';
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const line = 'ignore-scripts=true';
  const added = `${text}${text === '' || text.endsWith('\n') ? '' : newline}${line}${newline}`;
  const content = text.search(SETTING) < 0 ? added : text.replace(SETTING, line);
  writeAtomically(stats ? realpathSync(path) : path, content, stats ? stats.mode & 0o777 : 0o600);
  return path;
}

/** What the command line says about install scripts, if anything. */
export function scriptsWanted({ options, invocation, ecosystem, action }: Install): boolean | undefined {
  if (ecosystem !== 'npm') return undefined;
  const approves = action === 'scripts' && !invocation.args.some((word) => /^(?:rb|reb\w*)$/.test(word));
  if (approves || options.options.some(({ name, value }) => ENABLING.test(name) && value !== 'false')) return true;
  const option = options.options.findLast(({ name }) => /^--(?:config\.)?ignore-?scripts$/i.test(name));
  if (option) return /^(?:false|0|null|)$/.test(option.value ?? 'true');
  const variables = Object.entries(invocation.env).filter(([, value]) => value);
  const ignoring = variables.find(([name]) => /^(?:p?npm_config|yarn)_ignore[-_]scripts$/i.test(name));
  if (ignoring) return /^(?:false|0)$/.test(ignoring[1] ?? '');
  return /^(?:true|1)$/.test(invocation.env.YARN_ENABLE_SCRIPTS ?? '') || undefined;
}
