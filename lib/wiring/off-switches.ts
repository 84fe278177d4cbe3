// What keeps a host from running hooks that are wired.
import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { readText, statOf } from '../files.ts';
import { HOSTS, type HostName, hostFiles, hostFolder, switchedOff } from '../hosts/files.ts';
import { parseSettings } from '../hosts/settings-text.ts';
import { isInside } from '../paths.ts';
import type { Where } from './draft.ts';
import { wiringFile } from './entries.ts';

// Codex's per-hook states and the plugin's own switch are read with the wiring. Grok's concerns Claude Code's hooks.
const NOT_ABOUT_THE_WIRING = /^hooks\.state|parapet\*|^compat\./;
// The hosts' other variables only point at more settings.
const SWITCH_VARIABLE = /_(?:SIMPLE|SAFE_MODE|PURE)$/;

function inSettings(host: HostName, path: string): string[] {
  const { title } = HOSTS[host];
  const text = readText(path);
  const settings = parseSettings(path, text);
  if (settings === undefined && text?.trim()) return [`${path} does not parse, so ${title} may ignore it. Mend it.`];
  return switchedOff(host, settings)
    .filter((key) => !NOT_ABOUT_THE_WIRING.test(key))
    .map((key) => `${key} in ${path} switches hooks off in ${title}. Remove that setting.`);
}

const PARTICULAR: Partial<Record<HostName, (folder: string, where: Where) => string | false | undefined>> = {
  grok: (folder) =>
    readText(`${folder}/disabled-hooks`)?.includes('parapet') &&
    `${folder}/disabled-hooks lists Parapet's hooks. Remove those lines.`,
  cursor: (folder) =>
    statOf(`${folder}/hooks.json`, lstatSync)?.isSymbolicLink() &&
    `${folder}/hooks.json is a link, which Cursor is reported to ignore. Replace it with a copy.`,
  gemini(folder, { project, env }) {
    const [nearest] = Object.entries(parseSettings('.json', readText(`${folder}/trustedFolders.json`)) ?? {})
      .filter(([path, trust]) => isInside(project, trust === 'TRUST_PARENT' ? dirname(path) : path))
      .sort(([a], [b]) => b.length - a.length);
    const distrusted = nearest?.[1] === 'DO_NOT_TRUST' && env.GEMINI_CLI_TRUST_WORKSPACE !== 'true';
    return distrusted && `Gemini CLI does not trust ${nearest[0]}, and runs no hooks there. See its /permissions.`;
  },
};

/** For this project and environment. Each is a sentence with its cure. */
export function offSwitches(host: HostName, where: Where): string[] {
  const { title, offVariables } = HOSTS[host];
  const settings = hostFiles(host, where, where.env).filter(({ role }) => role === 'settings');
  const paths = new Set([...settings.map(({ path }) => path), wiringFile(host, where)]);
  const isSet = (name: string): boolean =>
    SWITCH_VARIABLE.test(name) && /^(?:1|true|yes|on)$/i.test(where.env[name] ?? '');
  return [
    ...[...paths].filter((path) => !path.endsWith('.ts')).flatMap((path) => inSettings(host, path)),
    ...offVariables.filter(isSet).map((name) => `${name} is set, which starts ${title} without hooks. Unset it.`),
    PARTICULAR[host]?.(hostFolder(host, where.home, where.env), where) || [],
  ].flat();
}
