// What some hosts say only once, or cannot deliver when it is said, kept from one hook of a session to the next.

import { rmSync } from 'node:fs';
import { attempt } from '../attempt.ts';
import type { Environment } from '../event.ts';
import { readText, writeAtomically } from '../files.ts';
import { stateOf } from '../places.ts';
import { sweep } from '../store.ts';
import type { Outcome } from '../verdict/outcome.ts';
import { isStop } from '../verdict/outcome.ts';

// The files are plain text, so the folder's name carries the format's version.
const folderOf = (env: Environment): string => `${stateOf(env)}/host-sessions-1`;

const fileOf = (env: Environment, sessionId: string, kind: string): string =>
  `${folderOf(env)}/${sessionId.slice(0, 200).replace(/[^\w-]/g, '_')}.${kind}`;

/** A full disk must not turn a note into a deny. */
function keep(env: Environment, path: string, content: string): void {
  attempt(() => {
    writeAtomically(path, content);
    sweep(folderOf(env));
  });
}

export function rememberFolder(env: Environment, sessionId: string, folder: string): void {
  if (sessionId) keep(env, fileOf(env, sessionId, 'folder'), folder);
}

export const rememberedFolder = (env: Environment, sessionId: string): string | undefined =>
  readText(fileOf(env, sessionId, 'folder'));

export function postponeNote(env: Environment, sessionId: string, note: string): void {
  const path = fileOf(env, sessionId, 'note');
  const waiting = readText(path) ?? '';
  if (!waiting.includes(note)) keep(env, path, `${waiting}${note}\n`);
}

/** Adds the postponed notes to an outcome that lets the call run, and forgets them. */
export function withPostponed(env: Environment, sessionId: string, outcome: Outcome): Outcome {
  if (isStop(outcome.verdict)) return outcome;
  const path = fileOf(env, sessionId, 'note');
  const waiting = readText(path);
  if (waiting === undefined) return outcome;
  rmSync(path, { force: true });
  return { ...outcome, verdict: 'note', message: `${waiting}${outcome.message}`.trimEnd() };
}
