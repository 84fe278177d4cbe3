// What the rows for every kind of sender share.
import type { Recorder } from '../program.ts';
import type { Send } from '../sends.ts';

interface Details extends Partial<Pick<Send, 'method' | 'login' | 'runs'>> {
  body?: readonly (string | undefined)[];
  /** As written; `-` is standard input. */
  files?: readonly string[];
  recursive?: boolean;
}

const STANDARD_INPUT = new Set(['-', '/dev/stdin', '/dev/fd/0']);
const LOOPBACK = /^(?:localhost|127(?:\.\d+){1,3}|0\.0\.0\.0|\[?::1\]?)$|\.localhost$/;

/** The host in a URL, `user@host:path` or `host:port`. */
export function hostOf(destination: string): string {
  const [authority = ''] = destination.replace(/^[a-z][a-z\d+.-]*:\/\//i, '').split(/[/?#]/, 1);
  const address = authority.slice(authority.lastIndexOf('@') + 1).toLowerCase();
  if (address === '::1') return address;
  return address.startsWith('[') ? address.slice(0, address.indexOf(']') + 1) : (address.split(':', 1)[0] ?? '');
}

export function recordSend(record: Recorder, channel: Send['channel'], destination: string, details: Details): void {
  const { body = [], files = [], recursive = false, ...rest } = details;
  const { invocation } = record;
  const paths = files.filter((file) => file !== '' && !STANDARD_INPUT.has(file) && !file.startsWith('/dev/fd/'));
  const input = files.some((file) => STANDARD_INPUT.has(file)) ? invocation.input : undefined;
  const targets = paths.map((path) => record.target(path));
  // What this same command has put into a file, or into a process substitution, leads back to where it came from.
  const made = [...files, ...targets.map(({ path }) => path)].map(
    (path) => record.disk.isChanged(path) && record.disk.text(path),
  );
  const host = hostOf(destination);
  for (const path of paths) record.read(path, { use: 'copy', recursive });
  record.add({
    kind: 'send',
    invocation,
    channel,
    destination,
    host,
    loopback: LOOPBACK.test(host),
    body: [...body, input, ...made].filter(Boolean).join('\n'),
    files: targets,
    ...rest,
  });
}

/** The file holds what the program fetched, and so leads back to it. */
export function recordDownload(record: Recorder, path: string, recursive = false): void {
  if (path !== '-') record.write(path, { recursive, content: () => record.invocation.output });
}
