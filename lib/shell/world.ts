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
  /** Which of `noglob`, `nullglob` and `dotglob` are on; `uncertain` once that cannot be told. */
  readonly globbing: readonly string[];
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
  globbing: [],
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

type List = readonly string[] | undefined;

const allAlike = ([first, ...rest]: readonly List[]): boolean =>
  rest.every(
    (list) => list === first || (list?.length === first?.length && list?.every((item, at) => item === first?.[at])),
  );

const OTHER_STATE = {
  $PWD: ({ cwd }: World) => [cwd],
  $DIRSTACK: ({ pushed }: World) => pushed,
  '$@': ({ positional }: World) => positional.slice(1),
  '$-': ({ globbing }: World) => globbing,
};

/** The variables whose value or export differs between the worlds, and the keys of the other state that does. */
export function differences(worlds: readonly World[], spend: (steps: number) => void): string[] {
  const names = new Set(worlds.flatMap(({ variables }) => [...variables.entries().keys()]));
  spend(names.size * worlds.length);
  const differs = (name: string): boolean =>
    !allAlike(worlds.map(({ variables }) => variables.get(name))) ||
    new Set(worlds.map(({ exported }) => exported.includes(name))).size > 1;
  const others = Object.entries(OTHER_STATE).flatMap(([key, of]) => (allAlike(worlds.map(of)) ? [] : [key]));
  return [...[...names].filter(differs), ...others];
}

/** One world that covers them all: whatever differs between them becomes unknown. */
export function widen(worlds: readonly World[], unknowns: Unknowns, spend: (steps: number) => void): World {
  const cover = (label: string, of: (world: World) => List): [string] => {
    const lists = worlds.map((world) => of(world) ?? ['']);
    if (lists.every((list) => list.length === 1 && COUNTER.test(list[0] ?? ''))) return [unknowns.name({ label })];
    const many = lists.some((list) => list.length !== 1 || unknowns.placed(list) === 0);
    return [unknowns.value({ label, derivedFrom: lists.flat().join('\n'), many })];
  };
  let merged = worlds[0] as World;
  for (const key of differences(worlds, spend)) {
    if (key === '$PWD') merged = { ...merged, cwd: cover(key, OTHER_STATE[key])[0] };
    else if (key === '$DIRSTACK') merged = { ...merged, pushed: cover(key, OTHER_STATE[key]) };
    else if (key === '$@')
      merged = { ...merged, positional: [merged.positional[0] ?? '', ...cover(key, OTHER_STATE[key])] };
    else if (key === '$-') merged = { ...merged, globbing: ['uncertain'] };
    else
      merged = assign(
        merged,
        key,
        cover(`$${key}`, ({ variables }) => variables.get(key)),
      );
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
    exported: [...new Set(worlds.flatMap(({ exported }) => exported))],
    exitsOnError: worlds.every(({ exitsOnError }) => exitsOnError),
  };
}
