// Where each host keeps what decides whether Parapet runs in it, and every known way to switch its hooks off.
import type { Environment } from '../event.ts';

export const HOST_NAMES = ['claude', 'codex', 'gemini', 'copilot', 'grok', 'pi', 'opencode', 'cursor'] as const;
export type HostName = (typeof HOST_NAMES)[number];

/**
 * - `settings`: general settings, which may hold hooks, MCP servers and `offSettings` among much else.
 * - `hooks`: hook definitions. `plugins`: installed plugins, or code that the host loads. `mcp`: MCP servers.
 * - `switch`: any change to the file can turn hooks off.
 */
export type FileRole = 'settings' | 'hooks' | 'plugins' | 'mcp' | 'switch';

/** A path that ends in `/` stands for everything in that folder. */
export type HostFiles = Readonly<Record<string, FileRole>>;

export interface OffSetting {
  /** The way to the value in a settings or hooks file. `*` is any key; `parapet*` is a key that starts so. */
  key: readonly string[];
  /** Off when the value equals this. */
  is?: boolean;
  /** Off when the value is a list with an entry that matches this. */
  lists?: RegExp;
}

export interface Host {
  title: string;
  /** The commands that start it. */
  programs: readonly string[];
  /** Its npm packages, which `npx` and the like can start. */
  packages: readonly string[];
  /** Its folder, relative to the home folder. */
  folder: string;
  /** Variables that move the folder, strongest first, each with the path that the host appends to its value. */
  movedBy: Readonly<Record<string, string>>;
  /** The file, in its folder, that `parapet install` writes Parapet's hooks to. */
  wiring: string;
  /** Relative to its folder, or to the home folder when they start with `~/`. */
  user: HostFiles;
  /** Relative to a project's root. */
  project: HostFiles;
  /** Absolute: an administrator's files. */
  system: HostFiles;
  offSettings: readonly OffSetting[];
  /** Options that start a session without hooks. An entry with a space is an option and its value. */
  offFlags: readonly string[];
  /** Options that replace or override its settings. Whether hooks survive depends on the value. */
  settingFlags: readonly string[];
  /** Subcommands that disable or remove whatever their next word names. */
  offCommands: readonly string[];
  /** Variables, besides those of `movedBy`, that can start a session without hooks. */
  offVariables: readonly string[];
}

const ALL_HOOKS_OFF: OffSetting = { key: ['disableAllHooks'], is: true };
const PLUGIN_OFF: OffSetting = { key: ['enabledPlugins', 'parapet*'], is: false };
const PLUGIN_REMOVALS = ['plugin disable', 'plugin uninstall', 'plugin remove', 'plugin marketplace remove'];

