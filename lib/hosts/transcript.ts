// Claude Code's own record of each session, and the tool calls in it.
import { readdirSync } from 'node:fs';
import type { Environment } from '../event.ts';
import { statOf } from '../files.ts';
import { blocksNewestFirst, recordsIn } from '../log-file.ts';
import { hostFolder } from './files.ts';

export interface Transcript {
  path: string;
  /** For a subagent's transcript, the session that started it. */
  sessionId: string;
  modified: number;
}

export interface PastCall {
  /** A forked session repeats its parent's calls, with the same ids and times. */
  id: string;
  /** `tool_name` and `tool_input`, as a hook would get them, except that paths are as the model typed them. */
  tool: string;
  input: unknown;
  cwd: string;
  time: number;
  /** `invalid`: the host rejected it before any hook. `stopped`: refused, cancelled or failed. `pending`: no result yet. */
  outcome: 'ran' | 'stopped' | 'invalid' | 'pending';
}

interface Row {
  cwd?: string;
  timestamp?: string;
  message?: { content?: unknown };
}

interface Part {
  type?: string;
  id?: unknown;
  name?: unknown;
  input?: unknown;
  tool_use_id?: string;
  is_error?: boolean;
  content?: unknown;
}

const RESULT_ID = /"tool_use_id":"([^"]+)"/g;

export const transcriptsFolder = (home: string, env: Environment): string =>
  `${hostFolder('claude', home, env)}/projects`;

/** The folder that holds the transcripts of sessions started at this path. */
export const slugOf = (path: string): string => path.replace(/[^a-zA-Z\d]/g, '-');

const namesIn = (folder: string, recursive = false): string[] =>
  statOf(folder)?.isDirectory() ? readdirSync(folder, { recursive, encoding: 'utf8' }) : [];

function transcriptsOf(project: string, since: number): Transcript[] {
  const ifChanged = (path: string, sessionId: string): Transcript[] => {
    const stats = path.endsWith('.jsonl') ? statOf(path) : undefined;
    return stats?.isFile() && stats.mtimeMs >= since ? [{ path, sessionId, modified: stats.mtimeMs }] : [];
  };
  const sessions = namesIn(project).flatMap((name) => ifChanged(`${project}/${name}`, name.replace(/\.jsonl$/, '')));
  const subagents = sessions.flatMap(({ sessionId }) => {
    const folder = `${project}/${sessionId}/subagents`;
    return namesIn(folder, true).flatMap((name) => ifChanged(`${folder}/${name}`, sessionId));
  });
  return [...sessions, ...subagents];
}

/** The transcripts in these project folders, subagents' included, newest first. */
export const transcriptsIn = (projects: readonly string[], since = 0): Transcript[] =>
  projects.flatMap((project) => transcriptsOf(project, since)).sort((a, b) => b.modified - a.modified);

/** The same for every project under `transcriptsFolder`. */
export function findTranscripts(folder: string, since = 0): Transcript[] {
  const projects = namesIn(folder).map((name) => `${folder}/${name}`);
  return transcriptsIn(projects, since);
}

function partsOf(row: Row): Part[] {
  const content = row.message?.content;
  return Array.isArray(content) ? content.filter(Boolean) : [];
}

function outcomeOfError(content: unknown): PastCall['outcome'] {
  const text = String(Array.isArray(content) ? content[0]?.text : content);
  if (text.startsWith('<tool_use_error>')) return 'invalid';
  return text.startsWith('Exit code ') ? 'ran' : 'stopped';
}

// Results are most of a transcript's bytes, so only those that report an error are parsed.
function noteOutcomes(block: Buffer, outcomes: Map<string | undefined, PastCall['outcome']>): void {
  for (const [, id] of block.toString('latin1').matchAll(RESULT_ID)) outcomes.set(id, 'ran');
  for (const row of recordsIn(block, '"is_error":true')) {
    for (const part of partsOf(row as Row)) {
      if (part.is_error) outcomes.set(part.tool_use_id, outcomeOfError(part.content));
    }
  }
}

/** One transcript's tool calls, newest first and lazily. Lines that are damaged or of another kind are passed over. */
export function* callsIn(path: string, since = 0): Generator<PastCall> {
  const outcomes = new Map<string | undefined, PastCall['outcome']>();
  for (const block of blocksNewestFirst(path)) {
    noteOutcomes(block, outcomes);
    for (const record of recordsIn(block, '"type":"tool_use"')) {
      const row = record as Row;
      const time = Date.parse(row.timestamp ?? '') || 0;
      for (const { type, id, name, input } of partsOf(row).reverse()) {
        if (type !== 'tool_use' || typeof id !== 'string' || typeof name !== 'string') continue;
        if (time < since) return;
        yield { id, tool: name, input, cwd: row.cwd ?? '', time, outcome: outcomes.get(id) ?? 'pending' };
        outcomes.delete(id);
      }
    }
  }
}
