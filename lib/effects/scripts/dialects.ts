// How each language spells names, comments and strings. Every pattern is sticky, and none backtracks.

export type Language = 'python' | 'node' | 'ruby' | 'perl' | 'awk';

export interface Quote {
  kind: 'text' | 'command' | 'words' | 'pattern';
  /** The opening and closing marks. Brackets nest. */
  open: string;
  close: string;
  /** `quotes`: only a backslash before the closing mark or another backslash is an escape. */
  escapes: 'all' | 'quotes' | 'none';
  interpolates: boolean;
  /** A second part follows, as in Perl's `s/a/b/`. */
  twoParts?: boolean;
}

export interface Dialect {
  name: RegExp;
  comment: RegExp;
  /** Where a string begins. `quote` is given the groups of the match. */
  opening: RegExp;
  quote(prefix: string, mark: string, afterValue: boolean): Quote | undefined;
  /** What begins code inside a string that interpolates; `}` ends it. */
  embedded?: string;
  /** A variable that is interpolated with no brackets. */
  bareVariable?: RegExp;
  /** Words that open a block which `end` closes. */
  blockWords?: RegExp;
  /** Calls need no brackets, `<<END` begins a here-document, and a trailing `if` or `for` governs its statement. */
  loose?: boolean;
}

export const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };

const quoted = (kind: Quote['kind'], open: string, interpolates: boolean): Quote => ({
  kind,
  open,
  close: CLOSERS[open] ?? open,
  escapes: interpolates ? 'all' : 'quotes',
  interpolates,
});

const plain = (mark: string): Quote => ({ ...quoted('text', mark, false), escapes: 'all' });

const shellLike = (mark: string): Quote => quoted(mark === '`' ? 'command' : 'text', mark, mark !== "'");

/** What the letter in Ruby's `%w(…)` and Perl's `qw(…)` makes of the string. */
const LETTERS: Record<string, [Quote['kind'], interpolates: boolean]> = {
  q: ['text', false],
  Q: ['text', true],
  w: ['words', false],
  W: ['words', true],
  i: ['words', false],
  x: ['command', true],
  r: ['pattern', false],
};

function lettered(letter: string, mark: string): Quote {
  const [kind, interpolates] = LETTERS[letter] ?? ['text', true];
  return quoted(kind, mark, interpolates);
}

export const DIALECTS: Record<Language, Dialect> = {
  python: {
    name: /[\p{L}_][\p{L}\w]*/uy,
    comment: /#.*/y,
    opening: /([rbfu]{0,2})('''|"""|['"])/iy,
    quote: (prefix, mark) => ({
      ...quoted('text', mark, /f/i.test(prefix)),
      escapes: /r/i.test(prefix) ? 'none' : 'all',
    }),
    embedded: '{',
  },
  node: {
    name: /[\p{L}_$][\p{L}\w$]*/uy,
    comment: /(?:\/\/|#!).*|\/\*[\s\S]*?(?:\*\/|$)/y,
    opening: /()(['"`])/y,
    quote: (_, mark) => (mark === '`' ? quoted('text', mark, true) : plain(mark)),
    embedded: '${',
  },
  ruby: {
    name: /(?:@@?|\$)?[\p{L}_][\p{L}\w]*(?:[?!](?!=))?|\$[^\s\w]/uy,
    comment: /#.*|(?<![^\n])=begin\b[\s\S]*?(?:\n=end|$)/y,
    opening: /(%[qQwWixr]?(?=[^\s\w=])|(?=['"`]))(.)/y,
    quote(prefix, mark, afterValue) {
      if (!prefix) return shellLike(mark);
      return afterValue && prefix === '%' ? undefined : lettered(prefix.slice(1), mark);
    },
    embedded: '#{',
    blockWords: /^(?:do|def|begin|case|class|module|if|unless|while|until|for)$/,
    loose: true,
  },
  perl: {
    name: /(?:\$#?|@)\w+|[A-Za-z_]\w*|\$[^\s\w{]/y,
    comment: /#.*|(?<![^\n])(?:=[a-z][\s\S]*?(?:\n=cut|$)|__(?:END|DATA)__[\s\S]*)/y,
    opening: /((?<![>-])(?:q[qwxr]?|[msy]|tr)(?= ?[^\s\w=,;)}])|(?=['"`])) ?(.)/y,
    quote(prefix, mark) {
      if (!prefix) return shellLike(mark);
      if (prefix[0] === 'q') return lettered(prefix === 'qq' ? 'Q' : (prefix[1] ?? 'q'), mark);
      return { ...lettered('r', mark), twoParts: prefix !== 'm' };
    },
    bareVariable: /\$\{\w+\}|[$@][A-Za-z_]\w*(?:\{['"$]?\w+['"]?\}|\[\d+\])?/y,
    loose: true,
  },
  awk: {
    name: /\$?\w+/y,
    comment: /#.*/y,
    opening: /()(")/y,
    quote: (_, mark) => plain(mark),
  },
};
