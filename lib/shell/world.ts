// One state that the shell may be in. Worlds never change, so branches share them freely.
import type { Statement } from './syntax.ts';
import type { Unknowns } from './unknowns.ts';

/** A map that is extended, not changed. Layers merge as they grow, which keeps both setting and getting cheap. */
export class Bindings<Value> {
  constructor(
    private readonly own: ReadonlyMap<string, Value> = new Map(),
    private readonly below?: Bindings<Value>,
  ) {}

  get(name: string): Value | undefined {
    return this.own.has(name) ? this.own.get(name) : this.below?.get(name);
  }

  with(name: string, value: Value): Bindings<Value> {
    let own = new Map([[name, value]]);
    let below: Bindings<Value> | undefined = this;
    for (; below && below.own.size <= own.size; below = below.below) own = new Map([...below.own, ...own]);
    return new Bindings(own, below);
  }

  entries(): Map<string, Value> {
    return new Map([...(this.below?.entries() ?? []), ...this.own]);
  }
}

export interface World {
  readonly cwd: string;
  readonly pushed: readonly string[];
  /** Every variable is a list: a plain one has one element, and one that was unset has none. */
  readonly variables: Bindings<readonly string[] | undefined>;
  readonly exported: readonly string[];
  readonly functions: Bindings<Statement | undefined>;
  /** `$0`, `$1` and so on. */
  readonly positional: readonly string[];
  readonly exitsOnError: boolean;
}

/** Where a statement can leave the shell. */
export interface Flow {
  ok: readonly World[];
  failed: readonly World[];
  /** A failure that is too unlikely to follow, though a handler written for it is still judged. */
  unlikely?: readonly World[];
}

export const NOWHERE: Flow = { ok: [], failed: [] };
export const either = (worlds: readonly World[]): Flow => ({ ok: worlds, failed: worlds });
export const success = (world: World): Flow => ({ ok: [world], failed: [] });

export const startingIn = (cwd: string): World => ({
  cwd,
  pushed: [],
  variables: new Bindings(),
  exported: [],
  functions: new Bindings(),
  positional: ['bash'],
  exitsOnError: false,
});

export const assign = (world: World, name: string, values: readonly string[] | undefined): World => ({
  ...world,
  variables: world.variables.with(name, values),
});

export const exporting = (world: World, name: string): World =>
  world.exported.includes(name) ? world : { ...world, exported: [...world.exported, name] };

export function exportsOf({ exported, variables }: World): Record<string, string | undefined> {
  const env: Record<string, string | undefined> = {};
  for (const name of exported) if (variables.get(name)) env[name] = variables.get(name)?.[0];
  return env;
}

export function union(a: readonly World[], b: readonly World[]): readonly World[] {
  if (a === b || b.length === 0) return a;
  return a.length === 0 ? b : [...new Set([...a, ...b])];
}

export const anyOf = ({ ok, failed }: Flow): readonly World[] => union(ok, failed);

export const joined = (a: Flow, b: Flow): Flow => ({ ok: union(a.ok, b.ok), failed: union(a.failed, b.failed) });

const COUNTER = /^[\d\u{10c000}-\u{10fffd}]+$/u;

/** One world that covers them all: whatever differs between them becomes unknown. */
export function widen(worlds: readonly World[], unknowns: Unknowns, spend: (steps: number) => void): World {
  const cover = (label: string, lists: readonly (readonly string[] | undefined)[]): readonly string[] | undefined => {
    if (lists.every((list) => list === lists[0] || list?.join('\0') === lists[0]?.join('\0'))) return lists[0];
    const values = lists.flatMap((list) => list ?? ['']);
    if (values.every((value) => COUNTER.test(value))) return [unknowns.name({ label })];
    return [unknowns.value({ label, derivedFrom: values.join('\n') })];
  };
  let merged = worlds[0] as World;
  const names = new Set(worlds.flatMap(({ variables }) => [...variables.entries().keys()]));
  spend(names.size * worlds.length);
  for (const name of names) {
    const values = cover(
      `$${name}`,
      worlds.map(({ variables }) => variables.get(name)),
    );
    if (values !== merged.variables.get(name)) merged = assign(merged, name, values);
  }
  let { functions } = merged;
  for (const world of worlds) {
    if (world.functions !== functions)
      for (const [name, body] of world.functions.entries())
        if (!functions.get(name)) functions = functions.with(name, body);
  }
  return {
    ...merged,
    functions,
    cwd:
      cover(
        '$PWD',
        worlds.map(({ cwd }) => [cwd]),
      )?.[0] ?? '',
    exported: [...new Set(worlds.flatMap(({ exported }) => exported))],
    positional: [
      merged.positional[0] ?? '',
      ...(cover(
        '$@',
        worlds.map(({ positional }) => positional.slice(1)),
      ) ?? []),
    ],
    exitsOnError: worlds.every(({ exitsOnError }) => exitsOnError),
  };
}
