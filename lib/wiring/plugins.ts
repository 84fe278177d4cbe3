// Parapet as a plugin, which the host installs and removes itself.
import { at, isTable, tableAt } from '../fields.ts';
import { readText } from '../files.ts';
import { HOSTS, type HostName, hostFolder } from '../hosts/files.ts';
import { parseSettings } from '../hosts/settings-text.ts';
import type { Draft } from './draft.ts';
import { set, valueAt } from './json-file.ts';

export interface Plugin {
  id: string;
  enabled: boolean;
  file: string;
}

export function pluginsIn(host: HostName, draft: Draft): Plugin[] {
  const { home, project, env } = draft.where;
  const folder = hostFolder(host, home, env);
  const own = (listed: unknown, file: string): Plugin[] =>
    Object.entries(tableAt(listed))
      .filter(([id]) => id.startsWith('parapet@'))
      .map(([id, value]) => ({ id, enabled: (isTable(value) ? value.enabled : value) !== false, file }));
  if (host === 'codex') {
    const file = `${folder}/config.toml`;
    return own(at(parseSettings(file, draft.read(file)), 'plugins'), file);
  }
  if (host !== 'claude' && host !== 'copilot') return [];
  const inProject = host === 'claude' ? ['settings.json', 'settings.local.json'] : [];
  const files = new Set([`${folder}/settings.json`, ...inProject.map((name) => `${project}/.claude/${name}`)]);
  return [...files]
    .filter((file) => readText(file)?.includes('parapet@'))
    .flatMap((file) => own(valueAt(draft, file, ['enabledPlugins']), file));
}

/** Installed for every project, not for this one alone. */
export const isUsers = (plugin: Plugin, host: HostName, { where }: Draft): boolean =>
  plugin.file.startsWith(`${hostFolder(host, where.home, where.env)}/`);

export function switchPlugins(host: HostName, draft: Draft, enabled: boolean): void {
  for (const plugin of pluginsIn(host, draft).filter((each) => each.enabled !== enabled)) {
    if (host !== 'codex' && isUsers(plugin, host, draft)) {
      set(draft, plugin.file, ['enabledPlugins', plugin.id], enabled);
    } else {
      const state = plugin.enabled ? 'on' : 'off';
      draft.notes.push(`The plugin is still ${state} in ${plugin.file}. Switch it in ${HOSTS[host].title}.`);
    }
  }
}
