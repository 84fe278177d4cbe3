// Puts the author check into a repository's pre-push hook, beside whatever is there, and takes it out again.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { Disk } from '../disk.ts';
import type { Environment } from '../event.ts';
import { makePrivateFolder, statOf, writeAtomically } from '../files.ts';
import { findRepository } from '../git/repository.ts';
import { isInside } from '../paths.ts';
import { INSTALL_ROOT, stateOf } from '../places.ts';
import { shown } from '../text.ts';
import { gitLines } from './git.ts';
import * as stanza from './stanza.ts';

export interface PrePushStatus {
  /** `broken`: it was installed and no longer runs. `manual`: only the user can add it to the hook that is there. */
  state: 'installed' | 'missing' | 'broken' | 'no-repository' | 'manual';
  hook?: string;
  /** What is the case, and the fix if one is needed. */
  detail: string;
}

interface Site {
  /** The script that holds the check. */
  hook: string;
  pointer: string;
  kept: string;
  launcher: string;
  /** The hook is in git's own folder, and so this clone's alone. */
  private: boolean;
  /** Other repositories may use the hook too. */
  global: boolean;
  /** Husky hands the hook to `sh`, so it need not be executable. */
  husky: boolean;
}

const NO_REPOSITORY: PrePushStatus = { state: 'no-repository', detail: 'This folder is not in a git repository.' };

const LAUNCHER = `${INSTALL_ROOT}/git-hooks/pre-push`;

/** Each release of a plugin has a folder of its own, so every repository reaches the launcher through this one link. */
const linkOf = (env: Environment): string => `${stateOf(env)}/pre-push`;

function relink(link: string): void {
  const draft = `${link}.${process.pid}.tmp`;
  makePrivateFolder(dirname(link));
  rmSync(draft, { force: true });
  symlinkSync(LAUNCHER, draft);
  renameSync(draft, link);
}

export function followUpgrade(env: Environment): void {
  const link = linkOf(env);
  if (statOf(link, lstatSync)?.isSymbolicLink() && readlinkSync(link) !== LAUNCHER) relink(link);
}

async function siteOf(cwd: string, env: Environment): Promise<Site | undefined> {
  const disk = new Disk();
  const repository = findRepository(disk.resolve(cwd), disk);
  if (!repository) return undefined;
  const { root, commonDir } = repository;
  const [named = ''] = await gitLines({ cwd: root, env }, ['rev-parse', '--git-path', 'hooks']);
  const folder = disk.resolve(resolve(root, named));
  // Husky writes `_` anew at every install, and runs the script of the same name one folder up.
  const husky = basename(folder) === '_' && existsSync(`${folder}/h`);
  return {
    hook: `${husky ? dirname(folder) : folder}/pre-push`,
    pointer: `${commonDir}/${stanza.POINTER}`,
    kept: `${commonDir}/${stanza.KEPT_FOLDER}/pre-push`,
    launcher: linkOf(env),
    private: folder === `${commonDir}/hooks`,
    global: !isInside(folder, root) && !isInside(folder, commonDir),
    husky,
  };
}

// Read and written as Latin-1, a hook keeps every byte whatever its encoding.
const textOf = (path: string): string | undefined =>
  statOf(path)?.isFile() ? readFileSync(path, 'latin1') : undefined;

const save = (path: string, text: string): void =>
  writeAtomically(path, Buffer.from(text, 'latin1'), statOf(path)?.mode ?? 0o755);

const runs = ({ hook, husky }: Site): boolean => husky || ((statOf(hook)?.mode ?? 0) & 0o100) !== 0;

