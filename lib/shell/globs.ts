// Shell patterns: against names on the disk, and against plain text.
import { escape as escapeGlob, Minimatch, unescape as unescapeGlob } from 'minimatch';
import type { Disk } from '../disk.ts';
import { once } from '../once.ts';
import { absolute, baseName } from '../paths.ts';
import { type Selection, search } from '../selection.ts';

const MAX_CACHED = 1000;
const MAX_PATTERN = 1000;
const WILDCARD = /(?:^|[^\\])(?:[*?]|\[[^\]]{1,200}\]|[@+!]\()/;
const compiled = new Map<string, Minimatch>();

export const hasWildcard = (pattern: string): boolean => pattern.length <= MAX_PATTERN && WILDCARD.test(pattern);
export const literalPattern = (text: string): string => escapeGlob(text);

function matcher(pattern: string, dot: boolean, nocase = false): Minimatch {
  const key = `${+dot}${+nocase}${pattern}`;
  if (compiled.size > MAX_CACHED) compiled.clear();
  const match =
    compiled.get(key) ?? new Minimatch(pattern, { dot, nocase, nobrace: true, nonegate: true, nocomment: true });
  compiled.set(key, match);
  return match;
}

/** As `case` and `find -path` match: a star crosses slashes and leading dots. */
export function matchesText(pattern: string, text: string, ignoreCase = false): boolean {
  // The leading letter keeps `.`, `..` and the empty text from being special.
  const flat = (value: string): string => `x${value.replaceAll('/', '\0')}`;
  if (!hasWildcard(pattern) && !ignoreCase) return unescapeGlob(pattern) === text;
  return matcher(flat(pattern), true, ignoreCase).match(flat(text));
}

/** The words that a glob gives, or nothing if there are more than `most` or it has `**`, which zsh reads as any depth. */
export function expandGlob(pattern: string, cwd: string, disk: Disk, most: number, dots = false): string[] | undefined {
  const segments = pattern.split('/');
  if (segments.includes('**')) return undefined;
  let found = [''];
  for (const [index, segment] of segments.entries()) {
    const slash = index < segments.length - 1 ? '/' : '';
    if (!hasWildcard(segment)) {
      found = found.map((path) => path + unescapeGlob(segment) + slash);
      continue;
    }
    const match = matcher(segment, dots);
    const namesIn = (folder: string): string[] => disk.namesIn(disk.resolve(absolute(folder, cwd)));
    found = found.flatMap((folder) =>
      namesIn(folder)
        .filter((name) => match.match(name))
        .sort()
        .map((name) => folder + name + slash),
    );
    if (found.length > most) return undefined;
  }
  if (hasWildcard(segments.at(-1) ?? '')) return found;
  return found.filter((path) => {
    const kind = disk.kindOf(disk.resolve(absolute(path, cwd), false));
    return path.endsWith('/') ? kind === 'folder' : kind !== undefined;
  });
}

export function globSelection(pattern: string, cwd: string, disk: Disk, dots = false): Selection {
  const segments = pattern.replace(/\/+$/, '').split('/');
  const fixed = segments.findIndex(hasWildcard);
  const root = disk.resolve(
    absolute(
      unescapeGlob(
        segments
          .slice(0, fixed)
          .map((segment) => `${segment}/`)
          .join(''),
      ),
      cwd,
    ),
  );
  const rest = segments.slice(fixed).join('/');
  const match = matcher(rest, dots);
  const everything = /^[*/]+$/.test(rest);
  const visit = ({ path }: { path: string }): { take: boolean; descend: boolean } => {
    const below = path.slice(root.length).replace(/^\//, '');
    return { take: below !== '' && match.match(below), descend: below === '' || match.match(below, true) };
  };
  return { root, everything, names: everything ? [] : [baseName(rest)], list: once(() => search(root, disk, visit)) };
}