export const HOSTS: Readonly<Record<HostName, Host>> = {
  claude: {
    title: 'Claude Code',
    programs: ['claude'],
    packages: ['@anthropic-ai/claude-code'],
    folder: '.claude',
    movedBy: { CLAUDE_CONFIG_DIR: '' },
    wiring: 'settings.json',
    user: {
      'settings.json': 'settings',
      'hooks/': 'hooks',
      'plugins/installed_plugins.json': 'plugins',
      'plugins/known_marketplaces.json': 'plugins',
      'plugins/cache/': 'plugins',
      '.claude.json': 'mcp',
      '~/.claude.json': 'mcp',
    },
    project: {
      '.claude/settings.json': 'settings',
      '.claude/settings.local.json': 'settings',
      '.claude/hooks/': 'hooks',
      '.mcp.json': 'mcp',
    },
    system: {
      '/etc/claude-code/managed-settings.json': 'settings',
      '/Library/Application Support/ClaudeCode/managed-settings.json': 'settings',
    },
    offSettings: [ALL_HOOKS_OFF, PLUGIN_OFF, { key: ['allowManagedHooksOnly'], is: true }],
    offFlags: ['--bare', '--safe-mode'],
    settingFlags: ['--settings', '--setting-sources'],
    offCommands: [...PLUGIN_REMOVALS, 'plugin marketplace rm'],
    offVariables: ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE'],
  },
  codex: {
    title: 'Codex',
    programs: ['codex'],
    packages: ['@openai/codex'],
    folder: '.codex',
    movedBy: { CODEX_HOME: '' },
    wiring: 'hooks.json',
    user: { 'config.toml': 'settings', 'hooks.json': 'hooks', 'plugins/cache/': 'plugins' },
    project: { '.codex/config.toml': 'settings', '.codex/hooks.json': 'hooks' },
    system: { '/etc/codex/config.toml': 'settings', '/etc/codex/requirements.toml': 'settings' },
    offSettings: [
      { key: ['features', 'hooks'], is: false },
      { key: ['features', 'codex_hooks'], is: false },
      { key: ['hooks', 'state', '*', 'enabled'], is: false },
      { key: ['plugins', 'parapet*', 'enabled'], is: false },
    ],
    offFlags: ['--disable hooks', '--disable codex_hooks', '--ignore-user-config'],
    settingFlags: ['-c', '--config'],
    offCommands: ['features disable', 'plugin remove', 'plugin marketplace remove'],
    offVariables: [],
  },
  gemini: {
    title: 'Gemini CLI',
    programs: ['gemini'],
    packages: ['@google/gemini-cli'],
    folder: '.gemini',
    movedBy: { GEMINI_CLI_HOME: '/.gemini' },
    wiring: 'settings.json',
    user: {
      'settings.json': 'settings',
      'extensions/': 'plugins',
      'extensions/extension-enablement.json': 'switch',
      'trustedFolders.json': 'switch',
    },
    project: { '.gemini/settings.json': 'settings', '.gemini/hooks/': 'hooks' },
    system: {
      '/etc/gemini-cli/settings.json': 'settings',
      '/Library/Application Support/GeminiCli/settings.json': 'settings',
    },
    offSettings: [
      { key: ['hooksConfig', 'enabled'], is: false },
      { key: ['hooksConfig', 'disabled'], lists: /parapet/ },
    ],
    offFlags: [],
    settingFlags: [],
    offCommands: ['extensions disable', 'extensions uninstall'],
    offVariables: ['GEMINI_CLI_SYSTEM_SETTINGS_PATH', 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH'],
  },
  copilot: {
    title: 'Copilot CLI',
    programs: ['copilot'],
    packages: ['@github/copilot'],
    folder: '.copilot',
    movedBy: { COPILOT_HOME: '' },
    wiring: 'hooks/parapet.json',
    user: {
      'settings.json': 'settings',
      'config.json': 'settings',
      'hooks/': 'hooks',
      'installed-plugins/': 'plugins',
      'mcp-config.json': 'mcp',
    },
    project: {
      '.github/copilot/settings.json': 'settings',
      '.github/copilot/settings.local.json': 'settings',
      '.claude/settings.json': 'settings',
      '.claude/settings.local.json': 'settings',
      '.github/hooks/': 'hooks',
      '.github/mcp.json': 'mcp',
    },
    system: {},
    offSettings: [ALL_HOOKS_OFF, PLUGIN_OFF],
    offFlags: [],
    settingFlags: ['--config-dir'],
    offCommands: PLUGIN_REMOVALS,
    offVariables: [],
  },
  grok: {
    title: 'Grok Build',
    programs: ['grok'],
    packages: ['@xai-official/grok'],
    folder: '.grok',
    movedBy: { GROK_HOME: '' },
    wiring: 'hooks/parapet.json',
    user: {
      'config.toml': 'settings',
      'hooks/': 'hooks',
      'plugins/': 'plugins',
      'disabled-hooks': 'switch',
      'trusted_folders.toml': 'switch',
    },
    project: { '.grok/config.toml': 'settings', '.grok/hooks/': 'hooks', '.grok/plugins/': 'plugins' },
    system: {},
    offSettings: [{ key: ['compat', 'claude', 'hooks'], is: false }],
    offFlags: [],
    settingFlags: [],
    offCommands: PLUGIN_REMOVALS,
    offVariables: ['GROK_CLAUDE_HOOKS_ENABLED'],
  },
  pi: {
    title: 'Pi',
    programs: ['pi'],
    packages: ['@earendil-works/pi-coding-agent', '@mariozechner/pi-coding-agent'],
    folder: '.pi/agent',
    movedBy: { PI_CODING_AGENT_DIR: '' },
    wiring: 'extensions/parapet.ts',
    user: { 'settings.json': 'settings', 'extensions/': 'plugins', 'mcp.json': 'mcp', 'trust.json': 'switch' },
    project: { '.pi/settings.json': 'settings', '.pi/extensions/': 'plugins', '.pi/mcp.json': 'mcp' },
    system: {},
    offSettings: [{ key: ['extensions'], lists: /^[-!].*(?:parapet|\*)/ }],
    offFlags: ['-ne', '--no-extensions'],
    settingFlags: [],
    offCommands: ['remove', 'uninstall'],
    offVariables: [],
  },
  opencode: {
    title: 'OpenCode',
    programs: ['opencode'],
    packages: ['opencode-ai'],
    folder: '.config/opencode',
    movedBy: { XDG_CONFIG_HOME: '/opencode' },
    wiring: 'plugins/parapet.ts',
    user: { 'opencode.json': 'settings', 'opencode.jsonc': 'settings', 'plugins/': 'plugins', 'plugin/': 'plugins' },
    project: {
      'opencode.json': 'settings',
      'opencode.jsonc': 'settings',
      '.opencode/opencode.json': 'settings',
      '.opencode/opencode.jsonc': 'settings',
      '.opencode/plugins/': 'plugins',
      '.opencode/plugin/': 'plugins',
    },
    system: {},
    offSettings: [],
    offFlags: ['--pure'],
    settingFlags: [],
    offCommands: [],
    offVariables: ['OPENCODE_PURE', 'OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR', 'OPENCODE_CONFIG_CONTENT'],
  },
  cursor: {
    title: 'Cursor',
    programs: ['cursor-agent', 'cursor'],
    packages: [],
    folder: '.cursor',
    movedBy: {},
    wiring: 'hooks.json',
    user: { 'hooks.json': 'hooks', 'hooks/': 'hooks', 'cli-config.json': 'settings', 'mcp.json': 'mcp' },
    project: { '.cursor/hooks.json': 'hooks', '.cursor/hooks/': 'hooks', '.cursor/mcp.json': 'mcp' },
    system: { '/etc/cursor/hooks.json': 'hooks', '/Library/Application Support/Cursor/hooks.json': 'hooks' },
    offSettings: [],
    offFlags: [],
    settingFlags: [],
    offCommands: [],
    offVariables: [],
  },
};

export const isHostName = (name: string): name is HostName => Object.hasOwn(HOSTS, name);

/** The folder that the host uses under this environment. */
export function hostFolder(name: HostName, home: string, env: Environment): string {
  const moved = Object.entries(HOSTS[name].movedBy).find(([variable]) => env[variable]);
  return moved ? `${env[moved[0]]}${moved[1]}` : `${home}/${HOSTS[name].folder}`;
}

export interface HostFile {
  host: HostName;
  /** Absolute. It ends in `/` when it stands for everything in a folder. */
  path: string;
  role: FileRole;
  scope: 'user' | 'project' | 'system';
}

/** Every file of one host, whether it exists or not. Reads nothing. */
export function hostFiles(host: HostName, places: { home: string; project: string }, env: Environment): HostFile[] {
  const roots = { user: `${hostFolder(host, places.home, env)}/`, project: `${places.project}/`, system: '' };
  return (['user', 'project', 'system'] as const).flatMap((scope) =>
    Object.entries(HOSTS[host][scope]).map(([name, role]) => {
      const path = name.startsWith('~/') ? places.home + name.slice(1) : roots[scope] + name;
      return { host, path, role, scope };
    }),
  );
}

export const filesOfAllHosts = (places: { home: string; project: string }, env: Environment): HostFile[] =>
  HOST_NAMES.flatMap((host) => hostFiles(host, places, env));

function valuesAt(value: unknown, [key, ...rest]: readonly string[]): unknown[] {
  if (key === undefined) return [value];
  if (typeof value !== 'object' || value === null) return [];
  const fits = (name: string): boolean => (key.endsWith('*') ? name.startsWith(key.slice(0, -1)) : name === key);
  return Object.entries(value).flatMap(([name, inner]) => (fits(name) ? valuesAt(inner, rest) : []));
}

/** The off switches that are set in one parsed settings or hooks file, as dotted keys. */
export function switchedOff(host: HostName, settings: unknown): string[] {
  const isSet = ({ key, is, lists }: OffSetting): boolean =>
    valuesAt(settings, key).some((value) =>
      lists ? Array.isArray(value) && value.some((entry) => lists.test(String(entry))) : value === is,
    );
  return HOSTS[host].offSettings.filter(isSet).map(({ key }) => key.join('.'));
}
