// Programs that read the files that they are given.
import type { Arguments, Syntax } from '../shell/arguments.ts';
import { parseFind } from '../shell/find.ts';
import { globSelection } from '../shell/globs.ts';
import { AG, GREP, RIPGREP, SQLITE } from '../shell/options.ts';
import type { Read } from './effect.ts';
import type { Program, Recorder } from './program.ts';

const reads = (names: string, use: Read['use'], syntax: Syntax = {}): Program => ({
  names,
  ...syntax,
  effects(args, record) {
    for (const path of args.operands) if (path !== '-') record.read(path, { use });
  },
});

const QUIET = ['-q', '--quiet', '--silent', '-c', '--count', '-l', '--files-with-matches', '--files-without-match'];

/** `globs` narrow a search of a folder to the names that they match. */
export function recordSearch(
  record: Pick<Recorder, 'read' | 'target' | 'disk'>,
  path: string,
  use: Read['use'],
  globs: readonly string[],
): void {
  const target = record.target(path);
  const isFolder = record.disk.kindOf(target.path) === 'folder';
  if (!isFolder || globs.length === 0) record.read(path, { use, recursive: isFolder });
  for (const glob of isFolder ? globs : []) {
    const selection = globSelection(`**/${glob.replace(/^(?:\*\*\/|\.?\/)/, '')}`, target.path, record.disk);
    record.read(path, { use, recursive: true, ...{ selection } });
  }
}

function search(args: Arguments, record: Recorder, recursive: boolean, quiet: boolean, globs: string[]): void {
  const namesPattern = args.values('-e', '--regexp', '-f', '--file').length > 0;
  const paths = namesPattern || args.has('--files') ? args.operands : args.operands.slice(1);
  const use = args.has('--files') ? 'list' : quiet || args.has(...QUIET) ? 'load' : 'print';
  for (const path of args.values('-f', '--file')) record.read(path, { use: 'load' });
  const searchesHere = paths.length === 0 && recursive && record.invocation.input === undefined;
  for (const path of searchesHere ? ['.'] : paths) {
    if (recursive) recordSearch(record, path, use, globs);
    else if (path !== '-') record.read(path, { use });
  }
}

function searchTree(args: Arguments, record: Recorder): void {
  const globs = args.values('-g', '--glob', '--iglob').filter((glob) => !glob.startsWith('!'));
  search(args, record, true, false, globs);
}

function inputThenOutput({ operands: [input = '-', output] }: Arguments, record: Recorder): void {
  if (input !== '-') record.read(input, { use: output ? 'copy' : 'print' });
  if (output) record.write(output);
}

function inputsToOutput(args: Arguments, record: Recorder): void {
  const output = args.value('-o', '--output');
  for (const path of [...args.operands, ...args.values('--input')])
    if (path !== '-') record.read(path, { use: output ? 'copy' : 'print' });
  if (output) record.write(output);
}

export const READERS: Program[] = [
  reads('cat tac rev less more most bat batcat zcat zless bzcat xzcat gzcat view comm colordiff expand look', 'print'),
  reads('head tail', 'print', { valued: '-n -c --lines --bytes --pid' }),
  // A value that is taken for a file loses nothing, but a file that is taken for a value is a missed read.
  reads('cut paste', 'print', { valued: '-d -f -c -b --delimiter --delimiters --fields --output-delimiter' }),
  reads('column', 'print', { valued: '-c -s -o --separator' }),
  reads('join', 'print', { valued: '-t -e -o' }),
  reads('nl fold fmt pr strings od hexdump hd', 'print', { counted: '-w -n -N -j' }),
  { names: 'iconv', valued: '-f -t -o --output', effects: inputsToOutput },
  reads('base32 basenc', 'print'),
  reads('split csplit', 'copy', { valued: '-a -b -C -f -l -n' }),
  {
    names: 'docker podman kubectl',
    valued: '-n --namespace -c --container --context -H -f -p -l -s',
    partial: true,
    effects({ operands }, record) {
      const [verb, source = ''] = /^(?:container|compose)$/.test(operands[0] ?? '') ? operands.slice(1) : operands;
      if (verb === 'cp' && !source.includes(':') && source !== '-')
        record.read(source, { use: 'copy', recursive: true });
    },
  },
  {
    names: 'sqlite3 duckdb',
    ...SQLITE,
    effects: ({ operands: [path = ''] }, record) => record.read(path.replace(/^file:([^?]*).*/s, '$1')),
  },
  reads('plutil plistutil', 'print', { singleDash: true, valued: '-convert -o -extract' }),
  reads('wc cksum sum md5 md5sum shasum sha1sum sha256sum sha512sum b2sum file cmp', 'load', { valued: '-a' }),
  reads('ls stat du tree eza exa', 'list', { valued: '--ignore --exclude --format --printf', counted: '-L' }),
  {
    names: 'find fd fdfind',
    effects(_, record) {
      const roots = parseFind(record.invocation, record.disk).map(({ selection }) => selection.root);
      for (const root of new Set(roots)) record.read(root, { use: 'list' });
    },
  },
  { names: 'source .', effects: ({ operands: [path = ''] }, record) => record.read(path, { use: 'load' }) },
  {
    names: 'sort shuf base64',
    valued: '-o --output -k -t -S -T -w --input --random-source',
    switches: '--random-sort',
    effects: inputsToOutput,
  },
  {
    names: 'uniq',
    valued: '-f --skip-fields -s --skip-chars -w --check-chars',
    switches: '--count',
    effects: inputThenOutput,
  },
  {
    names: 'xxd',
    singleDash: true,
    valued: '-c -cols -g -groupsize -l -len -s -seek -o -offset -n -name -R',
    effects: inputThenOutput,
  },
  {
    names: 'diff sdiff',
    valued: '-x --exclude -U -I --label --from-file --to-file',
    switches: '--recursive --brief',
    effects(args, record) {
      const use = args.has('-q', '--brief') ? 'load' : 'print';
      for (const path of [...args.operands, ...args.values('--from-file', '--to-file')])
        if (path !== '-') record.read(path, { use, recursive: args.has('-r', '--recursive') });
    },
  },
  {
    names: 'grep egrep fgrep zgrep',
    ...GREP,
    effects(args, record) {
      const recursive =
        args.has('-r', '-R', '--recursive', '--dereference-recursive') ||
        args.value('-d', '--directories') === 'recurse';
      search(args, record, recursive, args.has('-L'), args.values('--include'));
    },
  },
  { names: 'rg', ...RIPGREP, effects: searchTree },
  { names: 'ag ack', ...AG, effects: searchTree },
];
