// What git does to files in the work tree. What it does to history is for the destructive guard's rules.
import { type GitCommand, gitCommandOf } from '../git/command.ts';
import { configChangeOf } from '../git/config-change.ts';
import { findRepository } from '../git/repository.ts';
import { absolute } from '../paths.ts';
import { homeOf } from '../places.ts';
import { parseArguments } from '../shell/arguments.ts';
import { ancestors } from '../shell/invocation.ts';
import { quoteAll } from '../shell/quote.ts';
import { isKnown, UNKNOWN } from '../shell/unknowns.ts';
import { recordMove } from './changers.ts';
import type { Discard } from './effect.ts';
import type { Program, Recorder } from './program.ts';

type Work = Discard['loses'][number];

const EDITS: readonly Work[] = ['unstaged', 'staged'];
const MAX_ALIAS_DEPTH = 3;
const USUAL_VERB =
  /^(?:status|diff|log|show|add|commit|push|pull|fetch|checkout|switch|branch|stash|merge|rebase|reset|restore|remote|tag|config|grep|rev-parse|ls-files)$/;
const WHOLE_TREE = /^(?:\.\/?|:\/?|\*|:\(top\)\.?|:\/\.)$/;

/** What earlier git commands in the same call have put away, by folder. Keyed by the call's list of effects. */
const putAway = new WeakMap<object, Map<string, { saved: Set<Work>; added: Work[] }>>();

function stateOf(record: Recorder, folder: string): { saved: Set<Work>; added: Work[] } {
  const folders = putAway.get(record.earlier) ?? new Map();
  const state = folders.get(folder) ?? { saved: new Set(), added: ['staged'] };
  putAway.set(record.earlier, folders.set(folder, state));
  return state;
}

function discard(
  { args, folder }: GitCommand,
  record: Recorder,
  loses: readonly Work[],
  paths: readonly string[] = [],
  more: Partial<Discard> = {},
): void {
  if (args.has('-h', '--help', '-p', '--patch', '-n', '--dry-run')) return;
  const pathspecs = args.has('--pathspec-from-file') ? [UNKNOWN] : paths;
  record.add({
    kind: 'discard',
    ...record.target(folder),
    loses,
    pathspecs,
    saved: [...stateOf(record, folder).saved],
    ...more,
  });
}

export const isWholeTree = ({ pathspecs, invocation }: Discard): boolean =>
  pathspecs.length === 0 || pathspecs.some((spec) => WHOLE_TREE.test(invocation?.globs?.get(spec) ?? spec));

function checkout(git: GitCommand, record: Recorder): void {
  const { args, folder } = git;
  const { operands, separator } = args;
  const [first = ''] = operands;
  // Without `--`, git takes the first word for a branch unless only a file has that name.
  const isPath =
    WHOLE_TREE.test(first) ||
    /[*?]/.test(first) ||
    (isKnown(first) && record.disk.kindOf(record.target(absolute(first, folder)).path) !== undefined);
  const start = separator ?? (isPath ? 0 : 1);
  const paths = args.has('-b', '-B', '--orphan') ? [] : operands.slice(start);
  if (args.has('--ours', '--theirs', '-m', '--merge', '--conflict')) return;
  if (paths.length > 0 || args.has('--pathspec-from-file'))
    discard(git, record, start > 0 ? EDITS : ['unstaged'], paths);
  else if (args.has('-f', '--force')) discard(git, record, EDITS);
}

function stash({ args, folder }: GitCommand, record: Recorder): void {
  const [action = 'push', ...paths] = args.operands;
  const { saved } = stateOf(record, folder);
  if (['pop', 'apply', 'drop', 'clear'].includes(action)) saved.clear();
  const takesAll =
    (action === 'save' || (action === 'push' && paths.length === 0)) &&
    !args.has('-p', '--patch', '-S', '--staged', '--pathspec-from-file');
  if (!takesAll) return;
  for (const work of EDITS) saved.add(work);
  if (args.has('-u', '--include-untracked', '-a', '--all')) saved.add('untracked');
  if (args.has('-a', '--all')) saved.add('ignored');
}

