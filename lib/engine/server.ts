// The resident engine: one process for each user and install.
import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { attempt } from '../attempt.ts';
import { statOf } from '../files.ts';
import type { Guard } from '../guard.ts';
import { INSTALL_ROOT } from '../places.ts';
import { type Request, respond } from '../verdict/respond.ts';
import { addressPath, claimPath, engineFolder, publishAddress, readAddress } from './address.ts';
import { hasTicket, openPipes, type Pipes } from './pipes.ts';
import { portServer } from './port.ts';
import { STOP_HOST } from './stop.ts';
import { warmUp } from './warm-up.ts';
import { type Attend, NOT_HERE, type Send, STILL_HERE } from './wire.ts';

const IDLE_MS = 30 * 60_000;
const HEARTBEAT_MS = 1000;
const TICKET_LOST_MS = 3000;

const secret = (): string => randomBytes(16).toString('base64url');

function buildStamp(): string {
  const stats = statOf(`${INSTALL_ROOT}/dist/main.cjs`);
  return `${stats?.ino} ${stats?.ctimeMs}`;
}

class Engine {
  private readonly callerSecret = secret();
  private readonly engineSecret = secret();
  private readonly build = buildStamp();
  private readonly waiting = new Set<Send>();
  private lastCall = Date.now();
  private pipes: Pipes | undefined;

  private readonly attend: Attend = (request, send) => {
    if (request.host !== STOP_HOST && buildStamp() === this.build) return void this.answer(request, send);
    this.retire();
    send(NOT_HERE);
  };

  private readonly server = portServer(this.callerSecret, this.engineSecret, this.attend);

  constructor(
    private readonly state: string,
    private readonly guards: readonly Guard[],
  ) {}

  listen(): void {
    this.server.listen(0, '127.0.0.1', () => {
      this.publish();
      setInterval(() => this.tick(), HEARTBEAT_MS);
      void warmUp(this.guards, () => Date.now() - this.lastCall);
    });
    process.on('SIGTERM', () => this.retire());
  }

  private publish(): void {
    const { state, callerSecret, engineSecret } = this;
    const { port } = this.server.address() as AddressInfo;
    if (process.platform === 'linux') this.pipes = attempt(() => openPipes(engineFolder(state), this.attend));
    publishAddress(state, { port, callerSecret, engineSecret, pid: process.pid }, this.pipes);
  }

  private isCurrent(): boolean {
    return readAddress(addressPath(this.state))?.engineSecret === this.engineSecret;
  }

  /** Calls under way are finished; new ones start another engine. */
  private retire(): void {
    if (this.isCurrent())
      for (const path of [addressPath(this.state), claimPath(this.state)]) rmSync(path, { force: true });
    if (this.waiting.size === 0) process.exit(0);
  }

  private tick(): void {
    const quiet = Date.now() - this.lastCall;
    for (const send of this.waiting) send(STILL_HERE);
    if (!this.isCurrent() || quiet > IDLE_MS) this.retire();
    // A launcher that is killed in mid-call never returns the ticket.
    else if (this.pipes && this.waiting.size === 0 && quiet > TICKET_LOST_MS && !hasTicket(this.pipes)) this.publish();
  }

  private async answer(request: Request, send: Send): Promise<void> {
    this.waiting.add(send);
    const { exit, text, afterwards } = await respond(request, this.guards);
    this.waiting.delete(send);
    this.lastCall = Date.now();
    send(`${exit}${text.replaceAll('\0', '')}\0`);
    afterwards?.();
  }
}

export function serve(state: string, guards: readonly Guard[]): void {
  new Engine(state, guards).listen();
}
