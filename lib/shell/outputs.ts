// What a program prints, where that can be told without running it.
import { basename, dirname } from 'node:path';
import { findRepository, type Repository } from '../git/repository.ts';
import { absolute } from '../paths.ts';
import { parseArguments } from './arguments.ts';
import { decodeEscapes } from './escapes.ts';
import type { Shell } from './frame.ts';
import type { Invocation } from './invocation.ts';
import { quote } from './quote.ts';
import { isKnown, isLiteral } from './unknowns.ts';

type Printer = (invocation: Invocation, shell: Shell) => string | undefined;

const MAX_LABEL = 60;
const operandsOf = ({ args }: Invocation): string[] => parseArguments(args).operands;
const labelOf = ({ path, args }: Invocation): string =>
  `$(${[path, ...args.slice(0, 6)]
    .join(' ')
    .slice(0, MAX_LABEL)
    .replace(/[\udbc0-\udbff][\udc00-\udfff]?/g, '…')})`;
const line = (text: string | undefined): string | undefined => (text === undefined ? undefined : `${text}\n`);

export function fileContent({ disk, unknowns }: Shell, named: string, from?: Invocation): string {
  if (named === '/dev/null') return '';
  const file = isKnown(named) ? disk.resolve(named) : named;
  if (file.startsWith('/dev/fd/') && disk.isChanged(file)) return disk.text(file) ?? '';
  const reveal = from?.remote === undefined && isKnown(named) ? disk.textNow(file) : () => undefined;
  return unknowns.value({ label: `$(cat ${unknowns.show(basename(named))})`, file, reveal, ...(from && { from }) });
}

