// Reads expressions of any of the languages, and works out their values. A token that fits nowhere is passed over.
import { UNKNOWN } from '../../shell/unknowns.ts';
import type { Machine } from './machine.ts';
import { combine, PRECEDENCE, precedenceOf } from './operators.ts';
import { isGroup, isName, isSign, type Token } from './tokens.ts';
import { type Listed, listOf, nothing, type Value } from './values.ts';

/** What expressions need of the statements that hold them. */
export interface Blocks {
  readonly machine: Machine;
  group(group: Token, isArguments?: boolean): Listed;
  define(parameters: readonly Token[], body: readonly Token[]): Value;
  bind(pattern: readonly Token[], value: Value): void;
  nested<Result>(read: () => Result): Result;
}

const PASSED_OVER =
  /^(?:await|async|new|return|yield|const|let|var|my|our|local|with|if|elif|elsif|else|unless|while)$/;
const TESTS = /^(?:!|not|typeof)$/;
const MEMBER_SIGNS = /^(?:\.|\?\.|&\.|->|::)$/;

export class Expressions {
  at = 0;
  private readonly machine: Machine;
  private readonly language: string;

  constructor(
    readonly tokens: readonly Token[],
    private readonly blocks: Blocks,
  ) {
    this.machine = blocks.machine;
    this.language = this.machine.script.language;
  }

  peek(ahead = 0): Token | undefined {
    return this.tokens[this.at + ahead];
  }

  skip(sign: string): boolean {
    const found = isSign(this.peek(), sign);
    if (found) this.at++;
    return found;
  }

  expression(lowest = 0): Value {
    return this.blocks.nested(() => {
      const start = this.at;
      let left = this.operand();
      for (let next = this.peek(); next; next = this.peek()) {
        const adjoins = this.language === 'awk' && next.kind !== 'sign' && next.text !== '{' && next.text !== 'in';
        const level = adjoins ? PRECEDENCE.sum : precedenceOf(next, this.language);
        if (level === undefined || level < lowest) break;
        const target = level === PRECEDENCE.assignment ? this.tokens.slice(Math.max(start, this.at - 2), this.at) : [];
        if (!adjoins) this.at++;
        left = this.infix(adjoins ? '.' : next.text, level, left, target);
      }
      return left;
    });
  }

  private infix(operator: string, level: number, left: Value, target: readonly Token[]): Value {
    const { script } = this.machine;
    if (operator === 'as') {
      this.blocks.bind(this.tokens.slice(this.at, ++this.at), left);
      return left;
    }
    if (operator === '|' && isName(this.peek(), 'getline')) script.run(left.text);
    const right = this.expression(level === PRECEDENCE.assignment || operator === '?' ? level : level + 1);
    if (operator === '?' || operator === 'if') {
      const hasOther = isSign(this.peek(), ':') || isName(this.peek(), 'else');
      const other = hasOther && ++this.at ? this.expression(level) : undefined;
      const [condition, chosen] = operator === '?' ? [left, right] : [right, left];
      script.load(condition.text);
      return other ? { text: script.derived([chosen, other]) } : chosen;
    }
    if (level !== PRECEDENCE.assignment) return combine(operator, left, right, this.machine);
    const value = /^:?=$/.test(operator) ? right : combine(operator.slice(0, -1), left, right, this.machine);
    if (left.self?.type === 'Environment') script.load(value.text);
    else if (left.self) left.self.text = script.derived([left.self, value]);
    else if (target.length < 2 || PASSED_OVER.test(target[0]?.text ?? '')) this.blocks.bind(target.slice(-1), value);
    return value;
  }

  private operand(): Value {
    while (this.peek()?.kind === 'name' && PASSED_OVER.test(this.peek()?.text ?? '')) this.at++;
    const token = this.peek();
    if (!token || isSign(token, ',') || isSign(token, ';')) return nothing();
    this.at++;
    this.machine.steps++;
    if ((token.kind === 'sign' || token.kind === 'name') && TESTS.test(token.text)) {
      this.machine.script.load(this.expression(PRECEDENCE.prefix).text);
      return nothing();
    }
    if (token.kind === 'sign') {
      const isSpread = /^(?:\.\.\.|\*\*?|[%\\&:@$])$/.test(token.text);
      return isSpread ? this.expression(PRECEDENCE.prefix) : nothing();
    }
    return this.functionAt(token) ?? this.postfix(this.primary(token), token);
  }

  /** `(a) => …`, `function (a) {…}`, `lambda a: …` and `sub {…}`. */
  private functionAt(token: Token): Value | undefined {
    const until = (ends: (token: Token) => boolean): Token[] => {
      const start = this.at;
      while (this.at < this.tokens.length && !ends(this.tokens[this.at] as Token)) this.at++;
      return this.tokens.slice(start, this.at);
    };
    const body = (): Token[] => until((next) => isSign(next, ',') || isSign(next, ';'));
    if (this.language === 'node' && this.skip('=>')) return this.blocks.define([token], body());
    if (this.language === 'python' && isName(token, 'lambda')) {
      return this.blocks.define(
        until((next) => isSign(next, ':')),
        body().slice(1),
      );
    }
    if (!isName(token, this.language === 'perl' ? 'sub' : 'function') || /python|ruby/.test(this.language)) return;
    const head = until((next) => isGroup(next, '{'));
    const parameters = head.filter((part) => isGroup(part, '('));
    const defined = this.blocks.define(parameters, this.tokens.slice(this.at, ++this.at));
    if (head[0]?.kind === 'name') this.blocks.bind([head[0]], defined);
    return defined;
  }

