// Programs that print or change text by a small program of their own.
import { isSecretName } from '../secrets.ts';
import type { Arguments } from '../shell/arguments.ts';
import { isLiteral } from '../shell/unknowns.ts';
import { recordFilter } from './editors/filter.ts';
import { perlSubstitution } from './editors/patterns.ts';
import { applySed, parseSed } from './editors/sed.ts';
import type { Program, Recorder } from './program.ts';
import { Script } from './scripts/script.ts';
import { walkScript } from './scripts/statements.ts';

const ASSIGNMENT = /^(\w+)=(.*)$/s;
const BACKUP_SUFFIX = /^(?:|[.~][\w.~-]*)$/;

/** The program, given in options, in files or as the first operand; and the operands that are left. */
function programAndFiles(inline: string[], files: string[], operands: string[], record: Recorder): [string, string[]] {
  if (inline.length + files.length === 0) return [operands[0] ?? '', operands.slice(1)];
  const stored = files.map((file) => {
    if (file === '-') return record.invocation.input;
    record.read(file, { use: 'load' });
    return record.disk.text(record.target(file).path);
  });
  return [[...inline, ...stored].join('\n'), operands];
}

function sed(args: Arguments, record: Recorder): void {
  let inPlace = args.has('--in-place') ? (args.value('--in-place') ?? '') : args.value('-i', '-I');
  const operands = [...args.operands];
  // BSD's `-i` takes the suffix as a word of its own.
  if (inPlace === '' && operands.length > 1 && BACKUP_SUFFIX.test(operands[0] ?? '')) {
    if (operands[0] === '' || !args.has('-e', '-f', '--expression')) inPlace = operands.shift();
  }
  const [program, files] = programAndFiles(
    args.values('-e', '--expression'),
    args.values('-f', '--file'),
    operands,
    record,
  );
  const commands = parseSed(program);
  for (const { name, parts } of commands) {
    const written = name === 's' ? parts[3] : /w/i.test(name) && parts[0];
    if (written && !written.startsWith('/dev/std')) record.write(written, { fragment: program });
    if (/r/i.test(name) && parts[0]) record.read(parts[0], { use: inPlace === undefined ? 'print' : 'copy' });
    if (name === 'e' && parts[0] && isLiteral(program)) record.run(parts[0]);
  }
  const [quiet, extended] = [args.has('-n', '--quiet', '--silent'), args.has('-E', '-r', '--regexp-extended')];
  const edit = (text: string): string | undefined =>
    args.has('-z', '--null-data') ? undefined : applySed(commands, text, quiet, extended);
  recordFilter(files, record, { inPlace, fragment: program, edit });
}

function awk(args: Arguments, record: Recorder): void {
  const [program, words] = programAndFiles(
    args.values('-e', '--source'),
    args.values('-f', '--file', '-E', '--exec'),
    args.operands,
    record,
  );
  if (/system|getline|ENVIRON|[>|]/.test(program)) {
    const assignments = [...args.values('-v', '--assign'), ...words].map((word) => ASSIGNMENT.exec(word)?.slice(1));
    const script = new Script('awk', record);
    walkScript(program, script, Object.fromEntries(assignments.filter((pair) => pair !== undefined)));
    script.finish();
  }
  const inPlace = args.values('-i', '--include').some((name) => name.startsWith('inplace')) ? '' : undefined;
  const files = words.filter((word) => !ASSIGNMENT.test(word));
  recordFilter(files, record, { inPlace, fragment: [program, ...args.values('-v')].join('\n') });
}

/** jq and yq. Their options that take two words are taken out first. */
function query(record: Recorder): void {
  const words = [...record.invocation.args];
  const operands: string[] = [];
  const options: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (/^--(?:arg|argjson)$/.test(word)) options.push(...words.splice(0, 2));
    else if (/^--(?:slurpfile|rawfile)$/.test(word)) record.read(words.splice(0, 2)[1] ?? '-');
    else if (/^(?:--indent|-[LIop]|--(?:in|out)put-format)$/.test(word)) words.shift();
    else if (/^--(?:json)?args$/.test(word)) words.length = operands.length === 0 ? 1 : 0;
    else (/^-./.test(word) ? options : operands).push(word);
  }
  if (/^(?:e|ea|eval|eval-all)$/.test(operands[0] ?? '')) operands.shift();
  const isFile = operands.length === 1 && /^[\w~/][^\s|]*\.(?:ya?ml|json|toml|xml)$/.test(operands[0] ?? '');
  const filter = isFile ? '.' : (operands.shift() ?? '.');
  const inPlace = options.some((option) => /^(?:-[a-zA-Z]{0,5}i[a-zA-Z]{0,5}|--in-?place)$/.test(option))
    ? ''
    : undefined;
  recordFilter(operands, record, { inPlace, fragment: [filter, ...options].join('\n') });
  const [, name] = /^\s*(?:env|\$ENV)(?:\.(\w+))?\s*$/.exec(filter) ?? [undefined, ''];
  if (name === undefined) record.run(['printenv']);
  else if (isSecretName(name)) record.run(['echo', record.unknowns.variable(name)]);
}

