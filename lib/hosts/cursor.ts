// Cursor, written from its documentation and never run. It takes silence for failure, and runs an asked call.

import type { Event } from '../event.ts';
import { isInside } from '../paths.ts';
import { isStop } from '../verdict/outcome.ts';
import { type Adapter, json } from './adapter.ts';
import { CLAUDE_TOOLS, claudeShapedEvent } from './claude.ts';
import { folder, optionalText, text, texts } from './payload.ts';
import { grep, shell, type Tools, workingFolder } from './tools.ts';

const search = grep('path', 'glob', (input) => (input.output_mode ?? 'content') === 'content');

const TOOLS: Tools = {
  ...CLAUDE_TOOLS,
  Shell: (input) => shell(input, input.is_background),
  Grep: (input) => search({ path: input.file_path, ...input }),
  Delete: (input) => ({ type: 'delete', path: text(input, 'file_path' in input ? 'file_path' : 'path') }),
};

const KINDS = new Map<string, Event['kind']>([
  ['pretooluse', 'before-tool'],
  ['posttooluse', 'after-tool'],
  ['posttoolusefailure', 'after-tool'],
  ['sessionstart', 'session-start'],
]);

export const cursor: Adapter = {
  name: 'cursor',
  toEvent(payload, env) {
    const kind = KINDS.get(text(payload, 'hook_event_name').toLowerCase());
    if (!kind) return undefined;
    const roots = texts(payload, 'workspace_roots');
    const base = folder(optionalText(payload, 'cwd') ?? roots[0]);
    const inShell = payload.tool_name === 'Shell';
    const cwd = inShell ? workingFolder(base, payload.tool_input, 'working_directory', 'cwd') : base;
    const projectDir = roots.find((root) => isInside(cwd, root)) ?? roots[0] ?? base;
    const sessionId = optionalText(payload, 'conversation_id') ?? '';
    const session = { host: 'cursor', sessionId, cwd, projectDir, env, unattended: true, holdsAsk: false };
    return claudeShapedEvent(kind, session, payload, TOOLS);
  },
  toAnswer({ verdict, message, rewrite }, payload) {
    const note = message || undefined;
    if (KINDS.get(text(payload, 'hook_event_name').toLowerCase()) !== 'before-tool') {
      return json({ additional_context: note });
    }
    const stops = isStop(verdict);
    return json({
      permission: stops ? 'deny' : 'allow',
      user_message: note,
      agent_message: note,
      updated_input: stops || !rewrite ? undefined : { ...(payload.tool_input as object), command: rewrite },
    });
  },
};
