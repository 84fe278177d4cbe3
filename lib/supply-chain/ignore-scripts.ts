// Install scripts: whether the user has them off, turning them off, and whether a command turns them back on.
import { realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Install } from '../effects/installs/index.ts';
import type { Environment } from '../event.ts';
import { readText, statOf, writeAtomically } from '../files.ts';
import { expandHome } from '../paths.ts';
import { homeOf } from '../places.ts';
import { findProgram } from '../programs.ts';
import { shown } from '../text.ts';
import { readNpmrc, settingsInEnvironment, userNpmConfig } from './npm-config.ts';

const ENABLING =
  /^--(?:no-ignore-scripts|(?:config\.)?dangerously-?allow-?all-?(?:scripts|builds)|allow-(?:build|scripts)|trust)$/i;

/** The line in a user's file that stops a client from running install scripts. */
export interface ScriptSwitch {
  client: string;
  path: string;
  line: string;
  /** Any line that makes this setting. */
  setting: RegExp;
}

// Yarn ignores the setting in an .npmrc. Both generations count, since each project chooses which one `yarn` starts.
const YARNS = [
  {
    client: 'yarn 1',
    file: '.yarnrc',
    line: 'ignore-scripts true',
    setting: /^"?ignore-scripts"?[ \t:].*/gm,
    isOn: /^\S+\s+"?true\b/,
  },
  {
    client: 'yarn 2+',
    file: '.yarnrc.yml',
    line: 'enableScripts: false',
    setting: /^["']?enableScripts["']?[ \t]*:.*/gm,
    isOn: /:\s+["']?false\b/,
  },
];

/** Those that the user's own configuration lacks. npm is asked for its global file only if nothing nearer decides. */
export async function missingSwitches(env: Environment): Promise<ScriptSwitch[]> {
  const home = homeOf(env);
  const variables = settingsInEnvironment(env);
  const path = resolve(home, expandHome(variables.userconfig ?? '.npmrc', home));
  const own = { ...readNpmrc(path, env), ...variables }['ignore-scripts'];
  const isSet = (own ?? (await userNpmConfig(env)).settings['ignore-scripts']) === 'true';
  const npm = { client: 'npm', path, line: 'ignore-scripts=true', setting: /^[ \t]*ignore-scripts[ \t]*(?:=.*)?$/gm };
  const yarns = (findProgram('yarn', env) ? YARNS : [])
    .map((yarn) => ({ ...yarn, path: `${home}/${yarn.file}` }))
    .filter(({ path, setting, isOn }) => !isOn.test(readText(path)?.match(setting)?.at(-1) ?? ''));
  return isSet ? yarns : [npm, ...yarns];
}

export function describeMissing(switches: readonly ScriptSwitch[]): string {
  const each = switches.map(({ client, path, line }) => `${client} (\`${line}\` in ${shown(basename(path))})`);
  return `Packages' install scripts are not turned off for ${each.join(', ')}.`;
}

/** Writes through a symlink, if the file is one. */
export function setSwitch({ path, line, setting }: ScriptSwitch): void {
  const stats = statOf(path);
  const text = readText(path) ?? '';
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const added = `${text}${text === '' || text.endsWith('\n') ? '' : newline}${line}${newline}`;
  const content = text.search(setting) < 0 ? added : text.replace(setting, line);
  writeAtomically(stats ? realpathSync(path) : path, content, stats ? stats.mode & 0o777 : 0o600);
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
