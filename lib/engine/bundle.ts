// Runs the bundle, leaving heavy modules unloaded until they are used. Both start.ts and snapshot.ts are built on it.
import { readFileSync, statSync } from 'node:fs';
import { Script } from 'node:vm';

export type Main = (args: readonly string[]) => Promise<void>;
type Exports = Record<string | symbol, unknown>;

const LIGHT = /^(?:node:)?(?:fs|path|url|util|os|events)$/;

function requireLazily(name: string, bundle: string): unknown {
  if (LIGHT.test(name)) return require(name);
  let loaded: Exports | undefined;
  const load = (): Exports => {
    // A snapshot's own `require` reaches only Node's modules.
    loaded ??= name.startsWith('.') ? require('node:module').createRequire(bundle)(name) : require(name);
    return loaded ?? {};
  };
  return new Proxy(() => {}, {
    get: (_, key) => load()[key],
    apply: (_, self, args) => Reflect.apply(load() as never, self, args),
    ownKeys: () => Reflect.ownKeys(load()),
    getOwnPropertyDescriptor: (_, key) => ({ value: load()[key], enumerable: true, configurable: true }),
  });
}

/** Names this very build. V8 checks cached code against its own version, but of the source only the length. */
export function stampOf(bundle: string): string {
  const { ino, ctimeMs } = statSync(bundle);
  return `${ino} ${ctimeMs} ${process.version}`;
}

export function runBundle(bundle: string, cachedData?: Buffer): { main: Main; script: Script } {
  // The build leaves only ASCII in it.
  const script = new Script(readFileSync(bundle, 'latin1'), { filename: bundle, cachedData });
  const loaded = { exports: {} as { main: Main } };
  script.runInThisContext()(loaded, (name: string) => requireLazily(name, bundle), bundle);
  return { main: loaded.exports.main, script };
}
