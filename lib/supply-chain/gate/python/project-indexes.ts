// The indexes that a project's files name. Until the user trusts such a file, they get no request.
import { foreignRegistry, type Job, type Objection } from '../plan.ts';
import { type PythonConfig, pythonConfig } from './config.ts';
import type { Project } from './project.ts';
import { indexAt } from './routes.ts';

export const isAmong = (url: string, config: PythonConfig): boolean => indexAt(url, config) !== undefined;

export async function configurationOf(
  { wanted, locked, lockfile }: Project,
  job: Job,
): Promise<{ config: PythonConfig; objections: Objection[] }> {
  const inLock = locked.flatMap(({ source, resolved: url }) =>
    source === 'registry' && url && lockfile ? [{ file: lockfile, url }] : [],
  );
  // An explicit index that no name is tied to, such as one to publish to, is never asked.
  const asked = new Set(wanted.builds.flatMap(({ requirements }) => requirements.map(({ name }) => name)));
  const ties = [...wanted.ties].flatMap(([name, to]) => (job.install.action !== 'build' || asked.has(name) ? to : []));
  const tied = [...ties, ...job.install.options.values('--source', '--index')].map((name) => name.toLowerCase());
  const inUse = wanted.indexes.filter(
    ({ name = '', priority }) => priority !== 'explicit' || tied.includes(name.toLowerCase()),
  );
  const named = [...new Map([...inUse, ...inLock].map((entry) => [`${entry.file} ${entry.url}`, entry])).values()];
  const trusted = named
    .filter(({ file }) => job.call.loaded.trusted(file))
    .map((entry) => ({ isDefault: false, ...entry }));
  const config = await pythonConfig(trusted, job);
  const others = named.filter(({ url }) => !isAmong(url, config));
  // A lockfile made elsewhere names the public index, whichever mirror is used here.
  const open =
    others.length > 0
      ? await pythonConfig([], {
          ...job,
          env: { PATH: job.env.PATH, PIP_CONFIG_FILE: '/dev/null', UV_CONFIG_FILE: '/dev/null' },
        })
      : config;
  const foreign = others.filter(({ file, url }) => file !== lockfile || !isAmong(url, open));
  return {
    config,
    objections: foreign.slice(0, 1).map(({ file, url }) => foreignRegistry(job.inputs.shown(file), [url])),
  };
}
