// Output that a build or an install makes again.
import type { Call } from '../call.ts';
import { findRepository } from '../git/repository.ts';
import { GitError, gitOnce } from '../git/run.ts';
import type { Maybe } from '../guard.ts';
import { remembered } from '../once.ts';
import { matchesPath } from '../path-patterns.ts';
import { baseName, isInside, upwardsFrom } from '../paths.ts';

// `build` and `out` are not here: many repositories keep sources in them.
const LISTED =
  /^(?:dist|coverage|target|htmlcov|storybook-static|playwright-report|test-results|bower_components|DerivedData|Pods|_build|obj|\.(?:next|nuxt|output|turbo|cache|parcel-cache|svelte-kit|astro|angular|docusaurus|expo|vite|swc|gradle|build|dart_tool|nyc_output|coverage|tox|nox|eggs|hypothesis|eslintcache|stylelintcache|nx|ipynb_checkpoints|coverage\..+)|coverage\.xml|.*\.(?:egg-info|tsbuildinfo|o|class))$/;
/** Nobody keeps work under these names, so they need only be untracked. */
const UNMISTAKABLE = /^(?:node_modules|\*?__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|.*\.py[co])$/;
const MAX_CACHES = 2000;
const MARKERS = ['CACHEDIR.TAG', 'CMakeCache.txt', 'pyvenv.cfg'];
const SETUPTOOLS_MARKER = /^bdist\.\w+-/;

export const hasThrowawayName = (path: string): boolean =>
  path.split('/').some((name) => LISTED.test(name) || UNMISTAKABLE.test(name));

const isMarked = (folder: string, disk: Call['disk']): boolean =>
  disk.kindOf(folder) === 'folder' &&
  (MARKERS.some((marker) => disk.kindOf(`${folder}/${marker}`)) ||
    (folder.endsWith('/build') && disk.namesIn(folder).some((name) => SETUPTOOLS_MARKER.test(name))));

/** Whether the path, or a folder between it and `top`, is listed or marked. Says nothing of git. */
export function looksThrowaway(path: string, top: string, { disk, policy, places }: Call): boolean {
  if (path === top || disk.kindOf(`${path}/.git`)) return false;
  const steps = upwardsFrom(path).filter((step) => step.length > top.length);
  return (
    hasThrowawayName(path.slice(top.length)) ||
    matchesPath(policy.throwaway, path, { ...places, project: top }) ||
    steps.some((step) => isMarked(step, disk))
  );
}

async function confirmedByGit(root: string, paths: readonly string[], call: Call): Promise<string[]> {
  // A slash makes git read a missing path as a folder. It does not list a path that holds anything tracked.
  const asked = paths.map((path) => `.${path.slice(root.length)}${call.disk.kindOf(path) ? '' : '/'}`);
  const listing = await gitOnce(call, root, ['check-ignore', '-z', '--stdin'], asked.join('\0')).catch((error) => {
    if (error instanceof GitError && error.exitCode === 1) return '';
    throw error;
  });
  const ignored = new Set(listing.split('\0'));
  const caches = paths
    .filter((path, index) => !ignored.has(asked[index] ?? '') && UNMISTAKABLE.test(baseName(path)))
    .slice(0, MAX_CACHES);
  const tracked =
    caches.length === 0
      ? []
      : (await gitOnce(call, root, ['ls-files', '-z', '--', ...caches.map((path) => `:(literal)${path}`)])).split('\0');
  const untracked = caches.filter((path) => !tracked.some((name) => isInside(`${root}/${name}`, path)));
  return [...paths.filter((_, index) => ignored.has(asked[index] ?? '')), ...untracked];
}

/** Those of these resolved paths that can be deleted with no loss. */
export function throwawayAmong(paths: readonly string[], call: Call): Maybe<Set<string>> {
  const { disk, places } = call;
  const found = new Set<string>();
  const candidates = new Map<string, string[]>();
  for (const path of paths) {
    const root = findRepository(path, disk)?.root;
    if (isInside(places.project, path) || isInside(places.home, path)) continue;
    if (root === undefined) {
      // With no git to vouch for it, a listed name counts only inside the project.
      const isOwn = isInside(path, places.project) && !isInside(places.home, places.project);
      const isPlain = isInside(path, places.home) && (UNMISTAKABLE.test(baseName(path)) || isMarked(path, disk));
      if (isOwn ? looksThrowaway(path, places.project, call) : isPlain) found.add(path);
    } else if (looksThrowaway(path, root, call) && !path.includes('/.git/')) {
      remembered(candidates, root, () => []).push(path);
    }
  }
  if (candidates.size === 0) return found;
  const answers = [...candidates].map(([root, group]) => confirmedByGit(root, group, call).catch(() => []));
  return Promise.all(answers).then((confirmed) => new Set([...found, ...confirmed.flat()]));
}

export function isThrowaway(path: string, call: Call): Maybe<boolean> {
  const found = throwawayAmong([path], call);
  return found instanceof Promise ? found.then(({ size }) => size > 0) : found.size > 0;
}