  private primary(token: Token): Value {
    if (token.kind === 'name') return this.machine.named(token.text);
    if (token.kind === 'number' || token.kind === 'unknown') return { text: token.text };
    if (token.kind === 'group') {
      const listed = this.blocks.group(token);
      const isTuple = listed.items.length !== 1 || isSign(token.inside.at(-1), ',');
      return token.text === '(' && !isTuple ? (listed.items[0] as Value) : listed;
    }
    let text = this.string(token);
    while (this.language === 'python' && this.peek()?.kind === 'text') text += this.string(this.tokens[this.at++]);
    if (token.kind === 'words') return this.machine.list(text.match(/\S+/g)?.map((word) => ({ text: word })) ?? []);
    if (token.kind === 'pattern') {
      const end = token.text.lastIndexOf('/');
      const flags = new Map([...token.text.slice(end + 1)].map((flag) => [flag, nothing()]));
      return { type: 'Pattern', text: end > 0 ? token.text.slice(1, end) : text, fields: flags };
    }
    if (token.kind === 'command') this.machine.script.run(text);
    return { text: token.kind === 'command' ? UNKNOWN : text };
  }

  private string(token: Token | undefined): string {
    const pieces = token?.inside.map((part) =>
      part.kind === 'piece' ? part.text : (this.blocks.group(part).items[0]?.text ?? UNKNOWN),
    );
    return this.machine.script.counted(pieces?.join('') ?? '');
  }

  private postfix(start: Value, first: Token): Value {
    const { machine, language } = this;
    const isLoose = language === 'ruby' || language === 'perl';
    const isPerlVariable = language === 'perl' && first.text.startsWith('$');
    let value = start;
    for (;;) {
      const next = this.peek();
      const isMember = next?.kind === 'sign' && MEMBER_SIGNS.test(next.text);
      if (isGroup(next, '(') && (first.kind !== 'text' || value !== start)) {
        value = machine.call(value, this.withBlock(this.blocks.group(this.tokens[this.at++] as Token, true)));
      } else if (isLoose && machine.isCallable(value)) {
        value = { ...machine.call(value, this.withBlock(this.looseArguments(!!value.self))) };
        if (machine.isCallable(value)) value = nothing();
      } else if (isMember && !(next.text === '.' && language === 'perl') && this.peek(1)?.kind === 'name') {
        value = machine.member(value, this.peek(1)?.text ?? '');
        this.at += 2;
      } else if (next && (isGroup(next, '[') || (isPerlVariable && isGroup(next, '{')))) {
        const isBareword = next.text === '{' && next.inside.length === 1 && /^\w/.test(next.inside[0]?.text ?? '');
        value = machine.index(
          value,
          isBareword ? listOf([{ text: next.inside[0]?.text ?? '' }]) : this.blocks.group(next),
        );
        this.at++;
      } else if (language === 'node' && next?.kind === 'text' && machine.isCallable(value)) {
        value = machine.call(value, listOf([{ text: this.string(this.tokens[this.at++]) }]));
      } else if (language === 'awk' && value.name === 'getline') return this.getline();
      else return value;
    }
  }

  private getline(): Value {
    const line = this.peek()?.kind === 'name' ? this.tokens.slice(this.at, ++this.at) : [];
    if (this.skip('<')) this.blocks.bind(line, { text: this.machine.script.read(this.operand().text) });
    return nothing();
  }

  /** `unlink "a", "b"` and `print FH "text"`. */
  private looseArguments(isMethod: boolean): Listed {
    const args = listOf([]);
    const startsValue = (token: Token | undefined): boolean => {
      if (token?.kind === 'sign') return /^[:%\\]$/.test(token.text) && this.peek(1)?.kind === 'name';
      if (!token || precedenceOf(token, this.language) !== undefined) return false;
      return !isGroup(token, '{') && !(isMethod && isGroup(token, '['));
    };
    while (startsValue(this.peek())) {
      const key = this.key();
      const value = this.expression(PRECEDENCE.assignment);
      if (key === undefined) args.items.push(value);
      else args.fields.set(key, value);
      if (!this.skip(',') && this.language !== 'perl') break;
    }
    return args;
  }

  /** The name before `:` or `=>` in a dictionary, or before `=` in a Python call. */
  key(isArguments = false): string | undefined {
    const [token, mark] = [this.peek(), this.peek(1)];
    if (!token || mark?.kind !== 'sign' || token.kind === 'sign' || token.kind === 'group') return undefined;
    const marks = { python: isArguments ? '=' : ':', node: ':', perl: '=>', ruby: ': =>' }[this.language];
    if (!marks?.split(' ').includes(mark.text)) return undefined;
    this.at += 2;
    return token.kind === 'text' ? this.string(token) : token.text;
  }

  /** A Ruby block is one more argument. */
  private withBlock(args: Listed): Listed {
    const block = this.peek();
    if (this.language !== 'ruby' || !block || !isGroup(block, '{')) return args;
    this.at++;
    const bar = isSign(block.inside[0], '|') ? block.inside.findIndex((part, at) => at > 0 && isSign(part, '|')) : -1;
    const defined = this.blocks.define(block.inside.slice(1, Math.max(bar, 0)), block.inside.slice(bar + 1));
    return { ...args, items: [...args.items, defined] };
  }
}
