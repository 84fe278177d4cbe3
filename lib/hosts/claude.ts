// Claude Code. HOST-CONTRACT.md says what it sends, and what it does with each answer.

import type { Event, Session } from '../event.ts';
import type { Outcome } from '../verdict/outcome.ts';
import { isStop } from '../verdict/outcome.ts';
import { type Adapter, type Answer, json, type Payload, SILENCE } from './adapter.ts';
import { folder, optionalText, text } from './payload.ts';
import { actionOf, edit, glob, grep, OTHER, powershell, read, shell, type Tools, write } from './tools.ts';

export const CLAUDE_TOOLS: Tools = {
  Bash: (input) => shell(input, input.run_in_background, input.timeout),
  Monitor: (input) => (input.command === undefined && input.ws ? OTHER : shell(input, true)),
  PowerShell: powershell,
  Read: read('file_path'),
  Grep: grep('path', 'glob', (input) => input.output_mode === 'content'),
  Glob: glob('path'),
  Write: write('file_path', 'content'),
  Edit: edit('file_path', 'old_string', 'new_string'),
  MultiEdit: edit('file_path', 'old_string', 'new_string'),
  NotebookEdit: (input) => ({ type: 'edit', path: text(input, 'notebook_path') }),
};

const KINDS = new Map<string, Event['kind']>([
  ['PreToolUse', 'before-tool'],
  ['PreSkillShellCommand', 'before-tool'],
  ['PostToolUse', 'after-tool'],
  ['PostToolUseFailure', 'after-tool'],
  ['SessionStart', 'session-start'],
]);

export const UNATTENDED_MODES: ReadonlySet<unknown> = new Set(['bypassPermissions', 'auto', 'dontAsk']);

/** What Claude Code's payloads have in common with those of the hosts that copied its hooks. */
export const sessionFields = (payload: Payload): Pick<Session, 'sessionId' | 'cwd' | 'transcriptPath'> => ({
  sessionId: optionalText(payload, 'session_id') ?? '',
  cwd: folder(optionalText(payload, 'cwd')),
  transcriptPath: optionalText(payload, 'transcript_path'),
});

export const kindOf = (payload: Payload): Event['kind'] | undefined => KINDS.get(text(payload, 'hook_event_name'));

export function claudeShapedEvent(kind: Event['kind'], session: Session, payload: Payload, tools: Tools): Event {
  if (kind === 'session-start') return { ...session, kind, source: optionalText(payload, 'source') ?? 'startup' };
  const [tool, input] = [text(payload, 'tool_name'), payload.tool_input];
  const callId = optionalText(payload, 'tool_use_id');
  return Object.assign(session, { kind, tool, input, callId, action: actionOf(tools, tool, input) });
}

/** `more` goes beside the decision. Keys without a value are left out, since Codex rejects any it does not know. */
export function claudeShapedAnswer(outcome: Outcome, hookEventName: unknown, input: unknown, more?: object): Answer {
  const { verdict, message, rewrite } = outcome;
  if (verdict === 'pass' && rewrite === undefined) return SILENCE;
  const stops = isStop(verdict);
  const note = verdict === 'note' ? message : undefined;
  return json({
    systemMessage: note,
    hookSpecificOutput: {
      hookEventName,
      permissionDecision: stops ? verdict : undefined,
      permissionDecisionReason: stops ? message : undefined,
      additionalContext: note,
      updatedInput:
        rewrite === undefined || verdict === 'deny' ? undefined : { ...(input as object), command: rewrite },
      ...more,
    },
  });
}

export const claude: Adapter = {
  name: 'claude',
  toEvent(payload, env) {
    const kind = kindOf(payload);
    if (!kind) return undefined;
    const { sessionId, cwd, transcriptPath } = sessionFields(payload);
    const session = {
      sessionId,
      cwd,
      transcriptPath,
      host: 'claude',
      projectDir: env.CLAUDE_PROJECT_DIR || cwd,
      env,
      unattended: UNATTENDED_MODES.has(payload.permission_mode) || env.CLAUDE_CODE_SESSION_ATTENDED === '0',
      holdsAsk: payload.hook_event_name !== 'PreSkillShellCommand',
      subagent: Boolean(payload.agent_id),
    };
    return claudeShapedEvent(kind, session, payload, CLAUDE_TOOLS);
  },
  toAnswer: (outcome, payload) => claudeShapedAnswer(outcome, payload.hook_event_name, payload.tool_input),
};
