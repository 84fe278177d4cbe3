import { isKnown } from '../../shell/unknowns.ts';
import { formatted } from './library/text.ts';
import type { Machine } from './machine.ts';
import type { Token } from './tokens.ts';
import { joinPaths, nothing, type Value } from './values.ts';

export const PRECEDENCE = {
  wordy: 1,
  assignment: 2,
  choice: 3,
  logic: 4,
  comparison: 5,
  sum: 6,
  product: 7,
  prefix: 8,
};

const OPERATORS = Object.entries({
  wordy: 'as if unless while until perl:or perl:and ruby:or ruby:and',
  assignment: '= += .= /= := ||= ??=',
  choice: '? python:if',
  logic: '|| && ?? or and |',
  comparison: '== != === !== < > <= >= =~ !~ in is not perl:eq perl:ne instanceof',
  sum: '+ - perl:. <<',
  product: '* / %',
});
const LEVELS = new Map(
  OPERATORS.flatMap(([level, signs]) =>
    signs.split(' ').map((sign) => [sign, PRECEDENCE[level as keyof typeof PRECEDENCE]] as const),
  ),
);

export const precedenceOf = ({ kind, text }: Token, language: string): number | undefined =>
  kind === 'sign' || kind === 'name' ? (LEVELS.get(`${language}:${text}`) ?? LEVELS.get(text)) : undefined;

export function combine(operator: string, left: Value, right: Value, machine: Machine): Value {
  const { script } = machine;
  if (operator === '/' || (operator === '+' && left.type === 'Path' && script.language === 'ruby')) {
    return left.type === 'Path'
      ? { type: 'Path', text: script.counted(joinPaths([left.text, right.text])) }
      : nothing();
  }
  if (operator === '+' && left.items && right.items && machine.inDetail) {
    return machine.list([...left.items, ...right.items]);
  }
  if (operator === '<<' && left.write) left.write(right.text);
  if (operator === '+' || operator === '.') return { text: script.counted(left.text + right.text) };
  if (operator === '%') return { text: script.counted(formatted(left.text, right)) };
  if (/^(?:\|\||\?\?|or)$/.test(operator))
    return isKnown(left.text) && left.text ? left : { ...left, text: script.derived([left, right]) };
  script.load(left.text);
  if (operator === '&&' || operator === 'and') return right;
  script.load(right.text);
  return nothing();
}
