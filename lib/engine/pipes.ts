// Linux's quick way to the engine: pipes that stay open, so that a call needs no connection and no proof.
// They have no name, since a sandbox may write to a named pipe even on a read-only mount. A launcher reaches them
// through /proc, which refuses other users, and processes in a user namespace or with fewer capabilities.
import { execFileSync } from 'node:child_process';
import { constants, mkdtempSync, openSync, readFileSync, readSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { attempt } from '../attempt.ts';
import { type Attend, environIn, Messages, NOT_HERE, PASSED } from './wire.ts';

/**
 * They serve one caller at a time: it takes the ticket, and puts it back once it has read its whole answer.
 * So pipes that may hold part of a call are never used again.
 */
export type Pipes = [tickets: number, calls: number, answers: number];

const NAMES = ['tickets', 'calls', 'answers'];
// Twice what a launcher sends, so that its write cannot block even if the engine hangs.
const ROOM = Buffer.alloc(60_000);

function namelessPipes(parent: string): Pipes {
  const folder = mkdtempSync(`${parent}/pipes-`);
  try {
    execFileSync('mkfifo', NAMES, { cwd: folder, env: { PATH: '/usr/bin:/bin' } });
    return NAMES.map((name) => openSync(`${folder}/${name}`, constants.O_RDWR | constants.O_NONBLOCK)) as Pipes;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export function openPipes(folder: string, attend: Attend): Pipes {
  const [tickets, calls, answers] = namelessPipes(folder);
  if (writeSync(calls, ROOM) !== ROOM.length || readSync(calls, ROOM) !== ROOM.length)
    throw new Error('the pipes are too small');
  // A usual call goes round Node's streams both ways, which are slow to run after a pause.
  const output = new Socket({ fd: answers, readable: false });
  const send = (text: string): void => void (text === PASSED ? writeSync(answers, text) : output.write(text));
  const messages = new Messages();
  const receive = (size: number): boolean => {
    const fields = messages.add(Buffer.from(ROOM.subarray(0, size)));
    if (!fields) return true;
    // In place of its environment, the launcher sends its process id.
    const listing = attempt(() => readFileSync(`/proc/${fields[1]}/environ`, 'utf8'));
    if (listing) attend({ host: fields[0], env: environIn(listing), payload: fields[2] }, send);
    else send(NOT_HERE);
    return true;
  };
  const input = { fd: calls, writable: false, onread: { buffer: ROOM, callback: receive } };
  new Socket(input);
  writeSync(tickets, 't');
  return [tickets, calls, answers];
}

export const hasTicket = ([tickets]: Pipes): boolean =>
  attempt(() => readSync(tickets, Buffer.alloc(1)) && writeSync(tickets, 't')) === 1;
