// The value of `$name` and `${name…}`.
import { isSecretName } from '../secrets.ts';
import type { Frame, Shell } from './frame.ts';
import { REMOTE_HOME } from './frame.ts';
import { matchesText } from './globs.ts';
import type { Parameter, Word } from './syntax.ts';
import { isLiteral } from './unknowns.ts';
import { assign, type World } from './world.ts';

export interface Scope {
  readonly shell: Shell;
  readonly frame: Frame;
  world: World;
  text(word: Word): string;
  pattern(word: Word): string;
}

const NEVER_EMPTY_NAMES = /^(?:[$!?-]|RANDOM|SRANDOM|PPID|BASHPID|SECONDS|LINENO|E?UID|EPOCHSECONDS|HOSTNAME|OSTYPE)$/;
// The hook's own values of these say nothing about the agent's shell.
const NOT_INHERITED = /^(?:_|OLDPWD|IFS|SHLVL|LC_ALL)$/;
const MAY_BE_EMPTY = /^[\u{100000}-\u{10bfff}]+$/u;
const MAX_TEXT_TO_MATCH = 1000;
/** So few characters of a secret do not give it away. */
const HARMLESS_SLICE = 8;

function elementOf(list: readonly string[], index: number, label: string, { unknowns }: Shell): readonly string[] {
  if (index <= unknowns.placed(list)) return list.slice(index, index + 1);
  return [unknowns.value({ label, derivedFrom: list.join('\n') })];
}

/** Nothing if the variable is, as far as can be seen, not set. */
export function lookUp(
  name: string,
  { shell, frame, world }: Pick<Scope, 'shell' | 'frame' | 'world'>,
): readonly string[] | undefined {
  if (name === 'PWD') return [world.cwd];
  const own = world.variables.get(name);
  if (own) return own;
  if (name === '@' || name === '*') return world.positional.slice(1);
  if (/^\d+$/.test(name)) return elementOf(world.positional, Number(name), `$${name}`, shell);
  if (name === '#')
    return [
      shell.unknowns.placed(world.positional) > world.positional.length
        ? String(world.positional.length - 1)
        : shell.unknowns.name({ label: '$#' }),
    ];
  if (name === 'BASH_SOURCE' && frame.script) return [frame.script];
  if (NEVER_EMPTY_NAMES.test(name)) return [shell.unknowns.variable(name, true)];
  if (frame.remote !== undefined) return name === 'HOME' ? [REMOTE_HOME] : undefined;
  if (name === 'HOME') return [shell.home];
  if (isSecretName(name)) return [shell.unknowns.variable(name)];
  const inherited = Object.hasOwn(shell.env, name) && !NOT_INHERITED.test(name) ? shell.env[name] : undefined;
  return inherited === undefined ? undefined : [inherited];
}

export const isList = ({ name, index }: Parameter, mark: '@' | '*'): boolean =>
  name === mark || (index?.[0]?.type === 'text' && index[0].text === mark);

function valuesOf(parameter: Parameter, scope: Scope): readonly string[] | undefined {
  const values = lookUp(parameter.name, scope);
  if (!values || isList(parameter, '@') || isList(parameter, '*')) return values;
  const index = parameter.index ? scope.text(parameter.index) : '0';
  if (/^\d+$/.test(index)) return elementOf(values, Number(index), parameter.source, scope.shell);
  return [scope.shell.unknowns.value({ label: parameter.source, derivedFrom: values.join('\n') })];
}

