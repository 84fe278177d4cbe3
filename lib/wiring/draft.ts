// Changes to a host's files, gathered first so that they can be shown, and so that one bad file stops them all.
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as v from 'valibot';
import { attempt } from '../attempt.ts';
import type { Environment } from '../event.ts';
import { statOf, writeAtomically } from '../files.ts';
import { isInside, upwardsFrom } from '../paths.ts';
import { store } from '../store.ts';
import { messageOf } from '../text.ts';

export interface Where {
  home: string;
  project: string;
  env: Environment;
}

export interface Change {
  path: string;
  /** Nothing stands for no file. */
  before: string | undefined;
  after: string | undefined;
}

const LEDGER = v.object({
  /** Hosts that `parapet off` has unwired. */
  off: v.array(v.string()),
  /** By settings file: the `permissions.deny` rules that Parapet added. */
  denyRules: v.record(v.string(), v.array(v.string())),
  /** By file and place in it: what stood there, empty, before Parapet filled it. */
  wasEmpty: v.record(v.string(), v.string()),
  madeFolders: v.array(v.string()),
});
export type Ledger = v.InferOutput<typeof LEDGER>;

const ledgers = store(1, LEDGER);
const ledgerPath = (home: string): string => `${home}/.parapet/wiring.json`;

/** Throws if it is damaged. */
export const readLedger = (home: string): Ledger | undefined => ledgers.read(ledgerPath(home));

/** With its byte order mark. Bytes that are not UTF-8 could not be written back, so they are an error. */
function readExactly(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  if (!statOf(path)?.isFile()) throw new Error('it is not a regular file');
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
}

/** Settings are often links into a dotfiles repository, and must stay so. */
function targetOf(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return statOf(path, lstatSync) ? resolve(dirname(path), readlinkSync(path)) : path;
}

export class Draft {
  readonly ledger: Ledger;
  /** What the person should know or do next. */
  readonly notes: string[] = [];
  private readonly files = new Map<string, Change>();
  private readonly ledgerBefore: string;

  constructor(readonly where: Where) {
    // The hosts' own files say what is wired, so they can be read without the ledger.
    this.ledger = attempt(() => readLedger(where.home)) ?? { off: [], denyRules: {}, wasEmpty: {}, madeFolders: [] };
    this.ledgerBefore = JSON.stringify(this.ledger);
  }

  edit(path: string, change: (text: string | undefined) => string | undefined): void {
    try {
      const before = this.files.has(path) ? undefined : readExactly(path);
      const file = this.files.get(path) ?? { path, before, after: before };
      this.files.set(path, { ...file, after: change(file.after) });
    } catch (error) {
      throw new Error(`${path} was left as it is, because ${messageOf(error)}. Mend it and try again.`);
    }
  }

  read(path: string): string | undefined {
    this.edit(path, (text) => text);
    return this.files.get(path)?.after;
  }

  get changes(): Change[] {
    return [...this.files.values()].filter(({ before, after }) => before !== after);
  }

  apply(): void {
    // A damaged ledger is not overwritten: it alone knows which deny rules were Parapet's.
    if (this.changes.length > 0) readLedger(this.where.home);
    const stale = this.changes.find(({ path, before }) => readExactly(path) !== before);
    if (stale) throw new Error(`${stale.path} changed in the meantime, and nothing was written. Try again.`);
    const missing = this.changes.flatMap(({ path }) => upwardsFrom(dirname(path)).filter((up) => !existsSync(up)));
    this.ledger.madeFolders = [...new Set([...this.ledger.madeFolders, ...missing])];
    // The ledger goes first when it gains entries and last when it loses them, so that a crash forgets nothing.
    if (JSON.stringify(this.ledger).length > this.ledgerBefore.length) this.saveLedger();
    for (const { path, after } of this.changes) {
      if (after === undefined) this.delete(path);
      else this.write(targetOf(path), after);
    }
    this.saveLedger();
  }

  private saveLedger(): void {
    if (JSON.stringify(this.ledger) !== this.ledgerBefore) ledgers.write(ledgerPath(this.where.home), this.ledger);
  }

  private write(path: string, text: string): void {
    const old = statOf(path);
    writeAtomically(path, text);
    if (!old) return;
    chmodSync(path, old.mode);
    if (process.getuid?.() === 0) chownSync(path, old.uid, old.gid);
  }

  private delete(path: string): void {
    rmSync(targetOf(path));
    const made = this.ledger.madeFolders.filter((folder) => isInside(path, folder));
    for (const folder of made.sort().reverse()) if (readdirSync(folder).length === 0) rmdirSync(folder);
    this.ledger.madeFolders = this.ledger.madeFolders.filter((folder) => existsSync(folder));
  }
}
