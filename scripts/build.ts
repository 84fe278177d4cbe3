// Bundles Parapet into dist/. Libraries that few calls need get bundles of their own, which load only when used.
import { chmodSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { readText, writeAtomically } from '../lib/files.ts';
import { INSTALL_ROOT } from '../lib/places.ts';

const SELDOM_USED =
  /^(?:@exodus\/bytes|jq-wasm|undici|yaml|@yarnpkg\/parsers|@renovatebot\/pep440|npm-package-arg|commander|diff|smol-toml|semver)(?:\/|$)/;
const PRELUDE = '"use strict";var importMeta={url:require("node:url").pathToFileURL(__filename).href};';
const libraries = new Map<string, string>();

const setApart: Plugin = {
  name: 'set-apart',
  setup(bundler) {
    bundler.onResolve({ filter: SELDOM_USED }, ({ path }) => {
      const name = `vendor/${path.match(/\w+/g)?.join('-')}`;
      libraries.set(name, path);
      return { path: `./${name}.cjs`, external: true };
    });
  },
};

// The shell parser stays in the bundle, whose compiled code is cached, but setting it up takes as long as starting Node.
const parserOnFirstUse: Plugin = {
  name: 'parser-on-first-use',
  setup(bundler) {
    const contents = "export default { get syntax() { return require('mvdan-sh/index.js').syntax; } };";
    bundler.onResolve({ filter: /^mvdan-sh$/ }, ({ path }) => ({ path, namespace: 'lazy' }));
    bundler.onLoad({ filter: /^/, namespace: 'lazy' }, () => ({ contents, resolveDir: INSTALL_ROOT }));
  },
};

async function bundle(options: BuildOptions): Promise<void> {
  const { outputFiles = [] } = await build({
    absWorkingDir: INSTALL_ROOT,
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    write: false,
    platform: 'node',
    target: 'node26',
    format: 'cjs',
    mainFields: ['module', 'main'],
    minify: true,
    supported: { 'dynamic-import': false },
    define: { 'import.meta': 'importMeta' },
    banner: { js: PRELUDE },
    logLevel: 'error',
    ...options,
  });
  for (const { path, text: built } of outputFiles) {
    // esbuild leaves other letters in regular expressions, and one of them doubles the size of the source in memory.
    const text = built.replace(/[^\0-\x7f]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
    // A running engine restarts when its bundle is replaced, so an unchanged one is left alone.
    if (readText(path) === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeAtomically(path, text);
    chmodSync(path, 0o644);
  }
}

await bundle({
  entryPoints: { main: 'hooks/main.ts' },
  plugins: [setApart, parserOnFirstUse],
  banner: { js: `(function(module,require,__filename){${PRELUDE}` },
  footer: { js: '})' },
});
await bundle({ entryPoints: Object.fromEntries(libraries) });
await bundle({ entryPoints: { snapshot: 'lib/engine/snapshot.ts' }, banner: {} });
// Last, because the launchers take this file to mean that the build is complete.
await bundle({ entryPoints: { start: 'lib/engine/start.ts' }, banner: {} });
