// One call as each host would send it, and what each host would do with an answer. The shapes follow HOST-CONTRACT.md.

const SESSION = 'session-1';

const patchOf = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const prefixed = (mark, text) => text.trimEnd().replace(/^/gm, mark);
const addPatch = (path, content) => patchOf(`*** Add File: ${path}\n${prefixed('+', content)}`);
const editPatch = (path, from, to) =>
  patchOf(`*** Update File: ${path}\n@@\n${prefixed('-', from)}\n${prefixed('+', to)}`);

const EVENTS = { before: 'PreToolUse', after: 'PostToolUse', start: 'SessionStart' };

const claudeShaped =
  (more, names = EVENTS) =>
  (when, cwd, [tool_name, tool_input] = []) => ({
    session_id: SESSION,
    cwd,
    hook_event_name: names[when],
    ...(when === 'start' ? { source: 'startup' } : { tool_name, tool_input }),
    ...(typeof more === 'function' ? more(cwd) : more),
  });

const nested = ({ hookSpecificOutput: inner = {} }) => ({
  verdict: inner.permissionDecision,
  text: inner.permissionDecisionReason ?? inner.additionalContext,
  command: inner.updatedInput?.command,
});

const fileTools = (write, edit) => ({
  write: (file_path, content) => [write, { file_path, content }],
  edit: (file_path, old_string, new_string) => [edit, { file_path, old_string, new_string }],
});

const copilotTools = (bash, view, create, edit, grep) => ({
  shell: (command) => [bash, { command }],
  read: (path) => [view, { path }],
  write: (path, file_text) => [create, { path, file_text }],
  edit: (path, old_str, new_str) => [edit, { path, old_str, new_str }],
  search: (paths) => [grep, { pattern: '.', paths, output_mode: 'content' }],
});

const claude = {
  host: 'claude',
  holdsAsk: true,
  payload: claudeShaped({ permission_mode: 'default' }),
  shell: (command) => ['Bash', { command }],
  read: (file_path) => ['Read', { file_path }],
  ...fileTools('Write', 'Edit'),
  search: (path) => ['Grep', { pattern: '.', path, output_mode: 'content' }],
  heard: nested,
};

const copilot = {
  host: 'copilot',
  holdsAsk: true,
  payload: (when, cwd, [toolName, toolArgs] = []) => ({
    sessionId: SESSION,
    timestamp: 1799060693715,
    cwd,
    ...{ before: { toolName, toolArgs }, after: { toolName, toolArgs, toolResult: {} }, start: { source: 'new' } }[
      when
    ],
  }),
  ...copilotTools('bash', 'view', 'create', 'edit', 'grep'),
  heard: (answer) => ({
    verdict: answer.permissionDecision,
    text: answer.permissionDecisionReason ?? answer.additionalContext,
    command: answer.modifiedArgs?.command,
  }),
};

const bridged = {
  shell: (command) => ['bash', { command }],
  search: (path) => ['grep', { pattern: '.', path }],
  heard: ({ verdict, message, rewrite }) => ({ verdict, text: message, command: rewrite }),
};

export const SENDERS = {
  claude,
  codex: {
    host: 'codex',
    holdsAsk: false,
    payload: claudeShaped({ turn_id: 'turn-1' }),
    shell: claude.shell,
    write: (path, content) => ['apply_patch', { command: addPatch(path, content) }],
    edit: (path, from, to) => ['apply_patch', { command: editPatch(path, from, to) }],
    read: (path) => ['view_image', { path }],
    heard: nested,
  },
  gemini: {
    host: 'gemini',
    holdsAsk: false,
    payload: claudeShaped({}, { before: 'BeforeTool', after: 'AfterTool', start: 'SessionStart' }),
    shell: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    ...fileTools('write_file', 'replace'),
    search: (dir_path) => ['grep_search', { pattern: '.', dir_path }],
    heard: ({ decision, reason, hookSpecificOutput: inner }) => ({
      verdict: decision,
      text: reason ?? inner?.additionalContext,
      command: inner?.tool_input?.command,
    }),
  },
  copilot,
  'copilot, with patches': {
    ...copilot,
    write: (path, content) => ['apply_patch', addPatch(path, content)],
    edit: (path, from, to) => ['apply_patch', editPatch(path, from, to)],
  },
  'copilot, through the plugin': {
    ...copilot,
    env: { COPILOT_CLI: '1' },
    payload: claudeShaped({ timestamp: '2027-01-04T11:04:53.715Z' }),
    ...copilotTools('Bash', 'Read', 'Write', 'Edit', 'Grep'),
  },
  grok: {
    host: 'grok',
    holdsAsk: true,
    payload: (when, cwd, [toolName, toolInput] = []) => ({
      hookEventName: { before: 'pre_tool_use', after: 'post_tool_use', start: 'session_start' }[when],
      ...{ sessionId: SESSION, cwd, workspaceRoot: `${cwd}/`, permissionMode: 'default', toolName, toolInput },
    }),
    shell: (command) => ['run_terminal_command', { command }],
    read: (target_file) => ['read_file', { target_file }],
    ...fileTools('write', 'search_replace'),
    search: bridged.search,
    heard: nested,
  },
  pi: {
    ...bridged,
    host: 'pi',
    holdsAsk: true,
    payload: claudeShaped({ can_ask: true }),
    read: (path) => ['read', { path }],
    write: (path, content) => ['write', { path, content }],
    edit: (path, oldText, newText) => ['edit', { path, edits: [{ oldText, newText }] }],
  },
  opencode: {
    ...bridged,
    host: 'opencode',
    holdsAsk: false,
    payload: claudeShaped({}),
    read: (filePath) => ['read', { filePath }],
    write: (filePath, content) => ['write', { filePath, content }],
    edit: (filePath, oldString, newString) => ['edit', { filePath, oldString, newString }],
  },
  cursor: {
    ...claude,
    host: 'cursor',
    holdsAsk: false,
    payload: claudeShaped(
      (cwd) => ({ conversation_id: SESSION, cursor_version: '3', cwd: '', workspace_roots: [cwd] }),
      {
        before: 'preToolUse',
        after: 'postToolUse',
        start: 'sessionStart',
      },
    ),
    shell: (command) => ['Shell', { command }],
    heard: (answer) => ({
      verdict: answer.permission,
      text: answer.agent_message ?? answer.additional_context,
      command: answer.updated_input?.command,
    }),
  },
};

/** `verdict` is `deny`, `ask` or `runs`; `text` is what the model is told. */
export function heardBy(sender, answer) {
  const { verdict, text = '', command } = sender.heard(JSON.parse(answer.trim() || '{}'));
  return { verdict: verdict === 'deny' || verdict === 'ask' ? verdict : 'runs', text, command };
}
