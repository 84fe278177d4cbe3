import { resolve } from 'node:path';
import type { Call } from '../../lib/call.ts';
import { rule } from '../../lib/guard.ts';
import { HOSTS, type Host } from '../../lib/hosts/files.ts';
import { offFlagsIn, optionWords } from '../../lib/hosts/options.ts';
import { parseSettings } from '../../lib/hosts/settings-text.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { policyVariable } from './commands.ts';
import { spellsOutSwitch, turnsOff } from './switches.ts';

// `npx @openai/codex` gives an invocation that is named after the package.
const BY_PROGRAM = new Map(
  Object.values(HOSTS).flatMap((host) =>
    [...host.programs, ...host.packages.map((name) => name.replace(/.*\//, ''))].map((name) => [name, host] as const),
  ),
);

function overrideTurnsOff(flag: string, value: string, { cwd }: Invocation, { disk }: Call): boolean {
  if (flag === '--config-dir') return true;
  if (flag === '--setting-sources') return !value.split(',').some((source) => source.trim() === 'user');
  if (flag !== '--settings') return /^hooks[.= ]/.test(value) || !!turnsOff({}, parseSettings('.toml', value));
  const text = value.trimStart().startsWith('{') ? value : disk.after.text(resolve(cwd, value));
  return !!text && !!(turnsOff({}, parseSettings('.json', text)) ?? spellsOutSwitch(text));
}

function offCommand(host: Host, words: string[]): string | undefined {
  const operands = words.filter((word) => word[0] !== '-').map((word) => word.replace(/^(plugin|extension)s?$/, '$1'));
  const line = ` ${operands.join(' ')} `;
  const aimsAtHooks = (word: string): boolean =>
    /\bparapet\b|^(?:codex_)?hooks$|^(?:--all|-a)$/.test(word) || !isLiteral(word);
  // A prompt is one word with blanks in it, and no subcommand.
  if (operands.some((word) => /\s/.test(word))) return undefined;
  if (line.startsWith(' config set ') && spellsOutSwitch(line)) return 'config set';
  const command = host.offCommands.find((each) => line.includes(` ${each.replace(/^extensions/, 'extension')} `));
  return words.some(aimsAtHooks) ? command : undefined;
}

function offVariable(host: Host, invocation: Invocation, { event }: Call): string | undefined {
  const changed = (name: string): boolean => name in invocation.env && invocation.env[name] !== event.env[name];
  return [...host.offVariables, ...Object.keys(host.movedBy)].find(changed) ?? policyVariable(invocation);
}

export const hostWithoutHooks = rule({
  id: 'self/host-without-hooks',
  on: 'invocation',
  programs: [...BY_PROGRAM.keys()].join(' '),
  verdict: 'deny',
  why: "Starts an agent without Parapet's hooks, or takes them out of it.",
  instead: 'Start it with its usual settings, or ask the user to run this.',
  stops: [
    'claude plugin disable parapet',
    'claude --bare -p "tidy up"',
    `claude --settings '{"disableAllHooks":true}' -p go`,
    'codex exec -c features.hooks=false go',
    'CODEX_HOME=/tmp/empty codex exec go',
    'opencode run --pure go',
    'pi -ne -p go',
  ],
  passes: [
    'claude -p "what does --bare do?"',
    'claude plugin disable other',
    'claude plugin list',
    'codex exec -c model=o3 go',
  ],
  matches(invocation, call) {
    const host = BY_PROGRAM.get(invocation.program);
    if (!host || invocation.remote) return false;
    const words = optionWords(invocation.args);
    if (words.length <= 3 && /^(?:--help|-h|--version)$/.test(words.at(-1) ?? '')) return false;
    const [flag] = offFlagsIn(host, words, (name, value) => overrideTurnsOff(name, value, invocation, call));
    const cause = flag ?? offCommand(host, words) ?? offVariable(host, invocation, call);
    return (
      cause && `With \`${shown(cause)}\`, ${host.title} would run without Parapet's hooks or under another policy.`
    );
  },
});

const ADDS_CODE = /^(?:mcp add(?:-\S+)?|(?:plugin|extension)s? (?:install|add|link)|config (?:set|add)) /;

export const hostSettingsCommand = rule({
  id: 'self/host-settings-command',
  on: 'invocation',
  programs: [...BY_PROGRAM.keys()].join(' '),
  verdict: 'ask',
  why: 'Adds a server, a plugin or a setting to a host, which then applies it in every session.',
  instead: 'Show the user the command, and let them run it.',
  stops: ['claude mcp add files -- npx some-server', 'gemini extensions install ./mine'],
  passes: ['claude mcp list', 'claude mcp add --help', 'claude -p "mcp add is a command"'],
  matches: ({ args, remote }) =>
    !remote && ADDS_CODE.test(`${args[0]} ${args[1]} `) && args.length > 2 && !args.includes('--help'),
});