export function formatted(words: readonly string[], shell: Shell): string {
  const { unknowns } = shell;
  const [format = '', ...values] = words[0] === '--' ? words.slice(1) : words;
  let text = '';
  let used = 0;
  do {
    const before = used;
    text += decodeEscapes(format).replace(/%(?:%|([-+ #\d.*]*)([a-zA-Z]))/g, (whole, width, letter) => {
      if (!letter) return '%';
      const value = values[used++] ?? '';
      if (width || !/[sbqd]/.test(letter))
        return unknowns[letter === 'd' ? 'name' : 'value']({ label: whole, derivedFrom: value });
      return letter === 'b' ? decodeEscapes(value) : letter === 'q' ? quote(value) : value;
    });
    shell.spend(format.length / 50);
    if (used === before) break;
  } while (used < values.length);
  return text;
}

function echo({ args }: Invocation): string {
  const start = args.findIndex((word) => !/^-[neE]+$/.test(word));
  const flags = (start < 0 ? args : args.slice(0, start)).join('');
  const text = start < 0 ? '' : args.slice(start).join(' ');
  return (flags.includes('e') ? decodeEscapes(text) : text) + (flags.includes('n') ? '' : '\n');
}

function cat(invocation: Invocation, shell: Shell): string | undefined {
  const { args, input, cwd } = invocation;
  if (args.some((word) => /^-./.test(word))) return undefined;
  const texts = (args.length > 0 ? args : ['-']).map((word) =>
    word === '-' ? input : fileContent(shell, absolute(word, cwd), invocation),
  );
  return texts.includes(undefined) ? undefined : texts.join('');
}

function mktemp(invocation: Invocation, { env, disk, unknowns }: Shell): string | undefined {
  const args = parseArguments(invocation.args, { valued: '-p --suffix' });
  const [template] = args.operands;
  const temp = args.value('-p', '--tmpdir') || invocation.env.TMPDIR || env.TMPDIR || '/tmp';
  const name = (template ?? 'tmp.').replace(/X{3,}(?=[^X/]*$)|$/, unknowns.name({ label: 'XXXXXX', fresh: true }));
  const path = template === undefined || args.has('-p', '--tmpdir', '-t') ? `${temp.replace(/\/$/, '')}/${name}` : name;
  const isFolder = args.has('-d', '--directory');
  if (!args.has('-u'))
    disk.change(disk.resolve(absolute(path, invocation.cwd)), {
      kind: isFolder ? 'folder' : 'file',
      content: () => '',
    });
  return line(path);
}

const ofOnePath =
  (compute: (path: string, invocation: Invocation, shell: Shell) => string): Printer =>
  (invocation, shell) => {
    const [path] = operandsOf(invocation);
    return path !== undefined && isKnown(path) ? line(compute(path, invocation, shell)) : undefined;
  };

const realPath = ofOnePath((path, { cwd }, { disk }) => disk.resolve(absolute(path, cwd)));
const aName: Printer = (from, { unknowns }) => line(unknowns.name({ label: labelOf(from), from }));

/** A filter gives some of its lines, so what was selected before it is all that can come out. */
const someOfTheInput: Printer = (from, { unknowns }) => {
  const { selection, label = '' } = unknowns.get(from.input?.trim() ?? '') ?? {};
  if (!selection || from.args.some((word) => /^-[a-z]*[oc]/.test(word))) return undefined;
  return line(
    unknowns.value({
      label,
      from,
      selection: from.program.includes('grep') ? { ...selection, everything: false } : selection,
    }),
  );
};

function ls(from: Invocation, { disk, unknowns }: Shell): string | undefined {
  const args = parseArguments(from.args);
  const { operands } = args;
  if (
    from.outputGoesTo === 'transcript' ||
    operands.length === 0 ||
    args.options.some(({ name }) => !/^-[d1aAtrS]$/.test(name))
  )
    return undefined;
  const paths = operands.map((word) => disk.resolve(absolute(word, from.cwd), false));
  if (!args.has('-d') && paths.some((path) => disk.kindOf(disk.resolve(path)) === 'folder')) return undefined;
  if (!args.has('-t', '-r', '-S')) return line(operands.join('\n'));
  // The same files in an order that cannot be told, as before `tail` picks the oldest.
  const root = dirname(paths[0] ?? '');
  if (from.remote !== undefined || paths.some((path) => dirname(path) !== root || !isLiteral(path))) return undefined;
  const selection = { root, names: [], everything: false, list: () => ({ paths, complete: true }) };
  return line(unknowns.value({ label: labelOf(from), from, selection }));
}

const REPOSITORY_PARTS = new Map<string, keyof Repository>([
  ['--show-toplevel', 'root'],
  ['--git-dir', 'gitDir'],
  ['--absolute-git-dir', 'gitDir'],
  ['--git-common-dir', 'commonDir'],
  ['--git-path', 'commonDir'],
]);

const TABLE: Record<string, Printer> = {
  ': true false mkdir touch sleep wait umask chmod': () => '',
  echo,
  printf: ({ args }, shell) => formatted(args, shell),
  cat,
  tee: ({ input }) => input,
  mktemp,
  pwd: ({ cwd }) => line(cwd),
  dirname: ofOnePath((path) => dirname(path)),
  basename: ofOnePath((path, invocation) => basename(path, operandsOf(invocation)[1])),
  realpath: (invocation, shell) =>
    invocation.args.some((word) => word.startsWith('--relative')) ? undefined : realPath(invocation, shell),
  readlink: (invocation, shell) =>
    /^-[fem]$/.test(invocation.args[0] ?? '') ? realPath(invocation, shell) : undefined,
  'seq whoami hostname uname uuidgen nproc id': aName,
  date: (invocation, shell) =>
    /^\+[^/ ]+$/.test(invocation.args.at(-1) ?? '') && !invocation.args.at(-1)?.includes('%D')
      ? aName(invocation, shell)
      : undefined,
  'sort uniq head tail grep egrep tac': someOfTheInput,
  which: ({ args }) => (args.length === 1 && isLiteral(args[0] ?? '') ? line(`/usr/bin/${args[0]}`) : undefined),
  command: ({ args }) => (args.length === 2 && isLiteral(args[1] ?? '') ? line(`/usr/bin/${args[1]}`) : undefined),
  ls,
  git({ args, cwd, remote }, { disk }) {
    const part = args[0] === 'rev-parse' ? REPOSITORY_PARTS.get(args[1] ?? '') : undefined;
    const rest = args[1] === '--git-path' && args[2]?.startsWith('hooks') ? `/${args[2]}` : '';
    if (!part || args.length !== (args[1] === '--git-path' && rest ? 3 : 2) || !isKnown(cwd) || remote !== undefined)
      return undefined;
    const repository = findRepository(disk.resolve(cwd), disk);
    return line(repository && repository[part] + rest);
  },
};

const PRINTERS = new Map(
  Object.entries(TABLE).flatMap(([names, printer]) => names.split(' ').map((name) => [name, printer] as const)),
);

export function outputOf(invocation: Invocation, shell: Shell): string {
  return (
    PRINTERS.get(invocation.program)?.(invocation, shell) ??
    shell.unknowns.value({ label: labelOf(invocation), from: invocation })
  );
}
