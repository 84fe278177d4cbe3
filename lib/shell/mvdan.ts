// The only file that touches mvdan-sh. It reads the Go structs directly: the wrapper objects cost 2 ms a command.
import mvdan from 'mvdan-sh';
import { LIMITS, pastLimit, Unreadable } from '../limits.ts';
import { shown } from '../text.ts';
import { decodeEscapes } from './escapes.ts';
import type { Assignment, Command, Expression, Parameter, Part, Redirect, Statement, Word } from './syntax.ts';

// biome-ignore lint/suspicious/noExplicitAny: compiled Go has no types
type Node = any;
type Parse = (text: string, depth: number) => Statement[];

const [AND, OR, PIPE, PIPE_ALL, READER, END_CASE] = [10, 11, 12, 13, 66, 30];
const REDIRECTS: Readonly<Record<number, Redirect['operator']>> = Object.fromEntries(
  'write append read append duplicate duplicate write document document string write append'
    .split(' ')
    .map((operator, index) => [54 + index, operator as Redirect['operator']]),
);
const INPUT_REDIRECTS = [56, 57, 58, 61, 62, 63];
const TAB_STRIPPING_DOCUMENT = 62;
const [LEFT_BRACKET, IN_ARRAY] = [21, 1 << 18];
const BRACKET_PATTERN = /^\[(?:[\w.!^-]|\[:[a-z]+:\]){1,15}\](?!\+?=|\\)/;
const FIRST_PARAMETER_OPERATOR = 68;
const PARAMETER_OPERATORS = '+ :+ - :- ? :? = := % %% # ## ^ ^^ , ,, @'.split(' ');

const typeOf = (node: Node): string => node?.constructor.string?.slice('*syntax.'.length) ?? '';
const isSet = (node: Node): boolean => node.constructor.string !== undefined && node !== node.constructor.nil;
const itemsOf = ({ $array, $offset, $length }: Node): Node[] => $array.slice($offset, $offset + $length);
const NOT_ASCII = /[^\0-\x7f]/;
/** Go strings hold one byte of UTF-8 in each character. */
const decoded = (bytes: string): string => (NOT_ASCII.test(bytes) ? Buffer.from(bytes, 'latin1').toString() : bytes);
const literal = (text: string, quoted = true): Part => ({ type: 'text', text, quoted });

class Converter {
  constructor(
    private readonly bytes: string,
    private depth: number,
    private readonly parse: Parse,
  ) {}

  statements(list: Node): Statement[] {
    return itemsOf(list).map((node) => this.statement(node));
  }

  private between(start: Node, end: Node, past = 0): string {
    return decoded(this.bytes.slice(start.offs, end.offs + past));
  }

  private statement(node: Node): Statement {
    if (++this.depth > LIMITS.nesting) throw tooDeep();
    const command = this.command(node.Cmd);
    this.depth--;
    const redirects = itemsOf(node.Redirs).map((redirect) => this.redirect(redirect));
    const text = this.between(node.Position, node.End()).replace(/;$/, '');
    const background = node.Background || node.Coprocess;
    return { command, redirects, negated: node.Negated, background, site: { text, offset: node.Position.offs } };
  }

