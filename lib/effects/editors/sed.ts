// Reads a sed program, and applies the commands that edits are usually made of.
import { linesOf } from '../edited.ts';
import { posixPattern, replacement, SED_MARKS } from './patterns.ts';

export interface SedCommand {
  /** Each is a line number, `$`, `+count`, or a pattern that begins with `/`. */
  addresses: string[];
  negated: boolean;
  name: string;
  /** For `s` and `y`: the pattern, the replacement and the flags. For others, their text or file. */
  parts: string[];
}

const TO_LINE_END = /[ \t]*(.*)/y;
const TEXT = /[ \t]*(?:\\\n|\\)?((?:[^\\\n]+|\\[\s\S])*)/y;
const LABEL = /[ \t]*([^;\n}]*)/y;

/** Never rejects a program: sed itself would, and then nothing happens. */
export function parseSed(program: string): SedCommand[] {
  let at = 0;
  const take = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    const match = pattern.exec(program);
    at += match?.[0].length ?? 0;
    return match?.[1] ?? match?.[0] ?? '';
  };
  const delimited = (mark: string | undefined, isPattern: boolean): string => {
    let text = '';
    for (let inBrackets = false; at < program.length && (inBrackets || program[at] !== mark); at++) {
      if (isPattern && program[at] === (inBrackets ? ']' : '[')) inBrackets = !inBrackets;
      if (program[at] === '\\' && !inBrackets && program[++at] !== mark) text += '\\';
      text += program[at] ?? '';
    }
    at++;
    return text;
  };
  const address = (): string => {
    const mark = take(/[ \t]*(?:\\(?=.))?/y).endsWith('\\') || program[at] === '/' ? program[at++] : undefined;
    return mark ? `/${delimited(mark, true)}/${take(/I?/y)}` : take(/[+~]?\d+(?:~\d+)?|\$/y);
  };
  const partsOf = (name: string): string[] => {
    if ('aic'.includes(name))
      return [take(TEXT).replace(/\\(.)/gs, (_, next) => ({ n: '\n', t: '\t' })[next as 'n'] ?? next)];
    if ('rRwWe#'.includes(name)) return [take(TO_LINE_END)];
    if (name !== 's' && name !== 'y') return ':btTqQl'.includes(name) ? [take(LABEL)] : [];
    const mark = program[at++];
    return [delimited(mark, name === 's'), delimited(mark, false), take(/[gpiImMe\d]*/y), take(/(?:w[ \t]*(.*))?/y)];
  };
  const commands: SedCommand[] = [];
  for (take(/[\s;]*/y); at < program.length; take(/[\s;]*/y)) {
    const addresses = [address(), take(/[ \t]*,/y) && address()].filter(Boolean);
    const negated = take(/[ \t!]*/y).includes('!');
    const name = program[at++] ?? '#';
    commands.push({ addresses, negated, name, parts: partsOf(name) });
  }
  return commands;
}

interface Line {
  text: string;
  number: number;
  isLast: boolean;
}

function selector({ addresses: [from, to], negated }: SedCommand, extended: boolean): (line: Line) => boolean {
  const tester = (address: string): ((line: Line) => boolean) => {
    if (address.includes('~') && address[0] !== '/') throw new Error('Steps are not followed');
    if (address[0] !== '/') return (line) => (address === '$' ? line.isLast : line.number === Number(address));
    const end = address.lastIndexOf('/');
    const pattern = posixPattern(address.slice(1, end), extended, address.slice(end + 1).toLowerCase());
    return (line) => pattern.test(line.text);
  };
  if (from === undefined) return () => !negated;
  const starts = tester(from);
  if (to === undefined) return (line) => starts(line) !== negated;
  const ends = tester(to);
  const lastLine = (start: number): number => (to[0] === '+' ? start + Number(to) : Number(to));
  let startedAt = from === '0' ? 0 : undefined;
  return (line) => {
    const isFirst = startedAt === undefined;
    if (isFirst && !starts(line)) return negated;
    startedAt ??= line.number;
    if (/^[+\d]/.test(to) ? line.number >= lastLine(startedAt) : !isFirst && ends(line)) startedAt = undefined;
    return !negated;
  };
}

function substitution([source = '', template = '', flags = '']: string[], extended: boolean): (text: string) => string {
  if (source === '' || /[epmM]/.test(flags)) throw new Error('This substitution is not followed');
  const pattern = posixPattern(source, extended, /i/i.test(flags) ? 'gi' : 'g');
  const fill = replacement(template, SED_MARKS);
  const first = Number(/\d+/.exec(flags)?.[0] ?? 1);
  return (text) => {
    let count = 0;
    return text.replace(pattern, (...groups) =>
      ++count === first || (count > first && flags.includes('g')) ? fill(groups) : groups[0],
    );
  };
}

/** Nothing, for a program that branches, holds lines back or works with other files. */
export function applySed(commands: SedCommand[], text: string, quiet: boolean, extended: boolean): string | undefined {
  if (commands.some(({ name, addresses }) => !'sdpaic{}#'.includes(name) || (name === 'c' && addresses.length > 1)))
    return;
  const steps = commands.map((command) => ({
    ...command,
    selects: selector(command, extended),
    substitute: command.name === 's' ? substitution(command.parts, extended) : undefined,
  }));
  const transform = (line: Line): string => {
    let [before, after, skipped] = ['', '', 0];
    for (const { name, parts, selects, substitute } of steps) {
      if (skipped > 0 && name === '}') skipped--;
      else if (skipped > 0 || !selects(line)) skipped += Number(name === '{');
      else if (substitute) line.text = substitute(line.text);
      else if (name === 'a') after += `${parts[0]}\n`;
      else if (name === 'i' || name === 'p') before += `${parts[0] ?? line.text}\n`;
      else if (name === 'd' || name === 'c') return before + (name === 'c' ? `${parts[0]}\n` : '') + after;
    }
    return before + (quiet ? '' : `${line.text}\n`) + after;
  };
  return linesOf(text)
    .map((line, index, all) => transform({ text: line, number: index + 1, isLast: index === all.length - 1 }))
    .join('');
}
