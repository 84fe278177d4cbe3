// Splits a program's words into options and operands, the way getopt does.
import { isLiteral } from './unknowns.ts';

export interface Syntax {
  /** Options that take a value, separated by blanks: `'-o --output'`. */
  valued?: string;
  /** Short options whose value is optional, and so must be attached: sed's `-i.bak`. */
  attached?: string;
  /** Options that take the next word only if it is a number, or that do so on some systems: BSD grep's `-C`. */
  counted?: string;
  /** Short options that take a value in only some versions or subcommands, and are read both ways: cp's `-S`. */
  disputed?: string;
  /** Other long options. Naming any means that the program accepts abbreviations of the ones named. */
  switches?: string;
  /** Options end at the first operand, as for a wrapper or a program with subcommands. */
  stopAtOperand?: boolean;
  /** `-name` is one option, not a cluster of letters. */
  singleDash?: boolean;
  /** An option that may take the next word does. See `syntaxesFor`. */
  guesses?: boolean;
}

export interface Option {
  name: string;
  value?: string | undefined;
  /** How many operands stand before it. */
  at?: number;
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

/** Long options that take no value in any of the programs whose tables are partial. */
const USUAL_SWITCHES = `yes quiet silent verbose debug force help version recursive parallel offline frozen locked isolated
  active dev script module bun rm detach interactive tty stdin privileged init read-only build service-ports workspaces
  stream dry-run dryrun delete tls all-extras all-groups all-packages remove-orphans only-show-errors`;
const IS_A_SWITCH = new RegExp(`^--(?:no-.*|${USUAL_SWITCHES.replace(/\s+/g, '|')})$`);

/** Tables list the short options with a value, so another takes only what can be no program or subcommand. */
function mayTakeValue(name: string, next: string, { disputed, switches }: Syntax): boolean {
  if (namesIn(disputed).has(name)) return next[0] !== '-';
  if (switches !== undefined || next[0] === '-') return false;
  return name[1] === '-' ? !IS_A_SWITCH.test(name) : /^\d+$|^\w+=/.test(next);
}

const lists = new Map<string, ReadonlySet<string>>();

function namesIn(list = ''): ReadonlySet<string> {
  const names = lists.get(list) ?? new Set(list.split(/\s+/));
  lists.set(list, names);
  return names;
}

function spellOut(name: string, { valued, counted, switches }: Syntax): string {
  if (switches === undefined) return name;
  const names = [switches, valued, counted].map(namesIn);
  if (names.some((list) => list.has(name))) return name;
  return names.flatMap((list) => [...list]).find((full) => full.startsWith(name)) ?? name;
}

const mayBeNumber = (word = ''): boolean => /^\d+$/.test(word) || !isLiteral(word);

export function parseArguments(words: readonly string[], syntax: Syntax = {}): Arguments {
  const [valued, counted] = [namesIn(syntax.valued), namesIn(syntax.counted)];
  const takes = (name: string, next?: string): boolean =>
    valued.has(name) ||
    (counted.has(name) && mayBeNumber(next)) ||
    (syntax.guesses === true && mayTakeValue(name, next ?? '', syntax));
  const parsed = new Arguments();
  let optionsEnded = false;
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? '';
    const at = parsed.operands.length;
    if (optionsEnded || word.length < 2 || word[0] !== '-') {
      parsed.operands.push(word);
      optionsEnded ||= syntax.stopAtOperand === true;
    } else if (word === '--') {
      parsed.separator = at;
      optionsEnded = true;
    } else if (word[1] === '-' || syntax.singleDash) {
      const equals = word.indexOf('=');
      const name = spellOut(equals < 0 ? word : word.slice(0, equals), syntax);
      if (equals >= 0) parsed.options.push({ name, at, value: word.slice(equals + 1) });
      else parsed.options.push({ name, at, value: takes(name, words[index + 1]) ? words[++index] : undefined });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        const takesValue = takes(name, word.slice(letter + 1) || words[index + 1]);
        if (takesValue || namesIn(syntax.attached).has(name)) {
          parsed.options.push({ name, at, value: word.slice(letter + 1) || (takesValue ? words[++index] : '') });
          break;
        }
        parsed.options.push({ name, at });
      }
    }
  }
  return parsed;
}

/**
 * An option that is disputed, or that no table lists, may or may not take the next word. The first syntax says that none
 * does, and a second that all do. A table that names `switches` lists every option with a value.
 */
export function syntaxesFor<Full extends Syntax>(words: readonly string[], syntax: Full): Full[] {
  const isInDoubt = (word: string): boolean =>
    word[0] === '-' &&
    !namesIn(syntax.valued).has(word) &&
    (syntax.switches === undefined || syntax.disputed !== undefined);
  return words.some(isInDoubt) ? [syntax, { ...syntax, guesses: true }] : [syntax];
}

/** Each way in which the words may be meant. A rule should hold if it holds for any. */
export function readingsOf(words: readonly string[], syntax: Syntax = {}): Arguments[] {
  const readings = syntaxesFor(words, syntax).map((each) => parseArguments(words, each));
  const sizes = readings.map(({ operands, options }) => `${operands.length} ${options.length}`);
  return readings.filter((_, at) => sizes[at] !== sizes[at - 1]);
}

/** The words before `--`, which may be options. */
export const beforeDashes = (words: readonly string[]): readonly string[] =>
  words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
