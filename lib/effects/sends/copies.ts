// scp, sftp, rsync and ssh: copies between machines, and rsync's copies on this one.
import { posix } from 'node:path';
import { matchesPath } from '../../path-patterns.ts';
import type { Arguments } from '../../shell/arguments.ts';
import { RSYNC, SSH, SSH_FAMILY } from '../../shell/options.ts';
import type { Program, Recorder } from '../program.ts';
import { recordDownload, recordSend } from './send.ts';

const MAX_MIRRORED_FOLDERS = 2000;

/** A colon before any slash names a machine. */
const isRemote = (word: string): boolean => /^[^/:]+:/.test(word);

const isFolder = (record: Recorder, path: string): boolean => record.disk.kindOf(record.target(path).path) === 'folder';

interface Copy {
  sources: string[];
  destination: string;
  recursive: boolean;
}

function copyOf({ operands }: Arguments, recursive: boolean): Copy | undefined {
  const destination = operands.at(-1);
  return destination && operands.length > 1 ? { sources: operands.slice(0, -1), destination, recursive } : undefined;
}

const lastNameOf = (source: string): string => posix.basename(source.replace(/^[^/:]+:/, ''));

/** Where a source ends up. `intoFolder` says that the destination is a folder even if it is not there yet. */
function landing(record: Recorder, { sources, destination }: Copy, source: string, intoFolder: boolean): string {
  const isParent = intoFolder || sources.length > 1 || destination.endsWith('/') || isFolder(record, destination);
  return isParent ? `${destination}/${lastNameOf(source)}` : destination;
}

function recordArrival(record: Recorder, source: string, path: string, recursive: boolean): void {
  if (isRemote(source)) {
    recordSend(record, 'request', source, { method: 'GET' });
    recordDownload(record, path, recursive);
    return;
  }
  const from = record.target(source).path;
  const folder = isFolder(record, source);
  // A folder that is already there is merged into, and keeps what the source lacks.
  const change = folder && isFolder(record, path) ? 'edit' : 'replace';
  record.read(source, { use: 'copy', recursive });
  record.write(path, { change, recursive: folder, folder, copyOf: from, content: record.disk.textNow(from) });
}

function scp(args: Arguments, record: Recorder): void {
  const copy = copyOf(args, args.has('-r'));
  if (!copy) return;
  const { sources, destination, recursive } = copy;
  if (isRemote(destination)) {
    recordSend(record, 'copy', destination, { files: sources.filter((source) => !isRemote(source)), recursive });
  } else {
    for (const source of sources) recordArrival(record, source, landing(record, copy, source, false), recursive);
  }
}

/** What `--delete` spares. Each pattern is read as in .gitignore, which rsync's simple patterns agree with. */
function exclusionsOf(args: Arguments, record: Recorder): string[] {
  if (args.has('--delete-excluded')) return [];
  const listed = args
    .values('--exclude-from')
    .flatMap((file) => record.disk.text(record.target(file).path)?.split(/\r?\n/) ?? []);
  const filtered = args
    .values('-f', '--filter')
    .flatMap((rule) => /^(?:-|P|exclude|protect) (.+)/.exec(rule)?.[1] ?? []);
  return [...args.values('--exclude'), ...listed, ...filtered]
    .filter((pattern) => /^[^#;!]/.test(pattern))
    .map((pattern) => (pattern.startsWith('/') ? `.${pattern}` : `**/${pattern}`));
}

/** Deletes what `destination` holds and no source does. Where that cannot be listed, all of it is at stake. */
function recordMirroring(record: Recorder, sources: string[], destination: string, spared: string[]): void {
  const { disk } = record;
  const root = record.target(destination);
  const origins = sources.map((source) => record.target(source));
  const canList = root.known && !root.remote && !sources.some(isRemote) && origins.every(({ known }) => known);
  const folders = [''];
  const extra: string[] = [];
  for (const folder of canList ? folders : []) {
    if (folders.length > MAX_MIRRORED_FOLDERS) break;
    for (const name of disk.namesIn(root.path + folder)) {
      const entry = `${folder}/${name}`;
      if (matchesPath(spared, entry, { home: '/', project: '/' })) continue;
      if (!origins.some(({ path }) => disk.kindOf(path + entry))) extra.push(root.path + entry);
      else if (disk.kindOf(root.path + entry) === 'folder') folders.push(entry);
    }
  }
  const isComplete = canList && folders.length <= MAX_MIRRORED_FOLDERS;
  const tops = root.known && !root.remote ? disk.namesIn(root.path).map((name) => `/${name}`) : [''];
  const unlisted = tops.filter((top) => !matchesPath(spared, top, { home: '/', project: '/' }));
  const doomed = isComplete ? extra : unlisted.map((top) => destination + top);
  const sweeps = isComplete && folders.length === 1 && extra.length === tops.length ? root.path : undefined;
  for (const path of doomed) record.delete(path, { recursive: true, force: true, sweeps });
}

function rsync(args: Arguments, record: Recorder): void {
  const copy = copyOf(args, args.has('-a', '-r', '--archive', '--recursive'));
  if (!copy || args.has('-n', '--dry-run', '--list-only')) return;
  const { sources, destination, recursive } = copy;
  const mirrors = args.options.some(({ name }) => /^--del(?:ete(?!-missing)|$)/.test(name));
  if (isRemote(destination)) {
    recordSend(record, 'copy', destination, { files: sources, recursive });
    return;
  }
  const landings = Map.groupBy(sources, (source) => {
    const contentsOnly = /(?:^|[/:])\.?$/.test(source);
    return contentsOnly ? destination : landing(record, copy, source, isFolder(record, source));
  });
  for (const [path, arriving] of landings) {
    if (mirrors && recursive) recordMirroring(record, arriving, path, exclusionsOf(args, record));
    for (const source of arriving) {
      recordArrival(record, source, path, recursive);
      if (args.has('--remove-source-files') && !isRemote(source)) {
        record.delete(source, { recursive, movedTo: record.target(path).path });
      }
    }
  }
}

function sftp(args: Arguments, record: Recorder): void {
  const batch = args.value('-b') ?? '-';
  const script = batch === '-' ? record.invocation.input : record.disk.text(record.target(batch).path);
  const puts = record.unknowns
    .reveal(script ?? '')
    .matchAll(/^[ \t-]*(?:m|re)?put +(?:-\w+ +)?(?:"([^"\n]+)"|(\S+))/gm);
  const files = [...puts].map(([, quoted, plain]) => quoted ?? plain ?? '');
  if (files.length > 0) recordSend(record, 'copy', args.operands[0] ?? '', { files, recursive: true });
}

export const COPIERS: Program[] = [
  { names: 'scp', valued: `${SSH_FAMILY} -P -X`, effects: scp },
  { names: 'sftp', valued: `${SSH_FAMILY} -P -X -b -B -R -s`, effects: sftp },
  { names: 'rsync', ...RSYNC, effects: rsync },
  {
    names: 'ssh',
    ...SSH,
    effects({ operands: [host] }, record) {
      if (host && record.invocation.input !== undefined) recordSend(record, 'copy', host, { files: ['-'] });
    },
  },
];
