// Where a package manager resolves: a throwaway folder and home, no git, and no way out but a loopback server of ours.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, dirname } from 'node:path';
import type { Environment } from '../../event.ts';
import { statOf } from '../../files.ts';
import { isInside } from '../../paths.ts';
import { findProgram } from '../../programs.ts';
import { NotScanned } from '../not-scanned.ts';
import { inTempFolder } from '../run.ts';
import type { Job } from './plan.ts';

// Version managers find their programs through these, which default to folders in the real home.
const TOOL_HOMES = {
  ASDF_DATA_DIR: '.asdf',
  COREPACK_HOME: '.cache/node/corepack',
  MISE_CONFIG_DIR: '.config/mise',
  MISE_DATA_DIR: '.local/share/mise',
  PYENV_ROOT: '.pyenv',
  PYTHONUSERBASE: '.local',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  VOLTA_HOME: '.volta',
};

/** The user's PATH without the folders that a project fills. */
function ownPath({ env, call: { places, disk } }: Job): string {
  const isProjects = (folder: string): boolean =>
    !isInside(places.home, places.project) && isInside(disk.resolve(folder), places.project);
  const folders = (env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/') && !isProjects(folder));
  return [...folders.filter((folder) => !folder.includes('/node_modules/.bin')), dirname(process.execPath)].join(':');
}

export const ownProgram = (name: string, job: Job): string | undefined => findProgram(name, { PATH: ownPath(job) });

/** The content for a path under `base`, or nothing for a 404. */
export type Serve = (path: string, base: string) => Promise<{ type: string; body: string | Buffer } | undefined>;

export interface Scratch {
  folder: string;
  /** The loopback server's address, ending in a slash. It holds a secret: the server uses the user's tokens. */
  base: string;
  write(path: string, content: string | Buffer): Promise<void>;
  /** Rejects as soon as the server fails to fetch something. */
  run(program: string, args: string[], cwd?: string, env?: Environment): Promise<{ ok: boolean; output: string }>;
}

async function listen(serve: Serve, abort: AbortController): Promise<{ base: string; close(): void }> {
  const prefix = `/${randomUUID()}/`;
  let base = '';
  // As the proxy for every other host, it refuses: Node closes a CONNECT that nobody listens for.
  const server = createServer(async ({ url = '', method }, response) => {
    const path = url.startsWith(base) ? url.slice(base.length - prefix.length) : url;
    if (!path.startsWith(prefix) || method === 'POST') return void response.writeHead(403).end();
    try {
      const found = await serve(decodeURIComponent(path.slice(prefix.length)), base);
      const { type, body } = found ?? { type: 'application/json', body: '{"error":"Not found"}' };
      // The client's cache is thrown away, so writing it is wasted time.
      const headers = { 'content-type': type, 'content-length': Buffer.byteLength(body), 'cache-control': 'no-store' };
      response.writeHead(found ? 200 : 404, headers);
      response.end(body);
    } catch (error) {
      abort.abort(error);
    }
  });
  await new Promise<void>((resolve, reject) => server.on('error', reject).listen(0, '127.0.0.1', resolve));
  base = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
  return { base, close: () => server.close().closeAllConnections() };
}

function environmentFor(job: Job, folder: string, base: string): Environment {
  const proxy = new URL(base).origin;
  const homes = Object.entries(TOOL_HOMES).map(([name, path]) => [
    name,
    job.env[name] ?? `${job.call.places.home}/${path}`,
  ]);
  return {
    ...Object.fromEntries(homes),
    PATH: `${folder}/bin:${ownPath(job)}:/usr/bin:/bin`,
    HOME: `${folder}/home`,
    TMPDIR: `${folder}/home`,
    http_proxy: proxy,
    https_proxy: proxy,
    no_proxy: '127.0.0.1',
    COREPACK_ENABLE_NETWORK: '0',
    NO_COLOR: '1',
  };
}

export const inScratch = <Value>(job: Job, serve: Serve, work: (scratch: Scratch) => Promise<Value>): Promise<Value> =>
  inTempFolder('resolve', async (folder) => {
    const abort = new AbortController();
    const server = await listen(serve, abort);
    const write = async (path: string, content: string | Buffer, mode = 0o600): Promise<void> => {
      await mkdir(dirname(`${folder}/${path}`), { recursive: true });
      await writeFile(`${folder}/${path}`, content, { mode });
    };
    const run: Scratch['run'] = (program, args, cwd = 'home', more = {}) =>
      new Promise((resolve, reject) => {
        const env = { ...environmentFor(job, folder, server.base), ...more };
        const limits = { timeout: Math.max(1, job.deadline - Date.now()), maxBuffer: 1 << 27, signal: abort.signal };
        const options = { ...limits, cwd: `${folder}/${cwd}`, env, killSignal: 'SIGKILL' } as const;
        const child = execFile(program, args, options, (error, stdout, stderr) => {
          if (abort.signal.aborted) reject(abort.signal.reason);
          else if (error?.killed) reject(new NotScanned(`${basename(program)} did not resolve the install in time`));
          else resolve({ ok: !error, output: error ? `${stderr}\n${stdout}`.replaceAll(server.base, '') : stdout });
        });
        child.stdin?.end();
      });
    try {
      await Promise.all([write('bin/git', '#!/bin/sh\nexit 1\n', 0o700), mkdir(`${folder}/home`)]);
      return await work({ folder, base: server.base, write, run });
    } finally {
      server.close();
    }
  });

const defaults = new Map<string, Promise<string | undefined>>();

/** What a client prints when nothing is configured, such as its registry or version. Kept until it is replaced. */
export function askDefault(name: string, args: string[], pattern: RegExp, job: Job): Promise<string | undefined> {
  const program = ownProgram(name, job);
  if (!program) return Promise.resolve(undefined);
  const key = [program, statOf(program)?.ctimeMs, ...args].join(' ');
  const ask = async (scratch: Scratch): Promise<string | undefined> =>
    pattern.exec(
      (await scratch.run(program, args, 'home', { COLUMNS: '500', PIP_CONFIG_FILE: '/dev/null' })).output,
    )?.[1];
  const answer = defaults.get(key) ?? inScratch(job, async () => undefined, ask);
  defaults.set(key, answer);
  answer.catch(() => defaults.delete(key));
  return answer;
}
