// Starts the bundle from V8's compiled code, and keeps that code for the next start.

import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { attempt } from '../attempt.ts';
import { runBundle, stampOf } from './bundle.ts';

// A plugin install ignores `engines`, and on an older Node some checks would break while others ran.
if (Number.parseInt(process.versions.node, 10) < 26) {
  const found = `${process.execPath} is Node ${process.versions.node}`;
  console.error(`parapet: ${found}, so nothing can be checked. Install Node 26 or later, then restart the agent.`);
  process.exit(2);
}

const args = process.argv.slice(2);
const [mode, , launcher, likely = '', snapshot] = args;
const bundle = `${__dirname}/main.cjs`;
const state = `${process.env.HOME}/.parapet`;
const cache = `${state}/cache/code/${mode === 'hook' ? 'hook' : 'other'}-${__dirname.replace(/\W/g, '').slice(-100)}`;
const stamp = Buffer.from(stampOf(bundle).padEnd(64));

// As in bin/parapet: a snapshot loads only under the flags that it was built with.
const SNAPSHOT_FLAGS = ['--no-sparkplug', '--snapshot-blob'];

function keep(path: string, write: (draft: string) => void): void {
  const draft = `${path}.${process.pid}`;
  attempt(() => {
    mkdirSync(`${state}/cache/code`, { recursive: true, mode: 0o700 });
    write(draft);
    renameSync(draft, path);
  });
  attempt(() => rmSync(draft, { force: true }));
}

/** It takes half a second, so it is tried once for each build, and only where every call is a one-shot. */
function takeSnapshot(draft: string): void {
  writeFileSync(`${snapshot}.${stamp.toString().replace(/\W/g, '')}`, '', { flag: 'wx', mode: 0o600 });
  process.umask(0o077);
  const words = [...SNAPSHOT_FLAGS, draft, '--build-snapshot', `${__dirname}/snapshot.cjs`, bundle, likely];
  require('node:child_process').execFileSync(process.execPath, words, { stdio: 'ignore', env: {}, timeout: 10_000 });
}

const stored = attempt(() => readFileSync(cache));
const cachedData = stored && stamp.equals(stored.subarray(0, stamp.length)) ? stored.subarray(stamp.length) : undefined;
const { main, script } = runBundle(bundle, cachedData);
void main(args).then(async () => {
  if (mode === 'serve' || !process.env.HOME || !existsSync(state)) return;
  if (!cachedData || script.cachedDataRejected) {
    // Only the functions that have run are kept.
    await main(['rehearse']);
    keep(cache, (draft) => writeFileSync(draft, Buffer.concat([stamp, script.createCachedData()]), { mode: 0o600 }));
  } else if (mode === 'hook' && !launcher && snapshot) keep(snapshot, takeSnapshot);
});
