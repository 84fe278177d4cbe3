// What is known of a value in a script. As in the shell, its text holds an unknown for each part that cannot be told.
import { UNKNOWN } from '../../shell/unknowns.ts';
import type { Script } from './script.ts';

export interface Value {
  text: string;
  /** It is this part of a library, such as `os.path`; or, with `self`, this method of that value. */
  name?: string;
  self?: Value;
  /** How it was reached from a library, through calls that are not followed: `redis.Redis().flushall`. */
  chain?: string | undefined;
  /** For a path, an open file or a database, `text` says where it is or what it holds. */
  type?: 'Path' | 'File' | 'Database' | 'Environment' | 'Pattern' | 'Matches';
  items?: Value[];
  fields?: Map<string, Value>;
  /** It is a function that the script defines. */
  call?: (args: Value[]) => Value;
  /** It is open for writing. */
  write?: (text: string) => void;
}

/** What stands between brackets: a list, a dictionary, or a call's arguments. A method's receiver comes first. */
export interface Listed extends Value {
  items: Value[];
  fields: Map<string, Value>;
}

/** What a library function does. A string is short for a value with that text. */
export type Behaviour = (args: Listed, script: Script) => Value | string | undefined;

/** Keys are names separated by blanks. `perl:open` holds for one language, and `.read` is a method of anything. */
export type Library = Record<string, Behaviour>;

export const byName = (...libraries: Library[]): ReadonlyMap<string, Behaviour> =>
  new Map(
    libraries.flatMap(Object.entries<Behaviour>).flatMap(([names, behaviour]) => {
      return names.split(/\s+/).map((name) => [name, behaviour] as const);
    }),
  );

export const nothing = (): Value => ({ text: UNKNOWN });

export const listOf = (items: Value[], fields = new Map<string, Value>()): Listed => ({ text: UNKNOWN, items, fields });

/** An option given as a keyword argument, or in an object among the arguments. */
export function optionOf(args: Listed, ...names: string[]): Value | undefined {
  for (const { fields } of [args, ...args.items]) {
    for (const name of names) if (fields?.has(name)) return fields.get(name);
  }
  return undefined;
}

export const textAt = (args: Listed, index: number, ...keywords: string[]): string =>
  (args.items[index] ?? optionOf(args, ...keywords))?.text ?? UNKNOWN;

export const isSet = (value: Value | undefined): boolean =>
  value !== undefined && !/^(?:false|0|none|nil)$/i.test(value.name ?? value.text);

/** The texts of the values, with lists spread out and option objects and callbacks left out. */
export const wordsOf = (values: readonly Value[]): string[] =>
  values
    .flatMap((value) => value.items ?? value)
    .filter((value) => !value.call && !value.fields?.size)
    .map(({ text }) => text);

export const joinPaths = (parts: readonly string[]): string =>
  parts.reduce((path, part) => (part.startsWith('/') || path === '' ? part : `${path}/${part}`), '') || '.';