  private command(node: Node): Command {
    switch (typeOf(node)) {
      case 'CallExpr':
        return { type: 'simple', assignments: this.assignments(node.Assigns), words: this.words(node.Args) };
      case 'BinaryCmd':
        return this.sequence(node);
      case 'Block':
        return { type: 'group', body: this.statements(node.Stmts) };
      case 'Subshell':
        return { type: 'subshell', body: this.statements(node.Stmts) };
      case 'IfClause': {
        const [condition, body] = [this.statements(node.Cond), this.statements(node.Then)];
        if (condition.length === 0) return { type: 'group', body };
        return { type: 'if', condition, body, otherwise: isSet(node.Else) ? [bare(this.command(node.Else))] : [] };
      }
      case 'WhileClause':
        return {
          type: 'while',
          condition: this.statements(node.Cond),
          body: this.statements(node.Do),
          until: node.Until,
        };
      case 'ForClause':
        return this.loop(node.Loop, this.statements(node.Do));
      case 'CaseClause': {
        const branches = itemsOf(node.Items).map(({ Patterns, Stmts, Op }) => ({
          patterns: this.words(Patterns),
          body: this.statements(Stmts),
          fallsThrough: Op !== END_CASE,
        }));
        return { type: 'case', word: this.word(node.Word), branches };
      }
      case 'FuncDecl':
        return { type: 'function', name: decoded(node.Name.Value), body: this.statement(node.Body) };
      case 'DeclClause':
        return { type: 'declare', keyword: node.Variant.Value, assignments: this.assignments(node.Args) };
      case 'TimeClause':
        return { type: 'group', body: isSet(node.Stmt) ? [this.statement(node.Stmt)] : [] };
      case 'CoprocClause':
        return { type: 'group', body: [{ ...this.statement(node.Stmt), background: true }] };
      case 'TestClause':
        return { type: 'expression', test: this.testOperator(node.X), ...this.expression([node.X]) };
      case 'ArithmCmd':
        return { type: 'expression', ...this.expression([node.X]) };
      case 'LetClause':
        return { type: 'expression', ...this.expression(itemsOf(node.Exprs)) };
      default:
        return { type: 'simple', assignments: [], words: [] };
    }
  }

  /** Chains and pipelines nest to the left, as deep as they are long. */
  private sequence(top: Node): Command {
    const isPipe = ({ Op }: Node): boolean => Op === PIPE || Op === PIPE_ALL;
    const nodes = [top];
    for (let { X } = top; typeOf(X.Cmd) === 'BinaryCmd' && isPipe(X.Cmd) === isPipe(top) && !X.Negated; X = X.Cmd.X) {
      nodes.push(X.Cmd);
    }
    const first = this.statement(nodes.at(-1).X);
    const links = nodes.reverse().map(({ Op, Y }) => ({ onSuccess: Op === AND, statement: this.statement(Y) }));
    if (top.Op === AND || top.Op === OR) return { type: 'chain', first, links };
    return { type: 'pipeline', body: [first, ...links.map(({ statement }) => statement)] };
  }

  private loop(header: Node, body: Statement[]): Command {
    if (typeOf(header) === 'WordIter') {
      return {
        type: 'for',
        name: header.Name.Value,
        items: header.InPos.offs ? this.words(header.Items) : undefined,
        body,
      };
    }
    const condition = [bare({ type: 'expression', ...this.expression([header.Init, header.Cond, header.Post]) })];
    return { type: 'while', condition, body, until: false };
  }

  /** The operator of a `[[ ]]` that makes one plain test. */
  private testOperator(node: Node): string | undefined {
    if (typeOf(node.X) !== 'Word' || (node.Y && typeOf(node.Y) !== 'Word')) return undefined;
    return /^\S+/.exec(this.bytes.slice(node.OpPos.offs, node.OpPos.offs + 3))?.[0];
  }

