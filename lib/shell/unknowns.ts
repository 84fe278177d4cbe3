// A value that cannot be told without running something is written as one private-use character, which stands for a
// row in a table. Words stay plain strings, and an unknown keeps its origin through variables, pipes and `sh -c`.
import type { Selection } from '../selection.ts';
import type { Invocation } from './invocation.ts';

export interface Unknown {
  /** How to show it: `$TOKEN`, `$(curl …)`. */
  label: string;
  /** It is the value of this environment variable. */
  variable?: string;
  /** It is what this invocation prints. */
  from?: Invocation;
  /** It is the content of this file. */
  file?: string;
  /** It is made from this text, which holds other unknowns. */
  derivedFrom?: string;
  /** It is each of the paths that a `find` or a very large glob selects. */
  selection?: Selection;
  /** It has been split into words, or stands for a list, so it may be any number of words. */
  many?: boolean;
  /** It is part of a name that `mktemp` has just made up. */
  fresh?: boolean;
  /** Looks the value up, for the few consumers that must: a shell that is fed `cat script.sh`. */
  reveal?: () => string | undefined;
}

const FIRST_VALUE = 0x100000;
const FIRST_NAME = 0x10c000;
const LAST = 0x10fffd;
export const EVERY_UNKNOWN = /[\u{100000}-\u{10fffd}]/gu;
const HIGH_HALF_OF_UNKNOWN = /[\udbc0-\udbff]/;
const HIGH_HALF_OF_VALUE = /[\udbc0-\udbef]/;

/** An unknown with no known origin. */
export const UNKNOWN: string = String.fromCodePoint(FIRST_VALUE);

/** Holds no unknown at all. */
export const isLiteral = (text: string): boolean => !HIGH_HALF_OF_UNKNOWN.test(text);

/** Holds at most name-like unknowns (`$$`, `$RANDOM`), so as a path its folders are certain. */
export const isKnown = (text: string): boolean => !HIGH_HALF_OF_VALUE.test(text);

/** The text before the first unknown that could be anything. */
export const knownPrefix = (text: string): string => text.split(HIGH_HALF_OF_VALUE, 1)[0] ?? '';

export class Unknowns {
  private readonly rows = new Map<string, Unknown>();
  private readonly variables = new Map<string, string>();
  private readonly openWords = new WeakMap<readonly string[], number[]>();
  private values = FIRST_VALUE;
  private names = FIRST_NAME;

  /** A value that could be anything, even empty. */
  value(unknown: Unknown): string {
    return this.values < FIRST_NAME - 1 ? this.add(++this.values, unknown) : UNKNOWN;
  }

  /** A value that is never empty and holds no slash or blank. */
  name(unknown: Unknown): string {
    return this.names < LAST ? this.add(++this.names, unknown) : UNKNOWN;
  }

  variable(name: string, nameLike = false): string {
    const symbol = this.variables.get(name) ?? this[nameLike ? 'name' : 'value']({ label: `$${name}`, variable: name });
    this.variables.set(name, symbol);
    return symbol;
  }

  /** The row for a text that is exactly one unknown. */
  get(symbol: string): Unknown | undefined {
    return this.rows.get(symbol);
  }

  within(text: string): Unknown[] {
    return isLiteral(text) ? [] : (text.match(EVERY_UNKNOWN) ?? []).flatMap((symbol) => this.rows.get(symbol) ?? []);
  }

  /** How many of the words are certain to be in their places. */
  placed(words: readonly string[]): number {
    const open = this.openWords.get(words) ?? [...words.keys()].filter((at) => !isKnown(words[at] ?? ''));
    this.openWords.set(words, open);
    return open.find((at) => this.within(words[at] ?? '').some(({ many }) => many)) ?? Number.POSITIVE_INFINITY;
  }

  /** Every unknown that flows into the text, through any number of programs that `passesOn` what they are given. */
  behind(text: string, passesOn: (invocation: Invocation) => boolean = () => true): Unknown[] {
    const found = new Set(this.within(text));
    for (const { from, derivedFrom = '' } of found) {
      const sources = from && passesOn(from) ? [from.input ?? '', ...from.args] : [];
      for (const source of [derivedFrom, ...sources]) for (const unknown of this.within(source)) found.add(unknown);
    }
    return [...found];
  }

  /** The text with each unknown replaced by its value, where that can be looked up. */
  reveal(text: string): string {
    return text.replace(EVERY_UNKNOWN, (symbol) => this.rows.get(symbol)?.reveal?.() ?? symbol);
  }

  /** The text as a person should read it. */
  show(text: string): string {
    return text.replace(EVERY_UNKNOWN, (symbol) => this.rows.get(symbol)?.label ?? '…');
  }

  private add(codePoint: number, unknown: Unknown): string {
    const symbol = String.fromCodePoint(codePoint);
    this.rows.set(symbol, unknown);
    return symbol;
  }
}
