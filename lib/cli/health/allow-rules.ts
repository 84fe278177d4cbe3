// Settings of a host that let through, unasked, more than their author is likely to have meant.
import { attempt } from '../../attempt.ts';
import { at } from '../../fields.ts';
import { readText } from '../../files.ts';
import { type HostName, hostFiles } from '../../hosts/files.ts';
import { parseSettings } from '../../hosts/settings-text.ts';
import { maskSecrets } from '../../secrets.ts';
import type { Where } from '../../wiring/index.ts';

export interface RiskyRule {
  file: string;
  /** As written, so it may hold a secret. */
  rule: string;
  /** Follows the rule in a sentence. */
  risk: string;
}

const ALLOW_LISTS = ['permissions.allow', 'permission.allow', 'tools.allowed'];
const SHELL_TOOLS = ['Bash', 'Shell', 'ShellTool', 'run_shell_command', 'PowerShell'];

/** Risky when any arguments may follow. */
const PREFIXES: [RegExp, string][] = [
  [/^$/, 'allows every command'],
  [
    /^(?:(?:ba|z|da|fi)?sh|python[\d.]*|node|deno|bun|ruby|perl|php|osascript)(?: -[ce])?$|^(?:eval|exec|env|xargs|find|source|timeout|nohup)$/,
    'allows any code to run',
  ],
  [/^(?:npx|bunx|uvx|uv run|pipx run|npm exec|(?:pnpm|yarn) dlx|npm|pnpm|yarn|uv)$/, 'allows any package to run'],
  [/^(?:sudo|doas|su|docker|docker run)$/, 'allows anything as root'],
  [/^(?:curl|wget|nc|ssh|scp|rsync)$/, 'allows sending files anywhere'],
  [/^(?:rm(?: -\w+)?|dd|chmod|chown)$/, 'allows changing or deleting any file'],
  [/^(?:git|gh|gh api|aws|gcloud|az|kubectl|terraform)$/, 'allows every subcommand, destructive ones too'],
];

const SWITCHES: [key: string, value: unknown, risk: string][] = [
  ['permissions.defaultMode', 'bypassPermissions', 'turns every permission prompt off'],
  ['enableAllProjectMcpServers', true, "starts any repository's MCP servers unasked"],
  ['sandbox_mode', 'danger-full-access', "turns the host's sandbox off"],
  ['permission.bash', 'allow', 'allows every command'],
];

export function riskOf(rule: string): string | undefined {
  if (maskSecrets(rule) !== rule) return 'holds a secret';
  const [, tool = '', pattern] = /^(\w+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (SHELL_TOOLS.includes(tool)) {
    // A rule for Bash is exact unless it ends in a star; the other tools' rules are prefixes.
    if (tool === 'Bash' && pattern !== undefined && !pattern.endsWith('*')) return undefined;
    const prefix = (pattern ?? '').replace(/:?\*$/, '').trim();
    return PREFIXES.find(([fits]) => fits.test(prefix.replace(/^\/\S*\//, '')))?.[1];
  }
  const reachesAll = /^(?:~|\/|\/\/(?:Users|home)\/[^/]+)\/\*\*$/.test(pattern ?? '');
  if (/^(?:Read|Edit|Write)$/.test(tool) && reachesAll) return 'covers your whole home folder';
  return undefined;
}

export function riskyRules(host: HostName, where: Where): RiskyRule[] {
  const files = hostFiles(host, where, where.env).filter(({ role }) => role === 'settings');
  return [...new Set(files.map(({ path }) => path))].flatMap((file) => {
    // The check of the host's wiring reports a file that cannot be read.
    const settings = attempt(() => parseSettings(file, readText(file)));
    const allowed = ALLOW_LISTS.flatMap((key) => at(settings, ...key.split('.'))).filter(
      (rule) => typeof rule === 'string',
    );
    const set = SWITCHES.filter(([key, value]) => at(settings, ...key.split('.')) === value);
    return [
      ...allowed.flatMap((rule) => [riskOf(rule) ?? []].flat().map((risk) => ({ file, rule, risk }))),
      ...set.map(([key, value, risk]) => ({ file, rule: `${key} = ${value}`, risk })),
    ];
  });
}
