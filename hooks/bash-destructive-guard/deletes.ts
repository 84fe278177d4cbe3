import type { Call } from '../../lib/call.ts';
import { type Hit, type Match, type Maybe, type Rule, rule } from '../../lib/guard.ts';
import { type Loss, lossUnder } from '../../lib/loss/loss.ts';
import { isInside } from '../../lib/paths.ts';
import { search } from '../../lib/selection.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { aboutDeletes, type Doomed, isLocal, SYSTEM_FOLDER } from './doomed.ts';
import { filesIn, namesOf, recoveryOf } from './preview.ts';

const MOST_PREVIEWED_IN_A_DENY = 10_000;

const isForcedTree = ({ effect }: Doomed): boolean => effect.recursive && effect.force;
const listed = (doomed: readonly Doomed[], call: Call): string =>
  namesOf(
    doomed.map(({ path }) => call.unknowns.show(path)),
    call,
  );

const isWorktree = ({ path }: Doomed, { disk }: Call): boolean => disk.kindOf(`${path}/.git`) === 'file';

/** The next step that fits these very files: `git rm` is no help with one that git does not have. */
function adviceFor(doomed: readonly Doomed[], { files, unrestorable }: Loss, call: Call): string {
  if (doomed.some((each) => isWorktree(each, call)))
    return 'Use `git worktree remove`, which refuses to lose uncommitted work.';
  if (files.length > 0 && unrestorable.length === 0)
    return `Use \`git rm${doomed.some(({ effect }) => effect.recursive) ? ' -r' : ''}\`, which needs no approval.`;
  const step = doomed.some(isForcedTree)
    ? 'If it should go, use `rm -r` without `-f`, which lets a person decide.'
    : 'To keep a way back, rename it with `mv` instead.';
  return `${step} If it is git-ignored output, the user can list it under \`throwaway\` in the policy.`;
}

async function preview(doomed: readonly Doomed[], call: Call): Promise<Hit> {
  const paths = doomed.map(({ path }) => path);
  const loss = await lossUnder(paths, call);
  const isListed = paths.every(isLiteral) && doomed.every(({ effect }) => effect.selection?.list().complete !== false);
  const lost = loss.unrestorable.length;
  const all = loss.files.length === 1 ? 'it' : 'them';
  const fate = lost === 0 ? `restore ${all}` : `not restore ${lost < loss.files.length ? `${lost} of them` : all}`;
  return {
    what:
      loss.files.length === 0
        ? `Deletes ${listed(doomed, call)}, where there is no file now, though there may be when this runs.`
        : `Deletes ${filesIn(loss, call)}; git could ${fate}.`,
    instead: adviceFor(doomed, loss, call),
    recoverableBy: isListed ? recoveryOf(paths, loss, call) : undefined,
  };
}

/** What a tree holds cannot lift a hard deny, so a huge one is neither counted to its end nor put to git. */
function previewOfDeny(doomed: readonly Doomed[], call: Call): Maybe<Match> {
  const counted = new Set<string>();
  const isHuge = doomed.some(({ path }) => {
    const { paths, complete } = search(
      path,
      call.disk,
      () => ({ take: true, descend: true }),
      MOST_PREVIEWED_IN_A_DENY,
    );
    for (const found of paths) counted.add(found);
    return !complete || counted.size > MOST_PREVIEWED_IN_A_DENY;
  });
  return isHuge && !doomed.some((each) => isWorktree(each, call))
    ? `Deletes more than ${MOST_PREVIEWED_IN_A_DENY} files and folders (${listed(doomed, call)}).`
    : preview(doomed, call);
}

