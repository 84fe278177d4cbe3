// Compares a host's settings before and after a change, for what it does to Parapet.
import { HOST_NAMES, HOSTS, switchedOff } from '../../lib/hosts/files.ts';

const OFF_VARIABLES = new Set(
  HOST_NAMES.flatMap((host) => [...HOSTS[host].offVariables, ...Object.keys(HOSTS[host].movedBy)]),
);
const WIRING_KEYS = ['hooks', 'enabledPlugins', 'plugins', 'plugin', 'extensions', 'packages'];

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** A host hands its `env` setting to the hooks. */
function variablesIn(settings: unknown): string[] {
  const env = isObject(settings) && isObject(settings.env) ? settings.env : {};
  return Object.entries(env)
    .filter(([name]) => name === 'HOME' || name.startsWith('PARAPET_') || OFF_VARIABLES.has(name))
    .map(([name, value]) => `env.${name}=${value}`);
}

// Hosts read each other's files, so every host's switches count in any of them.
const switchesIn = (settings: unknown): string[] => [
  ...HOST_NAMES.flatMap((host) => switchedOff(host, settings)),
  ...variablesIn(settings),
];

/** Each mention of Parapet, with the event, matcher and other plain fields around it, whatever their order. Codex skips a hook whose hash is gone. */
function mentions(value: unknown, context: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => mentions(item, context));
  if (!isObject(value)) return /\bparapet\b|trusted_hash/.test(`${context} ${value}`) ? [`${context} ${value}`] : [];
  const plain = Object.entries(value).filter(
    ([key, inner]) => !isObject(inner) && /^(?:matcher|if|async|once)$/.test(key),
  );
  const isHandler = ['command', 'bash'].some((key) => /\bparapet\b/.test(String(value[key])));
  if (isHandler) return [`${context} ${Object.entries(value).sort().join()}`];
  return Object.entries(value).flatMap(([key, inner]) => mentions(inner, `${context} ${plain.sort().join()} ${key}`));
}

const wiringIn = (settings: unknown): string[] =>
  isObject(settings) ? WIRING_KEYS.flatMap((key) => mentions(settings[key], key)) : [];

/** How going from one to the other turns Parapet off, as a phrase. Settings that do not parse are `undefined`. */
export function turnsOff(before: unknown, after: unknown): string | undefined {
  const already = new Set(switchesIn(before));
  const added = switchesIn(after).find((key) => !already.has(key));
  if (added) return `sets ${added.replace(/=.*/s, '')}`;
  const kept = new Set(wiringIn(after));
  return wiringIn(before).some((entry) => !kept.has(entry)) ? "removes or alters Parapet's own entry" : undefined;
}

const SWITCHES_IN_TEXT = [
  /\b(disableAllHooks|allowManagedHooksOnly)\W{1,12}true/i,
  /\b((?:codex_)?hooks|hooksConfig\W{1,8}enabled|parapet@[\w.-]{1,50})\W{1,12}false/i,
];

/** For a change whose result cannot be told: a switch that its command or fragment spells out. */
export function spellsOutSwitch(text: string): string | undefined {
  const key = SWITCHES_IN_TEXT.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  return key && `sets ${key}`;
}
