// Gathers what a Python install asks for: from its words, requirement files, scripts and pyproject.toml files.
import { basename, dirname, resolve } from 'node:path';
import { at, listAt, type Table, tableAt, textAt, textsAt } from '../../../fields.ts';
import { expandHome } from '../../../paths.ts';
import type { Arguments } from '../../../shell/arguments.ts';
import { parseDocument } from '../../documents.ts';
import type { Locked } from '../../lockfiles/index.ts';
import { NotScanned } from '../../not-scanned.ts';
import { normalName } from '../../packages.ts';
import { foldersMatching } from '../folders.ts';
import { lockedIn } from '../inputs.ts';
import type { Job } from '../plan.ts';
import { uvIndexes } from './config.ts';
import { parseRequirement, pinOf, type Requirement, readRequirementsFile, standardSpecifier } from './requirements.ts';

export interface Asked extends Requirement {
  /** The file that asks for it; empty for the command line. */
  file: string;
  /** It belongs to an extra or a group that is installed only on request. */
  onRequest?: boolean;
}

const INLINE_METADATA = /^# \/\/\/ script\r?\n((?:#.*\r?\n)*?)# \/\/\/\s*$/m;

function fromPoetry(name: string, value: unknown): Requirement {
  const remote = textAt(value, 'git') ? `git+${textAt(value, 'git')}` : textAt(value, 'url');
  const location = remote ?? (textAt(value, 'path') && `file:${textAt(value, 'path')}`);
  const specifier = standardSpecifier(textAt(value) ?? textAt(value, 'version') ?? '');
  const marker = textAt(value, 'markers') ?? '';
  return {
    ...parseRequirement(location ? `${name} @ ${location}` : name + specifier),
    extras: textsAt(value, 'extras'),
    marker,
  };
}

export class Wanted {
  readonly requirements: Asked[] = [];
  readonly constraints: Requirement[] = [];
  readonly overrides: Requirement[] = [];
  /** Repositories and URLs. */
  readonly strays: Asked[] = [];
  readonly indexes: { file: string; url: string }[] = [];
  readonly gaps: string[] = [];
  /** From a pylock.toml. */
  readonly locked: Locked[] = [];
  /** Exact pins in a committed requirements file, which is a lockfile in all but name. */
  readonly committed: Locked[] = [];
  readonly options: Arguments[] = [];
  /** Folders of local projects, by name. */
  private readonly locals = new Map<string, string>();
  private readonly visited = new Set<string>();

  constructor(private readonly job: Job) {}

  async add(requirement: Requirement, file: string, folder: string, onRequest = false): Promise<void> {
    const { origin, name, location, extras } = requirement;
    const local =
      origin === 'local' ? resolve(folder, expandHome(location, this.job.call.places.home)) : this.locals.get(name);
    if (origin === 'git' || origin === 'url') this.strays.push({ ...requirement, file });
    else if (local) await this.addProject(local, extras);
    else this.requirements.push({ ...requirement, file, onRequest });
  }

  async addFile(path: string, into?: Requirement[]): Promise<void> {
    const { inputs, env, install } = this.job;
    const text = this.isNew(`${into === undefined} ${path}`) ? inputs.required(path) : undefined;
    if (text === undefined) return;
    // pip also reads UTF-16, which is what PowerShell's `pip freeze >` writes.
    if (text.includes('\0')) throw new NotScanned(`${inputs.shown(path)} is not UTF-8; save it as UTF-8`);
    if (basename(path) === 'pyproject.toml') return this.addProject(dirname(path), install.options.values('--extra'));
    if (/^pylock\..*toml$/.test(basename(path))) {
      this.locked.push(...(await lockedIn(path, text)));
      return void this.committed.push(...(await inputs.committedLock(path)));
    }
    if (/\.pyw?$/.test(path) || INLINE_METADATA.test(text)) return this.addScript(path, text);
    // Only a trusted file gets variables filled in: a message could show their values.
    const { requirements, options } = readRequirementsFile(text, this.job.call.loaded.trusted(path) ? env : {});
    this.options.push(options);
    for (const requirement of requirements) {
      if (into && requirement.origin === 'registry') into.push(requirement);
      else await this.add(requirement, path, install.folder);
    }
    const addresses = options.values('--index-url', '-i', '--extra-index-url', '--find-links', '-f');
    this.indexes.push(...addresses.filter((url) => /^https?:|\$/i.test(url)).map((url) => ({ file: path, url })));
    for (const nested of options.values('--requirement', '-r')) await this.addNested(nested, path, into);
    for (const nested of options.values('--constraint', '-c')) await this.addNested(nested, path, this.constraints);
    if (requirements.some(pinOf)) await this.noteCommittedPins(path);
  }

  async addNested(name: string, from: string, into?: Requirement[]): Promise<void> {
    if (/^https?:/i.test(name)) this.strays.push({ ...parseRequirement(name), file: from });
    else await this.addFile(resolve(from ? dirname(from) : this.job.install.folder, name), into);
  }

