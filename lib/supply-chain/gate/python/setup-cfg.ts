// A setup.cfg, as the pyproject.toml that says the same.
import { at, type Table, tableAt, textAt, textEntries, textsAt } from '../../../fields.ts';
import { readText } from '../../../files.ts';
import type { Job } from '../plan.ts';
import { keyOf, parseIni } from './ini.ts';

const filesIn = (value = ''): { file: string[] } => ({
  file: (/^file:(.*)/s.exec(value)?.[1]?.split(',') ?? []).map((name) => name.trim()),
});

/** A value on one line is a list with semicolons. */
const listIn = (value = ''): string[] =>
  (value.startsWith('file:') ? [] : value.split(value.includes('\n') ? '\n' : ';')).flatMap(
    (line) => line.replace(/\s#.*/, '').trim() || [],
  );

/** `isOwn` tells the fields of `[project]` that setuptools would take from here. */
export function fromSetupCfg(text: string | undefined, isOwn = (_field: string): boolean => true): Table {
  const file = parseIni(text);
  if (!file.options && !file.metadata) return {};
  const main = isOwn('dependencies') ? textAt(file, 'options', 'install-requires') : undefined;
  const extras = isOwn('optional-dependencies') ? tableAt(file, 'options', 'extras_require') : {};
  // `%(test)s` stands for that extra of the project itself.
  const expanded = (value: string): string =>
    value.replace(/%\(([\w.-]+)\)s/g, (whole, name) => (at(extras, keyOf(name)) ? `\n.[${name}]\n` : whole));
  const optional = (read: (value: string) => unknown): Table =>
    Object.fromEntries(textEntries(extras).map(([extra, value]) => [extra, read(expanded(value))]));
  return {
    project: {
      name: textAt(file, 'metadata', 'name'),
      dependencies: listIn(main),
      'optional-dependencies': optional(listIn),
    },
    'build-system': { requires: listIn(textAt(file, 'options', 'setup-requires')) },
    tool: { setuptools: { dynamic: { dependencies: filesIn(main), 'optional-dependencies': optional(filesIn) } } },
  };
}

/** What the setup.cfg beside this pyproject.toml adds to it. No other backend reads one. */
export function setupCfgOf(folder: string, pyproject: Table, { inputs }: Job): Table {
  if (textAt(pyproject, 'build-system', 'build-backend')?.startsWith('setuptools') === false) return {};
  const isOwn = (field: string): boolean =>
    !pyproject.project || textsAt(pyproject, 'project', 'dynamic').includes(field);
  return fromSetupCfg(inputs.text(`${folder}/setup.cfg`), isOwn);
}

/** Requirements that setup.py passes beat those of setup.cfg, and only running it would tell them. */
export const setupPyDeclares = (folder: string): boolean =>
  /_require|\*\*|\bpbr\b/.test(readText(`${folder}/setup.py`) ?? '');
