// Library functions on text and lists: they carry paths to where they are used, and secrets to where they are printed.
import { isLiteral, UNKNOWN } from '../../../shell/unknowns.ts';
import { edited } from '../../edited.ts';
import { perlSubstitution } from '../../editors/patterns.ts';
import type { Script } from '../script.ts';
import { type Behaviour, type Library, listOf, nothing, optionOf, textAt, type Value, wordsOf } from '../values.ts';

const texts = (words: readonly string[]): Value => listOf(words.map((text) => ({ text })));

const decoded = (text: string, encoding: string, script: Script): string =>
  isLiteral(text) ? Buffer.from(text, encoding as BufferEncoding).toString() : script.derived([{ text }]);

/** `{}`, `{name}` and `%s` are filled in. */
export function formatted(template: string, args: Value): string {
  let next = 0;
  return template.replace(/\{(\w*)(?:[:!][^{}]{0,20})?\}|%[-\d.]{0,9}[sdrf]/g, (_, key?: string) => {
    const value = key ? (args.fields?.get(key) ?? args.items?.[Number(key)]) : (args.items ?? [args])[next++];
    return value?.text ?? UNKNOWN;
  });
}

/** Worked out at once for a short name, and for a file's content only if a guard asks. */
function replaced(subject: Value, from: Value, to: Value, everywhere: boolean, script: Script): string {
  const { unknowns } = script.record;
  const isPlain = isLiteral(from.text) && isLiteral(to.text);
  const change = (text: string): string | undefined => {
    if (from.type === 'Pattern') return perlSubstitution(from.text, to.text, everywhere ? 'g' : '')(text);
    return everywhere ? text.replaceAll(from.text, () => to.text) : text.replace(from.text, () => to.text);
  };
  if (isPlain && from.type !== 'Pattern' && isLiteral(subject.text) && subject.text.length + to.text.length < 1000) {
    return change(subject.text) ?? UNKNOWN;
  }
  const before = (): string | undefined => (isPlain ? unknowns.reveal(subject.text) : undefined);
  return script.derived(
    [subject, to],
    edited(before, (text) => (isLiteral(text) ? change(text) : undefined)),
  );
}

const replaces =
  (everywhere: boolean): Behaviour =>
  ({ items: [subject = nothing(), from = nothing(), to = nothing(), count] }, script) => {
    const all = everywhere || (script.language === 'python' && count?.text !== '1') || !!from.fields?.has('g');
    return replaced(subject, from, to, all, script);
  };

const prints: Behaviour = (args, script) => {
  const sink = optionOf(args, 'file') ?? args.items[0];
  const text = args.items.flatMap((item) => (item === sink && sink.write ? [] : item.text)).join(' ');
  if (sink?.write) sink.write(script.language === 'python' ? `${text}\n` : text);
  else script.print(text);
};

const output: Behaviour = (_, script) => ({ type: 'File', text: UNKNOWN, write: (text) => script.print(text) });

/** Parts of a library that are values, not functions. */
export const CONSTANTS: Library = {
  'os.environ process.env Bun.env Deno.env import.meta.env ENV $ENV ENVIRON': (_, script) => ({
    type: 'Environment',
    text: script.wholeEnvironment,
  }),
  'sys.argv process.argv Bun.argv Deno.args ARGV @ARGV $ARGV': (_, script) => texts(script.argv),
  'sys.stdin process.stdin STDIN $stdin ARGF': (_, script) => script.record.invocation.input,
  'sys.stdout sys.stderr process.stdout process.stderr STDOUT STDERR $stdout $stderr': output,
  'sys.executable': () => 'python3',
  'process.execPath': () => 'node',
  'os.sep path.sep': () => '/',
};

