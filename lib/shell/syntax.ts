// A parsed command, reduced to what decides which programs run.

export interface Text {
  type: 'text';
  text: string;
  quoted: boolean;
}

export interface Parameter {
  type: 'parameter';
  name: string;
  source: string;
  index?: Word | undefined;
  /** As written (`:-`, `##`, `//`), or `length`, `slice`, `indirect`. */
  operator?: string | undefined;
  operands: Word[];
}

export type Part =
  | Text
  | Parameter
  | { type: 'quotes'; parts: Part[] }
  | { type: 'command' | 'reader' | 'writer'; body: Statement[]; source: string }
  | ({ type: 'arithmetic'; source: string } & Expression);

export type Word = Part[];

/** Arithmetic or `[[ ]]`: the words in it, and the variables that it changes. */
export interface Expression {
  words: Word[];
  assigns: string[];
}

export interface Assignment {
  /** Absent for a plain word after `export` and its kin. */
  name: string | undefined;
  value: Word | undefined;
  elements: Word[] | undefined;
  index: Word | undefined;
  append: boolean;
}

export interface Redirect {
  operator: 'read' | 'write' | 'append' | 'duplicate' | 'document' | 'string';
  descriptor: number;
  word: Word;
}

export interface Simple {
  type: 'simple';
  assignments: Assignment[];
  words: Word[];
}

export interface Branch {
  patterns: Word[];
  body: Statement[];
  fallsThrough: boolean;
}

export type Command =
  | Simple
  | { type: 'declare'; keyword: string; assignments: Assignment[] }
  | { type: 'group' | 'subshell' | 'pipeline'; body: Statement[] }
  | { type: 'chain'; first: Statement; links: { onSuccess: boolean; statement: Statement }[] }
  | { type: 'if'; condition: Statement[]; body: Statement[]; otherwise: Statement[] }
  | { type: 'while'; condition: Statement[]; body: Statement[]; until: boolean }
  | { type: 'for'; name: string; items: Word[] | undefined; body: Statement[] }
  | { type: 'case'; word: Word; branches: Branch[] }
  | { type: 'function'; name: string; body: Statement }
  | ({ type: 'expression'; test?: string | undefined } & Expression);

export interface Statement {
  command: Command;
  redirects: Redirect[];
  negated: boolean;
  background: boolean;
  site: { text: string; offset: number };
}
