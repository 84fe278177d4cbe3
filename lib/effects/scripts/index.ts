// Interpreters: where each one finds its program, and what it does with its other arguments.
import type { Arguments } from '../../shell/arguments.ts';
import { parseArguments } from '../../shell/arguments.ts';
import { PYTHON } from '../../shell/options.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { recordFilter } from '../editors/filter.ts';
import { perlEdit } from '../editors/patterns.ts';
import type { Program, Recorder } from '../program.ts';
import type { Language } from './dialects.ts';
import { Script } from './script.ts';
import { walkScript } from './statements.ts';
import { tokenize } from './tokens.ts';

const NODE_OPTIONS = `-e --eval -r --require --import --loader --experimental-loader --input-type -C --conditions
  --env-file --env-file-if-exists --tsconfig --preload --cwd --config --disable-warning --unhandled-rejections --title
  --experimental-default-type --dns-result-order --inspect-port --redirect-warnings --watch-path --allow-fs-read
  --allow-fs-write -P --project -O --compiler-options`;
const RUNS_NOTHING = ['--version', '--help', '-h', '-V', '--check', '--test'];

function recordCode(code: string, language: Language, record: Recorder, argv: string[], printsResult = false): void {
  const text = record.unknowns.reveal(code);
  // An unknown inside a string is a value; anywhere else at the top it is code that cannot be read.
  if (
    !isLiteral(text) &&
    tokenize(text, language).some(({ kind }, at, all) => kind === 'unknown' && (all[at - 1]?.text ?? ';') === ';')
  ) {
    record.invocation.unreadCode = text;
  }
  const script = new Script(language, record, argv);
  const result = walkScript(text, script);
  if (printsResult && result) script.print(result.text);
  script.finish();
}

/** The program on standard input, or in a file that this same command wrote. Other files are the project's own. */
function programIn(file: string | undefined, record: Recorder): string | undefined {
  if (file === undefined || file === '-' || file === '/dev/stdin') return record.invocation.input;
  if (file.startsWith('/dev/fd/')) return record.disk.text(file);
  const { path } = record.target(file);
  record.read(file, { use: 'load' });
  const written = record.earlier.findLast((effect) => effect.kind === 'write' && effect.path === path);
  if (written?.kind !== 'write' || written.change !== 'replace' || written.copyOf) return undefined;
  return (
    record.disk.text(path) ??
    record.unknowns.value({ label: file, ...(written.invocation && { from: written.invocation }) })
  );
}

function interpret(language: Language, inline: string[], operands: string[], record: Recorder, prints = false): void {
  const code = inline.length > 0 ? inline.join('\n') : programIn(operands[0], record);
  const words = inline.length > 0 ? operands : operands.slice(1);
  const before = { python: ['-c'], node: inline.length > 0 ? ['node'] : ['node', '-'] }[language as string] ?? [];
  if (code !== undefined) recordCode(code, language, record, [...before, ...words], prints);
}

/** Perl and Ruby, which with `-n`, `-p` or `-i` work through files as sed does. */
function interpretLines(language: Language, args: Arguments, record: Recorder): void {
  const inline = args.values('-e', ...(language === 'perl' ? ['-E'] : []));
  if (args.has(...RUNS_NOTHING, '-c')) return;
  interpret(language, inline, args.operands, record);
  const code = inline.join('\n');
  if (!args.has('-n', '-p', '-i', '-a') && !/<>|ARGF/.test(code)) return;
  const edit = language === 'perl' && args.has('-p') ? perlEdit(code, args.has('-0', '-g')) : undefined;
  recordFilter(args.operands.slice(inline.length > 0 ? 0 : 1), record, {
    inPlace: args.value('-i'),
    fragment: code,
    edit,
  });
}

function djangoShell(words: readonly string[], record: Recorder): void {
  const args = parseArguments(words, { valued: '-c --command --settings' });
  if (args.operands[0]?.startsWith('shell')) interpret('python', args.values('-c', '--command'), [], record);
}

export const INTERPRETERS: Program[] = [
  { names: 'manage.py django-admin', effects: (_, record) => djangoShell(record.invocation.args, record) },
  {
    names: 'rails',
    valued: '-e --environment',
    effects({ operands: [verb = '', code] }, record) {
      if (/^(?:r|runner|c|console)$/.test(verb)) interpret('ruby', code && code !== '-' ? [code] : [], [], record);
    },
  },
  {
    names: 'python pypy ipython',
    effects(_, record) {
      // What follows the code of `-c` is the script's, even if it looks like an option.
      const words = record.invocation.args;
      const end = words.findIndex((word) => /^-[a-zA-Z]{0,9}c$/.test(word)) + 2;
      const own = end > 1 ? [...words.slice(0, end), '--', ...words.slice(end)] : words;
      const args = parseArguments(own, PYTHON);
      if (!args.has(...RUNS_NOTHING, '-m')) interpret('python', args.values('-c'), args.operands, record);
      if (args.operands[0]?.endsWith('manage.py')) djangoShell(args.operands.slice(1), record);
    },
  },
  {
    names: 'node nodejs tsx ts-node bun',
    effects(_, record) {
      // `-p` takes the code itself, unless `-e` follows it.
      const words = record.invocation.args.flatMap((word, at, all) => {
        const [, joined] = /^--print=(.*)/s.exec(word) ?? [];
        if (joined !== undefined) return ['-p', '-e', joined];
        return /^(?:-p|--print)$/.test(word) && !/^(?:-e|--eval)$/.test(all[at + 1] ?? '') ? ['-pe'] : [word];
      });
      const args = parseArguments(words, { valued: NODE_OPTIONS, stopAtOperand: true });
      const inline = args.values('-e', '--eval');
      const isBun = record.invocation.program === 'bun';
      const operands = args.operands.slice(isBun && args.operands[0] === 'run' ? 1 : 0);
      for (const file of args.values('--env-file', '--env-file-if-exists')) record.read(file, { use: 'load' });
      if (args.has(...RUNS_NOTHING, '-c', '-v', '--run')) return;
      if (!isBun || inline.length > 0 || /^-$|\.\w+$/.test(operands[0] ?? '')) {
        interpret('node', inline, operands, record, args.has('-p'));
      }
    },
  },
  {
    names: 'deno',
    valued: '-c --config --import-map --ext',
    effects(args, record) {
      const [verb, ...rest] = args.operands;
      if (verb === 'eval') interpret('node', rest.slice(0, 1), rest.slice(1), record, args.has('-p', '--print'));
      else if (verb === 'run' && !rest[0]?.includes(':')) interpret('node', [], rest, record);
    },
  },
  {
    names: 'ruby',
    valued: '-e -r -I -C -E --encoding --enable --disable',
    attached: '-i -F -W -x',
    stopAtOperand: true,
    effects: (args, record) => interpretLines('ruby', args, record),
  },
  {
    names: 'perl',
    valued: '-e -E -I',
    attached: '-i -M -m -F -C -d -D -x',
    stopAtOperand: true,
    effects: (args, record) => interpretLines('perl', args, record),
  },
];
