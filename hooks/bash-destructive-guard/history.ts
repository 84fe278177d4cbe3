import type { Call } from '../../lib/call.ts';
import { type GitCommand, gitCommandOf } from '../../lib/git/command.ts';
import { gitOnce } from '../../lib/git/run.ts';
import { type Match, type Maybe, type Rule, rule } from '../../lib/guard.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { counted, shown } from '../../lib/text.ts';
import { isScratchClone } from './discards.ts';

type Judge = (command: GitCommand, call: Call, invocation: Invocation) => Maybe<Match>;

/** The part of a rule that picks out real runs of these git verbs. */
const onGit = (
  verbs: string,
  judge: Judge,
): { on: 'invocation'; programs: string; matches(invocation: Invocation, call: Call): Maybe<Match> } => {
  const wanted = verbs.split(' ');
  return {
    on: 'invocation',
    programs: 'git',
    matches(invocation, call) {
      const command = gitCommandOf(invocation);
      if (!command || !wanted.includes(command.verb) || command.args.has('-n', '--dry-run', '-h', '--help'))
        return false;
      const isScratch =
        command.verb !== 'push' &&
        invocation.remote === undefined &&
        isScratchClone(call.disk.resolve(command.folder), call);
      return !isScratch && judge(command, call, invocation);
    },
  };
};

function isForced({ args, settings }: GitCommand): boolean {
  const configured = [...settings].some(([key, value]) =>
    /^remote\..*\.mirror$/.test(key) ? value !== 'false' : /^remote\..*\.push$/.test(key) && value.startsWith('+'),
  );
  return (
    configured || args.has('-f', '--force', '--mirror') || args.operands.some((refspec) => refspec.startsWith('+'))
  );
}

/** Git's answer, or nothing where it cannot be asked. */
const askGit = (
  { folder }: GitCommand,
  call: Call,
  { remote }: Invocation,
  args: string[],
): Promise<string | undefined> =>
  remote === undefined && isLiteral(folder + args.join(''))
    ? gitOnce(call, folder, args).catch(() => undefined)
    : Promise.resolve(undefined);

const MAX_BRANCHES_CHECKED = 50;

async function unmergedAmong(names: readonly string[], ...where: Parameters<Judge>): Promise<Match> {
  const others = [...names.map((name) => `--exclude=${name}`), '--branches', '--remotes', '--tags'];
  const answer =
    names.length > MAX_BRANCHES_CHECKED
      ? undefined
      : await askGit(...where, [
          'rev-list',
          '--count',
          ...names.map((name) => `refs/heads/${name}`),
          '--not',
          ...others,
          '--',
        ]);
  const list = shown(where[1].unknowns.show(names.join(', ')));
  if (answer === undefined) return `Force-deletes the branch ${list}, which could not be shown to be merged.`;
  return (
    Number(answer) > 0 &&
    `Deletes the branch ${list}, with ${counted(Number(answer), 'commit')} that no other branch or tag has.`
  );
}