export const TEXT: Library = {
  [`print pprint pprint.pprint logging.info logging.warning logging.error console.log console.error console.info
    console.warn console.debug console.dir console.table ruby:puts ruby:p ruby:pp printf perl:say perl:die warn`]:
    prints,
  'os.getenv Environment.get Environment.fetch Environment.pop Environment.setdefault': ({ items }, script) => {
    const [name, fallback] = items.filter(({ type }) => type !== 'Environment');
    const text = script.variable(name?.text ?? UNKNOWN);
    if (fallback) script.load(fallback.text);
    return text;
  },
  'Environment.update Object.assign': ({ items }, script) => void script.load(wordsOf(items.slice(1)).join('')),
  'Environment.copy Environment.toObject Environment.to_h': ({ items }) => items[0],

  'str String python:bytes os.fspath .toString .to_s .as_posix .encode .decode .read .text perl:readline': ({
    items,
  }) => textAt(listOf(items), 0),
  '.strip .rstrip .trim .chomp': ({ items }, script) =>
    isLiteral(textAt(listOf(items), 0)) ? items[0]?.text.trim() : script.derived(items),
  'python:list python:sorted python:tuple python:set python:dict python:reversed Array.from Promise.resolve': (args) =>
    args.items[0] ?? args,
  [`repr json.dumps json.loads json.load yaml.safe_load JSON.stringify JSON.parse JSON.generate JSON.pretty_generate
    Object.entries Object.values Object.fromEntries util.inspect base64.b64encode btoa Base64.encode64 enumerate
    perl:Dumper perl:values perl:sort`]: ({ items }, script) => script.derived(items),
  [`len bool Boolean any all Object.keys perl:keys perl:defined perl:exists length .keys .key? .has_key? .include? .nil?
    .empty? .includes .startswith .startsWith .start_with? .endswith .endsWith .count .indexOf .find .test .has .size
    .length hashlib.sha256 hashlib.md5`]: ({ items }, script) => {
    for (const item of items) script.load(item.text);
  },
  'base64.b64decode base64.urlsafe_b64decode Base64.decode64 atob perl:decode_base64': (args, script) =>
    decoded(textAt(args, 0), 'base64', script),
  'Buffer.from': (args, script) => {
    const encoding = textAt(args, 1);
    return /^(?:base64|hex)$/.test(encoding) ? decoded(textAt(args, 0), encoding, script) : textAt(args, 0);
  },
  '.format sprintf': ({ items: [template, ...rest], fields }) =>
    formatted(template?.text ?? UNKNOWN, listOf(rest, fields)),
  '.join perl:join': ({ items: [first = nothing(), second = { text: '' }, ...rest] }, script) => {
    const [list, glue] = /python|perl/.test(script.language) ? [second, first] : [first, second];
    return list.items ? wordsOf([list, ...rest]).join(glue.text) : script.derived([list, ...rest]);
  },
  '.split shlex.split': ({ items: [subject = nothing(), mark] }, script) => {
    if (!isLiteral(subject.text) && mark?.text === '=') {
      // The name before `=` is no secret.
      script.load(subject.text);
      const value = { text: script.derived([subject]) };
      return { ...value, items: [nothing(), value] };
    }
    if (!isLiteral(subject.text) && !subject.text.includes(' ')) return script.derived([subject]);
    const words = subject.text.trim().split(mark?.text ?? /\s+/);
    return texts(mark ? words : words.map((word) => word.replace(/^['"]|['"]$/g, '')));
  },
  'shlex.quote': (args) => `'${textAt(args, 0)}'`,
  '.replace .sub': replaces(false),
  '.replaceAll .gsub': replaces(true),
  're.sub': ({ items: [from = nothing(), to = nothing(), subject = nothing()], fields }, script) =>
    replaced(subject, { ...from, type: 'Pattern' }, to, fields.get('count')?.text !== '1', script),
  '.append .push .extend perl:push': ({ items: [list, ...added] }, script) => {
    if (!list) return;
    list.items?.push(...added.slice(0, 1000));
    list.text = script.derived([list, ...added]);
  },
};
