// pnpm, and yarn in both its classic and its modern form.
import { dirname } from 'node:path';
import { statOf } from '../../files.ts';
import { upwardsFrom } from '../../paths.ts';
import { findProgram } from '../../programs.ts';
import { type Arguments, parseArguments } from '../../shell/arguments.ts';
import type { Program, Recorder } from '../program.ts';
import { anywhere, folderOf, type InstallDetails, leading, recordInstall, verbTable } from './install.ts';
import { isGlobal, joinedWords } from './npm.ts';
import { initializer, recordRunner } from './runners.ts';

const PNPM_VERBS = verbTable({
  install: 'add install i install-test it',
  tidy: 'dedupe deploy link ln unlink prune import',
  frozen: 'ci ic clean-install install-clean fetch',
  update: 'update up upgrade',
  remove: 'remove rm un uninstall uni',
  scripts: 'rebuild rb approve-builds',
  dlx: 'dlx',
  create: 'create',
  self: 'self-update with',
  recursive: 'recursive m multi',
  audit: 'audit',
  inert: 'list ls ll why outdated config c get set store root bin init publish pack view info help licenses env setup',
});
const PNPM_VALUED = `--dir -C --prefix --filter -F --filter-prod --registry --package --store-dir --virtual-store-dir
  --modules-dir --lockfile-dir --reporter --loglevel --network-concurrency --child-concurrency --workspace-concurrency
  --depth --allow-build --save-catalog-name --cpu --os --libc --global-dir --userconfig --proxy --https-proxy
  --package-import-method --resolution-mode --node-linker --tag --hoist-pattern --public-hoist-pattern
  --test-pattern --changed-files-ignore-pattern --trust-policy --trust-policy-exclude --trust-policy-ignore-after`;

const YARN_VERBS = verbTable({
  install: 'add',
  tidy: 'install dedupe link unlink import',
  update: 'up upgrade upgrade-interactive',
  remove: 'remove',
  scripts: 'rebuild',
  dlx: 'dlx',
  create: 'create',
});
const YARN_VALUED = `--cwd --registry --package -p --mode --modules-folder --cache-folder --global-folder --link-folder
  --preferred-cache-folder --mutex --network-timeout --network-concurrency --proxy --https-proxy --use-yarnrc --otp
  --scope --pattern --prefix --include --exclude --from --jobs -j`;

