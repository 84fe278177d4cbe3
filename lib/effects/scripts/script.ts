// One script's dealings with the world: what it reads, writes, runs and prints.
import { LIMITS, pastLimit } from '../../limits.ts';
import { absolute } from '../../paths.ts';
import { isSecretName } from '../../secrets.ts';
import { expandGlob, globSelection } from '../../shell/globs.ts';
import { isKnown, isLiteral, UNKNOWN } from '../../shell/unknowns.ts';
import type { Delete, Read, Write } from '../effect.ts';
import type { Recorder } from '../program.ts';
import type { Language } from './dialects.ts';
import type { Value } from './values.ts';

// When a file's content is put to several uses, the later one in this list counts.
const USES = [undefined, 'load', 'copy', 'print'] as const;

export class Script {
  /** The literal pieces of the program's strings. */
  readonly strings: string[] = [];
  /** Stands for all environment variables at once. */
  readonly wholeEnvironment: string;
  /** Set by whoever walks the script, for `eval`. */
  evaluate: (code: string) => void = () => {};
  private folder = '';
  private characters = 0;
  private fragment: string | undefined;
  private readonly reads = new Map<string, { path: string; use?: Read['use'] }>();
  private readonly printed = new Set<string>();

  constructor(
    readonly language: Language,
    readonly record: Recorder,
    /** The words after the program, as the language numbers them. */
    readonly argv: readonly string[] = [],
  ) {
    this.wholeEnvironment = record.unknowns.value({ label: 'the environment' });
  }

  /** Counts text that the script builds, which can double with each statement. */
  counted(text: string): string {
    this.characters += text.length;
    if (this.characters > LIMITS.expandedCharacters) throw pastLimit('A script builds too much text');
    return text;
  }

  /** An unknown that is made from these values, and so holds whatever secrets they hold. */
  derived(values: readonly Value[], reveal?: () => string | undefined): string {
    const sources = values.map(({ text }) => text).filter((text) => text !== UNKNOWN && !isLiteral(text));
    if (sources.length === 0 && !reveal) return UNKNOWN;
    return this.record.unknowns.value({ label: '…', derivedFrom: sources.join(''), ...(reveal && { reveal }) });
  }

  variable(name: string): string {
    const { invocation, env, unknowns } = this.record;
    if (!isLiteral(name)) return this.derived([{ text: this.wholeEnvironment }]);
    if (name === 'PWD') return invocation.cwd;
    const isOpen = !isSecretName(name) && !invocation.remote;
    return invocation.env[name] ?? (isOpen ? env[name] : undefined) ?? unknowns.variable(name);
  }

  located(path: string): string {
    return this.folder && isKnown(path.slice(0, 2)) ? absolute(path, this.folder) : path;
  }

  absolute(path: string): string {
    return this.record.target(this.located(path)).named;
  }

  enter(folder: string): void {
    this.folder = this.counted(this.located(folder));
  }

  glob(pattern: string): string[] {
    const { disk, unknowns, invocation } = this.record;
    if (!isLiteral(pattern) || invocation.remote) return [pattern.replace(/[*?]+/g, UNKNOWN)];
    const cwd = this.absolute('.');
    const paths = expandGlob(pattern, cwd, disk, LIMITS.globMatches);
    return paths ?? [unknowns.value({ label: pattern, selection: globSelection(pattern, cwd, disk) })];
  }

  /** The file's content. */
  read(path: string): string {
    if (path === UNKNOWN) return UNKNOWN;
    const { disk, unknowns } = this.record;
    const file = this.record.target(this.located(path)).path;
    if (!this.reads.has(file)) this.reads.set(file, { path: this.located(path) });
    return unknowns.value({ label: `$(< ${unknowns.show(path)})`, file, reveal: disk.textNow(file) });
  }

  /** Opens a file, and returns the way to put text in it. */
  open(path: string, change: Write['change'] = 'replace'): (text: string) => void {
    const { disk, unknowns } = this.record;
    const file = this.record.target(this.located(path)).path;
    const before = change === 'append' && disk.kindOf(file) ? disk.textNow(file) : () => '';
    let written: string | undefined;
    // With no write in sight, the file may have been handed to a library.
    const content = (): string | undefined =>
      written === undefined || change === 'edit' ? undefined : before()?.concat(unknowns.reveal(written));
    this.fragment ??= this.strings.join('\n');
    const rewrites = change === 'replace' && this.reads.has(file);
    this.record.write(this.located(path), { change: rewrites ? 'edit' : change, content, fragment: this.fragment });
    return (text) => {
      written = (written ?? '') + this.counted(text);
      for (const source of this.filesIn(text)) this.use(source, source === file ? 'load' : 'copy');
    };
  }

  delete(path: string, details: Partial<Pick<Delete, 'recursive' | 'force'>> = {}): void {
    this.record.delete(this.located(path), details);
  }

  run(command: string | readonly string[], folder = ''): void {
    if (command.length > 0) this.record.run(command, folder || this.folder ? this.absolute(folder || '.') : undefined);
  }

  print(text: string): void {
    if (text !== UNKNOWN && !isLiteral(text)) this.printed.add(text);
  }

  /** The text is tested or kept, and not shown. */
  load(text: string): void {
    for (const file of this.filesIn(text)) this.use(file, 'load');
  }

  filesIn(text: string): string[] {
    return this.reads.size === 0 ? [] : this.sources(text).flatMap(({ file }) => file ?? []);
  }

  sources(text: string): { file?: string; variable?: string }[] {
    const found = this.record.unknowns.behind(text, () => false);
    this.counted(' '.repeat(found.length * 20));
    return found;
  }

  private use(file: string, use: (typeof USES)[number] & string): void {
    const read = this.reads.get(file);
    if (read && USES.indexOf(use) > USES.indexOf(read.use as typeof use)) read.use = use;
  }

  /** Secrets that are printed are recorded as the shell commands that would print them. */
  finish(): void {
    const { record } = this;
    const printed = this.sources([...this.printed].join(''));
    for (const { file } of printed) if (file) this.use(file, 'print');
    // Content whose way cannot be followed may well be shown.
    for (const { path, use = 'print' } of this.reads.values()) record.read(path, { use });
    const secrets = printed.flatMap(({ variable }) => (variable && isSecretName(variable) ? variable : []));
    if (secrets.length > 0) record.run(['echo', ...secrets.map((name) => record.unknowns.variable(name))]);
    if (printed.includes(record.unknowns.get(this.wholeEnvironment) ?? {})) record.run(['printenv']);
  }
}
