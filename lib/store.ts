// Parapet's stored records: JSON files that carry their format's version.
import { readdirSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { attempt } from './attempt.ts';
import { readText, statOf, writeAtomically } from './files.ts';
import { messageOf, shown } from './text.ts';
import { DAY_MS } from './times.ts';

/** Milliseconds since 1970, up to the year 10000, so that it can be shown as a date. */
export const STORED_TIME = v.pipe(v.number(), v.minValue(0), v.maxValue(Date.UTC(10_000, 0)));

export interface Store<Value> {
  /** Nothing if the file is missing. Throws, naming the file, if it is damaged or from a later release. */
  read(path: string): Value | undefined;
  write(path: string, value: Value): void;
}

export function store<Value extends object>(version: number, schema: v.GenericSchema<unknown, Value>): Store<Value> {
  return {
    read(path) {
      try {
        const text = readText(path);
        if (text === undefined) return undefined;
        const stored = JSON.parse(text);
        if (stored?.version !== version) throw new Error(`its format is version ${stored?.version}, not ${version}`);
        return v.parse(schema, stored);
      } catch (error) {
        throw new Error(`${path} cannot be read: ${shown(messageOf(error), 200)}. Move it away to start afresh.`);
      }
    },
    write: (path, value) => writeAtomically(path, `${JSON.stringify({ version, ...value })}\n`),
  };
}

/** For records that can be done without: a damaged one reads as none, and is written afresh. */
export function lenientStore<Value extends object>(
  version: number,
  schema: v.GenericSchema<unknown, Value>,
): Store<Value> {
  const { read, write } = store(version, schema);
  return { read: (path) => attempt(() => read(path)), write };
}

const KEPT_MS = 30 * DAY_MS;

/** Removes the folder's files that have not been written for a month. */
export function sweep(folder: string): void {
  for (const name of readdirSync(folder)) {
    const written = statOf(`${folder}/${name}`)?.mtimeMs ?? Date.now();
    if (Date.now() - written > KEPT_MS) rmSync(`${folder}/${name}`, { force: true });
  }
}
