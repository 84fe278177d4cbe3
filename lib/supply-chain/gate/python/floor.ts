// The age floor that the client itself would keep. Another client's setting, or one too new for it, holds nothing back.

import { compare } from '@renovatebot/pep440';
import { listAt, type Table, tableAt, textAt, textEntries } from '../../../fields.ts';
import { configHomeOf } from '../../../places.ts';
import { DAY_MS } from '../../../times.ts';
import { parseDocument } from '../../documents.ts';
import { normalName } from '../../packages.ts';
import type { Job } from '../plan.ts';
import { askDefault } from '../scratch.ts';
import type { PythonConfig } from './config.ts';
import type { Project } from './project.ts';

export const POETRY_FLOOR = 'POETRY_SOLVER_MIN_RELEASE_AGE';

/** As written, by name; the empty name stands for all the others. */
export type Floor = Record<string, string | undefined>;

/** A date, `P14D` or `2 weeks`. */
export function cutoffIn(floor: Floor, name: string): number | undefined {
  const written = floor[Object.hasOwn(floor, name) ? name : ''] ?? '';
  const [, amount, unit = ''] = /^PT?(\d+)([DWH])$/.exec(written) ?? /^(\d+) ?([dwh])[a-z]*$/.exec(written) ?? [];
  const days = { d: 1, w: 7, h: 1 / 24 }[unit.toLowerCase()];
  return days ? Date.now() - Number(amount) * days * DAY_MS : Date.parse(written) || undefined;
}

async function isAtLeast(least: string, { environment }: Project, job: Job): Promise<boolean> {
  const { client, action, invocation } = job.install;
  const version =
    (client === 'pip' && environment?.installed.find(({ name }) => name === client)?.version) ||
    (await askDefault(action === 'build' ? client : invocation.program, ['--version'], /(\d+\.\d+)/, job));
  return version !== undefined && compare(version, least) >= 0;
}

const byName = (entries: string[][]): Floor =>
  Object.fromEntries(entries.map(([name = '', cutoff]) => [normalName('PyPI', name.trim()), cutoff]));

async function poetryFloor(project: Project, job: Job): Promise<Floor> {
  const { inputs, install, call } = job;
  const env = { ...job.env, ...install.invocation.env };
  const homes = [`${configHomeOf(env)}/pypoetry`, `${call.places.home}/Library/Application Support/pypoetry`];
  const paths = [
    `${project.root ?? install.folder}/poetry.toml`,
    ...(env.POETRY_CONFIG_DIR ? [env.POETRY_CONFIG_DIR] : homes).map((home) => `${home}/config.toml`),
  ];
  const files = await Promise.all(paths.map((path) => parseDocument(path, inputs.text(path))));
  const setting = (key: string): string =>
    env[`POETRY_SOLVER_${key.toUpperCase().replaceAll('-', '_')}`] ??
    files.map((file) => listAt(file, 'solver', key).join(',')).find(Boolean) ??
    '';
  const days = Number(setting('min-release-age'));
  if (!(days > 0) || setting('min-release-age-exclude-source') || !(await isAtLeast('2.4', project, job))) return {};
  return {
    ...byName(
      setting('min-release-age-exclude')
        .split(',')
        .map((name) => [name]),
    ),
    '': `${days} days`,
  };
}

export async function floorOf(project: Project, { settings }: PythonConfig, job: Job): Promise<Floor> {
  const { client, options, invocation } = job.install;
  if (client === 'poetry') return poetryFloor(project, job);
  if (client !== 'uv') {
    // An older pip refuses the option, but passes over the setting in silence.
    const set = client === 'pip' && (invocation.env.PIP_UPLOADED_PRIOR_TO ?? textAt(settings, 'uploaded-prior-to'));
    return {
      '': options.value('--uploaded-prior-to') ?? (set && (await isAtLeast('26.0', project, job)) ? set : undefined),
    };
  }
  const tables: Table[] = [settings, ...project.settings];
  const own = tables.flatMap((table) => textEntries(tableAt(table, 'exclude-newer-package')));
  const lifted = tables.flatMap((table) => Object.keys(tableAt(table, 'exclude-newer-package')).map((name) => [name]));
  const given = options.values('--exclude-newer-package').map((entry) => entry.split('='));
  const stored = tables.map((table) => textAt(table, 'exclude-newer')).findLast(Boolean);
  const all = options.value('--exclude-newer') ?? invocation.env.UV_EXCLUDE_NEWER ?? job.env.UV_EXCLUDE_NEWER ?? stored;
  return { ...byName([...lifted, ...own, ...given]), '': all };
}
