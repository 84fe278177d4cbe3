import type * as v from 'valibot';
import { type Store, store } from '../store.ts';

/** A watcher's own notes. It can do without them, so damaged ones read as none and are written afresh. */
export function notes<Value extends object>(version: number, schema: v.GenericSchema<unknown, Value>): Store<Value> {
  const stored = store(version, schema);
  return {
    write: stored.write,
    read(path) {
      try {
        return stored.read(path);
      } catch {
        return undefined;
      }
    },
  };
}
