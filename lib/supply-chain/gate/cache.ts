// What earlier checks found. A record that is missing or damaged only means that the work is done again.
import { readdirSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import type { Call } from '../../call.ts';
import { digest } from '../../digest.ts';
import { statOf } from '../../files.ts';
import { type Store, store } from '../../store.ts';
import { DAY_MS } from './plan.ts';

const KEPT_MS = 30 * DAY_MS;

export interface Slot<Value> {
  read(): (Value & { at: number }) | undefined;
  write(value: Value): void;
  forget(): void;
}

function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const written = statOf(`${folder}/${name}`)?.mtimeMs ?? Date.now();
    if (Date.now() - written > KEPT_MS) rmSync(`${folder}/${name}`, { force: true });
  }
}

function cache<Value extends object>(
  name: string,
  schema: v.GenericSchema<unknown, Value>,
): (key: unknown, call: Call) => Slot<Value> {
  const records: Store<{ at: number; value: Value }> = store(1, v.object({ at: v.number(), value: schema }));
  return (key, { places, rehearsal }) => {
    const folder = `${places.state}/cache/${name}`;
    const path = `${folder}/${digest(JSON.stringify(key))}.json`;
    const attempt = <Result>(work: () => Result): Result | undefined => {
      try {
        return rehearsal ? undefined : work();
      } catch {
        return undefined;
      }
    };
    return {
      read() {
        const record = attempt(() => records.read(path));
        return record && { ...record.value, at: record.at };
      },
      forget: () => attempt(() => rmSync(path, { force: true })),
      write: (value) =>
        attempt(() => {
          records.write(path, { at: Date.now(), value });
          sweep(folder);
        }),
    };
  };
}

const text = v.optional(v.string());
const RESOLVED = v.object({
  ecosystem: v.picklist(['npm', 'PyPI', 'crates.io', 'Go']),
  name: v.string(),
  version: v.string(),
  source: v.picklist(['registry', 'git', 'url', 'local', 'bundled']),
  resolved: text,
  via: text,
  hasInstallScript: v.optional(v.boolean()),
  published: v.optional(v.number()),
});

export const resolutions = cache(
  'resolutions',
  v.object({
    packages: v.array(RESOLVED),
    gaps: v.array(v.string()),
    commands: v.array(v.string()),
    live: v.boolean(),
  }),
);

/** That a set of packages was scanned, and nothing found. */
export const cleanScans = cache('clean-scans', v.object({}));

/** One registry's publish times, by `keyOf`. */
export const publishTimes = cache('publish-times', v.object({ times: v.record(v.string(), v.number()) }));
