// The one place where resolved paths meet patterns. As in .gitignore, a pattern also covers everything under what it
// names, and the last pattern that matches decides.
//
//   /etc/cron.d   absolute                 src/gen, ./Makefile   from the project's root
//   ~/.ssh        from the home folder     *.lock (no slash)     at any depth in the project
//   **/.git       anywhere
import { Minimatch } from 'minimatch';
import { isInside } from './paths.ts';

export interface Anchors {
  home: string;
  project: string;
}

interface Entry<Value> {
  order: number;
  value: Value;
}

/** The part of a pattern from its first wildcard on. */
interface Glob<Value> extends Entry<Value> {
  pattern: string;
  /** Text that every match holds, which spares most paths the matcher. */
  needle: string;
  matcher?: Minimatch;
}

/** Patterns are filed by their plain leading names, so a look-up costs a step for each part of the path. */
class Branch<Value> {
  readonly names = new Map<string, Branch<Value>>();
  readonly globs: Glob<Value>[] = [];
  entry: Entry<Value> | undefined;
}

type Roots<Value> = Record<'absolute' | 'home' | 'project' | 'inProject' | 'anywhere', Branch<Value>>;

const WILDCARD = /[*?[{(\\]/;
const IGNORES_CASE = process.platform === 'darwin';
const fold = (text: string): string => (IGNORES_CASE ? text.toLowerCase() : text);
const partsOf = (path: string): string[] => path.split('/').filter((part) => part !== '' && part !== '.');

function anchorOf(pattern: string): [keyof Roots<unknown>, string] {
  if (pattern.startsWith('/')) return ['absolute', pattern];
  if (pattern === '~' || pattern.startsWith('~/')) return ['home', pattern.slice(1)];
  if (pattern.startsWith('**/')) return ['anywhere', pattern.slice(3)];
  return [/\/./.test(pattern) ? 'project' : 'inProject', pattern];
}

function needleOf(pattern: string): string {
  const [beforeGroups = ''] = pattern.split(/[@+!]?[[{(\\]/, 1);
  return beforeGroups.split(/[*?/]/).reduce((longest, text) => (text.length > longest.length ? text : longest));
}

function file<Value>(root: Branch<Value>, pattern: string, entry: Entry<Value>): void {
  const parts = partsOf(pattern.replace(/\/\*\*\/?$/, ''));
  let branch = root;
  for (const [index, part] of parts.entries()) {
    if (WILDCARD.test(part)) {
      const rest = parts.slice(index).join('/');
      branch.globs.push({ ...entry, pattern: rest, needle: needleOf(rest) });
    }
    // Brackets can be part of a name, as in `app/[id]/page.tsx`, so such a pattern is filed both ways.
    if (/[*?{]/.test(part)) return;
    const next = branch.names.get(fold(part)) ?? new Branch();
    branch.names.set(fold(part), next);
    branch = next;
  }
  branch.entry = entry;
}

function fits(glob: Glob<unknown>, path: string): boolean {
  if (!path.includes(fold(glob.needle))) return false;
  glob.matcher ??= new Minimatch(`${fold(glob.pattern)}/**`, { dot: true, nonegate: true, nocomment: true });
  return glob.matcher.match(`${path}/`);
}

type Found<Value> = Entry<Value> | undefined;

function descend<Value>(root: Branch<Value>, parts: string[], from: number, found: Found<Value>): Found<Value> {
  let best = found;
  let branch: Branch<Value> | undefined = root;
  for (let index = from; branch; index++) {
    if (branch.entry && branch.entry.order > (best?.order ?? -1)) best = branch.entry;
    if (index === parts.length) break;
    const rest = branch.globs.length > 0 ? parts.slice(index).join('/') : '';
    for (const glob of branch.globs) if (glob.order > (best?.order ?? -1) && fits(glob, rest)) best = glob;
    branch = branch.names.get(parts[index] as string);
  }
  return best;
}

function entriesFrom<Value>(branch: Branch<Value>, path: string): [string, Value][] {
  return [
    ...(branch.entry ? [[path, branch.entry.value] as [string, Value]] : []),
    ...branch.globs.map(({ pattern, value }): [string, Value] => [`${path}/${pattern}`, value]),
    ...[...branch.names].flatMap(([name, inner]) => entriesFrom(inner, `${path}/${name}`)),
  ];
}

// The kernel refuses a longer path, and cutting it keeps the cost of a look-up bounded.
const MAX_PATH_LENGTH = 4096;

/** Patterns, each with a value. Nothing is built until the first look-up. */
export class PathTable<Value> {
  private built: Roots<Value> | undefined;

  constructor(private readonly rows: readonly (readonly [pattern: string, value: Value])[]) {}

  /** The value of the last pattern that covers this absolute, normal path. */
  find(path: string, { home, project }: Anchors): Value | undefined {
    const { roots } = this;
    const folded = fold(path.slice(0, MAX_PATH_LENGTH));
    const parts = partsOf(folded);
    const depthOf = (folder: string): number => (isInside(folded, fold(folder)) ? partsOf(folder).length : Infinity);
    const [inHome, inProject] = [depthOf(home), depthOf(project)];
    let best = descend(roots.absolute, parts, 0, undefined);
    if (inHome <= parts.length) best = descend(roots.home, parts, inHome, best);
    if (inProject <= parts.length) best = descend(roots.project, parts, inProject, best);
    for (let index = 0; index < parts.length; index++) {
      best = descend(roots.anywhere, parts, index, best);
      if (index >= inProject) best = descend(roots.inProject, parts, index, best);
    }
    return best?.value;
  }

  /** As `find`, for an effect's target: by where it leads, else by the name that it was given. */
  findTarget({ path, named }: { path: string; named: string }, anchors: Anchors): Value | undefined {
    return this.find(path, anchors) || (named === path ? undefined : this.find(named, anchors));
  }

  /**
   * What a recursive read, write or delete of this folder would reach: the anchored patterns at or under it, made
   * absolute. They may hold wildcards, and nothing says that they exist.
   */
  under(folder: string, { home, project }: Anchors): [path: string, value: Value][] {
    const { roots } = this;
    const starts: [string, Branch<Value>][] = [
      ['/', roots.absolute],
      [home, roots.home],
      [project, roots.project],
    ];
    return starts.flatMap(([anchor, root]) => {
      if (isInside(anchor, folder)) return entriesFrom(root, anchor === '/' ? '' : anchor);
      if (!isInside(folder, anchor)) return [];
      let branch: Branch<Value> | undefined = root;
      for (const part of partsOf(fold(folder.slice(anchor.length)))) branch = branch?.names.get(part);
      return branch ? entriesFrom(branch, folder) : [];
    });
  }

  private get roots(): Roots<Value> {
    if (this.built) return this.built;
    const roots: Roots<Value> = {
      absolute: new Branch(),
      home: new Branch(),
      project: new Branch(),
      inProject: new Branch(),
      anywhere: new Branch(),
    };
    for (const [order, [pattern, value]] of this.rows.entries()) {
      const [anchor, rest] = anchorOf(pattern);
      file(roots[anchor], rest, { order, value });
    }
    this.built = roots;
    return roots;
  }
}

const lists = new WeakMap<readonly string[], PathTable<boolean>>();

/** A plain list as a table, built once for each array. A pattern that starts with `!` makes an exception. */
export function pathPatterns(patterns: readonly string[]): PathTable<boolean> {
  const table =
    lists.get(patterns) ??
    new PathTable(patterns.map((pattern) => (pattern[0] === '!' ? [pattern.slice(1), false] : [pattern, true])));
  lists.set(patterns, table);
  return table;
}

export const matchesPath = (patterns: readonly string[], path: string, anchors: Anchors): boolean =>
  patterns.length > 0 && pathPatterns(patterns).find(path, anchors) === true;
