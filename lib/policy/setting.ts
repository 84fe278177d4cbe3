// One key of the policy. Its validation, default, variable, JSON Schema and documentation all come from here.
import * as v from 'valibot';

export class Setting<Value = unknown> {
  constructor(
    readonly about: string,
    readonly schema: v.GenericSchema<unknown, Value>,
    readonly initial: Value,
    /** What an untrusted layer gets when it asks for `wanted`. Unless a setting says otherwise, no change. */
    readonly tighten: (current: Value, wanted: Value) => Value = (current) => current,
    /** Even a trusted layer gets only what `tighten` gives, so no layer takes from an earlier one. */
    readonly addsUp = false,
  ) {}
}

export type ValuesOf<Tree> =
  Tree extends Setting<infer Value> ? Value : { readonly [Key in keyof Tree]: ValuesOf<Tree[Key]> };

/** `options` run from the loosest to the strictest. */
export function choice<const Option extends string>(
  about: string,
  options: readonly Option[],
  initial: NoInfer<Option>,
): Setting<Option> {
  const stricter = (a: Option, b: Option): Option => (options.indexOf(b) > options.indexOf(a) ? b : a);
  return new Setting(about, v.picklist(options), initial, stricter);
}

/** A switch that is stricter when it is on. */
export const protection = (about: string, initial: boolean): Setting<boolean> =>
  new Setting(about, v.boolean(), initial, (current, wanted) => current || wanted);

export function amount(about: string, initial: number, stricter?: (a: number, b: number) => number): Setting<number> {
  return new Setting(about, v.pipe(v.number(), v.minValue(0)), initial, stricter);
}

export const nonEmptyText: v.GenericSchema<unknown, string> = v.pipe(v.string(), v.minLength(1));

/** A list that protects more as it grows. */
export function protections<Item>(about: string, item: v.GenericSchema<unknown, Item>): Setting<Item[]> {
  return new Setting<Item[]>(about, v.array(item), [], (current, wanted) => {
    const named = new Set(wanted.map((entry) => JSON.stringify(entry)));
    return [...wanted, ...current.filter((entry) => !named.has(JSON.stringify(entry)))];
  });
}

/** A list that lets more through as it grows. */
export const exemptions = (about: string): Setting<string[]> =>
  new Setting<string[]>(about, v.array(nonEmptyText), [], (current, wanted) =>
    wanted.filter((entry) => current.includes(entry)),
  );
