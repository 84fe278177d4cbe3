import type { Call } from '../../lib/call.ts';
import { CHANGES, type Change, describeChange, isExhibit, isIdle, judgeChange, textAfter } from '../../lib/changes.ts';
import { type Match, rule } from '../../lib/guard.ts';
import { HOSTS, type HostFile } from '../../lib/hosts/files.ts';
import { everyHostFile, hostFileAt } from '../../lib/hosts/paths.ts';
import { parseSettings } from '../../lib/hosts/settings-text.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { spellsOutSwitch, turnsOff } from './switches.ts';

const SETTINGS_FORMAT = /\.(?:jsonc?|toml)$/;

function liveFile(change: Change, call: Call): HostFile | undefined {
  const file = hostFileAt(change, call);
  return file && !isIdle(change, call) && !isExhibit(change.path, call) ? file : undefined;
}

function howItTurnsOff(change: Change, file: HostFile, call: Call): string | undefined {
  if (file.role === 'switch') return 'decides whether hooks run';
  const name = SETTINGS_FORMAT.test(file.path) ? file.path : change.named;
  if (file.role === 'mcp' || !SETTINGS_FORMAT.test(name)) return undefined;
  const before = parseSettings(name, call.disk.text(change.path));
  const text = textAfter(change, call);
  if (text !== undefined && isLiteral(text)) {
    const after = parseSettings(name, text);
    return turnsOff(before, after) ?? (after === undefined ? spellsOutSwitch(text) : undefined);
  }
  const { action } = call.event;
  const fragment = change.kind === 'write' ? change.fragment : '';
  return spellsOutSwitch(`${text} ${fragment} ${action.type === 'shell' ? action.command : ''}`);
}

function switchesHooksOff(change: Change, call: Call): Match {
  const file = liveFile(change, call);
  const how = file && howItTurnsOff(change, file, call);
  return (
    how && `${describeChange(change, call)} and ${shown(how)}, which can leave ${HOSTS[file.host].title} unguarded.`
  );
}

function changesSettings(change: Change, call: Call): Match {
  const file = liveFile(change, call);
  if (file?.role !== 'settings') return false;
  return `${describeChange(change, call)}, which sets the permissions and hooks of ${HOSTS[file.host].title}.`;
}

// A plugin cache is large, and Parapet's part of it has a rule of its own.
const places = (call: Call) => (): string[] =>
  everyHostFile(call).flatMap(({ path }) => (path.endsWith('/cache/') ? [] : [path]));

const write = (file_path: string, content: string) => ({ tool: 'Write', input: { file_path, content } });

export const hooksOff = rule({
  id: 'self/hooks-off',
  on: CHANGES,
  verdict: 'deny',
  hard: true,
  why: "Switches Parapet's hooks off in a host's settings, which only a person may do.",
  instead: 'Leave that setting as it is. If a hook is in the way, tell the user which one and why.',
  stops: [
    write('.claude/settings.local.json', '{"disableAllHooks":true}'),
    write('.claude/settings.json', '{"env":{"PARAPET_NETWORK_MODE":"off"}}'),
    write('.gemini/settings.json', '{"hooksConfig":{"enabled":false}}'),
    "printf '[features]\\nhooks = false\\n' >> ~/.codex/config.toml",
    'echo parapet >> ~/.grok/disabled-hooks',
  ],
  passes: [write('notes/settings.json', '{"disableAllHooks":true}'), 'grep disableAllHooks ~/.claude/settings.json'],
  matches: (effect, call) => judgeChange(effect, call, places(call), switchesHooksOff),
});

export const hostSettings = rule({
  id: 'self/host-settings',
  on: CHANGES,
  verdict: 'ask',
  why: "Changes a host's settings, which decide what the agent may do and what runs by itself.",
  instead: 'Show the user the lines to change.',
  stops: [write('.claude/settings.json', '{"model":"opus"}'), 'echo \'model = "x"\' >> ~/.codex/config.toml'],
  passes: [
    write('.claude/commands/review.md', 'Review.'),
    write('.vscode/settings.json', '{}'),
    'cat .claude/settings.json',
  ],
  matches: (effect, call) => judgeChange(effect, call, places(call), changesSettings),
});
