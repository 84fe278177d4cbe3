// Loads the bundle quickly: from V8's compiled code where that is cached, and with heavy modules left until used.
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const HEAVY =
  /^\.\/vendor\/|^(?:node:)?(?:crypto|child_process|net|https?|tls|zlib|readline|tty|stream|worker_threads|timers\/promises|fs\/promises)$/;

function requireLazily(name: string): unknown {
  if (!HEAVY.test(name)) return require(name);
  let loaded: Record<string | symbol, unknown> | undefined;
  const load = (): Record<string | symbol, unknown> => {
    loaded ??= require(name);
    return loaded ?? {};
  };
  return new Proxy(() => {}, {
    get: (_, key) => load()[key],
    apply: (_, self, args) => Reflect.apply(load() as never, self, args),
    ownKeys: () => Reflect.ownKeys(load()),
    getOwnPropertyDescriptor: (_, key) => ({ value: load()[key], enumerable: true, configurable: true }),
  });
}

const bundle = `${__dirname}/main.cjs`;
const source = readFileSync(bundle, 'utf8');
const script = new Script(`(function(module,require,__filename){${source}\n})`, { filename: bundle });
const loaded = { exports: {} as { main(args: string[]): Promise<void> } };
script.runInThisContext()(loaded, requireLazily, bundle);
void loaded.exports.main(process.argv.slice(2));
