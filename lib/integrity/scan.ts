// Takes the fingerprints of one part.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, type Stats } from 'node:fs';
import { statOf } from '../files.ts';
import { isInside } from '../paths.ts';
import { findProgram } from '../supply-chain/run.ts';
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

const CRONTAB = 'crontab';
export const MAX_FILES_IN_A_FOLDER = 3000;

const CRONTAB_TIMEOUT_MS = 2000;
const MAX_READ_BYTES = 64 * 1024 * 1024;
const MAX_TEXT_BYTES = 256 * 1024;
const NEVER_RUNS =
  /^(?:\.git|node_modules|__pycache__|\.DS_Store|\.gitignore)$|\.(?:sample|log|jsonl|md|zwc|swp|png|gif)$/;
const IN_PLUGIN_STORE = /\/(?:plugins\/cache|installed-plugins|\.gemini\/extensions)\/(.+)/;
// A plugin is mostly prompts and documents. Parapet's own copy has a baseline of its own.
const RUNS_IN_PLUGIN = /(?:^|\/)(?:hooks|bin|scripts)\/|(?:hooks|mcp|lsp|gemini-extension)\.json$/;
const OWN_PLUGIN = /\/plugins\/cache\/[^/]+\/parapet$/;

export const hashOf = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

function fingerprint(content: Buffer, suffix = '', withText = true): Fingerprint {
  const isShown = withText && content.length <= MAX_TEXT_BYTES && !content.includes(0);
  return { hash: hashOf(content) + suffix, text: isShown ? new TextDecoder().decode(content) : undefined };
}

/** Follows links, as whatever runs these files would. */
function* filesUnder(
  path: string,
  skip: (path: string) => boolean,
  seen = new Set<string>(),
): Generator<[string, Stats]> {
  const stats = statOf(path);
  if (!stats || skip(path)) return;
  if (stats.isFile()) yield [path, stats];
  const identity = `${stats.dev} ${stats.ino}`;
  if (!stats.isDirectory() || seen.has(identity)) return;
  seen.add(identity);
  let names: string[];
  try {
    names = readdirSync(path).sort();
  } catch {
    return yield [path, stats];
  }
  for (const name of names) yield* filesUnder(`${path}/${name}`, skip, seen);
}

function contentOf(path: string, stats: Stats): Buffer | undefined {
  try {
    return stats.size > MAX_READ_BYTES ? undefined : readFileSync(path);
  } catch {
    return undefined;
  }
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

export async function scan(viewer: Viewer, isIgnored: (path: string) => boolean): Promise<Scan> {
  const found: Scan = { files: new Map(), covered: [], crowded: [] };
  const visited = new Set<string>();

  async function take(file: Root, stats: Stats): Promise<void> {
    if (visited.has(file.path)) return;
    visited.add(file.path);
    const content = contentOf(file.path, stats);
    const view = content && (await viewOf(file, content, viewer));
    // Making a git hook executable is what arms it.
    const armed = file.view === 'whole' && stats.mode & 0o100 ? ' executable' : '';
    if (!content) found.files.set(file.path, { hash: `unread ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` });
    else if (!view) found.files.set(file.path, fingerprint(content, armed, file.view !== 'code'));
    else if (view.lines.length > 0) found.files.set(file.path, fingerprint(Buffer.from(`${view.lines.join('\n')}\n`)));
    await Promise.all(view?.names?.map(look) ?? []);
  }

  async function look({ path: top, view }: Root): Promise<void> {
    found.covered.push(top);
    const isInert = (path: string): boolean =>
      view !== 'code' && (NEVER_RUNS.test(path.slice(path.lastIndexOf('/') + 1)) || OWN_PLUGIN.test(path));
    const taken = [];
    for (const [path, stats] of filesUnder(top, (path) => isIgnored(path) || (path !== top && isInert(path)))) {
      const inPlugin = view === 'whole' ? IN_PLUGIN_STORE.exec(path)?.[1] : undefined;
      if (inPlugin && !RUNS_IN_PLUGIN.test(inPlugin)) continue;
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
