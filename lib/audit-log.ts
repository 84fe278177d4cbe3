// Every decision but a plain pass, as JSON Lines. It holds no secrets and no file contents.
import type { ToolEvent } from './event.ts';
import { appendLine, blocksNewestFirst } from './log-file.ts';
import { maskSecrets } from './secrets.ts';
import type { Verdict } from './verdict/outcome.ts';

export interface Decision {
  version: 1;
  /** ISO 8601 */
  time: string;
  /** What the host was told. */
  verdict: Verdict;
  guard: string;
  rule: string;
  /** Why that differs from what the rule says: `observe`, `allow`, `unattended`, `bypass`, `break-glass`; or empty. */
  override: string;
  project: string;
  id: string;
  host: string;
  sessionId: string;
  cwd: string;
  repo: string | undefined;
  tool: string;
  /** The command, or the path that a file tool was given. */
  call: string;
  reason: string;
  hard: boolean;
  /** Names the exact call, for `parapet allow`. */
  fingerprint: string;
  details?: object | undefined;
}

const ROTATION = { maxBytes: 32 * 1024 * 1024, keep: 15 };
const MAX_CALL_CHARACTERS = 2000;
const DOCUMENT = /((?<!<)<<-?[ \t]*\\?["']?([\w.-]+)["']?[^\n]*\n)[\s\S]*?(?:^\t*\2\r?$|$(?![\s\S]))/gm;

export const auditLogPath = (state: string): string => `${state}/logs/audit.jsonl`;

/** Here-documents are left out, since they are mostly the content of files. */
export function callText({ action }: Pick<ToolEvent, 'action'>): string {
  if ('path' in action) return action.path;
  if ('paths' in action) return action.paths.join(' ');
  if (!('command' in action)) return '';
  return maskSecrets(action.command.slice(0, 4 * MAX_CALL_CHARACTERS).replace(DOCUMENT, '$1…\n$2')).slice(
    0,
    MAX_CALL_CHARACTERS,
  );
}

/** Readers lean on the order of the first keys. Throws if the log cannot be written. */
export function recordDecision(state: string, decision: Omit<Decision, 'version' | 'time'> & { time?: string }): void {
  const { time = new Date().toISOString(), verdict, guard, rule, override, project, ...rest } = decision;
  const masked = (key: string, value: unknown): unknown =>
    typeof value === 'string' && key !== 'fingerprint' ? maskSecrets(value) : value;
  appendLine(
    auditLogPath(state),
    JSON.stringify({ version: 1, time, verdict, guard, rule, override, project, ...rest }, masked),
    ROTATION,
  );
}

export function isRecorded(state: string, id: string): boolean {
  const [latest] = blocksNewestFirst(auditLogPath(state));
  return latest?.includes(`"id":"${id}"`) ?? false;
}
