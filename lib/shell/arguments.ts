// Splits a program's words into options and operands, the way getopt does.

export interface Syntax {
  /** Options that take a value, separated by blanks: `'-o --output'`. */
  valued?: string;
  /** Short options whose value is optional, and so must be attached: sed's `-i.bak`. */
  attached?: string;
  /** Other long options. Naming any means that the program accepts abbreviations of the ones named. */
  switches?: string;
  /** Options end at the first operand, as for a wrapper or a program with subcommands. */
  stopAtOperand?: boolean;
  /** `-name` is one option, not a cluster of letters. */
  singleDash?: boolean;
}

export interface Option {
  name: string;
  value?: string | undefined;
}

export class Arguments {
  readonly options: Option[] = [];
  readonly operands: string[] = [];
  /** How many operands stand before `--`, if there is one. */
  separator: number | undefined;

  has(...names: string[]): boolean {
    return this.options.some(({ name }) => names.includes(name));
  }

  values(...names: string[]): string[] {
    return this.options.flatMap(({ name, value }) => (value !== undefined && names.includes(name) ? [value] : []));
  }

  /** The last value given, which is the one that programs use. */
  value(...names: string[]): string | undefined {
    return this.values(...names).at(-1);
  }
}

const lists = new Map<string, ReadonlySet<string>>();

function namesIn(list = ''): ReadonlySet<string> {
  const names = lists.get(list) ?? new Set(list.split(/\s+/));
  lists.set(list, names);
  return names;
}

function spellOut(name: string, { valued, switches }: Syntax): string {
  if (switches === undefined || namesIn(switches).has(name) || namesIn(valued).has(name)) return name;
  return [...namesIn(switches), ...namesIn(valued)].find((full) => full.startsWith(name)) ?? name;
}

export function parseArguments(words: readonly string[], syntax: Syntax = {}): Arguments {
  const valued = namesIn(syntax.valued);
  const parsed = new Arguments();
  let optionsEnded = false;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    if (optionsEnded || word.length < 2 || word[0] !== '-') {
      parsed.operands.push(word);
      optionsEnded ||= syntax.stopAtOperand === true;
    } else if (word === '--') {
      parsed.separator = parsed.operands.length;
      optionsEnded = true;
    } else if (word[1] === '-' || syntax.singleDash) {
      const equals = word.indexOf('=');
      const name = spellOut(equals < 0 ? word : word.slice(0, equals), syntax);
      if (equals >= 0) parsed.options.push({ name, value: word.slice(equals + 1) });
      else parsed.options.push({ name, value: valued.has(name) ? words[++index] : undefined });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        const takesValue = valued.has(name);
        if (takesValue || namesIn(syntax.attached).has(name)) {
          parsed.options.push({ name, value: word.slice(letter + 1) || (takesValue ? words[++index] : '') });
          break;
        }
        parsed.options.push({ name });
      }
    }
  }
  return parsed;
}

/** The words before `--`, which may be options. */
export const beforeDashes = (words: readonly string[]): readonly string[] =>
  words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