/** Its values, or the word that stands in for it. */
export function expandParameter(parameter: Parameter, scope: Scope): { values: readonly string[] } | { word: Word } {
  const { name, operator, operands, source } = parameter;
  const { unknowns } = scope.shell;
  const found = valuesOf(parameter, scope);
  const values = found ?? [unknowns.variable(name)];
  const many = isList(parameter, '@');
  if (many && !found) for (const unknown of unknowns.within(values.join(''))) unknown.many = true;
  const [word = []] = operands;
  const derived = (derivedFrom: string): { values: string[] } => ({
    values: [unknowns.value({ label: source, derivedFrom, many })],
  });
  if (operator === undefined || operator.endsWith('?')) return { values };
  const text = values.join(' ');
  if (operator === 'length') {
    const length = isList(parameter, '@') || isList(parameter, '*') ? values.length : [...text].length;
    return { values: [isLiteral(text) ? String(length) : unknowns.name({ label: source })] };
  }
  if (operator === 'indirect') {
    scope.text(word);
    return /^\w+$/.test(text) && word.length === 0 && !parameter.index
      ? { values: lookUp(text, scope) ?? [unknowns.variable(text)] }
      : derived('');
  }
  if (/^:?[-=+]$/.test(operator)) {
    const isAlternative = operator.endsWith('+');
    if (found && MAY_BE_EMPTY.test(text)) return derived((isAlternative ? '' : text) + scope.text(word));
    const isSet = found !== undefined && found.length > 0 && (text !== '' || !operator.startsWith(':'));
    if (isSet) return isAlternative ? { word } : { values };
    if (isAlternative) return { values: [''] };
    if (operator.endsWith('-')) return { word };
    const assigned = [scope.text(word)];
    scope.world = assign(scope.world, name, assigned);
    return { values: assigned };
  }
  const [first = '', second] = operands.map((operand, index) =>
    index === 0 && operator !== 'slice' ? scope.pattern(operand) : scope.text(operand),
  );
  if (operator === 'slice' && Number(second) <= HARMLESS_SLICE && !isLiteral(text)) return derived('');
  if (!isLiteral(text + first + (second ?? '')) || text.length > MAX_TEXT_TO_MATCH)
    return derived(text + (second ?? ''));
  if (operator === 'slice') {
    if (!/^-?\d+ (?:-?\d+)?$/.test(`${first} ${second ?? ''}`)) return derived(text);
    const cut = <Item>(items: readonly Item[]): Item[] =>
      Number(first) < -items.length
        ? []
        : items.slice(Number(first)).slice(0, second === undefined ? undefined : Number(second));
    if (name === '@' || name === '*') return { values: cut(scope.world.positional) };
    return { values: many || isList(parameter, '*') ? cut(values) : [cut([...text]).join('')] };
  }
  scope.shell.spend(operator.startsWith('/') ? text.length ** 2 / 20 : text.length / 10);
  return operator === '@'
    ? derived(text)
    : { values: values.map((value) => transform(value, operator, first, second ?? '')) };
}

function transform(value: string, operator: string, pattern: string, replacement: string): string {
  if (operator[0] === '^' || operator[0] === ',') {
    const reach = operator.length === 2 ? value.length : 1;
    return value.slice(0, reach)[operator[0] === '^' ? 'toUpperCase' : 'toLowerCase']() + value.slice(reach);
  }
  if (operator[0] === '/') return replace(value, pattern, replacement, operator === '//');
  return trim(value, operator, pattern) ?? value;
}

function trim(value: string, operator: string, pattern: string): string | undefined {
  for (let step = 0; step <= value.length; step++) {
    const length = operator.length === 2 ? value.length - step : step;
    const cut = operator[0] === '#' ? length : value.length - length;
    const [head, tail] = [value.slice(0, cut), value.slice(cut)];
    if (matchesText(pattern, operator[0] === '#' ? head : tail)) return operator[0] === '#' ? tail : head;
  }
  return undefined;
}

function replace(value: string, pattern: string, replacement: string, everywhere: boolean): string {
  if (!everywhere && /^[#%]/.test(pattern)) {
    const rest = trim(value, pattern[0] === '#' ? '##' : '%%', pattern.slice(1));
    if (rest === undefined) return value;
    return pattern[0] === '#' ? replacement + rest : rest + replacement;
  }
  for (let start = 0; start < value.length; start++) {
    const rest = trim(value.slice(start), '##', pattern);
    if (rest === undefined || rest.length === value.length - start) continue;
    return value.slice(0, start) + replacement + (everywhere ? replace(rest, pattern, replacement, true) : rest);
  }
  return value;
}
