// `parapet install` joins this file and one host's module into a single file, and fills in the launcher's path.
// That file imports nothing from Parapet, so it still loads, and denies, when Parapet has been moved or removed.
import { execFile } from 'node:child_process';

const LAUNCHER = 'parapet-hook';
const TIMEOUT_MS = 120_000;

export interface Reply {
  verdict: 'deny' | 'ask' | 'note' | 'pass';
  message: string;
  rewrite?: string;
}

export function consult(host: string, payload: object): Promise<Reply> {
  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, maxBuffer: Number.POSITIVE_INFINITY };
    const child = execFile(LAUNCHER, [host], options, (error, stdout, stderr) => {
      try {
        if (error) throw error;
        resolve(stdout.trim() ? JSON.parse(stdout) : { verdict: 'pass', message: '' });
      } catch (fault) {
        const cure = `parapet: the call could not be checked (${fault}). Ask the user to run: parapet install ${host}`;
        resolve({ verdict: 'deny', message: (error?.code === 2 && stderr.trim()) || cure });
      }
    });
    // A launcher that ends early is reported through its exit code.
    child.stdin?.on('error', () => {}).end(JSON.stringify(payload));
  });
}

/** Notes wait here for the next tool result, which is the only way to the model. */
export function noteBook(): { add(session: string, reply: Reply): void; take(session: string): string } {
  const notes = new Map<string, string[]>();
  return {
    add(session, { message }) {
      if (message) notes.set(session, [...(notes.get(session) ?? []), message]);
    },
    take(session) {
      const waiting = notes.get(session) ?? [];
      notes.delete(session);
      return waiting.join('\n');
    },
  };
}
