// Tables of subcommands, for programs with too many options to list. A pattern is words separated by blanks:
//   `volume rm|prune`  operands in this order, from the first; `*` stands for any text in a word, and `run?` may be absent
//   `...`              any number of operands, as long as none is a verb that only reads or creates
//   `..`               any number of operands, for a program that runs each as a task
//   `-v|--volumes`     one of these options, after the last operand of the pattern; `--method=delete` wants that value
//   `!--no-stream`     none of these options
import { shown } from '../text.ts';
import { beforeDashes, parseArguments, type Syntax } from './arguments.ts';
import type { Invocation } from './invocation.ts';
import { entryFor } from './names.ts';
import { syntaxOf } from './options.ts';
import type { Unknowns } from './unknowns.ts';

/** Keys are programs separated by blanks. */
export type CommandRows = Record<string, string[]>;

interface Pattern {
  operands: (RegExp | '...' | '..')[];
  wanted: string[][];
  unwanted: string[];
}

const OTHER_VERBS =
  /^(?:help|list|ls|get|describe|show|view|read|search|create|add|set|update|exec|ssh|scp|cp|copy|deploy)$/;
const TAKES_NO_VALUE = /=|^(?:-[qy]|--(?:quiet|yes|force|debug|verbose))$/;
// These two stand in for the options of a program that lib/shell/options.ts does not list.
const USUAL: Syntax = { valued: '-c -l -n -o -u' };
// Options that say where to work. Their value may be any word, such as the profile `deploy`.
const NAMES_A_PLACE =
  /^-[nfpcuxCPF]$|^--(?:name|namespace|(?:kube-)?context|profiles?|projects?|project-name|cluster|user|app|env|stack|config|configuration|file|filter|workspace|prefix|dir|cwd)$/;
const DEEPEST_SUBCOMMAND = 24;

function compile(source: string): Pattern[] {
  if (source.includes('? ')) return [source.replace(/\S+\? /, ''), source.replace('? ', ' ')].flatMap(compile);
  const words = source.split(' ').filter(Boolean);
  const operand = (word: string): RegExp => new RegExp(`^(?:${word.replaceAll('.', '\\.').replaceAll('*', '.*')})$`);
  return [
    {
      operands: words
        .filter((word) => !/^[-!]/.test(word))
        .map((word) => (word === '...' || word === '..' ? word : operand(word))),
      wanted: words.filter((word) => word[0] === '-').map((word) => word.split('|')),
      unwanted: words.filter((word) => word[0] === '!').flatMap((word) => word.slice(1).split('|')),
    },
  ];
}

export function hasOption(args: readonly string[], options: readonly string[], program = ''): boolean {
  return args.some((arg, at) => {
    if (arg[0] !== '-') return false;
    const [name = '', value] = arg.split('=', 2);
    return options.some((option) => {
      const [wantedName = '', wantedValue] = option.split('=');
      if (wantedValue !== undefined) {
        const given = name === wantedName ? (value ?? args[at + 1]) : arg.startsWith(wantedName) && arg.slice(2);
        return !!given && given.toLowerCase() === wantedValue;
      }
      if (/^(?:false|none|0)$/.test(value ?? '')) return false;
      if (option.length > 2 || arg[1] === '-') return name === option;
      // What follows a letter that takes a value is that value: the `w` of `-owide` is no option.
      return parseArguments([name], syntaxOf(program) ?? USUAL).has(option);
    });
  });
}

/** Where the arguments go on after the operands, or -1. A word that follows an option may be that option's value. */
function endOfOperands(
  args: readonly string[],
  operands: Pattern['operands'],
  syntax?: Syntax,
  from = 0,
  step = 0,
): number {
  const skipsAny = typeof operands[step] === 'string';
  const wanted = operands[skipsAny ? step + 1 : step];
  if (!(wanted instanceof RegExp)) return from;
  for (let at = from; at < Math.min(args.length, DEEPEST_SUBCOMMAND); at++) {
    const [arg = '', previous = ''] = [args[at], args[at - 1]];
    if (arg[0] === '-') continue;
    const mayBeValue = previous[0] === '-' && !TAKES_NO_VALUE.test(previous);
    if (mayBeValue && syntax && parseArguments([previous, arg], syntax).operands.length === 0) continue;
    const isValue = !syntax && NAMES_A_PLACE.test(previous);
    if (wanted.test(arg) && !(skipsAny && isValue)) {
      const end = endOfOperands(args, operands, syntax, at + 1, step + (skipsAny ? 2 : 1));
      if (end >= 0) return end;
    }
    // `+nightly` chooses a toolchain.
    if (arg[0] === '+' || operands[step] === '..') continue;
    if (skipsAny ? !mayBeValue && OTHER_VERBS.test(arg) : !mayBeValue || (!isValue && OTHER_VERBS.test(arg))) break;
  }
  return -1;
}

export class CommandTable {
  /** For a rule's `programs`. */
  readonly programs: string;
  private readonly sources = new Map<string, string[]>();
  private readonly compiled = new Map<string[], Pattern[]>();

  constructor(rows: CommandRows) {
    for (const [names, patterns] of Object.entries(rows)) {
      for (const name of names.split(/\s+/)) this.sources.set(name, [...(this.sources.get(name) ?? []), ...patterns]);
    }
    this.programs = [...this.sources.keys()].join(' ');
  }

  /** How many arguments the matching subcommand spans, or nothing if no row matches. */
  match({ program, args }: Pick<Invocation, 'program' | 'args'>): number | undefined {
    const sources = entryFor(this.sources, program);
    if (!sources) return undefined;
    const patterns = this.compiled.get(sources) ?? sources.flatMap(compile);
    this.compiled.set(sources, patterns);
    const own = beforeDashes(args);
    for (const { operands, wanted, unwanted } of patterns) {
      const end = endOfOperands(own, operands, syntaxOf(program));
      if (end < 0 || hasOption(own, unwanted, program)) continue;
      if (wanted.every((options) => hasOption(own.slice(end), options, program))) return end;
    }
    return undefined;
  }
}

/** `-h` has a value to some programs: a host, or sqlcmd's `-1`. */
export const asksForHelp = ({ args }: Pick<Invocation, 'args'>): boolean =>
  args[0] === 'help' ||
  args.some((arg, at) => /^(?:--?help|--usage)$/.test(arg) || (arg === '-h' && /^-(?!\d)/.test(args[at + 1] ?? '-')));

/** For a reason: the command in backticks, short and without secrets. */
export const commandShown = ({ program, args }: Invocation, { unknowns }: { unknowns: Unknowns }): string =>
  `\`${shown(unknowns.show([program, ...args].join(' ')), 100)}\``;
