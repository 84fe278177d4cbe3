// bun and bunx. Where there is no node_modules, bun also installs whatever a file imports.
import { isBuiltin } from 'node:module';
import { dirname, resolve } from 'node:path';
import { upwardsFrom } from '../../paths.ts';
import { type Arguments, parseArguments } from '../../shell/arguments.ts';
import type { Program, Recorder } from '../program.ts';
import { anywhere, folderOf, type InstallDetails, leading, recordInstall, verbTable } from './install.ts';
import { isGlobal } from './npm.ts';
import { initializer, recordRunner } from './runners.ts';

const VERBS = verbTable({ install: 'install i add a', frozen: 'ci', update: 'update', remove: 'remove rm uninstall' });
const VALUED = `--cwd --registry --filter -F --package --config --cache-dir --backend --omit --linker --ca --cafile
  --minimum-release-age --network-concurrency --concurrent-scripts --cpu --os --eval -e --print --preload --env-file
  --minimum-release-age-excludes --libc --depth --port --import --require --define --conditions --tsconfig-override`;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
const IMPORT =
  /(?:^\s*(?:import|export|\})(?! type )[^'"\n]{0,500}from|^\s*import|\b(?:import|require)\()\s?['"]([^'"\n]+)['"]/gm;
const PACKAGE = /^(?:@[\w.-]+\/)?\w[\w.-]*(?:@[^/]+)?(?=\/|$)/;
const ENDINGS = ['', '.ts', '.tsx', '.js', '/index.ts', '/index.js'];
const MAX_FILES = 200;

function importedPackages(entry: string, code: string | undefined, { disk }: Recorder): string[] {
  const packages = new Set<string>();
  const files = new Set([entry]);
  for (const file of files) {
    for (const [, name = ''] of ((file === entry && code) || disk.text(file) || '').matchAll(IMPORT)) {
      const paths = name.startsWith('.') ? ENDINGS.map((ending) => resolve(dirname(file), name) + ending) : [];
      const local = paths.find((path) => disk.kindOf(path) === 'file');
      if (local && files.size < MAX_FILES) files.add(local);
      const spec = PACKAGE.exec(name)?.[0];
      if (spec && spec !== 'bun' && !isBuiltin(spec)) packages.add(spec);
    }
  }
  return [...packages];
}

function autoInstall(target: string | undefined, options: Arguments, record: Recorder): void {
  const code = options.value('--eval', '-e', '--print');
  if ((!code && !SOURCE_FILE.test(target ?? '')) || options.has('--no-install') || record.invocation.remote) return;
  const entry = resolve(folderOf('bun', options, record.invocation), code ? 'eval' : (target ?? ''));
  const above = upwardsFrom(dirname(entry));
  const has = (path: string): boolean => above.some((folder) => record.disk.kindOf(`${folder}/${path}`));
  if (has('node_modules') && !options.has('-i', '--install')) return;
  const manifest = above.map((folder) => record.disk.text(`${folder}/package.json`)).find(Boolean) ?? '';
  const imported = importedPackages(entry, code, record).filter((name) => !has(`node_modules/${name}`));
  const specs = imported.filter((name) => !manifest.includes(`"${name}":`));
  const details = { action: 'install', implicit: true } as const;
  if (specs.length < imported.length) recordInstall('bun', options, details, record);
  if (specs.length > 0) recordInstall('bun', options, { ...details, into: 'temporary', specs }, record);
}

function bun(words: readonly string[], record: Recorder): void {
  const options = parseArguments([]);
  const [verb, ...rest] = leading(words, VALUED, options);
  const action = VERBS.get(verb ?? '');
  const install = (details: InstallDetails): void => recordInstall('bun', options, details, record);
  if (action) {
    const specs = anywhere(rest, VALUED, options);
    install({ action, into: isGlobal(options) ? 'global' : 'project', specs });
  } else if (verb === 'x' || verb === 'create' || verb === 'c') {
    const [command] = leading(rest, `${VALUED} -p`, options);
    recordRunner('bun', options, command && verb !== 'x' ? initializer(command) : command, record);
  } else if (verb === 'init') {
    install({ action: 'install', into: 'temporary', specs: ['@types/bun', 'typescript@5'], implicit: true });
  } else if (verb === 'audit') {
    if (anywhere(rest, VALUED, options)[0] === 'fix') install({ action: 'update' });
  } else if (verb === 'dedupe' || verb === 'patch') {
    anywhere(rest, VALUED, options);
    install({ action: 'install' });
  } else if (verb === 'link') {
    if (rest.length > 0) install({ action: 'install' });
  } else if (verb === 'pm') {
    if (rest[0] === 'trust') install({ action: 'scripts', specs: anywhere(rest.slice(1), VALUED, options) });
  } else autoInstall(verb === 'run' ? leading(rest, VALUED, options)[0] : verb, options, record);
}

export const BUN: Program[] = [
  { names: 'bun', effects: (_, record) => bun(record.invocation.args, record) },
  { names: 'bunx', effects: (_, record) => bun(['x', ...record.invocation.args], record) },
];
