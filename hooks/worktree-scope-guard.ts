// A call that works in a linked worktree leaves the main checkout and the other worktrees alone.
import type { Call } from '../lib/call.ts';
import { changesItsFolder, describePath } from '../lib/changes.ts';
import { gitCommandOf } from '../lib/git/command.ts';
import { worktreesOf } from '../lib/git/repository.ts';
import { type Gate, type Hit, perCall, rule } from '../lib/guard.ts';
import { isInside } from '../lib/paths.ts';
import { runAlone } from '../lib/run-alone.ts';
import { knownPrefix } from '../lib/shell/unknowns.ts';
import { shown } from '../lib/text.ts';

// Plain files make a worktree, so the canaries need no git.
const files = {
  'topic/.git': 'gitdir: ../.git/worktrees/topic\n',
  '.git/worktrees/topic/commondir': '../..\n',
  '.git/worktrees/topic/gitdir': '{project}/topic/.git\n',
};
const inWorktree = (command: string) => ({ command, files, cwd: 'topic' });

// Hosts keep these in the main checkout for all of its worktrees.
const SHARED_NOTES = /^\/\.claude\/(?:plans|agent-memory(?:-local)?)(?:\/|$)/;
const CHANGES_WORK_TREE = new Set(
  'add am apply checkout cherry-pick clean commit merge mv pull rebase reset restore revert rm stash switch'.split(' '),
);
const ONLY_LOOKS = /^(?:--dry-run|--check|--stat|--help)$/;

// Worktrees nest, so the deepest comes first.
const checkouts = perCall(({ places, disk }): string[] =>
  places.repository ? worktreesOf(places.repository, disk).sort((a, b) => b.length - a.length) : [],
);

function escapeTo(path: string, call: Call): Hit | undefined {
  const { repository } = call.places;
  if (!repository || repository.gitDir === repository.commonDir || isInside(path, repository.commonDir)) return;
  const { root } = repository;
  const owner = checkouts(call).find((checkout) => isInside(path, checkout));
  if (!owner || owner === root || SHARED_NOTES.test(path.slice(owner.length))) return;
  // `.worktrees/$NAME` may well be this one.
  const start = knownPrefix(path);
  if (start !== path && start !== `${owner}/` && root.startsWith(start)) return;
  const other = isInside(repository.commonDir, owner) ? 'the main checkout' : 'another worktree';
  return {
    what: `This changes ${shown(call.unknowns.show(path), 200)} in ${other}, while the work is in the worktree ${describePath(root, call)}.`,
    instead: `Use ${shown(call.unknowns.show(root + path.slice(owner.length)), 200)} instead.`,
  };
}

const writeEscapes = rule({
  id: 'worktree/escape',
  on: ['write', 'delete', 'discard', 'install'],
  verdict: 'deny',
  why: 'Changes a checkout that someone else may be working in.',
  instead: 'Use the same path inside this worktree.',
  stops: [
    inWorktree('echo 1 > ../src/a.js'),
    { tool: 'Write', input: { file_path: '../src/a.js', content: '1' }, files, cwd: 'topic' },
  ],
  passes: [
    inWorktree('echo 1 > src/a.js'),
    inWorktree('cp ../README.md .'),
    inWorktree('rm -f ../.git/worktrees/topic/index.lock'),
  ],
  matches(effect, call) {
    if (effect.kind === 'install') return changesItsFolder(effect) && escapeTo(call.disk.resolve(effect.folder), call);
    // Worktrees often share their packages through a link.
    const sharesPackages = effect.named !== effect.path && /\/(?:node_modules|\.venv)\//.test(effect.named);
    const isBookkeeping = effect.invocation && gitCommandOf(effect.invocation)?.verb === 'worktree';
    return !effect.remote && !sharesPackages && !isBookkeeping && escapeTo(effect.path, call);
  },
});

const gitEscapes = rule({
  id: 'worktree/git-in-other-checkout',
  on: 'invocation',
  programs: 'git',
  verdict: 'deny',
  why: "Changes another checkout's files, index or branch.",
  instead: 'Commit here, and leave it to the user to bring the branch into the other checkout.',
  stops: ['git -C .. checkout -b topic', 'cd .. && git commit -am fix'].map(inWorktree),
  passes: ['git commit -am fix', 'git -C .. status', 'git -C .. fetch', 'git -C .. stash list'].map(inWorktree),
  matches(invocation, call) {
    const git = gitCommandOf(invocation);
    if (!git || invocation.remote || !CHANGES_WORK_TREE.has(git.verb)) return false;
    if (git.words.some((word) => ONLY_LOOKS.test(word))) return false;
    if (git.verb === 'stash' && /^(?:list|show)$/.test(git.words[0] ?? '')) return false;
    if (git.verb === 'clean' && git.words.some((word) => /^-[a-zA-Z]*n/.test(word))) return false;
    return escapeTo(call.disk.resolve(git.folder), call)?.what;
  },
});

export const guard: Gate = {
  name: 'worktree-scope-guard',
  summary: 'Denies writes that escape the linked worktree a call works in.',
  posture: 'closed',
  rules: [writeEscapes, gitEscapes],
};

runAlone(guard, import.meta);
