// GitHub Copilot CLI. It has two payloads: its own, and for Claude-format hooks one with Claude Code's tool names.

import { digest } from '../digest.ts';
import type { Event } from '../event.ts';
import { isStop } from '../verdict/outcome.ts';
import { type Adapter, json, type Payload, SILENCE } from './adapter.ts';
import { kindOf } from './claude.ts';
import { badPayload, folder, optionalText, text } from './payload.ts';
import { actionOf, edit, glob, grep, patch, powershell, read, shell, type Tool, type Tools, write } from './tools.ts';

const bash: Tool = (input) => shell(input, input.mode === 'async' || input.detach === true);
const search = grep('paths', 'glob', (input) => input.output_mode === 'content');
const replace = edit('path', 'old_str', 'new_str');
const applyPatch = patch('input');

const TOOLS: Tools = {
  bash,
  powershell,
  view: read('path'),
  read: read('path'),
  create: write('path', 'file_text'),
  write: write('path', 'file_text'),
  edit: (input) => ('input' in input ? applyPatch(input) : replace(input)),
  apply_patch: applyPatch,
  grep: (input) => search({ paths: input.path, ...input }),
  rg: (input) => search({ paths: input.path, ...input }),
  glob: (input) => glob('paths')({ paths: input.path, ...input }),
};

/** A patch arrives as bare text, and earlier releases sent every input as JSON text. */
function inputOf(given: unknown): unknown {
  if (typeof given !== 'string') return given;
  if (!given.trimStart().startsWith('{')) return { input: given };
  try {
    return JSON.parse(given);
  } catch {
    throw badPayload("has a tool's input that is cut off or is not JSON");
  }
}

function ownKindOf(payload: Payload): Event['kind'] | undefined {
  if ('toolResult' in payload || ('toolName' in payload && 'error' in payload)) return 'after-tool';
  return 'source' in payload && !('toolName' in payload) ? 'session-start' : 'before-tool';
}

/** Copilot gives a call no id, but both of its payloads for one call have the same time and input. */
function callIdOf(timestamp: unknown, input: unknown): string | undefined {
  const time = new Date(timestamp as string | number).getTime();
  return Number.isNaN(time) ? undefined : `${time}-${digest(JSON.stringify(input ?? '')).slice(0, 12)}`;
}

const rawInputOf = (payload: Payload): unknown => payload.toolArgs ?? payload.tool_input;

export const copilot: Adapter = {
  name: 'copilot',
  toEvent(payload, env) {
    const claudeShaped = 'hook_event_name' in payload;
    const kind = claudeShaped ? kindOf(payload) : ownKindOf(payload);
    if (!kind) return undefined;
    const cwd = folder(optionalText(payload, 'cwd'));
    const sessionId = optionalText(payload, claudeShaped ? 'session_id' : 'sessionId') ?? '';
    const projectDir = env.COPILOT_PROJECT_DIR || cwd;
    const session = { host: 'copilot', sessionId, cwd, projectDir, env, unattended: false, holdsAsk: true };
    if (kind === 'session-start') return { ...session, kind, source: optionalText(payload, 'source') ?? 'new' };
    const tool = text(payload, claudeShaped ? 'tool_name' : 'toolName');
    const input = inputOf(rawInputOf(payload));
    const action = actionOf(TOOLS, tool.toLowerCase(), input);
    return { ...session, kind, tool, input, callId: callIdOf(payload.timestamp, input), action };
  },
  toAnswer({ verdict, message, rewrite }, payload) {
    if (verdict === 'pass' && rewrite === undefined) return SILENCE;
    const stops = isStop(verdict);
    const rewrites = rewrite !== undefined && verdict !== 'deny';
    return json({
      permissionDecision: stops ? verdict : undefined,
      permissionDecisionReason: stops ? message : undefined,
      additionalContext: verdict === 'note' ? message : undefined,
      modifiedArgs: rewrites ? { ...(inputOf(rawInputOf(payload)) as object), command: rewrite } : undefined,
    });
  },
};
