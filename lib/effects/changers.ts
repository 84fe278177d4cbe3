// Programs that make, copy, move and delete files.
import { baseName } from '../paths.ts';
import type { Arguments } from '../shell/arguments.ts';
import { parseFind } from '../shell/find.ts';
import { lazyText } from './edited.ts';
import type { Program, Recorder } from './program.ts';

const isRecursive = (args: Arguments): boolean => args.has('-r', '-R', '--recursive', '-a', '--archive');
const OUTPUT_OPTION = /^--?(?:o|output|outfile|junit-?xml|(?:cover|cpu|mem)profile)(?:=(.*))?$/s;
const TARGET_FOLDER = '-t --target-directory --suffix';
/** With one of these, the first operand is already a file. */
const MODE_OPTIONS: Readonly<Record<string, string[]>> = {
  chmod: ['-r', '-w', '-x', '-N'],
  chattr: ['-i', '-a'],
  setfacl: ['-b', '-k', '--remove-all', '--remove-default'],
};

/** Each source with the path that it ends up at. */
function transfers(args: Arguments, record: Recorder): [string, string][] {
  const folder = args.value('-t', '--target-directory');
  const sources = folder === undefined ? args.operands.slice(0, -1) : args.operands;
  const destination = folder ?? args.operands.at(-1) ?? '';
  const { path } = record.target(destination);
  const replacesLink =
    args.has('-n', '-h', '--no-dereference') &&
    record.invocation.program === 'ln' &&
    record.disk.kindOf(record.target(destination, false).path) === 'link';
  const isFolder = record.disk.kindOf(path) === 'folder' && !replacesLink && !args.has('-T', '--no-target-directory');
  const into = folder !== undefined || isFolder || sources.length > 1 || destination.endsWith('/');
  return sources.map((source) => [
    source,
    into ? `${destination}/${baseName(source.replace(/\/$/, ''))}` : destination,
  ]);
}

function copy(source: string, destination: string, record: Recorder, keepsExisting: boolean): void {
  const from = record.target(source);
  const recursive = record.disk.kindOf(from.path) === 'folder';
  const isLocal = from.known && from.remote === undefined && !from.selection;
  const content =
    source === '/dev/null' ? () => '' : isLocal && !recursive ? record.disk.textNow(from.path) : undefined;
  record.write(destination, { change: keepsExisting ? 'create' : 'replace', recursive, copyOf: from.path, content });
}

export function recordWrite(
  record: Pick<Recorder, 'write' | 'target' | 'disk'>,
  path: string,
  text: () => string | undefined,
  appends: boolean,
): void {
  const target = record.target(path).path;
  const before = appends && record.disk.kindOf(target) && record.disk.textNow(target);
  if (!before) record.write(path, { change: appends ? 'append' : 'replace', content: text });
  else
    record.write(path, {
      change: 'append',
      fragment: text(),
      content: lazyText(() => before()?.concat(text() ?? '')),
    });
}

export function recordMove(args: Arguments, record: Recorder): void {
  for (const [source, destination] of transfers(args, record)) {
    copy(source, destination, record, args.has('-n', '--no-clobber'));
    record.delete(source.replace(/(?<=.)\/$/, ''), {
      recursive: true,
      movedTo: destination === '/dev/null' ? undefined : record.target(destination).path,
    });
  }
}

interface Copier extends Pick<Program, 'names' | 'valued'> {
  /** Options with which it only makes the folders that it is given. */
  makesFolders?: string[];
  alwaysRecursive?: boolean;
}

const copier = ({ makesFolders = [], alwaysRecursive = false, ...row }: Copier): Program => ({
  ...row,
  // A suffix to GNU's, and a switch on macOS.
  disputed: '-S',
  switches: '--recursive --archive --no-clobber --no-target-directory --directory --strip',
  effects(args, record) {
    if (args.has(...makesFolders)) {
      for (const path of args.operands) record.write(path, { change: 'create', folder: true });
      return;
    }
    for (const [source, destination] of transfers(args, record)) {
      record.read(source, {
        use: /^\/dev\/(?:stdout|stderr|tty|fd\/)/.test(destination) ? 'print' : 'copy',
        recursive: alwaysRecursive || isRecursive(args),
      });
      copy(source, destination, record, args.has('-n', '--no-clobber'));
    }
  },
});