  /** `everything` is for a lockfile, which covers every extra, group and workspace member. */
  async addProject(folder: string, extras: readonly string[], everything = false): Promise<void> {
    if (!this.isNew(`${folder} ${extras} ${everything}`)) return;
    const { inputs, call } = this.job;
    const file = `${folder}/pyproject.toml`;
    const document = await parseDocument(file, inputs.text(file));
    const isDynamic = textsAt(document, 'project', 'dynamic').includes('dependencies');
    if (!at(document, 'tool', 'poetry') && (isDynamic || (!document.project && !everything))) {
      this.gaps.push(`what ${inputs.shown(folder)} depends on, which only building it would tell`);
    }
    const uv = tableAt(document, 'tool', 'uv');
    const patterns = [
      ...textsAt(uv, 'workspace', 'members'),
      ...textsAt(uv, 'workspace', 'exclude').map((item) => `!${item}`),
    ];
    const members = foldersMatching(folder, patterns, call.disk).filter((path) =>
      inputs.text(`${path}/pyproject.toml`),
    );
    for (const path of [folder, ...members]) {
      const name = textAt(await parseDocument(file, inputs.text(`${path}/pyproject.toml`)), 'project', 'name');
      if (name) this.locals.set(normalName('PyPI', name), path);
    }
    this.noteSettings(uv, file);
    if (this.job.install.client === 'poetry') {
      this.indexes.push(
        ...listAt(document, 'tool', 'poetry', 'source').flatMap((source) =>
          textsAt(source, 'url').map((url) => ({ file, url })),
        ),
      );
    }
    await this.addTables(document, file, (extra) => everything || extras.includes(extra), everything);
    for (const member of everything ? members : []) await this.addProject(member, [], true);
  }

  /** pip's `--group [path:]name` */
  async addGroup(group: string, folder: string): Promise<void> {
    const cut = group.lastIndexOf(':');
    const file = resolve(folder, cut < 0 ? 'pyproject.toml' : group.slice(0, cut));
    if (!this.isNew(`${file} ${group.slice(cut + 1)}`)) return;
    for (const item of listAt(
      await parseDocument(file, this.job.inputs.required(file)),
      'dependency-groups',
      group.slice(cut + 1),
    )) {
      if (typeof item === 'string') await this.add(parseRequirement(item), file, dirname(file));
      else await this.addGroup(`${file}:${textAt(item, 'include-group')}`, folder);
    }
  }

  noteSettings(uv: Table, file: string): void {
    if (this.job.install.client !== 'uv') return;
    this.indexes.push(...uvIndexes(uv).map(({ url }) => ({ file, url })));
    this.constraints.push(...textsAt(uv, 'constraint-dependencies').map(parseRequirement));
    this.overrides.push(...textsAt(uv, 'override-dependencies').map(parseRequirement));
  }

  private async addTables(
    document: Table,
    file: string,
    wantsExtra: (extra: string) => boolean,
    groups: boolean,
  ): Promise<void> {
    const poetry = tableAt(document, 'tool', 'poetry');
    const lists = (table: Table, wanted: (key: string) => boolean): string[] =>
      Object.keys(table).flatMap((key) => (wanted(key) ? textsAt(table, key) : []));
    const poetryGroups = [
      poetry['dev-dependencies'],
      ...Object.values(tableAt(poetry, 'group')).map((group) => at(group, 'dependencies')),
    ];
    const ofPoetry = [poetry.dependencies, ...(groups ? poetryGroups : [])]
      .flatMap((table) => Object.keys(tableAt(table)).map((name) => [name, listAt(table, name)[0]] as const))
      .flatMap(([name, value]) => (name === 'python' ? [] : [fromPoetry(name, value)]));
    const usual = [
      ...textsAt(document, 'project', 'dependencies'),
      ...(groups
        ? [...textsAt(document, 'dependency-groups', 'dev'), ...textsAt(document, 'tool', 'uv', 'dev-dependencies')]
        : []),
    ];
    const onRequest = [
      ...lists(tableAt(document, 'project', 'optional-dependencies'), wantsExtra),
      ...lists(tableAt(document, 'dependency-groups'), (group) => groups && group !== 'dev'),
    ];
    const sourced = (line: string): Requirement =>
      this.withSource(parseRequirement(line), tableAt(document, 'tool', 'uv'));
    for (const requirement of [...usual.map(sourced), ...ofPoetry]) await this.add(requirement, file, dirname(file));
    for (const requirement of onRequest.map(sourced)) await this.add(requirement, file, dirname(file), true);
  }

  private withSource(requirement: Requirement, uv: Table): Requirement {
    const sources = Object.entries(tableAt(uv, 'sources')).find(
      ([name]) => normalName('PyPI', name) === requirement.name,
    );
    const elsewhere = [sources?.[1] ?? []]
      .flat()
      .map((source) => fromPoetry(requirement.name, source))
      .find(({ origin }) => origin !== 'registry');
    return elsewhere && this.job.install.client === 'uv' ? { ...elsewhere, extras: requirement.extras } : requirement;
  }

  private async addScript(path: string, text: string): Promise<void> {
    const document = await parseDocument(path, INLINE_METADATA.exec(text)?.[1]?.replace(/^# ?/gm, ''));
    this.noteSettings(tableAt(document, 'tool', 'uv'), path);
    await this.addTables({ project: document, tool: document.tool }, path, () => false, false);
  }

  private async noteCommittedPins(path: string): Promise<void> {
    for (const requirement of readRequirementsFile((await this.job.inputs.committed(path)) ?? '', {}).requirements) {
      const version = pinOf(requirement);
      if (version) this.committed.push({ ecosystem: 'PyPI', name: requirement.name, version, source: 'registry' });
    }
  }

  private isNew(key: string): boolean {
    return !this.visited.has(key) && Boolean(this.visited.add(key));
  }
}
