// Whether each host is wired, and whatever would keep its hooks from running all the same.
import { accessSync, constants } from 'node:fs';
import { readText } from '../files.ts';
import { HOSTS, type HostName, hostFiles, hostFolder, switchedOff } from '../hosts/files.ts';
import { messageOf, shown } from '../text.ts';
import { listedByCodex } from './codex-trust.ts';
import { Draft, type Where } from './draft.ts';
import { LAUNCHER, wiringFile } from './entries.ts';
import { wiredLaunchers } from './hooks.ts';
import { isPresent, turnOn } from './index.ts';
import { pluginsIn, readSettings } from './plugins.ts';

export interface HostStatus {
  host: HostName;
  title: string;
  /** The host itself seems to be on this machine. */
  present: boolean;
  state: 'on' | 'off' | 'not installed' | 'unreadable';
  via?: 'plugin' | 'hooks';
  /** The file that says so. */
  file: string;
}

export function hostStatus(host: HostName, where: Where): HostStatus {
  const facts = { host, title: HOSTS[host].title, present: isPresent(host, where), file: wiringFile(host, where) };
  try {
    const draft = new Draft(where);
    if (wiredLaunchers(host, draft).length > 0) return { ...facts, state: 'on', via: 'hooks' };
    const plugin = pluginsIn(host, draft).at(-1);
    if (plugin) return { ...facts, state: plugin.enabled ? 'on' : 'off', via: 'plugin', file: plugin.file };
    return { ...facts, state: draft.ledger.off.includes(host) ? 'off' : 'not installed' };
  } catch {
    return { ...facts, state: 'unreadable' };
  }
}

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Settings and variables that switch the host's hooks off, for this project. */
export function offSwitches(host: HostName, where: Where): string[] {
  const { title, offVariables } = HOSTS[host];
  const inFile = (path: string): string[] => {
    try {
      // Codex has a state for every hook, and those of Parapet's are checked with their trust.
      const keys = switchedOff(host, readSettings(path)).filter((key) => !/^hooks\.state|parapet\*/.test(key));
      return keys.map((key) => `${key} in ${path} switches hooks off in ${title}. Remove that setting.`);
    } catch (error) {
      return [`${path} cannot be read (${shown(messageOf(error))}), so ${title} may ignore it. Mend it.`];
    }
  };
  const files = hostFiles(host, where, where.env).filter(({ role }) => role === 'settings');
  const paths = new Set([...files.map(({ path }) => path), wiringFile(host, where)]);
  // The other variables only point at more settings.
  const variables = offVariables.filter((name) => /_(?:SIMPLE|SAFE_MODE|PURE)$/.test(name));
  const set = variables.filter((name) => /^(?:1|true|yes|on)$/i.test(where.env[name] ?? ''));
  const disabled = `${hostFolder(host, where.home, where.env)}/disabled-hooks`;
  return [
    ...[...paths].filter((path) => /\.(?:jsonc?|toml)$/.test(path) && host !== 'grok').flatMap(inFile),
    ...set.map((name) => `${name} is set, which starts ${title} without hooks. Unset it.`),
    ...(readText(disabled)?.includes('parapet') ? [`${disabled} lists Parapet's hooks. Remove those lines.`] : []),
  ];
}

async function wiringProblems(host: HostName, where: Where): Promise<string[]> {
  const { title } = HOSTS[host];
  const cure = `Run: parapet install ${host}`;
  const draft = new Draft(where);
  const launchers = wiredLaunchers(host, draft);
  const gone = launchers.find((launcher) => !canRun(launcher));
  if (gone) return [`${title} starts ${gone}, which is missing or cannot run, so every call is blocked. ${cure}`];
  const listed = host === 'codex' ? await listedByCodex(where) : undefined;
  const skipped = listed?.filter((hook) => !hook.enabled || !['trusted', 'managed'].includes(hook.trustStatus)) ?? [];
  const theirs = skipped.filter(({ pluginId }) => !pluginId || launchers.length === 0);
  if (theirs.length > 0) {
    const names = theirs.map((hook) => `${hook.eventName} is ${hook.enabled ? hook.trustStatus : 'disabled'}`);
    return [`Codex skips Parapet's hooks: ${names.join(', ')}. ${cure} (or review them under /hooks in Codex)`];
  }
  if (launchers.length === 0) return [];
  const other = launchers.find((launcher) => launcher !== LAUNCHER);
  // Another copy's entries cannot be compared with this one's, and need not be.
  if (other) return [];
  turnOn(host, draft);
  return draft.changes
    .filter(({ path }) => !(listed && path.endsWith('.toml')))
    .map(({ path }) =>
      path.endsWith('.toml')
        ? `Parapet's hooks are untrusted or disabled in ${path}, so Codex skips them. ${cure}`
        : `Parapet's entries in ${path} are incomplete, changed or doubled by the plugin. ${cure}`,
    );
}

/** Each a sentence with its cure. None for a host that Parapet was never installed in, or was switched off in. */
export async function hostProblems(host: HostName, where: Where): Promise<string[]> {
  const { state } = hostStatus(host, where);
  if (state === 'off' || state === 'not installed') return [];
  try {
    return [...(await wiringProblems(host, where)), ...offSwitches(host, where)];
  } catch (error) {
    return [messageOf(error)];
  }
}