export const CHANGERS: Program[] = [
  {
    names: 'rm srm',
    switches: '--recursive --force --dir --verbose --interactive --no-preserve-root --one-file-system --help --version',
    effects(args, record) {
      if (args.has('--help', '--version')) return;
      for (const path of args.operands)
        record.delete(path, { recursive: isRecursive(args), force: args.has('-f', '--force') });
    },
  },
  {
    names: 'rimraf del-cli',
    effects(args, record) {
      for (const path of args.operands) record.delete(path, { recursive: true, force: true });
    },
  },
  {
    names: 'unlink shred',
    valued: '-n -s --iterations --size --random-source',
    switches: '--remove',
    effects(args, record) {
      for (const path of args.operands) record[path.startsWith('/dev/') ? 'write' : 'delete'](path);
    },
  },
  {
    names: 'find',
    effects(_, record) {
      if (!record.invocation.args.includes('-delete')) return;
      for (const { action, selection, label } of parseFind(record.invocation, record.disk)) {
        if (action === 'delete') record.delete(record.unknowns.value({ label, selection }));
      }
    },
  },
  copier({ names: 'cp', valued: `${TARGET_FOLDER} --sparse --no-preserve` }),
  copier({
    names: 'install',
    valued: `${TARGET_FOLDER} -m --mode -o --owner -g --group --strip-program -B -f -h -l -M -N`,
    makesFolders: ['-d', '--directory'],
  }),
  copier({ names: 'ditto', valued: '--arch --bom --zlibCompressionLevel', alwaysRecursive: true }),
  {
    names: 'mv',
    switches: '--no-clobber --no-target-directory',
    valued: `${TARGET_FOLDER} -S`,
    effects: recordMove,
  },
  {
    names: 'ln',
    switches: '--symbolic --relative --force --no-dereference --no-target-directory',
    valued: `${TARGET_FOLDER} -S`,
    effects(args, record) {
      const [only = ''] = args.operands;
      for (const [source, link] of args.operands.length === 1 && !args.has('-t', '--target-directory')
        ? [[only, baseName(only)]]
        : transfers(args, record)) {
        const isAsWritten = args.has('-s', '--symbolic') && !args.has('-r', '--relative');
        record.write(link ?? '', {
          change: args.has('-f', '--force') ? 'replace' : 'create',
          linkTo: isAsWritten ? source : record.target(source ?? '').path,
        });
      }
    },
  },
  {
    names: 'mkdir touch mkfifo',
    valued: '--mode -d --date -t -r --reference -A --time',
    // To touch, `-m` is a switch.
    counted: '-m',
    effects(args, record) {
      for (const path of args.operands)
        record.write(path, { change: 'create', folder: record.invocation.program === 'mkdir', content: () => '' });
    },
  },
  {
    names: 'cc gcc g++ c++ clang clang++ rustc go pandoc esbuild pytest',
    effects(_, record) {
      const { program, args } = record.invocation;
      for (const [index, word] of args.entries()) {
        const [option, joined] = OUTPUT_OPTION.exec(word) ?? [];
        // What a build tool replaces is its own earlier output, which is no loss.
        if (option && !(program === 'pytest' && option === '-o'))
          record.write(joined ?? args[index + 1] ?? '', { change: 'create' });
      }
    },
  },
  {
    names: 'vercel vc',
    valued: '--environment --git-branch -t --token -S --scope -A -Q',
    partial: true,
    effects({ operands: [topic, verb, file = '.env.local'] }, record) {
      if (topic === 'env' && verb === 'pull') record.write(file);
    },
  },
  {
    names: 'tee',
    switches: '--append',
    effects(args, record) {
      const { input } = record.invocation;
      for (const path of args.operands)
        recordWrite(record, path, () => input && record.unknowns.reveal(input), args.has('-a', '--append'));
    },
  },
  {
    names: 'truncate',
    valued: '-s --size -r --reference',
    switches: '--no-create',
    effects(args, record) {
      for (const path of args.operands)
        record.write(path, { content: args.value('-s', '--size') === '0' ? () => '' : undefined });
    },
  },
  {
    names: 'dd',
    effects({ operands }, record) {
      const [input, output] = ['if=', 'of='].map((key) =>
        operands.findLast((word) => word.startsWith(key))?.slice(key.length),
      );
      if (input) record.read(input, { use: output ? 'copy' : 'print' });
      if (output) record.write(output, { content: input ? undefined : () => record.invocation.input });
    },
  },
  {
    names: 'chmod chown chgrp chattr setfacl',
    valued: '--reference --from',
    switches: '--recursive',
    effects(args, record) {
      const modeIsOption = args.has('--reference', ...(MODE_OPTIONS[record.invocation.program] ?? []));
      for (const path of args.operands.slice(modeIsOption ? 0 : 1))
        record.write(path, { change: 'attributes', recursive: args.has('-R', '--recursive') });
    },
  },
];
