// The user's own deny and ask rules in the host, held against a command before the sandbox's rewrite hides it.
import type { Call } from '../call.ts';
import { type HostName, hostFiles, hostFolder, isHostName } from '../hosts/files.ts';
import { matchesPath } from '../path-patterns.ts';
import { messageOf, shown } from '../text.ts';
import * as formats from './host-rule-formats.ts';

type HostRule = formats.HostRule;
type Source = [file: string, format: formats.Format];

const MANAGED_FOLDERS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode'];

function sourcesOf(host: HostName, { places, event, disk }: Call): Source[] {
  const settings = (owner: HostName, format: formats.Format): Source[] =>
    [places.project, disk.resolve(event.projectDir)]
      .flatMap((project) => hostFiles(owner, { home: places.home, project }, event.env))
      .flatMap(({ path, role }): Source[] => (role === 'settings' ? [[path, format]] : []));
  const inFolders = (folders: string[], suffix: string, format: formats.Format): Source[] =>
    folders.flatMap((folder) =>
      disk.namesIn(folder).flatMap((name): Source[] => (name.endsWith(suffix) ? [[`${folder}/${name}`, format]] : [])),
    );
  const named = (name: string): string[] =>
    [hostFolder(host, places.home, event.env), `${places.project}/.${host}`].map((folder) => `${folder}/${name}`);
  switch (host) {
    case 'claude': {
      const dropIns = MANAGED_FOLDERS.map((folder) => `${folder}/managed-settings.d`);
      return [...settings(host, formats.claudeSettings), ...inFolders(dropIns, '.json', formats.claudeSettings)];
    }
    case 'grok':
      return [...settings(host, formats.grokConfig), ...settings('claude', formats.claudeSettings)];
    case 'cursor':
      return [...named('cli-config.json'), ...named('cli.json')].map((file) => [file, formats.claudeSettings]);
    case 'gemini': {
      const [user = '', project = ''] = named('policies');
      const tiers = [project, user, '/etc/gemini-cli/policies'].flatMap((folder, tier) =>
        inFolders([folder], '.toml', formats.geminiPolicy(tier)),
      );
      return [...settings(host, formats.geminiSettings), ...tiers];
    }
    case 'codex':
      return inFolders([...named('rules'), '/etc/codex/rules'], '.rules', formats.codexRules);
    case 'opencode':
      return settings(host, formats.openCodeConfig);
    default:
      return [];
  }
}

/** The deciding rule first. */
function rulesOf(host: HostName, call: Call): HostRule[] {
  const rules = [...new Map(sourcesOf(host, call))].flatMap(([file, format]) => {
    const text = call.disk.text(file);
    try {
      return text === undefined ? [] : format(text, file);
    } catch (error) {
      throw new Error(`your rules in ${shown(file)} cannot be read: ${shown(messageOf(error))}`);
    }
  });
  return rules.reverse().sort((a, b) => (a.rank === b.rank ? 0 : b.rank - a.rank));
}

/** Each command in the line, as written and as it would run. A host does not look into script files. */
function spellingsOf(command: string, { invocations, unknowns }: Call): Set<string> {
  const spellings = invocations
    .filter(({ script }) => script === undefined)
    .flatMap(({ path, program, args, site }) => [site.text, [path, ...args].join(' '), [program, ...args].join(' ')]);
  return new Set([command, ...spellings].map((spelling) => unknowns.show(spelling).trim()));
}

function coversFiles({ reads, changes }: HostRule, { effects, places }: Call): boolean {
  const [read, changed] = [reads ? [reads] : [], changes ? [changes] : []];
  return effects.some((effect) => {
    if (effect.kind !== 'read' && effect.kind !== 'write' && effect.kind !== 'delete') return false;
    if (effect.remote || (effect.kind === 'read' && (effect.use === 'list' || effect.use === 'load'))) return false;
    return [effect.path, effect.named].some((path) =>
      matchesPath(effect.kind === 'read' ? read : changed, path, places),
    );
  });
}

/** The strictest of the user's rules that applies to the command. */
export function hostRuleFor(command: string, call: Call): HostRule | undefined {
  const rules = isHostName(call.event.host) ? rulesOf(call.event.host, call) : [];
  if (rules.length === 0) return undefined;
  const applying = [
    ...[...spellingsOf(command, call)].flatMap((spelling) => rules.find((rule) => rule.command?.(spelling)) ?? []),
    ...rules.filter((rule) => (rule.reads || rule.changes) && coversFiles(rule, call)),
  ];
  return applying.find(({ verdict }) => verdict === 'deny') ?? applying.find(({ verdict }) => verdict === 'ask');
}
