// Codex silently skips a hook until its config.toml holds a hash of the hook's definition, under the hook's position.
import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import { digest } from '../digest.ts';
import { hostFolder } from '../hosts/files.ts';
import type { Draft, Where } from './draft.ts';
import { launcherOf, wiringFile } from './entries.ts';
import { type Handler, handlersIn } from './hooks.ts';

const ANSWER_MS = 20_000;
const MARK = '# Trusted by `parapet install`';

const snake = (event: string): string => event.replace(/\B[A-Z]/g, '_$&').toLowerCase();

const sorted = (_key: string, value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export function trustHash(event: string, entry: unknown): string {
  const { hooks, ...rest } = entry as { hooks: object[] };
  const identity = { event_name: snake(event), ...rest, hooks: hooks.map((hook) => ({ async: false, ...hook })) };
  return `sha256:${digest(JSON.stringify(identity, sorted))}`;
}

export const trustKey = (file: string, event: string, position: number[]): string =>
  [file, snake(event), ...position].join(':');

const headerOf = (key: string): string => `[hooks.state.${JSON.stringify(key)}]`;

/** Drops a table: its header and its keys, but no comment of the user's. */
function withoutTable(text: string, key: string): string {
  const lines = text.split(/(?<=\n)/);
  const start = lines.findIndex((line) => line.trim().startsWith(headerOf(key)));
  if (start < 0) return text;
  const next = lines.findIndex((line, index) => index > start && line.trim().startsWith('['));
  const body = lines.slice(start + 1, next < 0 ? undefined : next);
  const kept = body.filter((line) => !/^\s*(?:trusted_hash|enabled)\s*=/.test(line));
  const [before, after] = [lines.slice(0, start).join(''), [...kept, ...lines.slice(start + 1 + body.length)].join('')];
  // The table came with one line break before it.
  const joined = after === '' || /\n\r?\n$|^\r?\n$/.test(before) ? before.replace(/\r?\n$/, '') : before;
  return joined + after;
}

function withTable(text: string, key: string, hash: string): string {
  const table = `\n${headerOf(key)} ${MARK}\ntrusted_hash = "${hash}"\n`;
  return text + (text.includes('\r\n') ? table.replaceAll('\n', '\r\n') : table);
}

function statesIn(text: string): Record<string, unknown> {
  try {
    const { hooks } = parse(text.replace(/^\uFEFF/, '')) as { hooks?: { state?: Record<string, unknown> } };
    return JSON.parse(JSON.stringify(hooks?.state ?? {}));
  } catch (error) {
    throw new Error(`line ${(error as { line?: number }).line} is not valid TOML, or defines hooks.state inline`);
  }
}

/** Codex resolves the links in CODEX_HOME, and not those in HOME. */
function fileAsCodexNamesIt({ home, env }: Where): string {
  if (!env.CODEX_HOME) return resolve(env.HOME || home, '.codex/hooks.json');
  return resolve(existsSync(env.CODEX_HOME) ? realpathSync(env.CODEX_HOME) : env.CODEX_HOME, 'hooks.json');
}

/** Runs an edit of the hooks file, and brings the recorded trust into step with it. */
export function keepingTrust(draft: Draft, editHooks: () => void): void {
  const file = wiringFile('codex', draft.where);
  const config = `${hostFolder('codex', draft.where.home, draft.where.env)}/config.toml`;
  const named = fileAsCodexNamesIt(draft.where);
  const keyOf = ({ event, position }: Handler): string => trustKey(named, event, position);
  const own = (handlers: Handler[]): Handler[] => handlers.filter(({ launcher }) => launcher);
  const others = (handlers: Handler[]): string[] => handlers.filter(({ launcher }) => !launcher).map(keyOf);
  const before = handlersIn(draft, file);
  editHooks();
  const after = handlersIn(draft, file);
  if (own(before).length + own(after).length === 0) return;
  draft.edit(config, (given) => {
    const states = statesIn(given ?? '');
    const trusted = (handler: Handler): boolean =>
      isDeepStrictEqual(states[keyOf(handler)], { trusted_hash: trustHash(handler.event, handler.entry) });
    if (isDeepStrictEqual(before, after) && own(after).every(trusted)) return given;
    let text = own(before)
      .map(keyOf)
      .reduceRight(withoutTable, given ?? '');
    // The user's later hooks move up when Parapet's go, and their trust has to move with them.
    for (const [index, key] of others(before).entries()) {
      const moved = others(after)[index] ?? key;
      if (moved !== key) text = withoutTable(text, moved).replace(headerOf(key), () => headerOf(moved));
    }
    for (const handler of own(after)) {
      text = withTable(withoutTable(text, keyOf(handler)), keyOf(handler), trustHash(handler.event, handler.entry));
    }
    statesIn(text);
    const wasBlank = JSON.stringify([config, 'file']);
    if (given === '') draft.ledger.wasEmpty[wasBlank] = '';
    if (text !== '') return text;
    const was = draft.ledger.wasEmpty[wasBlank];
    delete draft.ledger.wasEmpty[wasBlank];
    return was;
  });
}

export interface ListedHook {
  eventName: string;
  command?: string;
  pluginId: string | null;
  enabled: boolean;
  trustStatus: string;
}

/** Parapet's hooks as Codex itself sees them, or nothing if Codex cannot be asked. */
export async function listedByCodex({ project, env }: Where): Promise<ListedHook[] | undefined> {
  // The timer of spawn's own `timeout` would keep this process alive if Codex cannot be started.
  const signal = AbortSignal.timeout(ANSWER_MS);
  const child = spawn('codex', ['app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'], signal });
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'parapet', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [project] } },
  ];
  child.on('error', () => {});
  child.stdin.on('error', () => {}).write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  try {
    for await (const line of createInterface(child.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id !== 2) continue;
      const hooks: ListedHook[] = result.data[0].hooks;
      return hooks.filter((hook) => launcherOf(hook) || hook.pluginId?.startsWith('parapet@'));
    }
  } catch {
    // A release that speaks otherwise.
  } finally {
    child.stdin.end();
  }
  return undefined;
}
