// The way to the engine that every system has: a loopback port, where each side proves itself before the payload moves.
import { timingSafeEqual } from 'node:crypto';
import { createServer, type Server } from 'node:net';
import { LIMITS } from '../limits.ts';
import { type Attend, exportedIn, Messages, STILL_HERE } from './wire.ts';

const SILENCE_MS = 3000;
const MAX_MESSAGE_BYTES = 2 * LIMITS.payloadBytes;

export function portServer(callerSecret: string, engineSecret: string, attend: Attend): Server {
  const expected = Buffer.from(callerSecret);
  return createServer({ noDelay: true }, (socket) => {
    const messages = new Messages();
    const receive = (chunk: Buffer): void => {
      const fields = messages.add(chunk);
      if (fields)
        attend({ host: fields[0], env: exportedIn(fields[1]), payload: fields[2] }, (text) => socket.write(text));
      else if (messages.size > MAX_MESSAGE_BYTES) socket.destroy();
      // Without a reply, the launcher's next small write would wait 40 ms for a delayed acknowledgement.
      else socket.write(STILL_HERE);
    };
    socket.on('error', () => {}).setTimeout(SILENCE_MS, () => socket.destroy());
    socket.once('data', (proof: Buffer) => {
      if (proof.length !== expected.length || !timingSafeEqual(proof, expected)) socket.destroy();
      else socket.setTimeout(0).on('data', receive).write(`${engineSecret}\0`);
    });
  });
}
