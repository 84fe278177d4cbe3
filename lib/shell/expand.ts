// Turns words as written into the words that a program gets: braces, `~`, substitutions, splitting and globs.
import { dirname } from 'node:path';
import { braceExpand } from 'minimatch';
import { LIMITS, pastLimit } from '../limits.ts';
import { capturing, type Frame, type Shell } from './frame.ts';
import { expandGlob, globSelection, hasWildcard, literalPattern } from './globs.ts';
import { expandParameter, isList, lookUp, type Scope } from './parameters.ts';
import { DEFAULT_SEPARATORS, splitByIfs } from './splitting.ts';
import type { Expression, Part, Word } from './syntax.ts';
import { isKnown, isLiteral } from './unknowns.ts';
import { assign, type World } from './world.ts';

/** `bare` text was written unquoted; a `result` is an unquoted expansion; a `gap` parts the elements of a list. */
interface Piece {
  text: string;
  kind: 'bare' | 'quoted' | 'result' | 'gap';
}

const NOT_PLAIN = /[{~*?[(]/;
const CHARACTERS_PER_STEP = LIMITS.expandedCharacters / LIMITS.steps;
const FIRST_SUBSTITUTED_DESCRIPTOR = 63;
const textOf = (pieces: readonly Piece[]): string => pieces.map(({ text }) => text).join('');
const patternOf = (pieces: readonly Piece[]): string =>
  pieces.map(({ text, kind }) => (kind === 'quoted' ? literalPattern(text) : text)).join('');

export class Expander implements Scope {
  /** For each word that came from a glob, the pattern. */
  globs: Map<string, string> | undefined;

  constructor(
    readonly shell: Shell,
    readonly frame: Frame,
    public world: World,
  ) {}

  fields(words: readonly Word[]): string[] {
    const fields: string[] = [];
    for (const word of words) {
      const [only] = word;
      if (word.length === 1 && only?.type === 'text' && (only.quoted || !NOT_PLAIN.test(only.text))) {
        fields.push(only.text);
        continue;
      }
      for (const variant of braced(word)) {
        for (const field of this.split(this.pieces(variant, true)))
          for (const text of this.glob(field)) fields.push(text);
      }
    }
    this.shell.spend(fields.length / 4);
    return fields;
  }

  /** One string, as for an assignment or a here-document. */
  text(word: Word): string {
    return textOf(this.pieces(word));
  }

  pattern(word: Word): string {
    return patternOf(this.pieces(word));
  }

  evaluate({ words, assigns }: Expression): string[] {
    const values = words.map((word) => this.text(word));
    for (const name of assigns)
      this.world = assign(this.world, name, [this.shell.unknowns.name({ label: `$${name}` })]);
    return values;
  }

  private pieces(word: Word, splits = false, quoted = false, pieces: Piece[] = []): Piece[] {
    const kind = quoted ? 'quoted' : 'result';
    for (const [index, part] of word.entries()) {
      if (part.type === 'text') {
        if (part.quoted || quoted) pieces.push({ text: part.text, kind: 'quoted' });
        else pieces.push(...this.tilde(part.text, index === 0, word.length === 1));
      } else if (part.type === 'quotes') {
        if (part.parts.length === 0) pieces.push({ text: '', kind: 'quoted' });
        this.pieces(part.parts, splits, true, pieces);
      } else if (part.type === 'parameter') {
        const result = this.shell.nested(() => expandParameter(part, this));
        if ('word' in result) {
          if (quoted) pieces.push({ text: '', kind });
          for (const piece of this.shell.nested(() => this.pieces(result.word, splits, quoted)))
            pieces.push(piece.kind === 'bare' ? { ...piece, kind } : piece);
          continue;
        }
        const isJoined = isList(part, '*') && (quoted || !splits);
        const values = isJoined ? [result.values.join([...this.separators][0] ?? '')] : result.values;
        if (values.length === 0 && quoted && !isList(part, '@')) pieces.push({ text: '', kind });
        for (const [position, text] of values.entries()) {
          this.shell.spend(text.length / CHARACTERS_PER_STEP);
          if (position > 0) pieces.push({ text: ' ', kind: 'gap' });
          pieces.push({ text, kind });
        }
      } else pieces.push({ text: this.substitute(part), kind });
    }
    return pieces;
  }

  private tilde(text: string, isFirst: boolean, isWhole: boolean): Piece[] {
    const [, lead = '', user, rest = ''] = (isFirst && /^(\w+=)?~([\w.+-]*)(\/.*)?$/s.exec(text)) || [];
    if (user === undefined || (rest === '' && !isWhole)) return [{ text, kind: 'bare' }];
    const variable = { '': 'HOME', '+': 'PWD', '-': 'OLDPWD' }[user];
    const otherHome = user === 'root' ? '/root' : `${dirname(this.shell.home)}/${user}`;
    const folder =
      typeof variable === 'string'
        ? (lookUp(variable, this)?.[0] ?? this.shell.unknowns.variable(variable))
        : otherHome;
    return [
      { text: lead + folder, kind: 'quoted' },
      { text: rest, kind: 'bare' },
    ];
  }

  private substitute(part: Extract<Part, { type: 'command' | 'reader' | 'writer' | 'arithmetic' }>): string {
    const { shell } = this;
    if (part.type === 'arithmetic') {
      this.evaluate(part);
      return /^-?(?:0|[1-9]\d*)$/.test(part.source) ? part.source : shell.unknowns.name({ label: '$((…))' });
    }
    const frame =
      part.type === 'writer'
        ? { ...this.frame, input: shell.unknowns.value({ label: '…' }) }
        : capturing(this.frame, 'substitution');
    shell.runApart(part.body, this.world, frame);
    const { text } = frame.sink;
    if (part.type === 'command') {
      let end = text.length;
      while (text[end - 1] === '\n') end--;
      return text.slice(0, end);
    }
    const path = `/dev/fd/${FIRST_SUBSTITUTED_DESCRIPTOR + shell.invocations.length}`;
    if (part.type === 'reader') shell.disk.change(path, { kind: 'file', content: () => text });
    return path;
  }

  private get separators(): string {
    return this.world.variables.get('IFS')?.[0] ?? DEFAULT_SEPARATORS;
  }

  private split(pieces: Piece[]): Piece[][] {
    const { separators } = this;
    const { unknowns } = this.shell;
    const fields: Piece[][] = [[]];
    for (const piece of pieces) {
      const { kind } = piece;
      const isUntold = kind === 'result' && !isLiteral(separators);
      const text = isUntold
        ? unknowns.value({ label: unknowns.show(piece.text), derivedFrom: piece.text })
        : piece.text;
      if (kind === 'result') for (const unknown of unknowns.within(text)) unknown.many = true;
      const chunks = kind === 'result' ? splitByIfs(separators, text) : kind === 'gap' ? ['', undefined, ''] : [text];
      for (const [index, chunk] of chunks.entries()) {
        if (index % 2 === 1) {
          if (chunk) fields.at(-1)?.push({ text: '', kind: 'quoted' });
          fields.push([]);
        } else if (chunk || kind === 'quoted') fields.at(-1)?.push({ text: chunk ?? '', kind });
      }
    }
    return fields.filter((field) => field.length > 0);
  }

  private glob(field: Piece[]): string[] {
    const text = textOf(field);
    if (!field.some((piece) => piece.kind !== 'quoted' && NOT_PLAIN.test(piece.text))) return [text];
    const pattern = patternOf(field);
    const { cwd, globbing } = this.world;
    if (!hasWildcard(pattern) || globbing.includes('noglob')) return [text];
    const { disk, unknowns } = this.shell;
    const canLook = this.frame.remote === undefined && isKnown(text.startsWith('/') ? text : cwd + text);
    const dots = globbing.some((option) => option !== 'nullglob');
    const listed = (): string[] | undefined =>
      globbing.includes('uncertain') ? undefined : expandGlob(pattern, cwd, disk, LIMITS.globMatches, dots);
    const matches = canLook ? listed() : [text];
    this.shell.spend(10);
    const words = matches ?? [
      unknowns.value({ label: text, selection: globSelection(pattern, cwd, disk, dots), many: true }),
    ];
    if (words.length === 0 && !globbing.includes('nullglob')) words.push(text);
    this.globs ??= new Map();
    for (const word of words) this.globs.set(word, pattern);
    return words;
  }
}

function braced(word: Word): Word[] {
  const isBare = (part: Part): part is Part & { text: string } => part.type === 'text' && !part.quoted;
  if (!word.some((part) => isBare(part) && part.text.includes('{'))) return [word];
  // Other parts stand in as their number between two null characters, which no word can hold.
  const outline = word.map((part, index) => (isBare(part) ? part.text : `\0${index}\0`)).join('');
  const variants = braceExpand(outline, { braceExpandMax: LIMITS.braceWords + 1 });
  // The library stops without a word when its output grows long, so a result that comes near that is refused.
  const length = variants.reduce((sum, variant) => sum + variant.length, outline.length);
  if (variants.length > LIMITS.braceWords || length > LIMITS.braceCharacters)
    throw pastLimit('A brace expansion gives too much');
  return variants.map((variant) =>
    variant
      .split('\0')
      .flatMap(
        (text, index): Word =>
          index % 2 ? word.slice(Number(text), Number(text) + 1) : text ? [{ type: 'text', text, quoted: false }] : [],
      ),
  );
}
