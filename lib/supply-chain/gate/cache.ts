// What earlier checks found. A record that is missing or damaged only means that the work is done again.
import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { attempt } from '../../attempt.ts';
import type { Call } from '../../call.ts';
import { digest } from '../../digest.ts';
import { type Store, store, sweep } from '../../store.ts';
import { ECOSYSTEMS } from '../packages.ts';

export interface Slot<Value> {
  read(): (Value & { at: number }) | undefined;
  write(value: Value): void;
  forget(): void;
}

function cache<Value extends object>(
  name: string,
  schema: v.GenericSchema<unknown, Value>,
): (key: unknown, call: Call) => Slot<Value> {
  const records: Store<{ at: number; value: Value }> = store(1, v.object({ at: v.number(), value: schema }));
  return (key, { places, rehearsal }) => {
    const folder = `${places.state}/cache/${name}`;
    const path = `${folder}/${digest(JSON.stringify(key))}.json`;
    const tried = <Result>(work: () => Result): Result | undefined => (rehearsal ? undefined : attempt(work));
    return {
      read() {
        const record = tried(() => records.read(path));
        return record && { ...record.value, at: record.at };
      },
      forget: () => tried(() => rmSync(path, { force: true })),
      write: (value) =>
        tried(() => {
          records.write(path, { at: Date.now(), value });
          sweep(folder);
        }),
    };
  };
}

const text = v.optional(v.string());
const RESOLVED = v.object({
  ecosystem: v.picklist(ECOSYSTEMS),
  name: v.string(),
  version: v.string(),
  source: v.picklist(['registry', 'git', 'url', 'local', 'bundled']),
  resolved: text,
  via: text,
  hasInstallScript: v.optional(v.boolean()),
  published: v.optional(v.number()),
  ageless: v.optional(v.boolean()),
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