export const DELETES: Rule[] = [
  rule({
    id: 'delete/vital',
    on: 'call',
    verdict: 'deny',
    hard: true,
    why: 'Deletes the root, the home folder, the project or its history.',
    instead: 'Name just the files that should go.',
    stops: [
      'rm -rf ~',
      'rm -r .git',
      'rm -rf /tmp/*',
      'find . -delete',
      'mv .git /tmp/old && rm -r /tmp/old',
      'ssh web rm -rf /',
    ],
    passes: ['rm -rf /tmp/scratch', 'echo "rm -rf ~"', 'rm -f .git/index.lock', 'rm -rf /tmp/clone/.git'],
    matches: aboutDeletes(
      ({ vital }) => vital !== undefined,
      ([first]) => `Would delete ${first?.vital}.`,
    ),
  }),
  rule({
    id: 'delete/recursive-force',
    on: 'call',
    verdict: 'deny',
    hard: true,
    why: 'Deletes a whole tree that is neither temporary nor throwaway, with no questions asked.',
    instead:
      'If it should go, use `rm -r` without `-f`, which shows a person what is in it, or `git rm -r` for tracked files.',
    stops: ['rm -rf build/', 'rm -rf dist/../src', 'cd missing; rm -rf src', 'rm -rf ~/Documents'],
    passes: [
      'rm -rf dist node_modules',
      'd=$(mktemp -d); rm -rf "$d"',
      'find . -name __pycache__ -exec rm -rf {} +',
      'cd dist && rm -rf *',
    ],
    matches: aboutDeletes((doomed) => isLocal(doomed) && isForcedTree(doomed), previewOfDeny),
  }),
  rule({
    id: 'delete/unknown-tree',
    on: 'call',
    verdict: 'deny',
    why: 'Deletes a tree whose path cannot be told. An empty or unexpected value would take far more than is meant.',
    instead: 'Print the path first, then write it out in the command.',
    stops: ['rm -rf "$BUILD_DIR"/*', 'rm -rf $(cat list.txt)'],
    passes: ['OUT=/tmp/run; rm -rf "$OUT"/*', 'rm -rf /tmp/run-$$'],
    matches: aboutDeletes(
      (doomed) => !doomed.effect.known && isForcedTree(doomed),
      (doomed, call) =>
        `Force-deletes ${listed(doomed, call)}, whose value cannot be told; if it is empty or unexpected, far more goes than is meant.`,
    ),
  }),
  rule({
    id: 'delete/files',
    on: 'call',
    verdict: 'ask',
    why: 'Deletes files that are neither temporary nor throwaway.',
    instead: 'For tracked files with no edits, `git rm` needs no approval.',
    stops: ['rm src/index.js', 'unlink README.md', 'find src -name "*.js" -delete', 'rm -r build'],
    passes: [
      'rm ./dist/bundle.js',
      'git rm src/index.js',
      'echo 1 > probe.js; node probe.js; rm probe.js',
      'find . -name "*.pyc" -delete',
    ],
    matches: aboutDeletes((doomed) => isLocal(doomed) && !isForcedTree(doomed), preview),
  }),
  rule({
    id: 'delete/unseen',
    on: 'call',
    verdict: 'ask',
    why: 'Deletes files that cannot be looked at from here.',
    instead: 'List them first, then name them in the command.',
    stops: ['rm "$f"', 'git ls-files -o | xargs rm', 'ssh web rm -rf /srv/uploads'],
    passes: ['ssh web rm -rf /tmp/release', 'docker exec app rm -rf node_modules', 'docker run alpine rm -r /srv/a'],
    matches: aboutDeletes(
      (doomed) => !doomed.vital && !isLocal(doomed) && (doomed.effect.known || !isForcedTree(doomed)),
      (doomed, call) => {
        const remote = doomed[0]?.effect.remote;
        return `Deletes ${listed(doomed, call)}${remote ? ` on ${shown(remote)}` : ''}, and what that holds cannot be told from here.`;
      },
    ),
  }),
  rule({
    id: 'delete/move-vital',
    on: 'delete',
    verdict: 'ask',
    why: 'Moves away the home folder, the project, its history or a system folder.',
    instead: 'Copy it instead.',
    stops: ['mv .git .git.old', 'mv ~ /tmp/home'],
    passes: ['mv src lib', 'mv .gitignore .gitignore.old'],
    matches: ({ movedTo, path, selection }, { places }) =>
      movedTo !== undefined &&
      !selection &&
      (SYSTEM_FOLDER.test(path) || isInside(places.home, path) || isInside(`${places.project}/.git`, path)),
  }),
];
