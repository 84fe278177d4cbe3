// Grok Build. It delivers nothing at session start, and runs an asked call when its approvals are off.
import type { Environment, Event } from '../event.ts';
import { pastLimit } from '../limits.ts';
import { type Adapter, SILENCE } from './adapter.ts';
import { claudeShapedAnswer, UNATTENDED_MODES } from './claude.ts';
import { folder, optionalText, text } from './payload.ts';
import { postponeNote, withPostponed } from './sessions.ts';
import { actionOf, edit, grep, list, read, shell, type Tools, write } from './tools.ts';

const TOOLS: Tools = {
  run_terminal_command: (input) => shell(input, input.background, input.timeout),
  monitor: (input) => shell(input, true),
  read_file: read('target_file'),
  write: write('file_path', 'content'),
  search_replace: edit('file_path', 'old_string', 'new_string'),
  grep: grep('path', 'glob'),
  list_dir: list('target_directory'),
};

const EVENTS = new Map<unknown, [kind: Event['kind'], answerName: string]>([
  ['pre_tool_use', ['before-tool', 'PreToolUse']],
  ['post_tool_use', ['after-tool', 'PostToolUse']],
  ['post_tool_use_failure', ['after-tool', 'PostToolUseFailure']],
  ['session_start', ['session-start', 'SessionStart']],
]);

// Grok cuts a deny's reason here, and drops any advice that comes with it.
const MAX_REASON = 256;

/** Keeps the ids at the end. */
function shortened(reason: string): string {
  const end = `… (the rest comes with the next result) ${/\[[^[\]]{1,100}\]$/.exec(reason)?.[0] ?? ''}`;
  return reason.slice(0, MAX_REASON - end.length).replace(/\S{1,40}$/, '') + end;
}

export const grok = (env: Environment): Adapter => ({
  name: 'grok',
  toEvent(payload) {
    const [kind] = EVENTS.get(text(payload, 'hookEventName')) ?? [];
    if (!kind) return undefined;
    const cwd = folder(optionalText(payload, 'cwd'));
    const unattended = UNATTENDED_MODES.has(payload.permissionMode);
    const sessionId = optionalText(payload, 'sessionId') ?? '';
    const projectDir = optionalText(payload, 'workspaceRoot') ?? cwd;
    const session = { host: 'grok', sessionId, cwd, projectDir, env, unattended, holdsAsk: !unattended };
    if (kind === 'session-start') return { ...session, kind, source: optionalText(payload, 'source') ?? 'new' };
    if (payload.toolInputTruncated) {
      if (kind === 'after-tool') return undefined;
      throw pastLimit("Grok cut off this call's input, as it does past 128 KiB");
    }
    const [tool, input] = [text(payload, 'toolName'), payload.toolInput];
    const callId = optionalText(payload, 'toolUseId');
    return { ...session, kind, tool, input, callId, action: actionOf(TOOLS, tool, input) };
  },
  toAnswer(outcome, payload) {
    const [kind, name] = EVENTS.get(payload.hookEventName) ?? [];
    const sessionId = optionalText(payload, 'sessionId') ?? '';
    if (outcome.verdict === 'deny' && outcome.message.length > MAX_REASON) {
      postponeNote(env, sessionId, `An earlier call was denied. In full: ${outcome.message}`);
      return claudeShapedAnswer({ ...outcome, message: shortened(outcome.message) }, name, payload.toolInput);
    }
    if (kind !== 'session-start') {
      return claudeShapedAnswer(withPostponed(env, sessionId, outcome), name, payload.toolInput);
    }
    if (outcome.message) postponeNote(env, sessionId, outcome.message);
    return SILENCE;
  },
});
