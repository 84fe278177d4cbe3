// Reads a `find` expression, to tell which paths reach each of its actions.
import type { Disk } from '../disk.ts';
import { statOf } from '../files.ts';
import { LIMITS, pastLimit } from '../limits.ts';
import { once } from '../once.ts';
import { absolute, baseName } from '../paths.ts';
import { type Entry, type Selection, search } from '../selection.ts';
import { parseArguments } from './arguments.ts';
import { globsOfRegex } from './find-regex.ts';
import { matchesText } from './globs.ts';
import type { Invocation } from './invocation.ts';
import { isKnown, isLiteral } from './unknowns.ts';

export interface FindAction {
  /** `run-there` runs the command in the folder of each path. */
  action: 'print' | 'delete' | 'run' | 'run-there';
  command: string[];
  label: string;
  selection: Selection;
}

/** What is certain of every path that gets this far. */
interface Bounds {
  names: readonly string[];
  narrowed: boolean;
}

interface Visit {
  entry: Entry;
  /** The path as find would print it. */
  printed: string;
  reached: Set<object>;
  pruned: boolean;
}

/** Nothing means that it could go either way. `sure` says that the test is certain to be made. */
type Test = (visit: Visit, sure: boolean) => boolean | undefined;
type Parsed = { test: Test; bounds: Bounds };

const TAKES_A_VALUE =
  /^-(?:[acm](?:time|min)|[ac]?newer\w*|size|perm|user|group|[ug]id|i?lname|links|inum|samefile|fstype|xtype|used)$/;
const SETS_A_MODE = /^-(?:depth|d|xdev|mount|follow|noleaf|daystart|nowarn|true|quit|ignore_readdir_race)$/;
const KINDS: Readonly<Record<string, string>> = { file: 'f', folder: 'd', link: 'l' };

/** `*.py[co]` as `*.pyc` and `*.pyo`, which can be told from other names before any such file exists. */
function speltOut(glob: string): string[] {
  const [, stem, letters] = /^([^[\\]*)\[(\w{1,9})\]$/.exec(glob) ?? [];
  return letters ? [...letters].map((letter) => stem + letter) : [glob];
}

class Expression {
  readonly actions: { action: FindAction['action']; command: string[]; bounds: Bounds }[] = [];
  readonly depths = { '-mindepth': 0, '-maxdepth': Number.POSITIVE_INFINITY };
  private at = 0;

  constructor(
    private readonly words: readonly string[],
    private readonly disk: Disk,
    private extendedRegex: boolean,
  ) {
    if (words.length > LIMITS.nesting * 10) throw pastLimit('A find expression is too long');
  }

  alternatives(bounds: Bounds): Parsed {
    const left = this.sequence(bounds);
    if (!['-o', '-or', ','].includes(this.words[this.at] ?? '')) return left;
    const isComma = this.words[this.at++] === ',';
    const right = this.alternatives(bounds);
    const bothNamed = left.bounds.names.length > 0 && right.bounds.names.length > 0;
    const test: Test = (visit, sure) => {
      const first = left.test(visit, sure);
      if (first && !isComma) return true;
      const second = right.test(visit, sure && first === false);
      return second || (first === false ? second : undefined);
    };
    return {
      test,
      bounds: {
        names: bothNamed ? [...left.bounds.names, ...right.bounds.names] : [],
        narrowed: left.bounds.narrowed && right.bounds.narrowed,
      },
    };
  }

  private sequence(start: Bounds): Parsed {
    const tests: Test[] = [];
    let bounds = start;
    while (![undefined, '-o', '-or', ',', ')'].includes(this.words[this.at])) {
      const next = this.primary(bounds);
      tests.push(next.test);
      bounds = next.bounds;
    }
    const test: Test = (visit, sure) => {
      let all: true | undefined = true;
      for (const each of tests) {
        const holds = each(visit, sure && all === true);
        if (holds === false) return false;
        all &&= holds;
      }
      return all;
    };
    return { test, bounds };
  }

  private primary(bounds: Bounds): Parsed {
    const word = this.words[this.at++] ?? '';
    const value = (): string => this.words[this.at++] ?? '';
    const narrowing = (test: Test, names = bounds.names): Parsed => ({ test, bounds: { names, narrowed: true } });
    if (word === '(') {
      const inner = this.alternatives(bounds);
      this.at++;
      return inner;
    }
    if (word === '!' || word === '-not') {
      const { test } = this.primary(bounds);
      return narrowing((visit, sure) => ({ true: false, false: true })[String(test(visit, sure))]);
    }
    if (/^-i?(?:name|path|wholename)$/.test(word)) {
      const [pattern, byName] = [value(), /^-i?name$/.test(word)];
      if (!isLiteral(pattern) || pattern === '*') return { test: () => pattern === '*' || undefined, bounds };
      return narrowing(
        ({ entry, printed }) => matchesText(pattern, byName ? entry.name : printed, word[1] === 'i'),
        byName ? [pattern] : bounds.names,
      );
    }
    if (word === '-regex' || word === '-iregex') {
      const globs = globsOfRegex(value(), this.extendedRegex);
      if (!globs) return narrowing(() => undefined);
      // Only a miss is certain, since BSD's basic dialect has no alternatives.
      const test: Test = ({ printed }) =>
        globs.some((glob) => matchesText(glob, printed, word[1] === 'i')) && undefined;
      return narrowing(test, globs.map(baseName));
    }
    if (word === '-type') {
      const letters = value();
      return {
        test: ({ entry }) => (entry.kind === 'device' ? undefined : letters.includes(KINDS[entry.kind] ?? '')),
        bounds,
      };
    }
    if (word === '-empty')
      return narrowing(
        ({ entry: { kind, path } }) => (kind === 'folder' ? this.disk.namesIn(path).length : statOf(path)?.size) === 0,
      );
    if (word === '-prune') {
      const test: Test = (visit, sure) => {
        visit.pruned ||= sure;
        return true;
      };
      return { test, bounds };
    }
    if (word === '-mindepth' || word === '-maxdepth') {
      const depth = Number(value());
      if (!Number.isNaN(depth)) this.depths[word] = depth;
    } else if (word === '-regextype') this.extendedRegex = /extended|egrep|awk/.test(value());
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word))
      return this.action(word.endsWith('dir') ? 'run-there' : 'run', bounds, this.command());
    else if (word === '-delete') return this.action('delete', bounds);
    else if (/^-(?:print0?|ls|printf)$/.test(word))
      return this.action('print', bounds, word === '-printf' ? [value()] : []);
    else if (TAKES_A_VALUE.test(word)) return value() ? narrowing(() => undefined) : narrowing(() => false);
    else if (!SETS_A_MODE.test(word) && word !== '-a' && word !== '-and') return { test: () => undefined, bounds };
    return { test: () => true, bounds };
  }

  private command(): string[] {
    const start = this.at;
    const ends = (): boolean =>
      this.words[this.at] === ';' || (this.words[this.at] === '+' && this.words[this.at - 1] === '{}');
    while (this.at < this.words.length && !ends()) this.at++;
    return this.words.slice(start, this.at++);
  }

  action(action: FindAction['action'], bounds: Bounds, command: string[] = []): Parsed {
    const entry = { action, command, bounds };
    this.actions.push(entry);
    const test: Test = ({ reached }) => {
      reached.add(entry);
      return action.startsWith('run') ? undefined : true;
    };
    return { test, bounds };
  }
}

