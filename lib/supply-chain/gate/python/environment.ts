// The virtual environment that an install goes into, read from its files: its programs are the project's, and never run.
import { dirname, resolve } from 'node:path';
import { upwardsFrom } from '../../../paths.ts';
import { findProgram } from '../../../programs.ts';
import { normalName, type Package } from '../../packages.ts';
import type { Job } from '../plan.ts';

export interface VirtualEnvironment {
  folder: string;
  /** `3.12` */
  python: string | undefined;
  /** `record` is the package's `.dist-info` folder. */
  installed: (Package & { record: string })[];
}

function folderOf(root: string | undefined, { install, inputs, call, env }: Job): string | undefined {
  const { invocation, options, client, into } = install;
  if (into === 'project')
    return client === 'uv' ? resolve(root ?? install.folder, env.UV_PROJECT_ENVIRONMENT ?? '.venv') : `${root}/.venv`;
  const launcher =
    options.value('--python', '-p') ??
    (invocation.parent?.program.startsWith('python') ? invocation.parent : invocation).path;
  const isVirtual = (folder: string): boolean => call.disk.kindOf(`${folder}/pyvenv.cfg`) !== undefined;
  if (launcher.includes('/') && (client === 'pip' || options.has('--python', '-p'))) {
    const folder = resolve(invocation.cwd, launcher.replace(/\/bin\/[^/]+$/, ''));
    return isVirtual(folder) || !call.disk.kindOf(folder) ? folder : undefined;
  }
  const activation = inputs.before.findLast(
    ({ program, args }) => /^(?:source|\.)$/.test(program) && args[0]?.endsWith('/bin/activate'),
  );
  if (activation) return resolve(activation.cwd, activation.args[0] ?? '', '../..');
  const onPath = findProgram(launcher, env);
  const found =
    client === 'uv' || invocation.parent?.program === 'uv'
      ? upwardsFrom(install.folder).map((folder) => `${folder}/.venv`)
      : onPath
        ? [dirname(dirname(onPath))]
        : [];
  return invocation.env.VIRTUAL_ENV ?? env.VIRTUAL_ENV ?? found.find(isVirtual);
}

/** Nothing if the install goes into the machine's own Python, or into a new environment of the client's. */
export function environmentOf(root: string | undefined, job: Job): VirtualEnvironment | undefined {
  const { install, inputs, call } = job;
  const folder = install.into === 'project' || install.into === 'environment' ? folderOf(root, job) : undefined;
  if (!folder) return undefined;
  const lib = inputs.exists(`${folder}/pyvenv.cfg`)
    ? call.disk.namesIn(`${folder}/lib`).find((name) => /^python\d+\.\d+/.test(name))
    : undefined;
  const site = `${folder}/lib/${lib}/site-packages`;
  const names = lib ? call.disk.namesIn(site) : [];
  const installed = names.flatMap((entry): VirtualEnvironment['installed'] => {
    const [, name, version] = /^([\w.]+)-([\w.!+]+)\.dist-info$/.exec(entry) ?? [];
    return name && version
      ? [{ ecosystem: 'PyPI', name: normalName('PyPI', name), version, record: `${site}/${entry}` }]
      : [];
  });
  return { folder, python: /\d+\.\d+/.exec(lib ?? '')?.[0], installed };
}
