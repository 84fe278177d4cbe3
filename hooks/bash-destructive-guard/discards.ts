import type { Call } from '../../lib/call.ts';
import type { Discard } from '../../lib/effects/effect.ts';
import { isWholeTree } from '../../lib/effects/git.ts';
import { gitCommandOf } from '../../lib/git/command.ts';
import { findRepository } from '../../lib/git/repository.ts';
import { type Rule, rule } from '../../lib/guard.ts';
import { lossOf } from '../../lib/loss/loss.ts';
import { displayPath } from '../../lib/paths.ts';
import { isTemporary } from '../../lib/places.ts';
import { quote } from '../../lib/shell/quote.ts';
import { shown } from '../../lib/text.ts';
import { filesIn, recoveryOf } from './preview.ts';

const dirty = (command: string): { command: string; needs: string[] } => ({ command, needs: ['dirty'] });

/** A clone in a temp folder is scratch; a linked worktree there belongs to a real repository. */
export function isScratchClone(path: string, { places, disk }: Call): boolean {
  return isTemporary(path, places) && isTemporary(findRepository(path, disk)?.commonDir ?? path, places);
}

const matters = (effect: Discard, call: Call): boolean =>
  !effect.known || effect.remote !== undefined || !isScratchClone(effect.path, call);

export const DISCARDS: Rule[] = [
  rule({
    id: 'git/discard-tree',
    on: 'discard',
    verdict: 'deny',
    hard: true,
    why: 'Throws away all uncommitted work, which git cannot bring back.',
    instead: 'Put it aside with `git stash -u`.',
    stops: [
      ...['git reset --hard', 'git checkout -- .', 'git restore .', 'git clean -fd', 'git switch -f main'].map(dirty),
      { command: 'git clean -fdx', needs: ['env-file'] },
    ],
    passes: [
      ...['git stash -u', 'git clean -n', 'git restore --staged .', 'git stash -u && git clean -fd'].map(dirty),
      'git checkout .',
      'git clean -fdx',
    ],
    async matches(effect, call) {
      const loss = isWholeTree(effect) && matters(effect, call) ? await lossOf(effect, call) : undefined;
      if (!loss || loss.files.length === 0) return undefined;
      const where =
        effect.path === call.places.cwd
          ? ''
          : ` -C ${shown(quote(displayPath(effect.path, { project: call.places.cwd, home: '/' })), 300)}`;
      const instead = `Put it aside with \`git${where} stash ${effect.loses.includes('ignored') ? '-a' : '-u'}\`, or name just the files to discard.`;
      return { what: `Throws away uncommitted work in ${filesIn(loss, call)}, which git cannot bring back.`, instead };
    },
  }),
  rule({
    id: 'git/discard-files',
    on: 'discard',
    verdict: 'ask',
    why: 'Throws away uncommitted work that could not be listed.',
    instead: 'To keep a way back, use `git stash push -- <files>`.',
    stops: [
      'git checkout -- src/index.js',
      'git restore src',
      'git clean -f src/new.js',
      'cd "$other" && git checkout .',
    ].map(dirty),
    passes: ['git checkout -- README.md', 'git checkout main', 'git checkout -b topic'].map(dirty),
    async matches(effect, call) {
      const loss = matters(effect, call) ? await lossOf(effect, call) : undefined;
      if (!loss?.complete) return loss !== undefined;
      if (loss.files.length === 0 || isWholeTree(effect)) return false;
      return {
        what: `Throws away uncommitted work in ${filesIn(loss, call)}; git could not restore it.`,
        recoverableBy: recoveryOf([], loss, call),
      };
    },
  }),
  rule({
    id: 'git/hard-reset',
    on: 'discard',
    verdict: 'ask',
    why: 'No uncommitted work is at stake, but commits that a hard reset moves the branch away from are left only in the reflog.',
    instead: '`git reset --keep` does the same and refuses to lose edits.',
    stops: ['git reset --hard HEAD~1', dirty('git stash && git reset --hard')],
    passes: ['git reset --keep HEAD~1', 'git reset --soft HEAD~1'],
    async matches(effect, call) {
      if (!effect.invocation || gitCommandOf(effect.invocation)?.verb !== 'reset' || !matters(effect, call))
        return false;
      const loss = await lossOf(effect, call);
      return loss.complete && loss.files.length === 0 && { recoverableBy: recoveryOf([effect.path], loss, call) };
    },
  }),
];
