import { consult, noteBook, type Reply } from './bridge.ts';

interface PiContext {
  cwd: string;
  hasUI: boolean;
  sessionManager: { getSessionId(): string };
  ui: { confirm(title: string, text: string): Promise<boolean>; notify(text: string, level: string): void };
}

interface PiEvent {
  toolName: string;
  toolCallId: string;
  input: { command?: string };
  content: object[];
  reason?: string;
}

interface Pi {
  on(name: string, handler: (event: PiEvent, context: PiContext) => Promise<object | undefined>): void;
}

export default function parapet(pi: Pi): void {
  const notes = noteBook();
  const originals = new Map<string, object>();

  const send = (name: string, event: PiEvent, context: PiContext): Promise<Reply> =>
    consult('pi', {
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      cwd: context.cwd,
      can_ask: context.hasUI,
      source: event.reason,
      tool_name: event.toolName,
      tool_use_id: event.toolCallId,
      tool_input: originals.get(event.toolCallId) ?? event.input,
    });

  function tell(reply: Reply, context: PiContext): undefined {
    notes.add(context.sessionManager.getSessionId(), reply);
    if (reply.message && context.hasUI) context.ui.notify(reply.message, 'warning');
  }

  pi.on('session_start', async (event, context) => tell(await send('SessionStart', event, context), context));

  pi.on('tool_call', async (event, context) => {
    const reply = await send('PreToolUse', event, context);
    const refused = reply.verdict === 'ask' && !(await context.ui.confirm('Parapet: run this?', reply.message));
    if (reply.verdict === 'deny' || refused) return { block: true, reason: reply.message };
    if (reply.rewrite) {
      originals.set(event.toolCallId, { ...event.input });
      event.input.command = reply.rewrite;
    }
    return reply.verdict === 'note' ? tell(reply, context) : undefined;
  });

  pi.on('tool_result', async (event, context) => {
    if (event.toolName === 'bash') tell(await send('PostToolUse', event, context), context);
    originals.delete(event.toolCallId);
    const text = notes.take(context.sessionManager.getSessionId());
    return text ? { content: [...event.content, { type: 'text', text }] } : undefined;
  });
}
