// A plan as a profile for sandbox-exec, for macOS. In a profile the last matching rule wins.
import type { Area, Plan } from './plan.ts';

const RULES: Record<Area['access'], string[]> = {
  write: ['allow file-write*'],
  read: ['allow file-read-data', 'deny file-write*'],
  none: ['deny file-read-data file-write*'],
};

const text = (path: string): string => `"${path.replace(/["\\]/g, '\\$&')}"`;

export function seatbeltProfile({ offline, areas }: Plan): string {
  return [
    '(version 1)',
    '(allow default)',
    ...(offline ? ['(deny network*)'] : []),
    ...areas.flatMap(({ path, access }) => RULES[access].map((rule) => `(${rule} (subpath ${text(path)}))`)),
    '(allow file-write-data (regex #"^/dev/(null|zero|tty.*|ptmx|fd/.*|std(out|err))$"))',
  ].join(' ');
}
