// The command line that starts an agent with Parapet's hooks in force.
import { resolve } from 'node:path';
import { isTable } from '../fields.ts';
import { readText } from '../files.ts';
import { HOSTS, switchedOff } from '../hosts/files.ts';
import { offFlagsIn, optionWords } from '../hosts/options.ts';
import { parseSettings } from '../hosts/settings-text.ts';
import { INSTALL_ROOT } from '../places.ts';
import { trustHash, trustKey } from './codex-trust.ts';
import type { Where } from './draft.ts';
import { entriesFor } from './entries.ts';
import { offSwitches } from './off-switches.ts';
import { hostProblems, hostStatus } from './status.ts';

export const AGENTS = ['claude', 'codex', 'gemini', 'copilot'] as const;
export type Agent = (typeof AGENTS)[number];

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(',')}]`;
  if (!isTable(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}=${inlineToml(inner)}`);
  return `{${members.join(',')}}`;
}

function codexOptions(): string[] {
  const entries = Object.entries(entriesFor('codex'));
  const trust = entries.map(([event, entry]) => [
    trustKey('/<session-flags>/config.toml', event, [0, 0]),
    { trusted_hash: trustHash(event, entry) },
  ]);
  const settings = [...entries.map(([event, entry]) => [event, [entry]]), ['state', Object.fromEntries(trust)]];
  return settings.flatMap(([key, value]) => ['-c', `hooks.${key}=${inlineToml(value)}`]);
}

function switchesOff(agent: Agent, value: string): boolean {
  if (agent === 'codex')
    return /^\s*hooks\b/.test(value) || switchedOff(agent, parseSettings('.toml', value)).length > 0;
  const text = value.trimStart().startsWith('{') ? value : readText(resolve(value));
  return switchedOff(agent, parseSettings('.json', text)).length > 0;
}

/** Why the agent would run unguarded, whatever Parapet gave it. */
export const obstacles = (agent: Agent, args: readonly string[], where: Where): string[] => [
  ...offFlagsIn(HOSTS[agent], optionWords(args), (_, value) => switchesOff(agent, value)).map(
    (flag) => `${flag} would start ${HOSTS[agent].title} without hooks. Leave it out.`,
  ),
  ...offSwitches(agent, where),
];

/** Options that give the hooks for one run: none if the wiring serves, and nothing if the host has no such options. */
export async function hookOptions(agent: Agent, args: readonly string[], where: Where): Promise<string[] | undefined> {
  const leavesWiring = optionWords(args).some((flag) => flag === '--setting-sources' || flag === '--config-dir');
  const isOn = !leavesWiring && hostStatus(agent, where).state === 'on';
  if (isOn && (await hostProblems(agent, where)).length === 0) return [];
  if (agent === 'gemini') return undefined;
  return agent === 'codex' ? codexOptions() : ['--plugin-dir', INSTALL_ROOT];
}
