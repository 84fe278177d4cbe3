// Judges the payload on standard input in this process.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Guard } from '../guard.ts';
import { respond } from '../verdict/respond.ts';

export async function answerOnce(host: string, guards: readonly Guard[], only?: readonly Guard[]): Promise<void> {
  // Should the process run out of work before it has answered, the call is denied.
  process.exitCode = 2;
  const { exit, text, afterwards } = await respond(
    { host, env: { ...process.env }, payload: readFileSync(0) },
    guards,
    only,
  );
  if (text) writeFileSync(exit === 0 ? 1 : 2, `${text}\n`);
  afterwards?.();
  process.exitCode = exit;
}
