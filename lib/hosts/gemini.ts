// Gemini CLI. An ask hangs a headless run, and nothing says whether a run is headless, so it is never asked.

import type { Environment, Event } from '../event.ts';
import { isStop } from '../verdict/outcome.ts';
import { type Adapter, json, SILENCE } from './adapter.ts';
import { claudeShapedEvent, sessionFields } from './claude.ts';
import { optionalText, text, texts } from './payload.ts';
import { postponeNote, withPostponed } from './sessions.ts';
import { edit, glob, grep, list, read, shell, splitPattern, type Tools, workingFolder, write } from './tools.ts';

const search = grep('dir_path', 'include_pattern', (input) => input.names_only !== true);

const TOOLS: Tools = {
  run_shell_command: (input) => shell(input, input.is_background),
  read_file: read('file_path'),
  read_many_files(input) {
    const wanted = texts(input, 'include');
    const patterns = wanted.filter((path) => /[*?{]/.test(path)).map((pattern) => splitPattern(pattern, '.'));
    if (patterns.length === 0) return { type: 'read', paths: wanted };
    const paths = [...wanted.filter((path) => !/[*?{]/.test(path)), ...patterns.map(({ path }) => path)];
    const globs = patterns.map((pattern) => pattern.glob);
    // Beside a plain path, one filter for the whole search would hide that path.
    const filter = globs.length > 1 ? `{${globs.join(',')}}` : globs[0];
    return { type: 'search', paths, glob: patterns.length === wanted.length ? filter : undefined, showsContent: true };
  },
  write_file: write('file_path', 'content'),
  replace: edit('file_path', 'old_string', 'new_string', 'allow_multiple'),
  grep_search: search,
  search_file_content: search,
  glob: glob('dir_path'),
  list_directory: list('dir_path'),
};

const KINDS = new Map<string, Event['kind']>([
  ['BeforeTool', 'before-tool'],
  ['AfterTool', 'after-tool'],
  ['SessionStart', 'session-start'],
]);

export const gemini = (env: Environment): Adapter => ({
  name: 'gemini',
  toEvent(payload) {
    const kind = KINDS.get(text(payload, 'hook_event_name'));
    if (!kind) return undefined;
    const fields = sessionFields(payload);
    const inShell = payload.tool_name === 'run_shell_command';
    const cwd = inShell ? workingFolder(fields.cwd, payload.tool_input, 'dir_path') : fields.cwd;
    const session = { ...fields, cwd, host: 'gemini', projectDir: fields.cwd, env, unattended: true, holdsAsk: false };
    return claudeShapedEvent(kind, session, payload, TOOLS);
  },
  toAnswer(outcome, payload) {
    if (isStop(outcome.verdict)) {
      return json({ decision: 'deny', reason: outcome.message });
    }
    const hookEventName = payload.hook_event_name;
    const sessionId = optionalText(payload, 'session_id') ?? '';
    const systemMessage = outcome.message || undefined;
    if (hookEventName === 'BeforeTool') {
      // Advice given before a tool never reaches the model, so it goes with the result.
      if (systemMessage) postponeNote(env, sessionId, systemMessage);
      const rewritten = outcome.rewrite && { hookEventName, tool_input: { command: outcome.rewrite } };
      return systemMessage || rewritten ? json({ systemMessage, hookSpecificOutput: rewritten }) : SILENCE;
    }
    const additionalContext = withPostponed(env, sessionId, outcome).message;
    return additionalContext
      ? json({ systemMessage, hookSpecificOutput: { hookEventName, additionalContext } })
      : SILENCE;
  },
});