/** ed, ex and vim, driven by commands instead of a person. */
function lineEditor(args: Arguments, record: Recorder): void {
  const files = args.operands.filter((word) => word !== '-' && !word.startsWith('+'));
  const given = [...args.values('-c', '--cmd'), ...args.operands.filter((word) => word.startsWith('+'))];
  const fragment = [...given, record.unknowns.reveal(record.invocation.input ?? '')].join('\n');
  // Lines between `a`, `i` or `c` and a lone dot are text.
  let inText = false;
  const commands = fragment.split('\n').filter((line) => {
    const wasText = inText;
    inText = inText ? line !== '.' : /^(?:[\d,$.]*|\/[^/]*\/)[aic]$/.test(line);
    return !wasText;
  });
  let saves = !isLiteral(fragment);
  for (const command of commands) {
    const [, write, file] = /(?:^[+:\d,$%]*|\| ?)(wq?a?|x)!?(?: +([^\s|!]+))? ?(?:\||$)/.exec(command) ?? [];
    if (/^[+:]?!./.test(command)) record.run(command.slice(command.indexOf('!') + 1));
    else if (file) record.write(file, { fragment });
    else saves ||= write !== undefined;
  }
  recordFilter(files, record, { inPlace: saves ? '' : undefined, fragment });
}

export const EDITORS: Program[] = [
  {
    names: 'sed',
    valued: '-e --expression -f --file --line-length',
    counted: '-l',
    attached: '-i -I',
    switches: '--in-place --quiet --silent --regexp-extended --null-data',
    effects: sed,
  },
  {
    names: 'awk mawk nawk',
    valued: '-F -v -f -e -i -l -W -E --field-separator --assign --file --source --include --load --exec',
    attached: '-d -D -L -o -p',
    switches: '--lint',
    stopAtOperand: true,
    effects: awk,
  },
  { names: 'jq gojq jaq yq tomlq xq', effects: (_, record) => query(record) },
  { names: 'ex vi vim nvim', valued: '-c --cmd -u -U -i -S -T', effects: lineEditor },
  { names: 'ed', valued: '-p --prompt', effects: lineEditor },
  { names: 'nano', effects: lineEditor },
  {
    names: 'sd',
    valued: '-f --flags -n --max-replacements',
    effects(args, record) {
      const [from = '', to = '', ...files] = args.operands;
      const isFixed = args.has('-F', '-s', '--fixed-strings', '--string-mode');
      const edit = isFixed ? (text: string) => text.replaceAll(from, () => to) : perlSubstitution(from, to, 'gm');
      recordFilter(files, record, {
        inPlace: args.has('-p', '--preview') ? undefined : '',
        fragment: `${from}\n${to}`,
        edit,
      });
    },
  },
  {
    names: 'dos2unix unix2dos',
    effects(args, record) {
      const lineEnd = record.invocation.program === 'dos2unix' ? '\n' : '\r\n';
      const edit = (text: string): string => text.replace(/\r?\n/g, lineEnd);
      if (!args.has('-i', '--info')) recordFilter(args.operands, record, { inPlace: '', fragment: '', edit });
    },
  },
  {
    names: 'sponge',
    effects(args, record) {
      const { unknowns, invocation, disk } = record;
      for (const file of args.operands) {
        const { path } = record.target(file);
        const before = args.has('-a') && disk.kindOf(path) ? disk.textNow(path) : () => '';
        const wasRead = record.earlier.some((effect) => effect.kind === 'read' && effect.path === path);
        const content = (): string | undefined => before()?.concat(unknowns.reveal(invocation.input ?? ''));
        record.write(file, { change: args.has('-a') ? 'append' : wasRead ? 'edit' : 'replace', content });
      }
    },
  },
];
