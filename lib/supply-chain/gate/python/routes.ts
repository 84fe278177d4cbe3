// Which indexes the client asks for a name. Asking another would tell it a private name, and check the wrong package.
import { textAt } from '../../../fields.ts';
import { type Job, withoutLogin } from '../plan.ts';
import type { PythonConfig } from './config.ts';
import type { Project } from './project.ts';
import { parseRequirement } from './requirements.ts';

export interface Routes {
  /** The indexes of a tier are searched together. The search ends at the first tier that has the name. */
  tiers: string[][];
  /** Names that have one index and no other. */
  homes: [name: string, index: string][];
  /** uv's `unsafe-first-match`: it goes on to the next tier if no version fits. */
  goesOn: boolean;
}

const bare = (url: string): string => withoutLogin(url).replace(/\/+$/, '').toLowerCase();

/** The configured index at this address, with its login. */
export const indexAt = (url: string, { indexes }: PythonConfig): string | undefined =>
  indexes.find((index) => bare(index) === bare(url));

/** `followsLock` if the lockfile is taken as it is. */
export function routesOf(project: Project, config: PythonConfig, followsLock: boolean, { install }: Job): Routes {
  const { client, options, specs } = install;
  const usual = config.indexes.slice(-1);
  const sources = [...project.wanted.sources, ...config.sources].flatMap((source) => {
    const index = source.url ? indexAt(source.url, config) : usual[0];
    return index ? [{ ...source, index }] : [];
  });
  const ranked = (rank: string): string[] =>
    sources.filter(({ priority }) => priority === rank).map(({ index }) => index);

  const given = client === 'poetry' ? options.value('--source') : undefined;
  const ties = [...project.wanted.ties, ...(given ? specs.map((spec) => [parseRequirement(spec).name, given]) : [])];
  const homes = [
    ...(followsLock ? project.locked : []).map(({ name, resolved }) => [name, resolved && indexAt(resolved, config)]),
    ...ties.map(([name, to]) => [name, sources.find((item) => item.name?.toLowerCase() === to?.toLowerCase())?.index]),
  ].flatMap(([name, index]): Routes['homes'] => (name && index ? [[name, index]] : []));

  const apart = [...ranked('explicit'), ...ranked('supplemental')].filter((url) => !ranked('primary').includes(url));
  const rest = config.indexes.filter((index) => !apart.includes(index));
  const general = rest.length > 0 ? rest : usual;
  if (client === 'poetry')
    return {
      tiers: [ranked('primary')[0] ? ranked('primary') : general, ranked('supplemental')],
      homes,
      goesOn: false,
    };
  const tables = [config.settings, ...project.settings];
  const stored = (...path: string[]): string | undefined =>
    tables.map((table) => textAt(table, ...path, 'index-strategy')).findLast(Boolean);
  const ofPip = install.invocation.args.includes('pip') ? stored('pip') : undefined;
  const strategy = client === 'uv' ? (options.value('--index-strategy') ?? ofPip ?? stored()) : 'unsafe-best-match';
  const tiers = strategy === 'unsafe-best-match' ? [general] : general.map((index) => [index]);
  return { tiers, homes, goesOn: /^unsafe-(?:first|any)-match$/.test(strategy ?? '') };
}
