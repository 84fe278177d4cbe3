// Finds and stops this user's engines. An engine is asked to go; a process id from a file is never signalled.
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { Disk } from '../disk.ts';
import { statOf } from '../files.ts';
import { type Address, addressPath, engineFolder, isStarting, readAddress } from './address.ts';

export const STOP_HOST = 'stop';

const TIMEOUT_MS = 2000;

/** Whether the engine at this address proves itself. It is then sent `message`, if there is one. */
async function reach({ port, callerSecret, engineSecret }: Address, message?: string): Promise<boolean> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  try {
    socket.write(callerSecret);
    const [proof] = await once(socket, 'data', { signal });
    if (!String(proof).startsWith(engineSecret)) return false;
    if (message) await once(socket.end(message).resume(), 'close', { signal });
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/** The process id of this install's engine, if it is running. */
export async function runningEngine(state: string): Promise<number | undefined> {
  const address = readAddress(addressPath(state));
  return address && (await reach(address)) ? address.pid : undefined;
}

/** Returns how many were running. */
export async function stopEngines(state: string): Promise<number> {
  while (!statOf(addressPath(state)) && isStarting(state)) await pause(20);
  const folder = engineFolder(state);
  let stopped = 0;
  for (const name of new Disk().namesIn(folder)) {
    const address = name.endsWith('.address') ? readAddress(`${folder}/${name}`) : undefined;
    if (address && (await reach(address, `${STOP_HOST}\0\0\0`))) stopped++;
  }
  // An engine that did not answer leaves when it finds its address gone.
  rmSync(folder, { recursive: true, force: true });
  return stopped;
}