  private expression(pending: Node[]): Expression {
    const found: Expression = { words: [], assigns: [] };
    for (const node of pending) {
      if (typeOf(node) === 'Word') found.words.push(this.word(node));
      else if (node?.X) pending.push(node.X, node.Y);
      if (!typeOf(node).endsWith('aryArithm')) continue;
      const operator = this.bytes.slice(node.OpPos.offs, node.OpPos.offs + 3);
      const name = typeOf(node.X) === 'Word' ? itemsOf(node.X.Parts)[0].Value : undefined;
      if (name && /^(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))/.test(operator)) found.assigns.push(name);
    }
    return found;
  }

  private assignments(list: Node): Assignment[] {
    return itemsOf(list).map(({ Name, Value, Array: array, Index, Append, Naked }) => ({
      name: isSet(Name) ? Name.Value : undefined,
      value: isSet(Value) ? this.word(Value) : Naked ? undefined : [],
      elements: isSet(array) ? itemsOf(array.Elems).map((element) => this.word(element.Value)) : undefined,
      index: isSet(Index) ? this.arithmeticWord(Index) : undefined,
      append: Append,
    }));
  }

  private redirect({ Op, N, Word: word, Hdoc }: Node): Redirect {
    const operator = REDIRECTS[Op] ?? 'write';
    const descriptor = isSet(N) ? Number(N.Value) : Number(!INPUT_REDIRECTS.includes(Op));
    if (operator !== 'document') return { operator, descriptor, word: this.word(word) };
    const isRaw = itemsOf(word.Parts).some((part) => typeOf(part) !== 'Lit' || part.Value.includes('\\'));
    const parts = (isSet(Hdoc) ? itemsOf(Hdoc.Parts) : []).flatMap((part, index) => {
      if (typeOf(part) !== 'Lit') return this.parts(part, true);
      const tabs = index === 0 ? /(^|\n)\t+/g : /(\n)\t+/g;
      const text = Op === TAB_STRIPPING_DOCUMENT ? decoded(part.Value).replace(tabs, '$1') : decoded(part.Value);
      return literal(isRaw ? text : text.replace(/\\\n|\\([$`\\])/g, '$1'));
    });
    return { operator, descriptor, word: [{ type: 'quotes', parts }] };
  }

  private words(list: Node): Word[] {
    return itemsOf(list).map((node) => this.word(node));
  }

  private word(node: Node, quoted = false): Word {
    return isSet(node) ? itemsOf(node.Parts).flatMap((part) => this.parts(part, quoted)) : [];
  }

  private arithmeticWord(node: Node): Word {
    if (typeOf(node) === 'Word') return this.word(node);
    return [
      {
        type: 'arithmetic',
        source: isSet(node) ? this.between(node.Pos(), node.End()) : '0',
        ...this.expression([node]),
      },
    ];
  }

  private parts(node: Node, quoted: boolean): Part | Part[] {
    switch (typeOf(node)) {
      case 'Lit': {
        const text = decoded(node.Value);
        if (!text.includes('\\')) return literal(text, quoted);
        if (quoted) return literal(text.replace(/\\\n|\\([$`"\\])/g, '$1'));
        const pieces = text.split(/\\(.)/su).map((piece, index) => literal(piece, index % 2 === 1));
        return pieces.filter((piece) => piece.type === 'text' && piece.text !== '' && piece.text !== '\n');
      }
      case 'SglQuoted':
        return literal(node.Dollar ? decoded(decodeEscapes(node.Value)) : decoded(node.Value));
      case 'DblQuoted':
        return { type: 'quotes', parts: this.word(node, true) };
      case 'ParamExp':
        return this.parameter(node, quoted);
      case 'CmdSubst': {
        const source = this.between(node.Left, node.Right, 1);
        if (!(node.Backquotes && quoted && source.includes('\\"')))
          return { type: 'command', body: this.statements(node.Stmts), source };
        // The library keeps the backslash that bash drops here.
        return {
          type: 'command',
          body: this.parse(source.slice(1, -1).replace(/\\([$`"\\])/g, '$1'), this.depth),
          source,
        };
      }
      case 'ProcSubst':
        return { type: node.Op === READER ? 'reader' : 'writer', body: this.statements(node.Stmts), source: '<(…)' };
      case 'ArithmExp':
        return this.arithmeticWord(node.X).map((part) =>
          part.type === 'arithmetic' ? part : { type: 'arithmetic', source: '', words: [[part]], assigns: [] },
        );
      default:
        return literal(this.between(node.Pos(), node.End()), false);
    }
  }

  private parameter(node: Node, quoted: boolean): Parameter {
    const name = isSet(node.Param) ? node.Param.Value : '';
    const index = isSet(node.Index) ? this.arithmeticWord(node.Index) : undefined;
    const source = node.Short ? `$${name}` : this.between(node.Dollar, node.Rbrace, 1);
    const form = (operator?: string, ...operands: Word[]): Parameter => ({
      type: 'parameter',
      name,
      source,
      index,
      operator,
      operands,
    });
    const { Exp, Repl, Slice } = node;
    if (node.Length) return form('length');
    if (node.Excl) return form('indirect', isSet(Exp) ? this.word(Exp.Word) : []);
    if (isSet(Repl)) return form(Repl.All ? '//' : '/', this.word(Repl.Orig), this.word(Repl.With));
    if (isSet(Slice))
      return form(
        'slice',
        ...[Slice.Offset, ...[Slice.Length].filter(isSet)].map((bound) => this.arithmeticWord(bound)),
      );
    if (!isSet(Exp)) return form();
    const operator = PARAMETER_OPERATORS[Exp.Op - FIRST_PARAMETER_OPERATOR] ?? '@';
    return form(operator, this.word(Exp.Word, quoted && !/[#%]/.test(operator)));
  }
}

const bare = (command: Command): Statement => ({
  command,
  redirects: [],
  negated: false,
  background: false,
  site: { text: '', offset: 0 },
});

const tooDeep = (): Unreadable => pastLimit(`The command is nested more than ${LIMITS.nesting} deep`);

/** The library takes any `[` in an array for the start of `[key]=value`. Where it opens a pattern, this reads on as text. */
function allowPatternsInArrays(go: Node, source: () => string): void {
  const { next } = go;
  go.next = (): void => {
    next.call(go);
    if (go.tok !== LEFT_BRACKET || go.quote !== IN_ARRAY) return;
    if (!BRACKET_PATTERN.test(source().slice(go.pos.offs, go.pos.offs + 200))) return;
    go.advanceLitNone(go.r);
    go.val = `[${go.val}`;
  };
}

/** Gives the Go parser its bytes directly, and counts its tokens, which is what its time and memory grow with. */
function newParser(): (bytes: string) => [tree: Node, error: Node] {
  const wrapper = mvdan.syntax.NewParser();
  // Loading the library lifts this limit, which makes every error slow.
  Error.stackTraceLimit = 10;
  wrapper.Parse('', '');
  const go = wrapper.__internal_object__.Parser;
  let source = '';
  allowPatternsInArrays(go, () => source);
  const { src: reader, next } = go;
  let tokens = 0;
  go.next = (): void => {
    if (++tokens > LIMITS.tokens) throw pastLimit(`The command has more than ${LIMITS.tokens} words and operators`);
    next.call(go);
  };
  return (bytes) => {
    [tokens, source] = [0, bytes];
    reader.Reset(bytes);
    return go.Parse(reader, '');
  };
}

let parser: ReturnType<typeof newParser> | undefined;

function syntaxTree(bytes: string): Node {
  parser ??= newParser();
  try {
    const [tree, error] = parser(bytes);
    if (!isSet(error)) return tree;
    const problem = shown(decoded(error.Error()).replace(/^(\d+):(\d+):/, 'line $1, column $2:'), 200);
    throw new Unreadable(
      'shell/unparseable',
      `The shell text cannot be parsed (${problem}), so it cannot be checked. Write it as plain bash.`,
    );
  } catch (error) {
    parser = undefined;
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

const bytesOf = (text: string): string => (NOT_ASCII.test(text) ? Buffer.from(text).toString('latin1') : text);

/** The lines, counted from 0, on which a comment starts. None if the text cannot be parsed. */
export function commentLines(source: string): Set<number> {
  const { syntax } = mvdan;
  const lines = new Set<number>();
  try {
    const [trial, bytes] = [syntax.NewParser(syntax.KeepComments(true)), bytesOf(source)];
    allowPatternsInArrays(trial.__internal_object__.Parser, () => bytes);
    syntax.Walk(trial.Parse(source, ''), (node: Node) => {
      if (node && syntax.NodeType(node) === 'Comment') lines.add(node.Pos().Line() - 1);
      return true;
    });
    return lines;
  } catch {
    return new Set();
  }
}

/** `parse` is for text inside that has to be read a second time. */
export function statementsIn(source: string, depth: number, parse: Parse): Statement[] {
  const bytes = bytesOf(source);
  return new Converter(bytes, depth, parse).statements(syntaxTree(bytes).Stmts);
}
