// The commands that only look. `parapet run` starts them at once, and the arbiter is not asked about them.
import type { Call } from '../call.ts';
import { perCall } from '../guard.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isLiteral } from '../shell/unknowns.ts';

type Test = (args: readonly string[]) => boolean;

const always: Test = () => true;
const without =
  (unsafe: RegExp): Test =>
  (args) =>
    args.every((word) => isLiteral(word) && !unsafe.test(word));
const only =
  (safe: RegExp): Test =>
  (args) =>
    args.every((word) => safe.test(word));
const rows = (table: Record<string, Test>): ReadonlyMap<string, Test> =>
  new Map(Object.entries(table).flatMap(([names, test]) => names.split(/\s+/).map((name) => [name, test] as const)));

const GIT_SHOWS = without(/^--(?:out|ext|open|textc|filters)|^-[a-zA-Z]*O/);
const GIT_LISTS = only(
  /^(?:-[arvl]+|-n\d*|--(?:all|remotes|verbose|list|show-current|(?:no-)?merged|(?:sort|format)=.*))$/,
);
const firstIs =
  (...verbs: string[]): Test =>
  (args) =>
    verbs.includes(args[0] ?? '') && GIT_SHOWS(args);

const GIT = rows({
  'status diff log show blame grep shortlog describe rev-parse rev-list ls-files ls-tree cat-file merge-base show-ref':
    GIT_SHOWS,
  'branch tag': GIT_LISTS,
  remote: (args) => GIT_LISTS(args) || firstIs('get-url')(args),
  'stash worktree': firstIs('list', 'show'),
  reflog: (args) => args.length === 0 || firstIs('show')(args),
  config: firstIs('--get', '--get-all', '--get-regexp', '--list', '-l', 'get', 'list'),
});

/** Of git's own options only those are accepted that cannot name a program. */
function gitLooks(args: readonly string[]): boolean {
  const [first = '', ...rest] = args;
  if (first === '-C') return gitLooks(rest.slice(1));
  if (first === '--no-pager' || first === '-P') return gitLooks(rest);
  return first === '--version' || (GIT.get(first)?.(rest) ?? false);
}

const PROGRAMS = rows({
  [`ls pwd cd cat head tail wc stat du df echo printf true false : test [ which type whoami id uname uptime ps sleep seq
    basename dirname realpath readlink grep egrep fgrep cut tr nl tac rev paste comm cmp diff od hexdump jq exit
    cksum md5sum sha1sum sha256sum sha512sum shasum`]: always,
  find: without(/^-(?:delete|exec|ok|fprint|fls)/),
  rg: without(/^--(?:pre|hostname-bin)(?:=|$)/),
  sort: without(/^--(?:o|co)|^-[a-zA-Z]*o/),
  tree: without(/^-[a-zA-Z]*[oR]/),
  file: without(/^--co|^-[a-zA-Z]*C/),
  uniq: (args) => args.every(isLiteral) && args.filter((word) => !/^-./.test(word)).length < 2,
  date: only(/^(?:\+.*|-[uR]|-I\w*|--(?:utc|iso-8601.*))$/s),
  git: (args) => args.length < 1000 && gitLooks(args),
  'node npm python python3 go cargo': (args) => args.length === 1 && args[0] === '--version',
});

/** They add nothing to the command that they start. */
const PLAIN_WRAPPERS = new Set(['sh', 'bash', 'dash', 'zsh', 'env', 'command', 'timeout', 'nice', 'time', 'xargs']);
const SYSTEM_PROGRAM = /^(?:(?:\/usr)?\/bin\/)?[^/]*$/;
const HARMLESS_VARIABLE = /^(?:LANG|LC_\w+|TZ|NO_COLOR|TERM|COLUMNS)$/;

/** A variable such as PATH or LD_PRELOAD makes a familiar name run something else. */
const runsPlainly = ({ env, remote }: Invocation): boolean =>
  !remote && Object.keys(env).every((name) => HARMLESS_VARIABLE.test(name));

/** On the user's own list, whose entries are a program and its first words. */
export function isListed(invocation: Invocation, { policy }: Call): boolean {
  const words = [invocation.path, ...invocation.args];
  const fits = (entry: string): boolean =>
    entry
      .trim()
      .split(/\s+/)
      .every((word, index) => word === words[index]);
  return runsPlainly(invocation) && policy.run.allow.some(fits);
}

const parentsIn = perCall(({ invocations }) => new Set(invocations.map(({ parent }) => parent)));

export const startsAnother = (invocation: Invocation, call: Call): boolean => parentsIn(call).has(invocation);

/** A redirection is no part of this answer: it shows up among the effects. */
export function isReadOnly(invocation: Invocation, call: Call): boolean {
  const { program, path, args, unreadCode } = invocation;
  if (isListed(invocation, call)) return true;
  if (unreadCode !== undefined || !SYSTEM_PROGRAM.test(path) || !runsPlainly(invocation)) return false;
  if (PLAIN_WRAPPERS.has(program)) return startsAnother(invocation, call);
  return program === '' || (PROGRAMS.get(program)?.(args) ?? false);
}
