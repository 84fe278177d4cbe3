// One tokenizer for every scripting language. It never rejects code: what it cannot place becomes a sign.
import { LIMITS, pastLimit } from '../../limits.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { CLOSERS, DIALECTS, type Dialect, type Language, type Quote } from './dialects.ts';

export interface Token {
  /** `unknown` is a value that the shell put where code belongs. A line end is the sign `;`. */
  kind: 'name' | 'number' | 'sign' | 'group' | 'piece' | 'unknown' | Quote['kind'];
  /** For a group, its opening bracket; an indented or `do … end` block counts as `{`. */
  text: string;
  /** A group's tokens, or a string's literal pieces and the groups interpolated between them. */
  inside: Token[];
}

const BLANKS = /(?:[^\S\n]|\\\r?\n)+/y;
const EMPTY_LINE = /[^\S\n]*(?:#.*\r?)?\n/y;
const INDENT = /[ \t]*/y;
const NUMBER = /\d\w*(?:\.\d+)?/y;
const SIGN = /\.\.\.?|[=!]==?|[<>:+./-]=|=[>~]|!~|->|::|[?&]\.|\?\?=?|\|\|=?|&&|<<|>>|\+\+|--|\*\*|./suy;
const PATTERN = /\/(?:\\.|\[(?:\\.|[^\]\\\n])*\]?|[^/[\\\n])*\/?[a-z]*/y;
const FLAGS = /[a-z]*/y;
const HERE_DOCUMENT = /<<[~-]?(?:(['"`])(\w+)\1|([A-Z_]+\b))/y;
const ANGLED = /<([^\s<>]*)>/y;
const FORMAT = /(?::|!(?!=))[^}]*/y;
const ESCAPE = /\\(?:x\{?([\da-f]{2})\}?|u([\da-f]{4})|([0-7]{1,3})|(\r?\n|.))/isy;
const ESCAPED: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '', '\r\n': '' };
const BEFORE_A_VALUE = /^(?:return|typeof|case|in|of|if|unless|while|until|when|and|or|not|split|grep|print|puts)$/;
const CARRIES_ON = /^(?:[,.+=?]|\|\||&&|=>)$/;

const token = (kind: Token['kind'], text: string, inside: Token[] = []): Token => ({ kind, text, inside });

class Scanner {
  private at = 0;
  /** Where the next line begins, when here-documents lie in between. */
  private resume = 0;
  private readonly dialect: Dialect;

  constructor(
    private readonly code: string,
    private readonly language: Language,
    private readonly strings: string[],
    private depth = 0,
  ) {
    this.dialect = DIALECTS[language];
  }

  /** Reads up to `closer`: a bracket, `end`, `field` in an f-string, or the indent of a Python block. */
  tokens(closer: string | number): Token[] {
    if (++this.depth > LIMITS.nesting) throw pastLimit(`A script is nested more than ${LIMITS.nesting} deep`);
    const tokens: Token[] = [];
    while (this.at < this.code.length) {
      if (this.take(BLANKS) || this.take(this.dialect.comment) || (closer === 'field' && this.take(FORMAT))) continue;
      if (this.code[this.at] === '\n') {
        if (this.endLine(tokens, closer)) continue;
        break;
      }
      const next = this.next(tokens.at(-1));
      const closes = next.kind === 'sign' ? ')]}'.includes(next.text) : closer === 'end' && next.text === 'end';
      if (closes && closer !== 0) break;
      tokens.push(next);
    }
    this.depth--;
    return tokens;
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.code);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private skip(text: string): boolean {
    const found = this.code.startsWith(text, this.at);
    if (found) this.at += text.length;
    return found;
  }

  /** False when the line ends the block that is being read. */
  private endLine(tokens: Token[], closer: string | number): boolean {
    const last = tokens.at(-1);
    this.at = Math.max(this.at + 1, this.resume);
    if (this.language === 'python') {
      if (typeof closer !== 'number') return true;
      while (this.take(EMPTY_LINE));
      const lineEnd = this.at - 1;
      const indent = this.take(INDENT)?.[0].length ?? 0;
      if (indent < closer) {
        this.at = lineEnd;
        return false;
      }
      if (indent > closer && last?.text === ':') tokens.push(token('group', '{', this.tokens(indent)));
      else tokens.push(token('sign', ';'));
    } else if (this.language !== 'perl' && closer !== ')' && closer !== ']') {
      this.take(BLANKS);
      const carriesOn =
        (last?.kind === 'sign' && CARRIES_ON.test(last.text)) || /[.?:+]/.test(this.code[this.at] ?? '');
      if (!carriesOn) tokens.push(token('sign', ';'));
    }
    return true;
  }

  private next(last: Token | undefined): Token {
    const { dialect, language } = this;
    const start = this.at;
    const afterValue = !!last && last.kind !== 'sign' && !(last.kind === 'name' && BEFORE_A_VALUE.test(last.text));
    const opening = this.take(dialect.opening);
    const quote = opening && dialect.quote(opening[1] ?? '', opening[2] ?? '', afterValue);
    if (quote) return this.string(quote);
    this.at = start;
    const name = this.take(dialect.name)?.[0];
    if (name) {
      const isMember = last?.kind === 'sign' && (last.text === '.' || last.text === ':');
      const opens = dialect.blockWords?.test(name) && !isMember && (name === 'do' || !last || last.kind === 'sign');
      if (!opens) return token('name', name);
      return token('group', '{', [...(name === 'do' ? [] : [token('name', name)]), ...this.tokens('end')]);
    }
    if (this.take(NUMBER)) return token('number', this.code.slice(start, this.at));
    const pattern = !afterValue && language !== 'python' && this.take(PATTERN)?.[0];
    if (pattern) return token('pattern', pattern);
    const document = dialect.loose && this.take(HERE_DOCUMENT);
    if (document) return this.hereDocument(document[2] ?? document[3] ?? '', document[1] ?? '"');
    const angled = language === 'perl' && !afterValue && this.take(ANGLED)?.[1];
    if (typeof angled === 'string') {
      const call = /^\$?\w*$/.test(angled) ? `readline(${angled})` : `glob("${angled}")`;
      return token('group', '(', this.scannerFor(call).tokens(0));
    }
    const sign = this.take(SIGN)?.[0] ?? '';
    if ('([{'.includes(sign)) return token('group', sign, this.tokens(CLOSERS[sign] ?? ''));
    return token(isLiteral(sign) ? 'sign' : 'unknown', sign);
  }

  private scannerFor(code: string): Scanner {
    return new Scanner(code, this.language, this.strings, this.depth + 1);
  }

  private hereDocument(name: string, mark: string): Token {
    const lineAfter = (at: number): number => this.code.indexOf('\n', at) + 1 || this.code.length;
    const start = Math.max(this.resume, this.at) === this.resume ? this.resume : lineAfter(this.at);
    let end = start;
    while (end < this.code.length && this.code.slice(end, lineAfter(end)).trim() !== name) end = lineAfter(end);
    this.resume = lineAfter(end);
    const interpolates = mark !== "'";
    const kind = mark === '`' ? 'command' : 'text';
    const body = this.scannerFor(this.code.slice(start, end));
    return body.string({ kind, open: '\0', close: '\0', escapes: interpolates ? 'all' : 'none', interpolates });
  }

  private string(quote: Quote): Token {
    const { embedded, bareVariable } = this.dialect;
    const inside: Token[] = [];
    let piece = '';
    const endPiece = (): void => {
      inside.push(token('piece', piece));
      this.strings.push(piece);
      piece = '';
    };
    for (let open = 1; this.at < this.code.length;) {
      const character = this.code[this.at] ?? '';
      const variable = quote.interpolates && bareVariable && this.take(bareVariable)?.[0];
      if (variable) {
        endPiece();
        inside.push(token('group', '(', this.scannerFor(variable.replace(/^\$\{(\w+)\}/, '$$$1')).tokens(0)));
      } else if (character === '\\') piece += this.escape(quote);
      else if (quote.interpolates && embedded === '{' && (this.skip('{{') || this.skip('}}'))) piece += character;
      else if (quote.interpolates && embedded && this.skip(embedded)) {
        endPiece();
        inside.push(token('group', '(', this.tokens(embedded === '{' ? 'field' : '}')));
      } else if (this.code.startsWith(quote.close, this.at) && --open === 0) {
        this.at += quote.close.length;
        break;
      } else {
        if (character === quote.open && quote.open !== quote.close) open++;
        piece += character;
        this.at++;
      }
    }
    endPiece();
    if (quote.twoParts) {
      if (quote.open !== quote.close) this.take(BLANKS);
      const open = quote.open === quote.close ? quote.open : (this.code[this.at++] ?? '');
      this.string({ ...quote, open, close: CLOSERS[open] ?? open, twoParts: false });
    } else if (quote.kind === 'pattern') this.take(FLAGS);
    return token(quote.kind, '', inside);
  }

  private escape({ escapes, close }: Quote): string {
    const [written = '', hex, unicode, octal, other = ''] = this.take(ESCAPE) ?? [this.code[this.at++]];
    if (escapes !== 'all') return escapes === 'quotes' && (other === close || other === '\\') ? other : written;
    const digits = hex ?? unicode ?? octal;
    if (digits) return String.fromCharCode(Number.parseInt(digits, octal ? 8 : 16));
    return ESCAPED[other] ?? (this.language === 'python' && !`\\'"`.includes(other) ? written : other);
  }
}

/** The literal pieces of every string are added to `strings`. */
export const tokenize = (code: string, language: Language, strings: string[] = []): Token[] =>
  new Scanner(code, language, strings).tokens(0);

export const isSign = (token: Token | undefined, text: string): boolean =>
  token?.kind === 'sign' && token.text === text;

export const isName = (token: Token | undefined, text: string): boolean =>
  token?.kind === 'name' && token.text === text;

export const isGroup = (token: Token | undefined, bracket: string): boolean =>
  token?.kind === 'group' && token.text === bracket;