/** The `find` words that select at least what this `fd` does. */
function fromFd(given: readonly string[]): string[] {
  const words = given.flatMap((word) => /^(--exec(?:-batch)?)=(.*)/s.exec(word)?.slice(1) ?? word);
  const at = words.findIndex((word) => /^-[0aFgHiILpsu]*[xX]$|^--exec(?:-batch)?$/.test(word));
  const args = parseArguments(at < 0 ? words : words.slice(0, at + 1), {
    valued: `-e --extension -t --type -d --max-depth --min-depth --exact-depth -E --exclude --ignore-file -c --color -j
      --threads -S --size -o --owner --changed-within --changed-before --newer --older --max-results --batch-size
      --changed-after --change-newer-than --change-older-than --path-separator --and --format --search-path --base-directory`,
  });
  const [pattern = '', ...roots] = args.operands;
  const name = args.has('-g', '--glob') ? pattern : /^[\w-]+$/.test(pattern) ? `*${pattern}*` : '*';
  const extensions = args.values('-e', '--extension').flatMap((extension) => ['-o', '-name', `*.${extension}`]);
  const command =
    at < 0 ? [] : ['-exec', ...words.slice(at + 1), ...(words.some((word) => word.includes('{}')) ? [] : ['{}'])];
  return [
    ...(roots.length > 0 ? roots : args.values('--search-path', '--base-directory')),
    '-mindepth',
    '1',
    '-iname',
    name,
    ...(extensions.length > 0 ? ['(', ...extensions.slice(1), ')'] : []),
    ...command,
  ];
}

export function parseFind({ program, args, cwd, remote }: Invocation, disk: Disk): FindAction[] {
  const all = program === 'find' ? args : fromFd(args);
  const words = all.slice(
    Math.max(
      0,
      all.findIndex((word, at) => !/^-(?:[HLPEXdsx]+|[Df-]|O\d)$/.test(word) && all[at - 1] !== '-D'),
    ),
  );
  const firstTest = words.findIndex((word) => /^[-(!]/.test(word));
  const starts = firstTest < 0 ? words : words.slice(0, firstTest);
  const extendedRegex = all.slice(0, all.length - words.length).some((word) => word.includes('E'));
  const expression = new Expression(words.slice(starts.length), disk, extendedRegex);
  const main = expression.alternatives({ names: [], narrowed: false });
  const implied = expression.actions.length === 0 ? expression.action('print', main.bounds).test : () => true;
  const { '-mindepth': least, '-maxdepth': most } = expression.depths;
  // Deleting goes depth first, which turns `-prune` off.
  const prunes = !words.includes('-delete') && !words.includes('-depth');
  return (starts.length > 0 ? starts : ['.']).flatMap((start) => {
    const named = isKnown(start.slice(0, 2)) ? absolute(start, cwd) : start;
    const canLook = isKnown(named) && remote === undefined;
    const root = canLook ? disk.resolve(named, all[0] === '-L' || all[0] === '-H') : named;
    return expression.actions.map((action) => {
      const choose = (entry: Entry): { take: boolean; descend: boolean } => {
        const printed = start.replace(/\/$/, '') + entry.path.slice(root === '/' ? 0 : root.length);
        const visit: Visit = {
          entry: entry.depth === 0 && start === '.' ? { ...entry, name: '.' } : entry,
          printed,
          reached: new Set(),
          pruned: false,
        };
        if (entry.depth >= least && main.test(visit, true) !== false) implied(visit, true);
        return { take: visit.reached.has(action), descend: entry.depth < most && !(visit.pruned && prunes) };
      };
      const list = once(() => (canLook ? search(root, disk, choose) : { paths: [], complete: false }));
      const selection = {
        root,
        names: action.bounds.names.flatMap(speltOut),
        everything: !action.bounds.narrowed,
        list,
      };
      return { action: action.action, command: action.command, label: `what find selects in ${start}`, selection };
    });
  });
}
