// Which commits of a push are by an author whom nobody expects.
import { quote } from '../shell/quote.ts';
import { counted, shown } from '../text.ts';
import { type Checkout, gitLines } from './git.ts';

export interface Push extends Checkout {
  /** The address that git is pushing to. */
  url: string;
  /** What git writes to the hook: a line for each ref. */
  updates: string;
}

export interface Commit {
  id: string;
  email: string;
  subject: string;
}

const UPDATE = /^.+ ([0-9a-f]{40,64}) \S+ ([0-9a-f]{40,64})$/;
const MILLISECONDS_TO_LIST_REMOTE = 10_000;
const AUTHORS_AT_ONCE = 200;
const COMMITS_SHOWN = 10;

const isObject = (id: string): boolean => /[^0]/.test(id);

function tipsOf(updates: string): { pushed: string[]; theirs: string[] } {
  const lines = updates.split(/\r?\n/).filter(Boolean);
  const pairs = lines.map((line) => {
    const [, pushed, theirs] = UPDATE.exec(line) ?? [];
    if (!pushed || !theirs) throw new Error(`"${shown(line)}" is not a line that git gives a pre-push hook`);
    return { pushed, theirs };
  });
  return {
    pushed: pairs.map(({ pushed }) => pushed).filter(isObject),
    theirs: pairs.map(({ theirs }) => theirs).filter(isObject),
  };
}

// After a forced push, a remote's tip can be a commit that was never fetched.
const WALK = ['rev-list', '--ignore-missing', '--stdin'];

async function commitsFrom(push: Push, options: string[], tips: string[]): Promise<Commit[]> {
  const lines = await gitLines(push, [...WALK, '--format=%H%x00%ae%x00%s', '--encoding=UTF-8', ...options], tips);
  return lines.flatMap((line) => {
    const [id = '', email, subject = ''] = line.split('\0');
    return email === undefined ? [] : [{ id, email: email.toLowerCase(), subject }];
  });
}

const newCommits = (push: Push, pushed: string[], theirs: string[]): Promise<Commit[]> =>
  commitsFrom(push, ['--not', '--remotes'], [...pushed, ...theirs.map((id) => `^${id}`)]);

/** The address that a commit made here would get, and every other that the user's git configuration names. */
async function ownAddresses(push: Push): Promise<string[]> {
  const [configured, [identity = '']] = await Promise.all([
    gitLines(push, ['config', '--get-regexp', String.raw`^(user|author)\.email$`]).catch(() => []),
    gitLines(push, ['var', 'GIT_AUTHOR_IDENT']).catch(() => []),
  ]);
  return [...configured.map((line) => line.slice(line.indexOf(' ') + 1)), /<(.*)>/.exec(identity)?.[1] ?? ''];
}

function notBy(commits: Commit[], authors: readonly string[]): Commit[] {
  const known = new Set(authors.filter(Boolean).map((author) => author.toLowerCase()));
  return commits.filter(({ email }) => !known.has(email) && !known.has(email.replace(/^.*@/, '*@')));
}

/** Stops as soon as every author is accounted for, so only a real stranger costs a walk of the whole history. */
async function notInHistory(push: Push, commits: Commit[], theirs: string[]): Promise<Commit[]> {
  const emails = [...new Set(commits.map(({ email }) => email))];
  const found = new Set<string>();
  for (let start = 0; start < emails.length; start += AUTHORS_AT_ONCE) {
    let sought = emails.slice(start, start + AUTHORS_AT_ONCE);
    while (sought.length > 0) {
      const filters = sought.map((email) => `--author=<${email}>`);
      const options = ['--remotes', '-F', '-i', `--max-count=${sought.length}`, ...filters];
      for (const { email } of await commitsFrom(push, options, theirs)) found.add(email);
      const left = sought.filter((email) => !found.has(email));
      sought = left.length < sought.length ? left : [];
    }
  }
  return commits.filter(({ email }) => !found.has(email));
}

async function advertisedTips(push: Push): Promise<string[]> {
  const quiet = { ...push, env: { ...push.env, GIT_TERMINAL_PROMPT: '0' } };
  // A remote that cannot be listed vouches for nothing, and the push is rejected.
  const refs = await gitLines(quiet, ['ls-remote', '--', push.url], [], MILLISECONDS_TO_LIST_REMOTE).catch(() => []);
  return refs.map((line) => line.slice(0, line.indexOf('\t')));
}

/** `authors` is the policy's list, or null for the default. */
export async function foreignCommits(push: Push, authors: readonly string[] | null): Promise<Commit[]> {
  const { pushed, theirs } = tipsOf(push.updates);
  if (pushed.length === 0) return [];
  const accepted = Promise.resolve(authors ?? ownAddresses(push));
  const foreignBeside = async (tips: string[]): Promise<Commit[]> => {
    const commits = notBy(await newCommits(push, pushed, tips), await accepted);
    return authors ? commits : notInHistory(push, commits, tips);
  };
  const suspects = await foreignBeside(theirs);
  if (suspects.length === 0) return [];
  // The remote may hold them under a ref that is not tracked here, such as a pull request's.
  const more = await advertisedTips(push);
  return more.length === 0 ? suspects : foreignBeside([...theirs, ...more]);
}

export function describeForeign(commits: Commit[], authors: readonly string[] | null): string {
  const expected = authors ? 'is not in `authors`' : "is neither you nor in a remote's history";
  const lines = commits
    .slice(0, COMMITS_SHOWN)
    .map(({ id, email, subject }) => `  ${id.slice(0, 10)}  <${shown(email, 60)}>  ${shown(subject, 60)}`);
  if (commits.length > COMMITS_SHOWN) lines.push(`  and ${commits.length - COMMITS_SHOWN} more`);
  const amend = 'git commit --amend --no-edit --reset-author';
  return [
    `This push would publish ${counted(commits.length, 'commit')} whose author ${expected}:`,
    ...lines,
    `If the address is a mistake, correct the last commit with \`${amend}\`, or several with`,
    `\`git rebase <base> --exec ${quote(amend)}\`.`,
    'If it is right, the user can list every accepted address under `authors` in ~/.parapet/policy.json.',
  ].join('\n');
}
