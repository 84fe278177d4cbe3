// The names that one program goes by.
import { baseName } from '../paths.ts';

/** Homebrew and MacPorts install GNU's tools with a `g` in front. */
const GNU_PREFIX = new RegExp(
  `^g(?=(?:${`awk base32 base64 basename cat chgrp chmod chown chroot comm cp cut dd dirname du echo egrep env fgrep find
  fmt fold grep head install join ln ls mkdir mkfifo mktemp mv nice nl nohup od paste patch printenv printf readlink
  realpath rm rmdir sed shred shuf sleep sort split stat stdbuf tac tail tar tee time timeout touch tr truncate uniq
  unlink wc xargs`.replace(/\s+/g, '|')})$)`,
);

export const programAt = (path: string): string =>
  baseName(path)
    .toLowerCase()
    .replace(/\.exe$/, '')
    .replace(GNU_PREFIX, '');

/** `python3.12`, the free-threaded `python3.13t`, `php83` and `kubectl-1.29` without their versions. */
export const unversioned = (program: string): string =>
  program.replace(/(?<=[a-z])-?\d[\d.]{0,9}(?:(?<=\.\d+)t)?$/, '');

/** A table's entry for a program. The digits of `sqlite3` are its name, so the name as it stands comes first. */
export const entryFor = <Entry>(table: ReadonlyMap<string, Entry>, program: string): Entry | undefined =>
  table.get(program) ?? table.get(unversioned(program));
