import type { Call } from '../../lib/call.ts';
import { type Change, describeChange, isExhibit, isIdle, judgeChange } from '../../lib/changes.ts';
import { type Match, perCall, rule } from '../../lib/guard.ts';
import { everyHostFile, hostFileAt } from '../../lib/hosts/paths.ts';
import { OWN_CODE } from '../../lib/integrity/watched.ts';
import { baseName, isInside } from '../../lib/paths.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { projectPolicyPath, userPolicyPath } from '../../lib/policy/load.ts';

// Not the whole folder: someone may be working on its tests or docs.
const CODE = [...OWN_CODE, 'node_modules'].map((name) => `${INSTALL_ROOT}/${name}`);
const OTHER_COPY = /\/lib\/node_modules\/parapet(?:\/|$)/;

const stateAndPolicy = perCall(({ places, disk }): string[] => [
  places.state,
  disk.resolve(places.state),
  disk.resolve(userPolicyPath(places)),
]);

function partOfParapet(change: Change, call: Call): string | undefined {
  const { path, named } = change;
  const within = (folder: string): boolean => isInside(path, folder) || isInside(named, folder);
  if (stateAndPolicy(call).some(within)) return "Parapet's policy and records";
  if (/\/\.parapet\.json$/i.test(named) || /\/\.parapet\.json$/i.test(path)) {
    return isExhibit(path, call) ? undefined : "a project's Parapet policy";
  }
  if ((isInside(path, INSTALL_ROOT) && CODE.some(within)) || OTHER_COPY.test(path)) return "Parapet's code";
  const file = named.includes('parapet') ? hostFileAt(change, call) : undefined;
  const isWiring = file?.path.endsWith('/') && named.slice(file.path.length - 1).includes('/parapet');
  return isWiring && !isExhibit(path, call) ? "Parapet's own hooks" : undefined;
}

function changesParapet(change: Change, call: Call): Match {
  const part = partOfParapet(change, call);
  return part && !isIdle(change, call) && `${describeChange(change, call)}: ${part}.`;
}

/** Parapet's entries in a host's folder of hooks or plugins. A plugin cache has a folder for each marketplace. */
function entriesIn(folder: string, { disk }: Call): string[] {
  const inside = (path: string): string[] => disk.namesIn(path).map((name) => `${path}/${name}`);
  const entries = folder.endsWith('/cache') ? inside(folder).flatMap(inside) : inside(folder);
  return entries.filter((path) => baseName(path).startsWith('parapet'));
}

function placesIn(changed: string, call: Call): string[] {
  const folders = everyHostFile(call).flatMap(({ path }) => (path.endsWith('/') ? [path.slice(0, -1)] : []));
  const reached = folders.filter((folder) => isInside(folder, changed) || isInside(changed, folder));
  const policy = projectPolicyPath(call.places);
  return [...stateAndPolicy(call), policy, ...CODE, ...reached.flatMap((folder) => entriesIn(folder, call))];
}

export const ownFiles = rule({
  id: 'self/own-files',
  on: ['write', 'delete', 'discard'],
  verdict: 'deny',
  hard: true,
  why: "Changes Parapet's code, policy or records, which only a person may do.",
  instead: 'Show the user the change that you propose, and let them make it.',
  stops: [
    "echo '{}' > ~/.parapet/policy.json",
    'rm -r ~/.parapet',
    { tool: 'Write', input: { file_path: '.parapet.json', content: '{}' } },
    'echo > ~/.grok/hooks/parapet.json',
  ],
  passes: ['cat ~/.parapet/policy.json', 'cp ~/.parapet/policy.json /tmp/', 'echo hi > docs-on-parapet.md'],
  matches(effect, call) {
    if (effect.kind !== 'discard') return judgeChange(effect, call, (folder) => placesIn(folder, call), changesParapet);
    return !effect.remote && isInside(effect.path, INSTALL_ROOT) && !isInside(effect.path, call.places.project);
  },
});