export const HISTORY: Rule[] = [
  rule({
    id: 'git/force-push',
    verdict: 'deny',
    hard: true,
    why: 'Overwrites commits on the remote that may exist nowhere else.',
    instead: 'Use `git push --force-with-lease`, which refuses if someone else has pushed.',
    stops: ['git push --force', 'git push -uf origin main', 'git push origin +main', 'git push --mirror'],
    passes: ['git push origin fix-f', 'git push --dry-run --force', 'git commit -m "never git push --force"'],
    ...onGit('push', isForced),
  }),
  rule({
    id: 'git/force-with-lease',
    verdict: 'ask',
    why: 'Replaces commits on the remote that others may have built on.',
    instead: 'To keep them, merge or rebase onto the remote branch and push plainly.',
    stops: ['git push --force-with-lease origin topic'],
    passes: ['git push -u origin topic'],
    ...onGit('push', ({ args }) => args.has('--force-with-lease')),
  }),
  rule({
    id: 'git/force-through-forge',
    on: 'invocation',
    programs: 'gh',
    verdict: 'ask',
    why: 'Moves a branch by force, and the commits that only it had are lost.',
    instead: 'Without the force option, it refuses to lose commits.',
    stops: ['gh repo sync --force', 'gh api -X PATCH repos/acme/app/git/refs/heads/main -f sha=1a2b -F force=true'],
    passes: ['gh repo sync', 'gh label create bug --force'],
    matches: ({ args }) =>
      args[0] === 'api'
        ? args.includes('force=true') && args.some((word) => word.includes('/git/refs/'))
        : args[0] === 'repo' && args[1] === 'sync' && args.includes('--force'),
  }),
  rule({
    id: 'git/delete-remote-branch',
    verdict: 'ask',
    why: 'Deletes a branch or tag on the remote, for everyone.',
    instead: 'Leave it for a person to remove.',
    stops: ['git push origin --delete topic', 'git push origin :topic', 'git push --prune origin'],
    passes: ['git push origin HEAD:topic', 'git fetch --prune'],
    ...onGit(
      'push',
      ({ args }) => args.has('-d', '--delete', '--prune') || args.operands.some((refspec) => /^:./.test(refspec)),
    ),
  }),
  rule({
    id: 'git/drop-stash',
    verdict: 'ask',
    why: 'Drops stashed work, which no branch holds.',
    instead: '`git stash pop` applies it first, and `git stash branch <name>` keeps it.',
    stops: ['git stash drop', 'git stash clear'].map((command) => ({ command, needs: ['stash'] })),
    passes: [{ command: 'git stash pop', needs: ['stash'] }, 'git stash clear'],
    ...onGit('stash update-ref', (command, call, invocation) => {
      const { verb, args } = command;
      if (!(verb === 'stash' ? ['drop', 'clear'] : ['refs/stash']).includes(args.operands[0] ?? '')) return false;
      if (verb === 'update-ref' && !args.has('-d')) return false;
      const stashesFirst = call.invocations.some(
        (other) =>
          other !== invocation &&
          gitCommandOf(other)?.verb === 'stash' &&
          gitCommandOf(other)?.args.operands[0] !== 'list',
      );
      return (
        stashesFirst || askGit(command, call, invocation, ['for-each-ref', 'refs/stash']).then((stash) => stash !== '')
      );
    }),
  }),
  rule({
    id: 'git/drop-branch',
    verdict: 'ask',
    why: 'Deletes a branch whose commits may be on no other.',
    instead: '`git branch -d` deletes a branch only if it is merged.',
    stops: ['git branch -D topic', 'git branch --delete --force topic', 'git update-ref -d refs/heads/main'],
    passes: ['git branch -d topic', 'git branch -Dr origin/topic'],
    ...onGit('branch update-ref', (command, call, invocation) => {
      const { verb, args } = command;
      const forced =
        args.has('-D') || (args.has('-d', '--delete') && (verb === 'update-ref' || args.has('-f', '--force')));
      const names =
        verb === 'branch'
          ? args.operands
          : args.operands.filter((ref) => ref.startsWith('refs/heads/')).map((ref) => ref.slice('refs/heads/'.length));
      return (
        forced && names.length > 0 && !args.has('-r', '--remotes') && unmergedAmong(names, command, call, invocation)
      );
    }),
  }),
  rule({
    id: 'git/destroy-reflog',
    verdict: 'deny',
    hard: true,
    why: 'Destroys the reflog, the last way back to commits that were reset or rebased away.',
    instead: 'Plain `git gc` tidies up and keeps recent entries.',
    stops: ['git reflog expire --expire=now --all', 'git reflog delete HEAD@{1}', 'git -c gc.reflogExpire=now gc'],
    passes: ['git reflog', 'git gc', 'git reflog expire --dry-run --all'],
    ...onGit('reflog gc', ({ verb, args, settings }) =>
      verb === 'gc'
        ? [...settings.keys()].some((key) => key.startsWith('gc.reflogexpire'))
        : ['expire', 'delete', 'drop'].includes(args.operands[0] ?? ''),
    ),
  }),
  rule({
    id: 'git/rewrite-history',
    verdict: 'ask',
    why: 'Rewrites every commit, or removes unreachable ones for good.',
    instead: 'Try it in a fresh clone under a temp folder first.',
    stops: ['git filter-repo --path secrets --invert-paths', 'git gc --prune=now', 'git prune'],
    passes: ['git filter-repo --analyze', 'git gc --aggressive', 'git remote prune origin'],
    ...onGit('filter-branch filter-repo gc prune', ({ verb, args }) =>
      verb === 'gc' ? /^(?:now|all)$/.test(args.value('--prune') ?? '') : !args.has('--analyze', '--version'),
    ),
  }),
];
