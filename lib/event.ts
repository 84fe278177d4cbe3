// What a host tells Parapet, in words that belong to no host.

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Session {
  host: string;
  sessionId: string;
  /** The folder that the call works in. */
  cwd: string;
  /** The folder that the session was started in. */
  projectDir: string;
  /** The caller's environment. Never use `process.env` to judge: the engine serves many callers. */
  env: Environment;
  transcriptPath?: string | undefined;
  /** Nobody should be interrupted. */
  unattended: boolean;
  /** The host keeps an asked call from running until a person approves it. */
  holdsAsk: boolean;
  /** The call is a subagent's, whose background work may be ended when it answers. */
  subagent?: boolean;
}

export interface TextEdit {
  from: string;
  to: string;
  everywhere?: boolean;
}

export interface ShellAction {
  type: 'shell';
  command: string;
  background?: boolean;
  timeoutMs?: number | undefined;
}

/** What a tool is about to do. Paths are as the host gave them: relative and `~` forms are resolved later. */
export type Action =
  | ShellAction
  | { type: 'powershell'; command: string }
  | { type: 'read'; paths: string[] }
  | { type: 'search'; paths: string[]; glob?: string | undefined; showsContent: boolean }
  | { type: 'write'; path: string; content: string }
  | { type: 'edit'; path: string; edits?: TextEdit[] }
  | { type: 'delete'; path: string }
  | { type: 'patch'; text: string }
  | { type: 'other' };

export interface ToolEvent extends Session {
  kind: 'before-tool' | 'after-tool';
  /** The host's name for the tool, and the input as it sent it. */
  tool: string;
  input: unknown;
  callId?: string | undefined;
  action: Action;
}

export interface StartEvent extends Session {
  kind: 'session-start';
  source: string;
}

export type Event = ToolEvent | StartEvent;
