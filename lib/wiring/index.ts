// Installing Parapet into a host, switching it off and on there, and removing it. Each step edits a `Draft`.
import { existsSync } from 'node:fs';
import { HOSTS, type HostName, hostFolder } from '../hosts/files.ts';
import { INSTALL_ROOT } from '../places.ts';
import { keepingTrust } from './codex-trust.ts';
import { removeDenyRules } from './deny-rules.ts';
import type { Draft, Where } from './draft.ts';
import { addHooks, removeHooks, wiredLaunchers } from './hooks.ts';
import { isUsers, pluginsIn, switchPlugins } from './plugins.ts';

export { type Change, Draft, type Where } from './draft.ts';

/** The host has a folder here, or its program is on the PATH. */
export const isPresent = (host: HostName, { home, env }: Where): boolean =>
  existsSync(hostFolder(host, home, env)) ||
  HOSTS[host].programs.some((name) => env.PATH?.split(':').some((folder) => existsSync(`${folder}/${name}`)));

function editHooks(host: HostName, draft: Draft, edit: typeof addHooks): void {
  if (host === 'codex') keepingTrust(draft, () => edit(host, draft));
  else edit(host, draft);
}

function markOff(host: HostName, draft: Draft, off: boolean): void {
  if (draft.ledger.off.includes(host) === off) return;
  draft.ledger.off = off ? [...draft.ledger.off, host] : draft.ledger.off.filter((name) => name !== host);
}

/** Installs, repairs, or undoes `turnOff`. */
export function turnOn(host: HostName, draft: Draft): void {
  markOff(host, draft, false);
  switchPlugins(host, draft, true);
  // Hooks beside the plugin would judge each call twice. Codex runs a plugin's hooks only after a review.
  if (host !== 'codex' && pluginsIn(host, draft).some((plugin) => isUsers(plugin, host, draft))) {
    editHooks(host, draft, removeHooks);
    return;
  }
  editHooks(host, draft, addHooks);
  if (/\/_npx\/|\/plugins\/cache\//.test(INSTALL_ROOT)) {
    draft.notes.push(`The hooks start ${INSTALL_ROOT}, a cache that an update can clear. A global install lasts.`);
  }
}

/** The host then starts no part of Parapet. Claude Code's deny rules stay. */
export function turnOff(host: HostName, draft: Draft): void {
  if (wiredLaunchers(host, draft).length > 0) markOff(host, draft, true);
  switchPlugins(host, draft, false);
  editHooks(host, draft, removeHooks);
}

export function uninstall(host: HostName, draft: Draft): void {
  markOff(host, draft, false);
  if (host === 'claude') removeDenyRules(draft);
  editHooks(host, draft, removeHooks);
  for (const { id } of pluginsIn(host, draft)) {
    const verb = host === 'codex' ? 'remove' : 'uninstall';
    draft.notes.push(`${HOSTS[host].title} installed the plugin itself. To remove it: ${host} plugin ${verb} ${id}`);
  }
}
