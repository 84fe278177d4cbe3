// npx and its kin, which fetch a package only in order to run it.
import { dirname } from 'node:path';
import { upwardsFrom } from '../../paths.ts';
import { findProgram } from '../../programs.ts';
import type { Arguments } from '../../shell/arguments.ts';
import { splitSpec } from '../../supply-chain/packages.ts';
import type { Recorder } from '../program.ts';
import { type Client, folderOf, recordInstall } from './install.ts';

/** The package behind `npm init vite@5` and `yarn create @scope/app`. */
export function initializer(spec: string): string {
  if (/^[^@].*[/:]/.test(spec)) return spec;
  const [name, range] = splitSpec(spec);
  const full = /^@[^/]+$/.test(name) ? `${name}/create` : name.replace(/^(?:@[^/]+\/)?/, '$&create-');
  return range ? `${full}@${range}` : full;
}

function isInstalled(spec: string, asCommand: boolean, folder: string, { disk, env, invocation }: Recorder): boolean {
  const [name, version] = splitSpec(spec);
  const exists = (path: string): boolean => disk.kindOf(path) !== undefined;
  const manifestHas = (path: string, pattern: string): boolean =>
    disk.text(`${path}/package.json`)?.replace(/\s/g, '').includes(pattern) === true;
  const isLocal = upwardsFrom(folder).some(
    (above) =>
      (asCommand && !version && exists(`${above}/node_modules/.bin/${name}`)) ||
      manifestHas(`${above}/node_modules/${name}`, version ? `"version":"${version}"` : '"version":'),
  );
  if (isLocal || version || !asCommand) return isLocal;
  // A global install puts its commands beside the package manager's own.
  const runner = findProgram(invocation.program, env);
  return (runner !== undefined && exists(`${dirname(runner)}/${name}`)) || manifestHas(folder, `"bin":{"${name}":`);
}

/** `command` is the package too, unless `--package` names others. */
export function recordRunner(client: Client, options: Arguments, command: string | undefined, record: Recorder): void {
  if (options.has('--no', '--no-install', '--no-yes') || options.value('--yes') === 'false') return;
  const named = options.values('--package', '-p');
  const wanted = named.length > 0 || command === undefined ? named : [command];
  const folder = folderOf(client, options, record.invocation);
  // Only these two prefer what is installed, and what is installed on another machine cannot be seen.
  const isAtHand = (spec: string): boolean =>
    (client === 'npm' || client === 'bun') &&
    (record.invocation.remote ? !splitSpec(spec)[1] : isInstalled(spec, named.length === 0, folder, record));
  const specs = wanted.filter((spec) => !isAtHand(spec) && !(named.length === 0 && /^[./]/.test(spec)));
  if (specs.length > 0) recordInstall(client, options, { action: 'install', into: 'temporary', specs }, record);
}
