// Walks a script's statements. Every branch is taken; a function is read when it is called or handed on.
import { LIMITS, pastLimit } from '../../limits.ts';
import { UNKNOWN } from '../../shell/unknowns.ts';
import { type Blocks, Expressions } from './expressions.ts';
import { Machine, moduleNamed } from './machine.ts';
import { PRECEDENCE } from './operators.ts';
import type { Script } from './script.ts';
import { isGroup, isName, isSign, type Token, tokenize } from './tokens.ts';
import { type Listed, listOf, nothing, type Value } from './values.ts';

type Tokens = readonly Token[];

function splitAt(tokens: Tokens, sign: string): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (isSign(token, sign)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

/** What stands before and after the first token that `divides`. */
function cut(tokens: Tokens, divides: (token: Token) => boolean): [Tokens, Tokens] {
  const at = tokens.findIndex(divides);
  return at < 0 ? [tokens, []] : [tokens.slice(0, at), tokens.slice(at + 1)];
}

const word =
  (...names: string[]) =>
  (token: Token): boolean =>
    token.kind === 'name' && names.includes(token.text);
const sign =
  (text: string) =>
  (token: Token): boolean =>
    isSign(token, text);
const spelled = (tokens: Tokens): string => tokens.map(({ text }) => text).join('');
const isDeclaration = word('const', 'let', 'var', 'my', 'our');
const TOPIC: Tokens = [{ kind: 'name', text: '$_', inside: [] }];

class Statements implements Blocks {
  private depth = 0;
  private readonly language: string;

  constructor(readonly machine: Machine) {
    this.language = machine.script.language;
  }

  nested<Result>(read: () => Result): Result {
    if (++this.depth > 2 * LIMITS.nesting) throw pastLimit(`A script is nested more than ${LIMITS.nesting} deep`);
    const result = read();
    this.depth--;
    return result;
  }

  group({ inside }: Token, isArguments = false): Listed {
    const { items, fields } = this.block(inside, isArguments);
    return isArguments ? listOf(items, fields) : this.machine.list(items, fields);
  }

  block(tokens: Tokens, isArguments = false): Listed {
    const found = listOf([]);
    this.machine.steps += tokens.length;
    if (this.machine.steps > 3 * LIMITS.steps) throw pastLimit('A script is too long');
    for (const statement of splitAt(tokens, ';')) {
      const rest = this.nested(() => this.special(statement, tokens, found, isArguments));
      if (rest === 'whole block') break;
      for (const reader = new Expressions(rest, this); reader.peek();) {
        if (reader.skip(',')) continue;
        const key = reader.key(isArguments);
        const isSpread = /^(?:\*|\.\.\.)$/.test(reader.peek()?.text ?? '');
        const value = this.language === 'awk' ? this.awkExpression(reader) : reader.expression();
        if (key !== undefined) found.fields.set(key, value);
        else for (const item of isSpread ? this.machine.itemsOf(value) : [value]) found.items.push(item);
      }
    }
    return found;
  }

  private value(tokens: Tokens): Value {
    const { items } = this.block(tokens);
    if (this.language === 'perl') return this.machine.list(items.flatMap((item) => item.items ?? item));
    return items.length === 1 ? (items[0] as Value) : this.machine.list(items);
  }

  /** Handles imports, definitions and loops, and returns the tokens that are left. */
  private special(statement: Tokens, block: Tokens, found: Listed, isArguments: boolean): Tokens | 'whole block' {
    const tokens = isName(statement[0], 'async') ? statement.slice(1) : statement;
    const keyword = tokens[0]?.kind === 'name' && !isSign(tokens[1], ':') ? tokens[0].text : '';
    const rest = tokens.slice(1);
    if (/^(?:import|from|include)$/.test(keyword) && !isGroup(rest[0], '(')) return this.imports(keyword, rest);
    if (this.language === 'ruby' && /^(?:def|for)$/.test(keyword) && block[0] === tokens[0]) {
      const body = block.slice(tokens.length);
      if (keyword === 'for') this.loop(...cut(rest, word('in')), body);
      else this.bind(rest.slice(0, 1), this.define(rest.slice(1), body));
      return 'whole block';
    }
    if (this.language === 'python' && keyword === 'def') {
      this.bind(rest.slice(0, 1), this.define(rest.slice(1, 2), cut(rest, sign(':'))[1]));
      return [];
    }
    // `const name: Type = value`
    if (/^(?:const|let)$/.test(keyword) && isSign(rest[1], ':')) {
      return [...rest.slice(0, 1), ...rest.slice(Math.max(rest.findIndex(sign('=')), 1))];
    }
    const loopAt = tokens.findIndex((token, at) => word('for', 'foreach')(token) && !isSign(tokens[at - 1], '.'));
    if (loopAt >= 0) return this.loopStatement(tokens.slice(0, loopAt), tokens.slice(loopAt + 1), found);
    if (isArguments || !/python|ruby/.test(this.language) || !isSign(tokens[1], ',')) return tokens;
    const [names, source] = cut(tokens, sign('='));
    if (source.length === 0) return tokens;
    this.bind(names, this.value(source));
    return [];
  }

  private imports(keyword: string, tokens: Tokens): Tokens {
    const { machine } = this;
    if (this.language === 'node') {
      const [names, [source]] = cut(tokens, word('from'));
      const module = moduleNamed(spelled(source?.inside ?? []));
      for (const part of splitAt(names, ',')) this.bind(part.slice(-1), module);
    } else if (keyword === 'import') {
      for (const [name, alias] of splitAt(tokens, ',').map((part) => cut(part, word('as')))) {
        this.bind(alias, moduleNamed(spelled(name)));
      }
    } else {
      const [name, names] = cut(tokens, word('import'));
      if (keyword === 'include' || isSign(names[0], '*')) {
        if (machine.opened.size < 20) machine.opened.add(spelled(name));
      } else this.unpack(names[0]?.kind === 'group' ? names[0].inside : names, moduleNamed(spelled(name)));
    }
    return [];
  }

  /** A loop with its body after it, a comprehension, or Perl's `unlink for @files`. */
  private loopStatement(before: Tokens, tokens: Tokens, found: Listed): Tokens {
    if (this.language === 'python') {
      const [names, rest] = cut(tokens, word('in'));
      const [source, body] = cut(rest, before.length > 0 ? word('if', 'for') : sign(':'));
      const results = this.loop(
        names,
        source,
        before.length > 0 ? before : body,
        before.length > 0 ? rest.slice(source.length) : [],
      );
      for (const result of results) found.items.push(result);
      return [];
    }
    const headAt = tokens.findIndex((token) => isGroup(token, '('));
    if (this.language === 'perl' && !isGroup(tokens[headAt + 1], '{')) {
      this.loop(TOPIC, tokens, before.length === 1 ? [...before, ...TOPIC] : before);
      return [];
    }
    this.block(before);
    const head = tokens[headAt]?.inside ?? [];
    const end = isGroup(tokens[headAt + 1], '{') ? headAt + 2 : tokens.length;
    const [names, source] = this.language === 'perl' ? [tokens.slice(0, headAt), head] : cut(head, word('of', 'in'));
    if (source.length === 0) this.block(head);
    this.loop(source.length === 0 ? [] : names.length > 0 ? names : TOPIC, source, tokens.slice(headAt + 1, end));
    for (const item of this.block(tokens.slice(end)).items) found.items.push(item);
    return [];
  }

  private loop(names: Tokens, source: Tokens, body: Tokens, clauses: Tokens = []): Value[] {
    const results: Value[] = [];
    const list = this.value(source);
    for (const item of this.machine.itemsOf(list)) {
      const isLast = !this.machine.inDetail;
      this.bind(names, isLast ? { text: list.text } : item);
      this.block(clauses);
      const { items, fields } = this.block(body);
      results.push(...items.slice(-1), ...[...fields.values()].slice(-1));
      if (isLast) break;
    }
    return results;
  }

  define(parameters: Tokens, body: Tokens): Value {
    const { variables } = this.machine;
    const names = parameters.length === 1 && isGroup(parameters[0], '(') ? (parameters[0]?.inside ?? []) : parameters;
    const parts = splitAt(names, ',').map((part) => part.filter(({ kind }) => kind !== 'sign').slice(0, 1));
    let [running, called] = [false, false];
    const call = (args: Value[]): Value => {
      if (running || (called && !this.machine.inDetail)) return nothing();
      const outer = parts.flat().map(({ text }) => [text, variables.get(text)] as const);
      [running, called] = [true, true];
      for (const [index, part] of parts.entries()) this.bind(part, args[index] ?? nothing());
      const statements = body.length === 1 && isGroup(body[0], '{') ? (body[0]?.inside ?? []) : body;
      const result = this.block(statements).items.at(-1) ?? nothing();
      for (const [name, value] of outer) {
        if (value) variables.set(name, value);
        else variables.delete(name);
      }
      running = false;
      return result;
    };
    return { text: UNKNOWN, call };
  }

  bind(pattern: Tokens, value: Value): void {
    const parts = splitAt(
      pattern.filter((token) => !isDeclaration(token)),
      ',',
    );
    const [only] = parts[0] ?? [];
    if (parts.length > 1) {
      for (const [index, part] of parts.entries()) {
        // The first of a pair is a name or a number, which is no secret.
        this.bind(
          part,
          value.items?.[index] ?? (index === 0 ? nothing() : { text: this.machine.script.derived([value]) }),
        );
      }
    } else if (only?.kind === 'name') this.machine.variables.set(only.text, value);
    else if (only && isGroup(only, '{')) this.unpack(only.inside, value);
    else if (only?.kind === 'group')
      this.bind(only.inside, only.inside.length === 1 ? (value.items?.[0] ?? value) : value);
  }

  /** `{ a, b: c }` and `a, b as c`. */
  private unpack(names: Tokens, owner: Value): void {
    const tokens = names.filter((token) => !isSign(token, ';'));
    for (const part of splitAt(tokens, ',')) this.bind(part.slice(-1), this.machine.member(owner, part[0]?.text ?? ''));
  }

  /** In awk, `>`, `>>` and `|` after `print` say where the text goes. */
  private awkExpression(reader: Expressions): Value {
    const { script } = this.machine;
    if (isName(reader.peek(), 'if') && isGroup(reader.peek(1), '(')) {
      reader.at += 2;
      return this.group(reader.peek(-1) as Token);
    }
    if (isName(reader.peek(), 'else')) reader.at++;
    if (!isName(reader.peek(), 'print') && !isName(reader.peek(), 'printf')) return reader.expression();
    reader.at++;
    const goesTo = (): string | undefined => ['>', '>>', '|'].find((mark) => isSign(reader.peek(), mark));
    let text = '';
    while (reader.peek() && !goesTo()) if (!reader.skip(',')) text += reader.expression(PRECEDENCE.sum).text;
    const mark = goesTo();
    const place = mark && reader.skip(mark) ? reader.expression(PRECEDENCE.sum).text : '/dev/stdout';
    if (mark === '|') script.run(place);
    else if (place.startsWith('/dev/std')) script.print(text);
    else script.open(place, mark === '>' ? 'replace' : 'append')(UNKNOWN);
    return nothing();
  }
}

/** Records what the code does. `given` are variables that the command line sets. */
export function walkScript(code: string, script: Script, given: Record<string, string> = {}): Value | undefined {
  const machine = new Machine(script);
  const statements = new Statements(machine);
  for (const [name, text] of Object.entries(given)) machine.variables.set(name, { text });
  const walk = (text: string): Listed => {
    machine.steps += text.length >> 4;
    return statements.block(tokenize(script.counted(text), script.language, script.strings));
  };
  script.evaluate = walk;
  return walk(code).items.at(-1);
}
