// The packages of a tree, and which of them a public feed may be asked about.
import { join } from 'node:path';
import { minimatch } from 'minimatch';
import type { Flagged } from '../../../security/audit-diff.ts';
import type { Context } from '../../call.ts';
import type { Environment } from '../../event.ts';
import { readText } from '../../files.ts';
import { privateScopesAt } from '../client-settings.ts';
import { decodeRequirements, pinOf, readRequirementsFile } from '../gate/python/requirements.ts';
import { isLockfile, type Locked, parseLockfile } from '../lockfiles/index.ts';
import { NotScanned } from '../not-scanned.ts';
import type { NpmConfig } from '../npm-config.ts';
import { distinct, isPrivate, keyOf, type Package, type Scan } from '../packages.ts';
import type { Tree } from './trees.ts';

const MAKE_LOCKFILE: Partial<Record<Tree['kind'], string>> = {
  Python: '`uv lock` or `pip lock`',
  Cargo: '`cargo generate-lockfile`',
};

export interface Contents {
  askable: Package[];
  /** How many are private, or come from git or a URL. */
  unasked: number;
  /** Set when one lockfile could not be read. The others still count. */
  failure?: string | undefined;
}

/** What `pip freeze` and `pip-compile` write is as good as a lockfile. A file with any range in it is not. */
function pinsOf({ folder, lockfiles, manifests }: Tree): Locked[] | undefined {
  if (lockfiles.length > 0 || !manifests.includes('requirements.txt')) return undefined;
  const text = readText(join(folder, 'requirements.txt'), { decode: decodeRequirements });
  const { requirements, options } = readRequirementsFile(text ?? '', {});
  const pins = requirements.map(
    (item): Locked => ({ ecosystem: 'PyPI', name: item.name, version: pinOf(item) ?? '', source: item.origin }),
  );
  const fromIndex = pins.filter(({ source }) => source === 'registry');
  const isComplete =
    fromIndex.length > 0 && fromIndex.every(({ version }) => version) && !options.has('--requirement', '-r');
  return isComplete ? pins : undefined;
}

/** Why the tree cannot be scanned at all, if it cannot. */
export function obstacleOf(tree: Tree): string | undefined {
  const { kind, lockfiles } = tree;
  if (lockfiles.some(isLockfile) || pinsOf(tree)) return undefined;
  if (kind === 'npm') return 'bun.lockb is binary; `bun install --save-text-lockfile` replaces it';
  return MAKE_LOCKFILE[kind] ? `it has no lockfile; ${MAKE_LOCKFILE[kind]} makes one` : `${kind} is not supported`;
}

async function lockedIn(path: string): Promise<Locked[]> {
  const content = readText(path);
  if (content === undefined) throw new NotScanned(`${path} is not a readable file`);
  return parseLockfile(path, content);
}

function privateGoModules({ GOPRIVATE, GOENV, XDG_CONFIG_HOME }: Environment, home: string): string[] {
  const settings =
    process.platform === 'darwin' ? `${home}/Library/Application Support` : XDG_CONFIG_HOME || `${home}/.config`;
  const written = /^GOPRIVATE=(.*)/m.exec(readText(GOENV || `${settings}/go/env`) ?? '')?.[1];
  const patterns = (GOPRIVATE || written || '').split(',').map((pattern) => pattern.trim().replace(/\/$/, ''));
  return patterns.flatMap((pattern) => (pattern ? [pattern, `${pattern}/**`] : []));
}

export async function contentsOf(tree: Tree, context: Context, env: Environment, npm: NpmConfig): Promise<Contents> {
  const { policy, places } = context;
  const read = await Promise.allSettled(
    tree.lockfiles.filter(isLockfile).map((name) => lockedIn(join(tree.folder, name))),
  );
  const locked = pinsOf(tree) ?? read.flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value : []));
  const scopes = tree.kind === 'npm' ? await privateScopesAt(tree.folder, npm, env) : [];
  const goModules = tree.kind === 'Go' ? privateGoModules(env, places.home) : [];
  const isAskable = (item: Locked): boolean =>
    (item.source === 'registry' || item.source === 'bundled') &&
    !isPrivate(item, policy.supplyChain.privateNames, scopes) &&
    !goModules.some((pattern) => minimatch(item.name, pattern)) &&
    // Cargo records the public registry even behind a mirror, so any other is a private one.
    (item.ecosystem !== 'crates.io' || Boolean(item.resolved?.includes(item.ecosystem)));
  const askable = distinct(locked.filter(isAskable));
  return {
    askable: askable.map(({ ecosystem, name, version }) => ({ ecosystem, name, version })),
    unasked: distinct(locked.filter((item) => item.source !== 'local' && !isAskable(item))).length,
    failure: obstacleOf(tree) ?? read.find((outcome) => outcome.status === 'rejected')?.reason.message,
  };
}

export const flaggedBy = ({ found }: Scan, packages: readonly Package[]): Flagged[] =>
  packages.flatMap((item) => (found.get(keyOf(item)) ?? []).map((id) => ({ ...item, id })));