/** From version 11 on, or when told to, pnpm installs before it runs a script if node_modules is out of date. */
function installsFirst(folder: string, { disk, env }: Recorder): boolean {
  const above = upwardsFrom(folder);
  const holding = (name: string): string | undefined => above.find((path) => disk.kindOf(`${path}/${name}`));
  const root = holding('pnpm-workspace.yaml') ?? holding('package.json');
  if (root === undefined) return false;
  const changed = (path: string): number => statOf(path)?.mtimeMs ?? 0;
  const installed = changed(`${root}/node_modules/.modules.yaml`);
  const inputs = [`${root}/package.json`, `${root}/pnpm-lock.yaml`, `${folder}/package.json`];
  if (inputs.every((path) => changed(path) <= installed)) return false;
  const settings = [`${root}/pnpm-workspace.yaml`, `${root}/.npmrc`, `${env.HOME}/.npmrc`].map((path) =>
    disk.text(path),
  );
  const told = /^verify-?deps-?before-?run\s*[:=]\s*["']?(\w+)/im.exec(settings.join('\n'))?.[1];
  if (told) return told === 'install';
  const program = findProgram('pnpm', env);
  const own = program && disk.text(`${dirname(dirname(disk.resolve(program)))}/package.json`);
  const major = /"pnpm@(\d+)/.exec(disk.text(`${root}/package.json`) ?? '') ?? /"version":\s*"(\d+)/.exec(own ?? '');
  return Number(major?.[1]) >= 11;
}

function pnpm(words: readonly string[], options: Arguments, record: Recorder): void {
  const [verb, ...rest] = leading(words, PNPM_VALUED, options);
  const meaning = PNPM_VERBS.get(verb ?? 'help');
  const install = (details: InstallDetails): void => recordInstall('pnpm', options, details, record);
  if (meaning === 'recursive') {
    options.options.push({ name: '--recursive' });
    pnpm(rest, options, record);
  } else if (meaning === 'dlx' || meaning === 'create') {
    const [command] = leading(rest, PNPM_VALUED, options);
    recordRunner('pnpm', options, command && meaning === 'create' ? initializer(command) : command, record);
  } else if (meaning === 'self') {
    const [version = 'latest', ...command] = leading(rest, PNPM_VALUED, options);
    if (version !== 'current') install({ action: 'install', into: 'global', specs: [`pnpm@${version}`] });
    if (verb === 'with') pnpm(command, options, record);
  } else if (!meaning) {
    if (installsFirst(folderOf('pnpm', options, record.invocation), record))
      install({ action: 'install', implicit: true });
  } else if (meaning !== 'inert') {
    const specs = anywhere(rest, PNPM_VALUED, options);
    const into = isGlobal(options) ? 'global' : 'project';
    const freezing = options.options.findLast(({ name }) => /^--(?:no-)?frozen-lockfile$/.test(name));
    const isFrozen = freezing?.name === '--frozen-lockfile' && freezing.value !== 'false' && meaning === 'install';
    if (meaning === 'tidy') install({ action: 'install' });
    else if (meaning === 'audit') options.value('--fix') === 'update' && install({ action: 'update' });
    else install({ action: isFrozen && !specs[0] ? 'frozen' : meaning, into, specs });
  }
}

function yarn(words: readonly string[], options: Arguments, record: Recorder): void {
  const [verb = 'install', ...rest] = leading(words, YARN_VALUED, options);
  const meaning = YARN_VERBS.get(verb);
  const install = (details: InstallDetails): void => recordInstall('yarn', options, details, record);
  if (options.has('--version', '-v')) return;
  if (verb === 'global' || verb === 'workspace' || (verb === 'workspaces' && rest[0] === 'foreach')) {
    if (verb !== 'workspaces') options.options.push({ name: `--${verb}`, value: verb === 'global' ? 'true' : rest[0] });
    const inner = verb === 'global' ? rest : rest.slice(1);
    yarn(verb === 'workspaces' ? inner.filter((word) => !/^-[a-zA-Z]*p/.test(word)) : inner, options, record);
  } else if (verb === 'workspaces') {
    if (rest[0] === 'focus') install({ action: 'install' });
  } else if (verb === 'plugin' || verb === 'set') {
    const specs = rest.filter((word) => word.includes('://'));
    if (specs.length > 0) install({ action: 'install', into: 'temporary', specs });
  } else if (meaning === 'dlx' || meaning === 'create') {
    const [command] = leading(rest, YARN_VALUED, options);
    recordRunner('yarn', options, command && meaning === 'create' ? initializer(command) : command, record);
  } else if (meaning) {
    const specs = anywhere(rest, YARN_VALUED, options);
    if (meaning !== 'tidy') install({ action: meaning, into: isGlobal(options) ? 'global' : 'project', specs });
    // Classic yarn's --frozen-lockfile still resolves what the lockfile lacks, so it is no `frozen` install.
    else if (!verb.endsWith('link') || specs.some((spec) => spec.includes('/'))) install({ action: 'install' });
  }
}

const wordsOf = ({ invocation }: Recorder): string[] => joinedWords(invocation.args);

export const PNPM_AND_YARN: Program[] = [
  { names: 'pnpm pn', effects: (_, record) => pnpm(wordsOf(record), parseArguments([]), record) },
  { names: 'pnpx pnx', effects: (_, record) => pnpm(['dlx', ...wordsOf(record)], parseArguments([]), record) },
  { names: 'yarn yarnpkg', effects: (_, record) => yarn(wordsOf(record), parseArguments([]), record) },
];
