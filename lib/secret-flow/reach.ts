// The secrets that a read reaches without naming them: through a folder, a search or a wide glob.
import type { Call } from '../call.ts';
import type { Read } from '../effects/effect.ts';
import { baseName } from '../paths.ts';
import { isEnvFileName } from '../secret-places.ts';
import type { Selection } from '../selection.ts';
import { matchesText } from '../shell/globs.ts';
import { secretAt, secretsAtTopOf, secretsUnder } from './files.ts';
import { searchOf } from './filters.ts';
import type { Secret } from './secret.ts';

// A search for names is listed only if it could find one of these, or starts near a secret place.
const TELLING_NAMES = [
  '.env',
  '.env.local',
  '.env.production',
  'prod.env',
  '.dev.vars',
  '.npmrc',
  'id_rsa',
  'a.pem',
  'a.key',
];
const MAX_SECRETS = 50;

const byTheWay = (secrets: Secret[]): Secret[] => secrets.map((secret) => ({ ...secret, incidental: true }));

function inSelection({ root, names, everything, list }: Selection, call: Call): Secret[] {
  const isTelling = names.some((glob) => TELLING_NAMES.some((name) => matchesText(glob, name)));
  const isNearSecrets =
    secretAt({ path: root, named: root }, call) !== undefined || secretsUnder(root, call).length > 0;
  if (!isTelling && !isNearSecrets && !(everything && secretsAtTopOf(root, call).length > 0)) return [];
  const found: Secret[] = [];
  for (const path of list().paths) {
    const secret = secretAt({ path, named: path }, call);
    if (secret && call.disk.kindOf(path) !== 'folder' && found.push(secret) === MAX_SECRETS) break;
  }
  return isTelling ? found : byTheWay(found);
}

/** Whether a recursive read of a folder opens the file at this path below it. */
function opens({ invocation }: Read, below: string, isIgnored: boolean): boolean {
  const parsed = invocation && searchOf(invocation)?.parsed;
  const matches = (glob: string): boolean => below.split('/').some((name) => matchesText(baseName(glob), name));
  const excluded = (invocation?.args ?? []).flatMap((word, at, words) =>
    /^--exclude(?:-dir)?$/.test(words[at - 1] ?? '')
      ? word
      : (/^(?:--exclude(?:-dir)?=|(?:--glob=)?!)(.+)/.exec(word)?.[1] ?? []),
  );
  if (excluded.some(matches)) return false;
  if (!invocation || invocation.program === 'git') return !isIgnored;
  if (!parsed) return true;
  const included = parsed.values('--include', '-g', '--glob').filter((glob) => glob[0] !== '!');
  if (included.length > 0 || parsed.has('-t', '--type')) return included.some(matches);
  if (invocation.program.endsWith('grep')) return true;
  const unrestricted = parsed.options.filter(({ name }) => name === '-u' || name === '--unrestricted').length;
  const seesHidden = unrestricted > (invocation.program === 'ag' ? 0 : 1) || parsed.has('--hidden', '-.');
  return (
    (seesHidden || !below.includes('/.')) &&
    (!isIgnored || unrestricted > 0 || parsed.has('--no-ignore', '--no-ignore-vcs'))
  );
}

export function secretsReachedBy(read: Read, call: Call): Secret[] {
  const { path, selection, recursive, remote, known } = read;
  if (selection) return remote ? [] : inSelection(selection, call);
  const named = secretAt(read, call);
  if (named || !recursive || remote || !known) return named ? [named] : [];
  const reached = (secrets: Secret[], isIgnored: boolean): Secret[] =>
    secrets.filter((secret) => opens(read, secret.path?.slice(path.length) ?? '', isIgnored));
  // Only the top of a folder is looked at for loose files: walking a whole project on each search would be too slow.
  const isSearch = !read.invocation || searchOf(read.invocation) !== undefined;
  const loose =
    isSearch && !opens(read, '/.env', true) ? [] : secretsAtTopOf(path, call, isSearch ? isEnvFileName : undefined);
  return byTheWay([
    ...reached(secretsUnder(path, call), false),
    ...reached(loose, true).map((secret) => ({ ...secret, packed: !isSearch && !secret.sealed })),
  ]);
}
