import { consult, noteBook, type Reply } from './bridge.ts';

interface OpenCode {
  directory: string;
  client: { tui: { showToast(toast: { body: object }): Promise<unknown> } };
}

interface ToolCall {
  tool: string;
  sessionID: string;
  callID: string;
}

interface ToolResult {
  output?: string;
  /** In place of `output`, from an MCP server. */
  content?: object[];
}

export const Parapet = async ({ directory, client }: OpenCode): Promise<object> => {
  const notes = noteBook();
  const started = new Map<string, Promise<void>>();
  const commands = new Map<string, object>();

  const send = (name: string, call: Partial<ToolCall>, input?: object): Promise<Reply> =>
    consult('opencode', {
      hook_event_name: name,
      session_id: call.sessionID,
      cwd: directory,
      tool_name: call.tool,
      tool_use_id: call.callID,
      tool_input: input,
    });

  function tell(sessionID: string, reply: Reply): void {
    notes.add(sessionID, reply);
    // A headless run has no screen to show it on.
    if (reply.message) client.tui.showToast({ body: { message: reply.message, variant: 'warning' } }).catch(() => {});
  }

  // OpenCode announces a new session but not a resumed one, so the first message stands for both.
  async function start({ sessionID }: { sessionID: string }): Promise<void> {
    const begin = async (): Promise<void> => tell(sessionID, await send('SessionStart', { sessionID }));
    if (!started.has(sessionID)) started.set(sessionID, begin());
    await started.get(sessionID);
  }

  return {
    'chat.message': start,
    async 'tool.execute.before'(call: ToolCall, { args }: { args: { command?: string } }): Promise<void> {
      await start(call);
      const reply = await send('PreToolUse', call, args);
      if (reply.verdict === 'deny' || reply.verdict === 'ask') throw new Error(reply.message);
      if (call.tool === 'bash') commands.set(call.callID, { ...args });
      if (reply.rewrite) args.command = reply.rewrite;
      tell(call.sessionID, reply);
    },
    async 'tool.execute.after'(call: ToolCall, result?: ToolResult): Promise<void> {
      const input = commands.get(call.callID);
      commands.delete(call.callID);
      if (input) tell(call.sessionID, await send('PostToolUse', call, input));
      const text = result && notes.take(call.sessionID);
      if (text && result.content) result.content.push({ type: 'text', text });
      else if (text) result.output = `${result.output ?? ''}\n\n${text}`;
    },
  };
};
