// Where a launcher finds the engine: a private file with the port, two secrets, the process id and the pipes.
import { spawn } from 'node:child_process';
import { openSync, readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { digest } from '../digest.ts';
import { makePrivateFolder, readText, statOf } from '../files.ts';
import { INSTALL_ROOT } from '../places.ts';
import { isAlive } from '../process-group.ts';

export interface Address {
  port: number;
  callerSecret: string;
  engineSecret: string;
  pid: number;
}

const START_UP_MS = 5000;
const MODEST_HEAP = ['--max-semi-space-size=4', '--heap-growing-percent=30', '--max-old-space-size=1024'];
// By default V8 gives up compiled code and room while it is idle, which the engine is before nearly every call.
const STAY_READY = ['--min-semi-space-size=4', '--no-flush-bytecode', '--no-regexp-tier-up'];

export const engineFolder = (state: string): string => `${state}/engine`;
export const addressPath = (state: string): string =>
  `${engineFolder(state)}/${digest(INSTALL_ROOT).slice(0, 16)}.address`;
export const claimPath = (state: string): string => `${addressPath(state)}.claim`;

/** The file stays open, which tells a launcher that the process id is still the engine's. */
export function publishAddress(state: string, address: Address, pipes: readonly number[] = []): void {
  const { port, callerSecret, engineSecret, pid } = address;
  const draft = `${addressPath(state)}.${pid}`;
  const held = openSync(draft, 'w', 0o600);
  writeFileSync(held, `${[port, callerSecret, engineSecret, pid, held, ...pipes].join(' ')}\n`);
  renameSync(draft, addressPath(state));
}

export function readAddress(path: string): Address | undefined {
  const [, port, callerSecret, engineSecret, pid] = /^(\d{1,5}) (\S+) (\S+) (\d+) /.exec(readText(path) ?? '') ?? [];
  return callerSecret && engineSecret
    ? { port: Number(port), callerSecret, engineSecret, pid: Number(pid) }
    : undefined;
}

/** The launcher knows only the path that it was started by, so a link of that name leads it to this install's engine. */
function linkLauncher(state: string, launcher: string): void {
  const link = `${engineFolder(state)}/${launcher.replaceAll('/', '%')}`;
  const target = basename(addressPath(state));
  if (statOf(link) && readlinkSync(link) === target) return;
  rmSync(link, { force: true });
  symlinkSync(target, link);
}

/** An engine was started a moment ago, and has not died. */
export function isStarting(state: string): boolean {
  const claim = claimPath(state);
  const age = Math.abs(Date.now() - (statOf(claim)?.mtimeMs ?? 0));
  return age < START_UP_MS && isAlive(Number(readText(claim)) || process.pid);
}

/** Of many callers that find no engine, the first starts one. Throws if the state folder cannot be written. */
export function startEngine(state: string, home: string, launcher: string): void {
  makePrivateFolder(engineFolder(state));
  linkLauncher(state, launcher);
  const claim = claimPath(state);
  const claimed = statOf(claim);
  if (claimed && isStarting(state)) return;
  if (claimed) rmSync(claim, { force: true });
  writeFileSync(claim, '', { flag: 'wx', mode: 0o600 });
  const { PATH, NODE_EXTRA_CA_CERTS } = process.env;
  const args = [...MODEST_HEAP, ...STAY_READY, `${INSTALL_ROOT}/dist/start.cjs`, 'serve'];
  const engine = spawn(process.execPath, args, {
    cwd: '/',
    env: { HOME: home, PATH, NODE_EXTRA_CA_CERTS, MALLOC_ARENA_MAX: '2' },
    detached: true,
    stdio: 'ignore',
  });
  engine.on('error', () => {}).unref();
  writeFileSync(claim, String(engine.pid));
}
