// Parapet's stored records: JSON files that carry their format's version.
import * as v from 'valibot';
import { readText, writeAtomically } from './files.ts';
import { messageOf } from './text.ts';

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
        throw new Error(`${path} cannot be read: ${messageOf(error)}`);
      }
    },
    write: (path, value) => writeAtomically(path, `${JSON.stringify({ version, ...value })}\n`),
  };
}
