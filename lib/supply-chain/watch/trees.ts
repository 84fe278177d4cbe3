// Finds dependency trees: the folders that hold a lockfile or a manifest.
import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../attempt.ts';
import { statOf } from '../../files.ts';
import { isInside, upwardsFrom } from '../../paths.ts';

const NPM_INSTALLED = 'node_modules/.package-lock.json';

/** A lockfile always makes a tree. A manifest makes one unless it is a member of a tree above it. */
const KINDS = {
  npm: {
    lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'],
    manifests: [],
  },
  Python: {
    lockfiles: ['uv.lock', 'poetry.lock', 'pdm.lock', 'pylock.toml', 'Pipfile.lock'],
    manifests: ['requirements.txt', 'pyproject.toml', 'Pipfile', 'setup.py'],
  },
  Cargo: { lockfiles: ['Cargo.lock'], manifests: ['Cargo.toml'] },
  Go: { lockfiles: ['go.mod'], manifests: [] },
  Ruby: { lockfiles: ['Gemfile.lock'], manifests: ['Gemfile'] },
  Composer: { lockfiles: ['composer.lock'], manifests: ['composer.json'] },
  Maven: { lockfiles: ['gradle.lockfile'], manifests: ['pom.xml', 'build.gradle', 'build.gradle.kts'] },
} satisfies Record<string, { lockfiles: string[]; manifests: string[] }>;

export type TreeKind = keyof typeof KINDS;
export const TREE_KINDS = Object.keys(KINDS) as TreeKind[];

export interface Tree {
  folder: string;
  kind: TreeKind;
  /** Relative to the folder. */
  lockfiles: string[];
  manifests: string[];
}

/** Other people's code, build output, and lockfiles that only a test reads. Hidden folders are skipped too. */
const SKIPPED =
  /^(?:\.|(?:node_modules|bower_components|vendor|third_party|venv|site-packages|__pycache__|target|dist|build|(?:__)?fixtures(?:__)?|testdata|Library)$)/;
const MAX_DEPTH = 6;

export const FOLDERS_AT_START = 1000;
export const FOLDERS_IN_FULL = 100_000;

export const keyOfTree = ({ kind, folder }: Pick<Tree, 'kind' | 'folder'>): string => `${kind} ${folder}`;

const entriesIn = (folder: string): Dirent[] => attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];

/** The trees of this very folder. */
export function treesIn(folder: string, entries = entriesIn(folder)): Tree[] {
  const names = new Set(entries.map(({ name }) => name));
  return TREE_KINDS.flatMap((kind) => {
    const lockfiles = KINDS[kind].lockfiles.filter((name) => names.has(name));
    const manifests = KINDS[kind].manifests.filter((name) => names.has(name));
    if (kind === 'Python') lockfiles.push(...[...names].filter((name) => /^pylock\.[^.]+\.toml$/.test(name)));
    // Malware is not gone until it has left node_modules too.
    if (kind === 'npm' && names.has('node_modules') && statOf(join(folder, NPM_INSTALLED))) {
      lockfiles.push(NPM_INSTALLED);
    }
    return lockfiles.length + manifests.length > 0 ? [{ folder, kind, lockfiles, manifests }] : [];
  });
}

/** Breadth first, so that the folders past `most` are the deepest. Links to folders are not followed. */
export function findTrees(root: string, most: number): Tree[] {
  const trees = new Map<string, Tree>();
  const isMember = ({ kind, folder, lockfiles }: Tree): boolean =>
    lockfiles.length === 0 && upwardsFrom(folder).some((above) => trees.has(keyOfTree({ kind, folder: above })));
  const queue = [{ folder: root, depth: 0 }];
  for (const { folder, depth } of queue) {
    const entries = entriesIn(folder);
    for (const tree of treesIn(folder, entries)) if (!isMember(tree)) trees.set(keyOfTree(tree), tree);
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      if (queue.length >= most) break;
      if (!entry.isDirectory() || SKIPPED.test(entry.name)) continue;
      queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
    }
  }
  return [...trees.values()];
}

/** A session started in the home folder, or above it, does not make everything there its project. */
export const treesOfProject = (project: string, home: string, most: number): Tree[] =>
  findTrees(project, isInside(home, project) ? 1 : most);

/** The tree as it is on the disk now, if it is still there. */
export const treeAt = ({ kind, folder }: Pick<Tree, 'kind' | 'folder'>): Tree | undefined =>
  treesIn(folder).find((tree) => tree.kind === kind);

export const mainFileOf = ({ folder, lockfiles, manifests }: Tree): string =>
  join(folder, lockfiles[0] ?? manifests[0] ?? '');

/** Changes whenever one of the tree's files does. */
export function stampOf({ folder, lockfiles, manifests }: Tree): string {
  const stats = [...lockfiles, ...manifests].map((name) => statOf(join(folder, name)));
  return stats.map((stat) => `${stat?.size}@${stat?.mtimeMs}`).join();
}
