// Loads the bundle quickly: from V8's compiled code where that is cached, and with heavy modules left until used.
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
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

const args = process.argv.slice(2);
const bundle = `${__dirname}/main.cjs`;
const folder = `${process.env.HOME}/.parapet/cache/code`;
const cache = `${folder}/${args[0] === 'hook' ? 'hook' : 'other'}-${__dirname.replace(/\W/g, '').slice(-100)}`;
// V8 checks its own version, but of the source only the length.
const { ino, ctimeMs } = statSync(bundle);
const stamp = Buffer.from(`${ino} ${ctimeMs} ${process.version}`.padEnd(64));

function cachedCode(): Buffer | undefined {
  try {
    const bytes = readFileSync(cache);
    return stamp.equals(bytes.subarray(0, stamp.length)) ? bytes.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

function keepCode(): void {
  try {
    if (!process.env.HOME || !statSync(`${process.env.HOME}/.parapet`).isDirectory()) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(`${cache}.${process.pid}`, Buffer.concat([stamp, script.createCachedData()]), { mode: 0o600 });
    renameSync(`${cache}.${process.pid}`, cache);
  } catch {
    // The next start compiles again.
  }
}

const cachedData = cachedCode();
const script = new Script(`(function(module,require,__filename){${readFileSync(bundle, 'utf8')}\n})`, {
  filename: bundle,
  cachedData,
});
const loaded = { exports: {} as { main(args: string[]): Promise<void> } };
script.runInThisContext()(loaded, requireLazily, bundle);
// Kept afterwards, so that the functions that this run compiled are in it.
if (args[0] !== 'serve' && (!cachedData || script.cachedDataRejected)) process.on('exit', keepCode);
void loaded.exports.main(args);
