import type { Environment } from '../event.ts';
import { shown } from '../text.ts';
import type { Adapter, Payload } from './adapter.ts';
import { opencode, pi } from './bridged.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { copilot } from './copilot.ts';
import { cursor } from './cursor.ts';
import { HOST_NAMES, type HostName, isHostName } from './files.ts';
import { gemini } from './gemini.ts';
import { grok } from './grok.ts';

const ADAPTERS: Readonly<Record<HostName, (env: Environment) => Adapter>> = {
  claude: () => claude,
  codex: () => codex,
  gemini,
  copilot: () => copilot,
  grok,
  pi: () => pi,
  opencode: () => opencode,
  cursor: () => cursor,
};

const CODEX_TRANSCRIPT = /\/rollout-[^/]*\.jsonl$/;

/** Other hosts also start hooks that were written for Claude Code, and Grok starts Cursor's, with their own payloads. */
function senderOf(named: HostName, payload: Payload, env: Environment): HostName {
  if (named !== 'claude' && named !== 'cursor') return named;
  if ('hookEventName' in payload) return 'grok';
  if (named === 'cursor' || 'cursor_version' in payload) return 'cursor';
  if ('prompt_id' in payload) return 'claude';
  if ('turn_id' in payload || CODEX_TRANSCRIPT.test(String(payload.transcript_path))) return 'codex';
  if (payload.hook_event_name === 'BeforeTool' || payload.hook_event_name === 'AfterTool') return 'gemini';
  if ('toolName' in payload) return 'copilot';
  // A variable alone proves nothing: one agent can start another.
  if ('timestamp' in payload && env.GEMINI_SESSION_ID && env.GEMINI_SESSION_ID === payload.session_id) return 'gemini';
  return 'timestamp' in payload && env.COPILOT_CLI ? 'copilot' : 'claude';
}

export function adapterFor(hostName: string, payload: Payload, env: Environment): Adapter {
  if (isHostName(hostName)) return ADAPTERS[senderOf(hostName, payload, env)](env);
  throw new Error(`"${shown(hostName)}" is not a host. The hosts are ${HOST_NAMES.join(', ')}.`);
}