function statusOf(site: Site): PrePushStatus {
  const { hook } = site;
  const name = shown(hook, 300);
  if (!existsSync(site.pointer)) {
    return { state: 'missing', hook, detail: 'The pre-push check is not installed here. Run `parapet init`.' };
  }
  const broken = (why: string): PrePushStatus => ({ state: 'broken', hook, detail: `${why} Run \`parapet init\`.` });
  if (!stanza.hasStanza(textOf(hook))) return broken(`${name} no longer calls Parapet's pre-push check.`);
  if (!runs(site)) return broken(`${name} is not executable, so git skips the pre-push check.`);
  if (!existsSync(site.launcher)) return broken('The pre-push check names a Parapet that has moved.');
  return { state: 'installed', hook, detail: `${name} checks the authors of pushed commits.` };
}

export async function prePushStatus(cwd: string, env: Environment): Promise<PrePushStatus> {
  const site = await siteOf(cwd, env);
  return site ? statusOf(site) : NO_REPOSITORY;
}

/** False if the hook can neither take more lines nor be moved. */
function addStanza(site: Site): boolean {
  const found = statOf(site.hook, lstatSync);
  const text = textOf(site.hook) ?? '';
  if (stanza.hasStanza(text) && runs(site)) return true;
  if (!found) {
    if (statOf(dirname(site.hook))?.isDirectory() === false) return false;
    mkdirSync(dirname(site.hook), { recursive: true });
    save(site.hook, stanza.withStanza(existsSync(site.kept) ? stanza.CALLS_KEPT_HOOK : stanza.NEW_HOOK));
  } else if (found.isFile() && runs(site) && (site.husky || stanza.isShellScript(text))) {
    save(site.hook, stanza.withStanza(text));
  } else if (found.isFile() && stanza.withoutStanza(text).startsWith(stanza.NEW_HOOK)) {
    writeAtomically(site.hook, Buffer.from(stanza.withStanza(text), 'latin1'), 0o755);
  } else if (site.private && !statOf(site.kept, lstatSync)) {
    mkdirSync(dirname(site.kept), { recursive: true });
    renameSync(site.hook, site.kept);
    save(site.hook, stanza.withStanza(stanza.CALLS_KEPT_HOOK));
  } else return false;
  return true;
}

export async function installPrePush(cwd: string, env: Environment): Promise<PrePushStatus> {
  const site = await siteOf(cwd, env);
  if (!site) return NO_REPOSITORY;
  if (!addStanza(site)) {
    const fix = 'Have your hook run `parapet pre-push` with the same arguments and input.';
    return { state: 'manual', hook: site.hook, detail: `${shown(site.hook, 300)} cannot be extended. ${fix}` };
  }
  relink(site.launcher);
  writeAtomically(site.pointer, stanza.pointerTo(site.launcher), 0o644);
  const status = statusOf(site);
  const shared = ' The file may be shared: the added lines do nothing in a clone without `parapet init`.';
  return site.private ? status : { ...status, detail: status.detail + shared };
}

function removeStanza({ hook, kept }: Site): void {
  const text = statOf(hook, lstatSync)?.isFile() ? (textOf(hook) ?? '') : '';
  const rest = stanza.withoutStanza(text);
  if (rest === stanza.CALLS_KEPT_HOOK && statOf(kept, lstatSync)) {
    renameSync(kept, hook);
    if (readdirSync(dirname(kept)).length === 0) rmdirSync(dirname(kept));
  } else if (rest === stanza.NEW_HOOK || rest === stanza.CALLS_KEPT_HOOK) rmSync(hook);
  else if (rest !== text) save(hook, rest);
}

export async function uninstallPrePush(cwd: string, env: Environment): Promise<PrePushStatus> {
  const site = await siteOf(cwd, env);
  if (!site) return NO_REPOSITORY;
  const { hook, pointer } = site;
  if (!existsSync(pointer)) return { state: 'missing', hook, detail: 'The pre-push check was not installed here.' };
  if (!site.global) removeStanza(site);
  rmSync(pointer);
  const left = site.global ? ` Its lines stay in ${shown(hook, 300)}, which other repositories use.` : '';
  return { state: 'missing', hook, detail: `Removed the pre-push check.${left}` };
}
