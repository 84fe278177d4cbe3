// Every decision but a plain pass, as JSON Lines. It holds no secrets and no file contents.
import * as v from 'valibot';
import type { ToolEvent } from './event.ts';
import { appendLine, blocksNewestFirst } from './log-file.ts';
import { maskSecrets } from './secrets.ts';
import { STRICTNESS, type Verdict } from './verdict/outcome.ts';

export const DECISION = v.object({
  version: v.literal(1),
  /** ISO 8601 */
  time: v.pipe(
    v.string(),
    v.check((time) => Date.parse(time) >= 0),
  ),
  /** What the host was told. */
  verdict: v.picklist(Object.keys(STRICTNESS) as Verdict[]),
  guard: v.string(),
  rule: v.string(),
  /** Why that differs from what the rule says: `observe`, `allow`, `unattended`, `bypass`, `break-glass`; or empty. */
  override: v.string(),
  project: v.string(),
  id: v.string(),
  host: v.string(),
  sessionId: v.string(),
  cwd: v.string(),
  repo: v.optional(v.string()),
  tool: v.string(),
  /** The command, or the path that a file tool was given. */
  call: v.string(),
  reason: v.string(),
  hard: v.boolean(),
  /** Names the exact call, for `parapet allow`. */
  fingerprint: v.string(),
  details: v.optional(v.record(v.string(), v.unknown())),
});

export type Decision = v.InferOutput<typeof DECISION>;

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
  const { time = new Date().toISOString(), verdict, guard, rule, override, project, id, ...rest } = decision;
  const masked = (key: string, value: unknown): unknown =>
    typeof value === 'string' && key !== 'fingerprint' ? maskSecrets(value) : value;
  appendLine(
    auditLogPath(state),
    JSON.stringify({ version: 1, time, verdict, guard, rule, override, project, id, ...rest }, masked),
    ROTATION,
  );
}

export function isRecorded(state: string, id: string): boolean {
  const [latest] = blocksNewestFirst(auditLogPath(state));
  return latest?.includes(`"id":"${id}"`) ?? false;
}
