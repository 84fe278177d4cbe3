// Assignments, and the builtins that set variables and positional parameters.
import { isSecretName } from '../secrets.ts';
import { parseArguments } from './arguments.ts';
import { Expander } from './expand.ts';
import type { Frame, Shell, Step } from './frame.ts';
import { record } from './invoke.ts';
import { lookUp } from './parameters.ts';
import { DEFAULT_SEPARATORS, fieldsOfLine } from './splitting.ts';
import type { Assignment, Command, Statement } from './syntax.ts';
import { isLiteral } from './unknowns.ts';
import { assign, either, exporting, type Flow, type World } from './world.ts';

export function applyAssignment({ name, value, elements, index, append }: Assignment, expander: Expander): void {
  if (name === undefined || (value === undefined && !elements)) return;
  const { unknowns } = expander.shell;
  let values: readonly string[] = elements ? expander.fields(elements) : [expander.text(value ?? [])];
  const old = (append || index ? lookUp(name, expander) : expander.world.variables.get(name)) ?? [];
  expander.shell.spend(old.length / 50);
  if (index) {
    const position = expander.text(index);
    const isPlain =
      /^\d+$/.test(position) && Number(position) <= old.length && !append && unknowns.placed(old) > old.length;
    values = isPlain
      ? old.toSpliced(Number(position), 1, ...values)
      : [unknowns.value({ label: `$${name}`, derivedFrom: [...old, ...values].join('\n'), many: true })];
  } else if (append) values = elements ? [...old, ...values] : [(old[0] ?? '') + values[0], ...old.slice(1)];
  else if (!elements) values = [...values, ...old.slice(1)];
  // A secret that is loaded from a file stays an unknown, so it can be followed and never gets into a message.
  const isLoaded = /^(?:source|\.|eval)$/.test(expander.frame.parent?.program ?? '');
  if (isLoaded && isSecretName(name) && values[0] && isLiteral(values[0])) {
    values = [unknowns.variable(name)];
  }
  expander.world = assign(expander.world, name, values);
}

/** `export`, `local`, `declare` and `readonly` */
export function declare(
  shell: Shell,
  { site }: Statement,
  { keyword, assignments }: Extract<Command, { type: 'declare' }>,
  world: World,
  frame: Frame,
): Flow {
  const expander = new Expander(shell, frame, world);
  const words: string[] = [];
  for (const assignment of assignments) {
    applyAssignment(assignment, expander);
    const { name, value } = assignment;
    if (name !== undefined) words.push(value ? `${name}=${expander.world.variables.get(name)?.[0] ?? ''}` : name);
    for (const word of name === undefined ? expander.fields([value ?? []]) : []) {
      words.push(word);
      const [, quotedName, text = ''] = /^(\w+)=(.*)$/s.exec(word) ?? [];
      if (quotedName) expander.world = assign(expander.world, quotedName, [text]);
    }
  }
  const args = parseArguments(words);
  let next = expander.world;
  for (const word of args.operands) {
    const name = word.split('=', 1)[0] ?? '';
    if (keyword === 'export' || args.has('-x')) next = exporting(next, name);
    if (keyword === 'export' || keyword === 'readonly' || args.has('-g', '-p')) continue;
    frame.locals?.add(name);
    if (word === name && frame.locals) next = assign(next, name, []);
    if (args.has('-n', '-i', '-l', '-u'))
      next = assign(next, name, [shell.unknowns.value({ label: `$${name}`, derivedFrom: word })]);
  }
  return record(shell, [keyword, ...words], { site }, { ...world, exported: [] }, frame, (invocation, inner) => {
    if (args.operands.length === 0 || args.has('-p'))
      inner.sink.text = shell.unknowns.value({ label: `$(${keyword})`, from: invocation });
    return either([next]);
  });
}

/** `read` and `mapfile` */
export function read({ shell, invocation, world }: Step): Flow {
  const isRead = invocation.program === 'read';
  const args = parseArguments(invocation.args, { valued: isRead ? '-a -d -n -N -p -t -u -i' : '-d -n -O -s -u -C -c' });
  const array = isRead ? args.value('-a') : (args.operands.at(-1) ?? 'MAPFILE');
  const names = array ? [array] : args.operands.length > 0 ? args.operands : ['REPLY'];
  const input = (args.has('-u') ? undefined : invocation.input)?.replace(/\n$/, '');
  const separators = isRead ? (world.variables.get('IFS')?.[0] ?? DEFAULT_SEPARATORS) : '\n';
  const isPlain = input !== undefined && isLiteral(input + separators) && !args.has('-n', '-N');
  const isLine = isPlain && (!isRead || !(args.has('-r') ? /\n/ : /[\n\\]/).test(input));
  const fields = isLine ? fieldsOfLine(separators, input, array ? Number.POSITIVE_INFINITY : names.length) : [];
  const valuesFor = (name: string, index: number): string[] => {
    if (isLine) return array ? fields : [fields[index] ?? ''];
    const { selection } = shell.unknowns.get(input ?? '') ?? {};
    if (names.length === 1 && selection) return [input ?? ''];
    // What stands before the first `=` is a name, and gives no value away.
    const isName = separators === '=' && index === 0 && names.length > 1;
    return [
      shell.unknowns.value({ label: `$${name}`, derivedFrom: isName ? '' : (input ?? ''), many: array !== undefined }),
    ];
  };
  return either([names.reduce((each, name, index) => assign(each, name, valuesFor(name, index)), world)]);
}

export function shift({ shell, invocation, world }: Step): Flow {
  const count = Number(invocation.args[0] ?? 1);
  const [zero = '', ...words] = world.positional;
  shell.spend(words.length / 20);
  const placed = shell.unknowns.placed(words);
  if (placed >= count)
    return either([count > words.length ? world : { ...world, positional: [zero, ...words.slice(count)] }]);
  // Where a word may be many or none, either it gives way or the words after it do.
  const rest = words.slice(placed || 0);
  const untold = shell.unknowns.value({ label: '$@', derivedFrom: rest.join('\n'), many: true });
  const choices = rest.length > 1 ? [rest, [untold]] : [rest];
  return either(choices.map((left) => ({ ...world, positional: [zero, ...left] })));
}

export function unset({ shell, invocation, world }: Step): Flow {
  const args = parseArguments(invocation.args);
  const forget = (each: World, name: string): World => {
    if (args.has('-f')) return { ...each, functions: each.functions.with(name, undefined) };
    const exported = Object.hasOwn(shell.env, name) ? each.exported : each.exported.filter((other) => other !== name);
    return assign({ ...each, exported }, name, []);
  };
  return either([args.operands.reduce(forget, world)]);
}
