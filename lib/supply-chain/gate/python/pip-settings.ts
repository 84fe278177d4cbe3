// pip.conf, where any option of pip's can be set.

import { editables, requirementFiles } from '../../../effects/installs/python.ts';
import { addSetting, PIP_VARIABLES } from '../../../effects/installs/variables.ts';
import { type Table, tableAt, textAt } from '../../../fields.ts';
import { readText } from '../../../files.ts';
import { configHomeOf } from '../../../places.ts';
import { Arguments } from '../../../shell/arguments.ts';
import type { Job } from '../plan.ts';
import { environmentOf } from './environment.ts';
import { keyOf, parseIni } from './ini.ts';

/** From these files, weakest first. The verb's section in any of them beats `[global]` in all. */
export function pipSettings(texts: readonly (string | undefined)[], { install }: Job): Table {
  const verb = install.client === 'pip' ? install.options.operands[0] : undefined;
  const files = texts.map(parseIni);
  return Object.assign(
    {},
    ...['global', verb ?? 'install'].flatMap((name) => files.map((file) => tableAt(file, name))),
  );
}

/** The machine's files, the user's, an environment's and the one that a variable names. */
function textsOf({ env, call: { places } }: Job, ofEnvironment?: string, isolated = false): (string | undefined)[] {
  if (env.PIP_CONFIG_FILE === '/dev/null') return [];
  const named = env.PIP_CONFIG_FILE && readText(env.PIP_CONFIG_FILE);
  const users = [
    `${places.home}/.pip/pip.conf`,
    `${places.home}/Library/Application Support/pip/pip.conf`,
    `${configHomeOf(env)}/pip/pip.conf`,
  ];
  const paths = ['/etc/xdg/pip/pip.conf', '/etc/pip.conf', ...(named || isolated ? [] : users)];
  return [...paths.map((path) => readText(path)), ofEnvironment, named];
}

/** The user's own files and variables. */
export function pipConfig(job: Job): Table {
  const variables = Object.entries(job.env).flatMap(([name, value]) =>
    name.startsWith('PIP_') && value ? [[keyOf(name.slice(4)), value]] : [],
  );
  return { ...pipSettings(textsOf(job), job), ...Object.fromEntries(variables) };
}

/** The install with the options that pip's files add to it. A variable takes the place of its setting. */
export function withPipSettings(job: Job): Job {
  const { install, inputs, call } = job;
  if (!install.client.startsWith('pip') || install.action === 'build' || install.invocation.remote) return job;
  const environment = environmentOf(undefined, job);
  const isolated = install.options.has('--isolated');
  const settings = pipSettings(
    textsOf(job, environment && inputs.text(`${environment.folder}/pip.conf`), isolated),
    job,
  );
  const variables = isolated ? {} : { ...call.event.env, ...install.invocation.env };
  const added = new Arguments();
  for (const row of PIP_VARIABLES) if (!variables[row[0]]) addSetting(row, textAt(settings, row[2].slice(2)), added);
  const specs = [...install.specs, ...editables(added)];
  const files = [...install.files, ...requirementFiles(added)];
  added.options.push(...install.options.options);
  added.operands.push(...install.options.operands);
  return { ...job, install: { ...install, options: added, specs, files } };
}