const VERBS: Readonly<Record<string, (git: GitCommand, record: Recorder) => void>> = {
  checkout,
  stash,
  reset: (git, record) => git.args.has('--hard') && discard(git, record, EDITS),
  switch: (git, record) => git.args.has('-f', '--force', '--discard-changes') && discard(git, record, EDITS),
  'checkout-index': (git, record) =>
    git.args.has('-f', '--force') && !git.args.has('--prefix') && discard(git, record, ['unstaged'], git.args.operands),
  'read-tree': (git, record) => git.args.has('--reset') && git.args.has('-u') && discard(git, record, EDITS),
  restore(git, record) {
    const staged = git.args.has('-S', '--staged');
    const hasPaths = git.args.operands.length > 0 || git.args.has('--pathspec-from-file');
    if (hasPaths && (!staged || git.args.has('-W', '--worktree')) && !git.args.has('--ours', '--theirs'))
      discard(git, record, staged ? EDITS : ['unstaged'], git.args.operands);
  },
  clean(git, record) {
    const { args, settings } = git;
    if (args.has('-i', '--interactive') || !(args.has('-f', '--force') || settings.has('clean.requireforce'))) return;
    const loses: Work[] = args.has('-X') ? ['ignored'] : args.has('-x') ? ['untracked', 'ignored'] : ['untracked'];
    const sparesFolders = !args.has('-d') && args.operands.length === 0;
    discard(git, record, loses, args.operands.length > 0 ? args.operands : ['.'], {
      spares: args.values('-e', '--exclude'),
      sparesFolders,
    });
  },
  // Unforced, `git rm` refuses to lose an edit.
  rm: (git, record) =>
    git.args.has('-f', '--force') && !git.args.has('--cached') && discard(git, record, EDITS, git.args.operands),
  worktree(git, record) {
    const [action, path = ''] = git.args.operands;
    if (action === 'remove' && git.args.has('-f', '--force'))
      discard({ ...git, folder: absolute(path, git.folder) }, record, [...EDITS, 'untracked']);
  },
  add({ args, folder }, record) {
    const takesAll =
      args.operands.length === 0 ? args.has('-A', '--all', '-u', '--update') : args.operands.includes('.');
    if (takesAll) stateOf(record, folder).added = args.has('-u', '--update') ? [...EDITS] : [...EDITS, 'untracked'];
  },
  commit({ args, folder }, record) {
    const { saved, added } = stateOf(record, folder);
    const namesPaths = args.operands.length > 0 || args.has('--pathspec-from-file');
    for (const work of namesPaths ? [] : [...added, ...(args.has('-a', '--all') ? EDITS : [])]) saved.add(work);
  },
  clone({ args, folder }, record) {
    const destination = args.operands.at(-1) ?? '';
    if (args.operands.length > 1 && !/:|\.git$/.test(destination))
      record.write(absolute(destination, folder), { change: 'create', folder: true });
  },
  mv({ args, folder }, record) {
    const paths = args.operands.map((path) => absolute(path, folder));
    if (!args.has('-n', '--dry-run', '-h')) recordMove(parseArguments(['--', ...paths]), record);
  },
  config({ args }, record) {
    if (args.has('--global') && configChangeOf(record.invocation))
      record.write(`${record.invocation.env.HOME ?? homeOf(record.env)}/.gitconfig`, { change: 'edit' });
  },
  diff({ args, folder }, record) {
    for (const path of args.has('--no-index') ? args.operands : []) record.read(absolute(path, folder));
  },
};

/** What the user's or the repository's configuration makes of a verb that is not one of git's usual ones. */
function aliasOf({ verb, folder }: GitCommand, { disk, env, invocation }: Recorder): string | undefined {
  if (USUAL_VERB.test(verb) || !/^[\w-]+$/.test(verb) || invocation.remote !== undefined) return undefined;
  const files = [
    `${findRepository(folder, disk)?.commonDir}/config`,
    `${homeOf(env)}/.gitconfig`,
    `${homeOf(env)}/.config/git/config`,
  ];
  const sections = files
    .flatMap((file) => disk.text(file)?.match(/^\s*\[alias\][^\n]*(?:\n(?!\s*\[).*)*/gim) ?? [])
    .join('\n');
  const value = new RegExp(`^\\s*${verb}\\s*=(.*)`, 'im').exec(sections.replaceAll('\\\n', ''))?.[1];
  return value?.replace(/\\(.)|"/g, '$1').trim();
}

export const GIT: Program = {
  names: 'git',
  effects(_, record) {
    const git = gitCommandOf(record.invocation);
    if (!git) return;
    if (Object.hasOwn(VERBS, git.verb)) VERBS[git.verb]?.(git, record);
    if (ancestors(record.invocation).filter(({ program }) => program === 'git').length > MAX_ALIAS_DEPTH) return;
    const alias = aliasOf(git, record);
    if (alias)
      record.run(`${alias.startsWith('!') ? alias.slice(1) : `git ${alias}`} ${quoteAll(git.words)}`, git.folder);
    if (git.verb.startsWith('!')) record.run([git.verb.slice(1), ...git.words].join(' '), git.folder);
    const foreach = git.verb === 'submodule' ? git.words.indexOf('foreach') : -1;
    if (foreach >= 0)
      record.run(
        git.words
          .slice(foreach + 1)
          .join(' ')
          .replace(/^(?:-\S+ )+/, ''),
        git.folder,
      );
    for (const command of git.verb === 'rebase' ? git.args.values('-x', '--exec') : []) record.run(command, git.folder);
  },
};
