// Whether each host is wired, and whatever would keep its hooks from running all the same.
import { canAccess } from '../access.ts';
import { HOSTS, type HostName } from '../hosts/files.ts';
import { messageOf } from '../text.ts';
import { listedByCodex } from './codex-trust.ts';
import { Draft, type Where } from './draft.ts';
import { LAUNCHER, wiringFile } from './entries.ts';
import { wiredLaunchers } from './hooks.ts';
import { isPresent, turnOn } from './index.ts';
import { offSwitches } from './off-switches.ts';
import { pluginsIn } from './plugins.ts';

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

async function wiringProblems(host: HostName, where: Where): Promise<string[]> {
  const { title } = HOSTS[host];
  const cure = `Run: parapet install ${host}`;
  const draft = new Draft(where);
  const launchers = wiredLaunchers(host, draft);
  const gone = launchers.find((launcher) => !canAccess(launcher, 'X_OK'));
  if (gone) return [`${title} starts ${gone}, which is missing or cannot run, so every call is blocked. ${cure}`];
  const listed = host === 'codex' ? await listedByCodex(where) : undefined;
  const skipped = listed?.filter((hook) => !hook.enabled || !['trusted', 'managed'].includes(hook.trustStatus)) ?? [];
  const theirs = skipped.filter(({ pluginId }) => !pluginId || launchers.length === 0);
  if (theirs.length > 0) {
    const names = theirs.map((hook) => `${hook.eventName} is ${hook.enabled ? hook.trustStatus : 'disabled'}`);
    return [`Codex skips Parapet's hooks: ${names.join(', ')}. ${cure} (or review them under /hooks in Codex)`];
  }
  // Entries that another copy of Parapet wrote cannot be compared with this one's.
  if (launchers.length === 0 || launchers.some((launcher) => launcher !== LAUNCHER)) return [];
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
