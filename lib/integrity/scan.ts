// Takes the fingerprints of one part.
import { execFile } from 'node:child_process';
import { type Dirent, readdirSync, readFileSync, type Stats } from 'node:fs';
import { attempt } from '../attempt.ts';
import { digest } from '../digest.ts';
import { statOf } from '../files.ts';
import { baseName, isInside } from '../paths.ts';
import { findProgram } from '../programs.ts';
import { type Viewer, viewOf } from './views.ts';
import type { Root } from './watched.ts';

export interface Fingerprint {
  hash: string;
  /** What was compared, with its secrets still in it. Absent for Parapet's code and for binary or large files. */
  text?: string | undefined;
}

export interface Scan {
  files: Map<string, Fingerprint>;
  /** Every file and folder that was looked for. */
  covered: string[];
  /** Folders with more files than are fingerprinted. */
  crowded: string[];
}

interface Reading {
  print?: Fingerprint | undefined;
  names?: Root[] | undefined;
  /** Git did not read it, and may next time. */
  isDoubtful?: boolean;
}

const CRONTAB = 'crontab';
export const MAX_FILES_IN_A_FOLDER = 3000;

const CRONTAB_TIMEOUT_MS = 2000;
const SETTLED_AFTER_MS = 2000;
const MAX_READINGS = 10_000;
const MAX_READ_BYTES = 64 * 1024 * 1024;
const MAX_TEXT_BYTES = 256 * 1024;
const NEVER_RUNS =
  /^(?:\.git|node_modules|__pycache__|\.DS_Store|\.gitignore)$|\.(?:sample|log|jsonl|md|zwc|swp|png|gif)$/;
const IN_PLUGIN_STORE = /\/(?:plugins\/cache|installed-plugins|\.gemini\/extensions)\/(.+)/;
// A plugin is mostly prompts and documents. Parapet's own copy has a baseline of its own.
const RUNS_IN_PLUGIN = /(?:^|\/)(?:hooks|bin|scripts)\/|(?:hooks|mcp|lsp|gemini-extension)\.json$/;
const OWN_PLUGIN = /\/plugins\/cache\/[^/]+\/parapet$/;

function fingerprint(content: Buffer, suffix = '', withText = true): Fingerprint {
  const isShown = withText && content.length <= MAX_TEXT_BYTES && !content.includes(0);
  return { hash: digest(content) + suffix, text: isShown ? new TextDecoder().decode(content) : undefined };
}

const entriesIn = (folder: string): Dirent[] | undefined =>
  attempt(() => readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1)));

/** Follows links, as whatever runs these files would. A folder that cannot be listed counts as a file. */
function* filesUnder(
  path: string,
  skip: (path: string, isFile: boolean) => boolean,
  seen = new Set<string>(),
): Generator<[string, Stats]> {
  const stats = statOf(path);
  if (stats?.isFile()) yield [path, stats];
  if (!stats?.isDirectory() || seen.has(`${stats.dev} ${stats.ino}`)) return;
  seen.add(`${stats.dev} ${stats.ino}`);
  const entries = entriesIn(path);
  if (!entries) yield [path, stats];
  for (const entry of entries ?? []) {
    const inner = `${path}/${entry.name}`;
    if (!skip(inner, entry.isFile())) yield* filesUnder(inner, skip, seen);
  }
}

function isInert(path: string, isFile: boolean): boolean {
  if (NEVER_RUNS.test(baseName(path)) || OWN_PLUGIN.test(path)) return true;
  const inPlugin = isFile ? IN_PLUGIN_STORE.exec(path)?.[1] : undefined;
  return inPlugin !== undefined && !RUNS_IN_PLUGIN.test(inPlugin);
}

function crontabOf({ env }: Viewer): Promise<string | undefined> {
  const program = findProgram('crontab', env);
  if (!program) return Promise.resolve(undefined);
  return new Promise((resolve, reject) => {
    execFile(program, ['-l'], { cwd: '/', env, timeout: CRONTAB_TIMEOUT_MS }, (error, table) => {
      // It also fails when the user has no table.
      if (error?.killed) reject(new Error('`crontab -l` did not answer in time'));
      else resolve(table);
    });
  });
}

async function read(file: Root, stats: Stats, viewer: Viewer): Promise<Reading> {
  const content = stats.size > MAX_READ_BYTES ? undefined : attempt(() => readFileSync(file.path));
  if (!content) return { print: { hash: `unread ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` } };
  const view = await viewOf(file, content, viewer);
  // Making a git hook executable is what arms it.
  const armed = file.view === 'whole' && stats.mode & 0o100 ? ' executable' : '';
  if (!view) return { print: fingerprint(content, armed, file.view !== 'code'), isDoubtful: file.view === 'git' };
  const print = view.lines.length > 0 ? fingerprint(Buffer.from(`${view.lines.join('\n')}\n`)) : undefined;
  return { print, names: view.names };
}

const readings = new Map<string, Reading & { stamp: string }>();

/** No write leaves a file's ctime as it was, unless it falls in the same tick of the clock as the one before. */
async function readIfChanged(file: Root, stats: Stats, viewer: Viewer): Promise<Reading> {
  const key = `${viewer.part.folder} ${file.view} ${file.path}`;
  const stamp = `${stats.dev} ${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  const known = readings.get(key);
  if (known?.stamp === stamp) return known;
  const isSettled = stats.ctimeMs < Date.now() - SETTLED_AFTER_MS;
  const reading = await read(file, stats, viewer);
  if (readings.size > MAX_READINGS) readings.clear();
  if (isSettled && !reading.isDoubtful) readings.set(key, { ...reading, stamp });
  return reading;
}

export async function scan(viewer: Viewer, isIgnored: (path: string) => boolean): Promise<Scan> {
  const found: Scan = { files: new Map(), covered: [], crowded: [] };
  const visited = new Set<string>();

  async function take(file: Root, stats: Stats): Promise<void> {
    if (visited.has(file.path)) return;
    visited.add(file.path);
    const { print, names = [] } = await readIfChanged(file, stats, viewer);
    if (print) found.files.set(file.path, print);
    await Promise.all(names.map(look));
  }

  async function look({ path: top, view }: Root): Promise<void> {
    found.covered.push(top);
    if (isIgnored(top)) return;
    const skip = (path: string, isFile: boolean): boolean =>
      (view !== 'code' && isInert(path, isFile)) || isIgnored(path);
    const taken = [];
    for (const [path, stats] of filesUnder(top, skip)) {
      if (taken.length === MAX_FILES_IN_A_FOLDER) {
        found.crowded.push(top);
        break;
      }
      taken.push(take({ path, view }, stats));
    }
    await Promise.all(taken);
  }

  const { kind, roots } = viewer.part;
  const [crontab] = await Promise.all([kind === 'machine' ? crontabOf(viewer) : undefined, ...roots.map(look)]);
  if (crontab) found.files.set(CRONTAB, fingerprint(Buffer.from(crontab)));
  return found;
}

/** Whether a scan would have found this file, were it there. */
export const covers = ({ covered }: Scan, path: string): boolean => covered.some((root) => isInside(path, root));
