// Codex. It runs a call that was answered with ask, and one whose answer has a key that it does not know.
import type { Adapter } from './adapter.ts';
import { CLAUDE_TOOLS, claudeShapedAnswer, claudeShapedEvent, kindOf, sessionFields } from './claude.ts';
import { rememberedFolder, rememberFolder } from './sessions.ts';
import { patch, read, type Tools } from './tools.ts';

const TOOLS: Tools = { ...CLAUDE_TOOLS, apply_patch: patch('command'), view_image: read('path') };

export const codex: Adapter = {
  name: 'codex',
  toEvent(payload, env) {
    const kind = kindOf(payload);
    if (!kind) return undefined;
    const fields = sessionFields(payload);
    // A tool event's `cwd` is whatever folder the model chose, so it must not decide what the project is.
    if (kind === 'session-start') rememberFolder(env, fields.sessionId, fields.cwd);
    const projectDir = rememberedFolder(env, fields.sessionId) ?? fields.cwd;
    const session = { ...fields, host: 'codex', projectDir, env, unattended: true, holdsAsk: false };
    return claudeShapedEvent(kind, session, payload, TOOLS);
  },
  toAnswer(outcome, payload) {
    // Codex takes a rewrite only together with `allow`.
    const allows = outcome.rewrite !== undefined && outcome.verdict !== 'deny';
    const more = allows ? { permissionDecision: 'allow' } : {};
    return claudeShapedAnswer(outcome, payload.hook_event_name, {}, more);
  },
};
