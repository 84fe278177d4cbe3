// What is kept under ~/.parapet/rescan. Each project and tree has files of its own, so no writer undoes another's work.
import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { digest } from '../../digest.ts';
import { Disk } from '../../disk.ts';
import { STORED_TIME, store } from '../../store.ts';
import { messageOf } from '../../text.ts';
import { ECOSYSTEMS } from '../packages.ts';
import { TREE_KINDS } from './trees.ts';

interface Shelf<Value> {
  /** Nothing for a record that is missing or damaged; the next write replaces it. */
  read(state: string, key: string): Value | undefined;
  write(state: string, key: string, value: Value): void;
  remove(state: string, key: string): void;
  /** `damaged` names each file that cannot be read, and why. */
  all(state: string): { values: Value[]; damaged: { path: string; cause: string }[] };
}

function shelf<Value extends object>(name: string, schema: v.GenericSchema<unknown, Value>): Shelf<Value> {
  const format = store(1, schema);
  const folderOf = (state: string): string => `${state}/rescan/${name}`;
  const pathOf = (state: string, key: string): string => `${folderOf(state)}/${digest(key).slice(0, 24)}.json`;
  const load = (paths: string[]): ReturnType<Shelf<Value>['all']> => {
    const loaded: ReturnType<Shelf<Value>['all']> = { values: [], damaged: [] };
    for (const path of paths) {
      try {
        const value = format.read(path);
        if (value) loaded.values.push(value);
      } catch (error) {
        loaded.damaged.push({ path, cause: messageOf(error) });
      }
    }
    return loaded;
  };
  return {
    read: (state, key) => load([pathOf(state, key)]).values[0],
    write: (state, key, value) => format.write(pathOf(state, key), value),
    remove: (state, key) => rmSync(pathOf(state, key), { force: true }),
    all(state) {
      const names = new Disk().namesIn(folderOf(state)).filter((file) => file.endsWith('.json'));
      return load(names.map((file) => `${folderOf(state)}/${file}`));
    },
  };
}

const text = v.optional(v.string());
const texts = v.array(v.string());
const tree = { folder: v.string(), kind: v.picklist(TREE_KINDS) };

const RESULT = v.object({
  ...tree,
  /** Whose policy applies. */
  project: v.string(),
  stamp: v.string(),
  triedAt: STORED_TIME,
  /** The last time that every package was scanned. */
  scannedAt: v.optional(STORED_TIME),
  failure: text,
  packages: v.number(),
  /** Private names, and packages from git or a URL, which no feed is asked about. */
  unasked: v.number(),
  findings: v.array(
    v.object({
      ecosystem: v.picklist(ECOSYSTEMS),
      name: v.string(),
      version: v.string(),
      id: v.string(),
    }),
  ),
});

/** `digest` stands for the packages that were last audited; `skipped` are those whose scripts did not run. */
const BASELINE = v.object({
  flaws: v.optional(texts),
  skipped: texts,
  stamp: v.string(),
  digest: text,
  auditedAt: v.optional(STORED_TIME),
});

export type Result = v.InferOutput<typeof RESULT>;
export type Baseline = v.InferOutput<typeof BASELINE>;

/** By the project's path: where sessions have started. */
export const projects = shelf('projects', v.object({ path: v.string() }));

// These four are kept by `keyOfTree`.
export const results = shelf('results', RESULT);
export const choices = shelf('choices', v.object({ ...tree, choice: v.picklist(['scan', 'ignore']) }));
/** The flaws that a rescan has already reported. */
export const reported = shelf('reported', v.object({ flaws: texts }));
/** What the audits after installs have already reported. */
export const baselines = shelf('baselines', BASELINE);

/** By `last`: when every project and root was last searched, and what nothing scans under the roots. */
export const searches = shelf(
  'searches',
  v.object({ at: STORED_TIME, roots: texts, uncovered: v.array(v.object(tree)) }),
);
/** By `socket`. */
export const spending = shelf('spending', v.object({ day: v.string(), units: v.number() }));
