// The resident engine: one process for each user and install, on loopback.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { rmSync } from 'node:fs';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { statOf, writeAtomically } from '../files.ts';
import type { Guard } from '../guard.ts';
import { LIMITS } from '../limits.ts';
import { INSTALL_ROOT } from '../places.ts';
import { type Request, respond } from '../verdict/respond.ts';
import { addressLine, addressPath, claimPath, readAddress } from './address.ts';
import { STOP_HOST } from './stop.ts';
import { warmUp } from './warm-up.ts';
import { Message } from './wire.ts';

const IDLE_MS = 30 * 60_000;
const HEARTBEAT_MS = 1000;
const STRANGER_TICKS = 3;
const MAX_MESSAGE_BYTES = 2 * LIMITS.payloadBytes;
const STILL_HERE = Buffer.from([0]);

const secret = (): string => randomBytes(16).toString('base64url');

function buildStamp(): string {
  const stats = statOf(`${INSTALL_ROOT}/dist/main.cjs`);
  return `${stats?.ino} ${stats?.ctimeMs}`;
}

class Engine {
  private readonly callerSecret = secret();
  private readonly engineSecret = secret();
  private readonly proof = Buffer.from(this.callerSecret);
  private readonly build = buildStamp();
  /** Each open connection, with how many heartbeats it has stayed unproved for, or `proved`. */
  private readonly callers = new Map<Socket, number | 'proved'>();
  private readonly server: Server = createServer({ noDelay: true }, (socket) => this.accept(socket));
  private lastCall = Date.now();

  constructor(
    private readonly state: string,
    private readonly guards: readonly Guard[],
  ) {}

  listen(): void {
    this.server.listen(0, '127.0.0.1', () => {
      const { port } = this.server.address() as AddressInfo;
      writeAtomically(
        addressPath(this.state),
        addressLine({ port, callerSecret: this.callerSecret, engineSecret: this.engineSecret, pid: process.pid }),
      );
      setInterval(() => this.tick(), HEARTBEAT_MS);
      void warmUp(this.guards, () => Date.now() - this.lastCall);
    });
    this.server.on('close', () => process.exit(0));
    process.on('SIGTERM', () => this.retire());
  }

  private isCurrent(): boolean {
    return readAddress(addressPath(this.state))?.engineSecret === this.engineSecret;
  }

  /** Calls under way are finished; new ones start another engine. */
  private retire(): void {
    if (this.isCurrent())
      for (const path of [addressPath(this.state), claimPath(this.state)]) rmSync(path, { force: true });
    if (this.server.listening) this.server.close();
  }

  private tick(): void {
    for (const [socket, standing] of this.callers) {
      if (standing === 'proved') socket.write(STILL_HERE);
      else if (standing >= STRANGER_TICKS) socket.destroy();
      else this.callers.set(socket, standing + 1);
    }
    if (!this.isCurrent() || Date.now() - this.lastCall > IDLE_MS) this.retire();
  }

  private accept(socket: Socket): void {
    this.callers.set(socket, 0);
    socket.on('error', () => {}).on('close', () => this.callers.delete(socket));
    socket.once('data', (proof: Buffer) => {
      if (proof.length !== this.proof.length || !timingSafeEqual(proof, this.proof)) return socket.destroy();
      socket.write(`${this.engineSecret}\0`);
      this.callers.set(socket, 'proved');
      this.lastCall = Date.now();
      const isOutdated = buildStamp() !== this.build;
      const message = new Message();
      return socket.on('data', (chunk: Buffer) => {
        const request = message.add(chunk);
        if (request && (isOutdated || request.host === STOP_HOST)) {
          this.retire();
          socket.destroy();
        } else if (request) void this.answer(socket, request);
        else if (message.size > MAX_MESSAGE_BYTES) socket.destroy();
        // Without a reply, the launcher's next small write would wait 40 ms for a delayed acknowledgement.
        else socket.write(STILL_HERE);
      });
    });
  }

  private async answer(socket: Socket, request: Request): Promise<void> {
    const { exit, text, afterwards } = await respond(request, this.guards);
    this.callers.delete(socket);
    socket.write(`${exit}${text.replaceAll('\0', '')}\0`);
    afterwards?.();
  }
}

export function serve(state: string, guards: readonly Guard[]): void {
  new Engine(state, guards).listen();
}
