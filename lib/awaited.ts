// Most commands leave nothing to report. Those that may are recorded here before they run, and while the folder is
// empty, `parapet-hook <host> after` ends at once. A missing folder or a leftover record costs only that saving.
import { readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { attempt } from './attempt.ts';
import { digest } from './digest.ts';
import type { ToolEvent } from './event.ts';
import { makePrivateFolder, statOf } from './files.ts';
import { DAY_MS, HOUR_MS } from './times.ts';

const ANY_CALL = 'any';

const folderIn = (state: string): string => `${state}/awaited`;
const ageOf = (path: string): number => Math.abs(Date.now() - (statOf(path)?.mtimeMs ?? 0));
const sessionKey = ({ sessionId }: ToolEvent): string => digest(sessionId).slice(0, 16);
const callKey = (event: ToolEvent): string =>
  `${sessionKey(event)}-${digest(event.callId ?? JSON.stringify(event.action)).slice(0, 16)}`;

/** A file that exists while the rescan worker has found malware that no session has been told of. */
export const alertOf = (state: string): string => `${folderIn(state)}/malware`;

function record(state: string, name: string): void {
  try {
    makePrivateFolder(folderIn(state));
    writeFileSync(`${folderIn(state)}/${name}`, '', { mode: 0o600 });
  } catch {
    // An empty folder would say that nothing is awaited.
    attempt(() => rmdirSync(folderIn(state)));
  }
}

export const awaitCall = (state: string, event: ToolEvent): void => record(state, callKey(event));

/** Lets one after-command hook an hour through, so that the freshness audit can tell that it still runs. */
export function awaitSignOfLife(state: string): void {
  if (ageOf(folderIn(state)) > HOUR_MS) record(state, ANY_CALL);
}

/** A call that was refused never ends. One in a session that has not moved on may still wait for a person's answer. */
export function settleCall(state: string, event: ToolEvent): void {
  const [own, session] = [callKey(event), sessionKey(event)];
  for (const name of attempt(() => readdirSync(folderIn(state))) ?? []) {
    const path = `${folderIn(state)}/${name}`;
    if (name === own || name === ANY_CALL || ageOf(path) > (name.startsWith(session) ? HOUR_MS : DAY_MS))
      attempt(() => rmSync(path));
  }
}
