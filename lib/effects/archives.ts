// Archivers. What an extraction writes cannot be told, beyond the folder that it writes into.
import { absolute } from '../paths.ts';
import { parseArguments } from '../shell/arguments.ts';
import type { Program, Recorder } from './program.ts';

const TAR = {
  valued: `-f --file -C --directory --cd -T -X --exclude --files-from --exclude-from -I --use-compress-program -b -g -F -K
    -N -V --strip-components --transform --owner --group --mode --mtime --sort --format --add-file --xform --warning
    --exclude-tag --exclude-tag-all --exclude-tag-under --exclude-ignore --exclude-ignore-recursive`,
  switches: '--create --append --update --extract --get --to-stdout --remove-files',
};

function pack(record: Recorder, archive: string | undefined, members: readonly string[], removes: boolean): void {
  const isFile = archive !== undefined && archive !== '-';
  for (const member of members) record.read(member, { use: isFile ? 'copy' : 'print', recursive: true });
  if (isFile) record.write(archive);
  for (const member of removes ? members : [])
    record.delete(member, { recursive: true, movedTo: isFile ? record.target(archive).path : undefined });
}

const unpack = (record: Recorder, folder: string): void =>
  record.write(folder, { change: 'create', folder: true, recursive: true });

/** In the old style, `tar cfz out.tgz`, the letters come first and their values after. */
function dashed([letters = '', ...rest]: readonly string[]): string[] {
  if (letters.startsWith('-')) return [letters, ...rest];
  return [
    ...[...letters].flatMap((letter) =>
      'fCTXIbgFKNV'.includes(letter) ? [`-${letter}`, rest.shift() ?? ''] : `-${letter}`,
    ),
    ...rest,
  ];
}

export const ARCHIVERS: Program[] = [
  {
    names: 'tar bsdtar',
    effects(_, record) {
      const args = parseArguments(dashed(record.invocation.args), TAR);
      // Each `-C` holds for the members after it, and starts from the one before.
      const folders = [record.target('.').path];
      for (const { name, value = '.', at = 0 } of args.options) {
        if (!/^(?:-C|--directory|--cd)$/.test(name)) continue;
        const from = folders.at(-1) ?? '';
        while (folders.length <= at) folders.push(from);
        folders[at] = record.target(absolute(value, from)).path;
      }
      const folderOf = (member: number): string => folders[Math.min(member, folders.length - 1)] ?? '';
      if (args.has('-x', '--extract', '--get') && !args.has('-O', '--to-stdout'))
        unpack(record, folderOf(args.operands.length));
      if (!args.has('-c', '--create', '-r', '--append', '-u', '--update')) return;
      pack(
        record,
        args.value('-f', '--file'),
        [...args.operands, ...args.values('--add-file')].map((member, at) => absolute(member, folderOf(at))),
        args.has('--remove-files'),
      );
    },
  },
  {
    names: 'zip',
    valued: '-P --password -b --temp-path -n --suffixes -t --from-date -Z --compression-method -s --split-size',
    // With a letter attached, `-d` chooses what is displayed.
    attached: '-d',
    effects(_, record) {
      // The patterns after `-x` run up to the next option or a lone `@`.
      let excluding = false;
      const words = record.invocation.args.filter((word) => {
        if (/^-.|^@$/.test(word)) excluding = word === '-x' || word === '--exclude';
        return !excluding && word !== '@';
      });
      const args = parseArguments(words, this);
      const takesOut = args.value('-d') === '' || args.has('--delete');
      pack(record, args.operands[0], takesOut ? [] : args.operands.slice(1), args.has('-m', '--move'));
    },
  },
  {
    names: '7z 7za 7zz rar',
    effects({ operands: [verb, archive, ...members] }, record) {
      if (verb === 'a') pack(record, archive, members, false);
    },
  },
  {
    names: 'unzip',
    valued: '-d -P',
    effects(args, record) {
      if (!args.has('-l', '-p', '-t', '-Z', '-v')) unpack(record, args.value('-d') ?? '.');
    },
  },
  {
    names: 'gzip bzip2 xz zstd',
    valued: '-o',
    effects(args, record) {
      for (const path of args.operands)
        record.read(path, { use: args.has('-c', '--stdout', '--to-stdout') ? 'print' : 'copy' });
      for (const path of args.values('-o'))
        record.write(path, { change: args.has('-f', '--force') ? 'replace' : 'create' });
    },
  },
];
