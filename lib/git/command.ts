// A git command line, read the way git reads it.
import { resolve } from 'node:path';
import { absolute } from '../paths.ts';
import { type Arguments, parseArguments, type Syntax } from '../shell/arguments.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isKnown } from '../shell/unknowns.ts';

export interface GitCommand {
  verb: string;
  /** The words after the verb, as written and as parsed. */
  words: readonly string[];
  args: Arguments;
  /** Where it works, after `-C` and `--work-tree`. */
  folder: string;
  /** From `-c key=value`, with keys in lower case. */
  settings: ReadonlyMap<string, string>;
}

/** Git's own options, before the verb. */
export const GIT_OPTIONS: Syntax = {
  valued: '-C -c --git-dir --work-tree --namespace --config-env --attr-source --super-prefix',
  stopAtOperand: true,
};
const FROM_FILE = '--pathspec-from-file';
const VERBS: Readonly<Record<string, Syntax>> = {
  push: {
    valued: '-o --push-option --repo --receive-pack --exec --recurse-submodules',
    switches:
      '--force --force-with-lease --force-if-includes --mirror --delete --prune --dry-run --no-verify --follow-tags',
  },
  reset: { valued: FROM_FILE, switches: '--hard --merge --mixed --soft --keep --help' },
  checkout: {
    valued: `-b -B --orphan --conflict ${FROM_FILE}`,
    switches: '--force --patch --detach --ours --theirs --merge',
  },
  switch: {
    valued: '-c -C --create --force-create --orphan --conflict',
    switches: '--force --discard-changes --detach',
  },
  restore: { valued: `-s --source --conflict ${FROM_FILE}`, switches: '--staged --worktree --patch' },
  clean: { valued: '-e --exclude', switches: '--force --dry-run --interactive --quiet' },
  rm: { valued: FROM_FILE, switches: '--force --cached --dry-run' },
  branch: { valued: '-u --set-upstream-to --format --sort', switches: '--delete --force --move --remotes' },
  commit: {
    valued: `-m --message -F --file -C --reuse-message -c --reedit-message --author --date --fixup --squash --trailer
      -t --template --cleanup ${FROM_FILE}`,
    attached: '-S -u',
    switches: '--all --amend --no-verify --no-edit',
  },
  stash: { valued: `-m --message ${FROM_FILE}`, switches: '--include-untracked --all --keep-index --staged --patch' },
  worktree: { valued: '-b -B --reason', switches: '--force' },
  config: {
    valued: '-f --file --blob -t --type --default --comment --value --url',
    switches: '--global --system --unset --unset-all --get --list',
  },
  clone: {
    valued: `-b --branch -o --origin -c --config -u --upload-pack -j --jobs --depth --filter --reference --template
      --reference-if-able --separate-git-dir --shallow-since --shallow-exclude --server-option --bundle-uri --revision`,
    switches: '--bare',
  },
  rebase: { valued: '-x --exec --onto -s --strategy -X --strategy-option', attached: '-S -r', switches: '--abort' },
  'checkout-index': { valued: '--prefix --stage', switches: '--force' },
  'read-tree': { switches: '--reset --dry-run' },
  'update-ref': { valued: '-m' },
};

const commands = new WeakMap<Invocation, GitCommand>();

export function gitCommandOf(invocation: Invocation): GitCommand | undefined {
  if (invocation.program !== 'git') return undefined;
  const command = commands.get(invocation) ?? read(invocation);
  commands.set(invocation, command);
  return command;
}

function read({ args, cwd, env }: Invocation): GitCommand {
  const global = parseArguments(args, GIT_OPTIONS);
  const settings = new Map<string, string>();
  for (const setting of global.values('-c')) {
    const [key = '', ...value] = setting.split('=');
    settings.set(key.toLowerCase(), value.length > 0 ? value.join('=') : 'true');
  }
  const [first = '', ...rest] = global.operands;
  const [verb = '', ...words] = [...(settings.get(`alias.${first}`)?.split(/\s+/) ?? [first]), ...rest];
  const steps = [...global.values('-C'), global.value('--work-tree') ?? env.GIT_WORK_TREE ?? ''].filter(Boolean);
  const folder = steps.reduce((from, step) => (isKnown(from + step) ? resolve(from, step) : absolute(step, from)), cwd);
  return { verb, words, args: parseArguments(words, Object.hasOwn(VERBS, verb) ? VERBS[verb] : {}), folder, settings };
}
