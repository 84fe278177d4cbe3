// The files that decide an install, as they will be when it starts. What the same command changes first is refused.
import { basename, dirname } from 'node:path';
import type { Call } from '../../call.ts';
import { describePath, textAfter } from '../../changes.ts';
import type { Effect } from '../../effects/effect.ts';
import type { Install } from '../../effects/installs/index.ts';
import { type Decode, readText, statOf, utf8 } from '../../files.ts';
import { findRepository } from '../../git/repository.ts';
import { gitBytes } from '../../git/run.ts';
import { remembered } from '../../once.ts';
import { isInside } from '../../paths.ts';
import { ancestors, type Invocation } from '../../shell/invocation.ts';
import { isKnown } from '../../shell/unknowns.ts';
import { shown } from '../../text.ts';
import { type Locked, parseLockfile } from '../lockfiles/index.ts';
import { Refusal } from './plan.ts';

const MAX_PARSED = 6;
// Commands that change manifests or registries without naming the file.
const REWRITES_PROJECT = new RegExp(
  [
    'git (?:-[cC] \\S+ )*(?:pull|merge|rebase|cherry-pick|revert|am|apply|reset .*--hard|stash (?:pop|apply))(?: |$)',
    'git (?:-[cC] \\S+ )*(?:checkout|switch) (?!(?:-q )?-[bBcC] \\S+$|-- )',
    'gh pr checkout',
    '(?:npm|pnpm|bun pm) pkg (?:set|delete) .*(?:ependencies|overrides|resolutions|workspaces)',
    '(?:ncu|npm-check-updates)\\S* .*(?:-u|--upgrade)',
    'pip-compile|uv (?:pip compile|export) .*(?:-o|--output-file)',
  ]
    .map((pattern) => `^(?:${pattern})`)
    .join('|'),
);
const SETS_REGISTRY = /^(?:p?npm|yarn|pip[\d.]*|poetry) .*\b(?:set .*(?:registry|index-url|find-links)|source add)/i;
const MAKES_NO_FILES = /^(?:cd|pushd|mkdir|mktemp|echo|rm|set|export|ls|pwd|cat|which|)$/;
const STARTS_PROJECT = /^(?:p?npm|yarn|uv|poetry) (?:init|new)(?: -\S+)*$|^(?:uv init|poetry new) /;

const lineOf = ({ program, args }: Invocation): string => [program, ...args.slice(0, 50)].join(' ').slice(0, 2000);

const parsed: { name: string; text: string; entries: Promise<Locked[]> }[] = [];

/** A lockfile is mostly the same as committed, and the same as at the last install. */
export function lockedIn(path: string, text: string): Promise<Locked[]> {
  const name = basename(path);
  const known = parsed.find((lockfile) => lockfile.name === name && lockfile.text === text);
  if (known) return known.entries;
  const entries = parseLockfile(path, text);
  parsed.unshift({ name, text, entries });
  parsed.splice(MAX_PARSED);
  return entries;
}

export class Inputs {
  /** Every file that was asked for, with its text. */
  readonly seen = new Map<string, string | undefined>();
  readonly before: readonly Invocation[];
  private readonly effects: readonly Effect[];
  private readonly blobs = new Map<string, Promise<Buffer>>();

  constructor(
    private readonly install: Install,
    private readonly call: Call,
  ) {
    const around = ancestors(install.invocation);
    const earlier = call.invocations.slice(0, Math.max(0, call.invocations.indexOf(install.invocation)));
    this.before = earlier.filter((invocation) => !around.includes(invocation) && !invocation.remote);
    this.effects = install.earlier();
    this.refuseAfter(SETS_REGISTRY, 'the registry');
  }

  /** The same, once a file has this text. */
  after(path: string, text: string): Inputs {
    const inputs = new Inputs(this.install, this.call);
    for (const [other, known] of this.seen) inputs.seen.set(other, known);
    inputs.seen.set(path, text);
    return inputs;
  }

  shown(path: string): string {
    return describePath(path, this.call);
  }

  /** Nothing if the file is missing, or deleted first. */
  text(named: string, decode: Decode = utf8): string | undefined {
    return remembered(this.seen, named, () => {
      const path = this.call.disk.resolve(named);
      const last = this.effects.findLast((effect) => touches(effect, path));
      if (last?.kind === 'delete') return undefined;
      // Setting a version and building is one everyday step, and a build reads little of the file.
      if (this.install.action === 'build') {
        if (last?.kind === 'discard') return readText(path, { decode });
        const edited = last?.kind === 'write' && last.path === path ? textAfter(last, this.call) : undefined;
        if (edited !== undefined) return edited;
      }
      if (last && (last.kind === 'write' ? last.path === path || this.isProjectFile(path) : this.isProjectFile(path))) {
        throw new Refusal('split', `This command changes ${this.shown(named)} before it installs from it.`);
      }
      return readText(path, { decode });
    });
  }

  exists(path: string): boolean {
    const isDeleted = this.effects.some((effect) => effect.kind === 'delete' && touches(effect, path));
    return !isDeleted && this.call.disk.kindOf(path) !== undefined;
  }

  /** An archive is there, and no earlier step writes it or makes packages. */
  isFinal(path: string): boolean {
    const makesPackages = (effect: Effect): boolean =>
      effect.kind === 'install' &&
      effect.into === 'temporary' &&
      (effect.action === 'build' || effect.client === 'pip');
    const real = this.call.disk.resolve(path);
    return statOf(real)?.isFile() === true && !this.effects.some((step) => touches(step, real) || makesPackages(step));
  }

  /** The file's text in the last commit. */
  async committed(path: string, decode: Decode = utf8): Promise<string | undefined> {
    const repository = findRepository(dirname(path), this.call.disk);
    if (!repository) return undefined;
    const object = `HEAD:${path.slice(repository.root.length + 1)}`;
    const read = (): Promise<Buffer> => gitBytes(repository.root, ['cat-file', 'blob', object], this.call.event.env);
    return remembered(this.blobs, path, read).then(decode, () => undefined);
  }

  async committedLock(path: string): Promise<Locked[]> {
    const text = await this.committed(path);
    return text === undefined ? [] : lockedIn(path, text).catch(() => []);
  }

  /** The folder whose project the install works on, or nothing if the command starts an empty one. */
  projectFolder(manifest: string): string | undefined {
    const { install, call } = this;
    if (!isKnown(install.folder)) {
      throw new Refusal('split', 'The folder of this install is known only once the command runs.');
    }
    const folder = call.disk.resolve(install.folder);
    this.refuseAfter(REWRITES_PROJECT, 'the manifest', folder);
    if (this.text(`${folder}/${manifest}`) !== undefined) return folder;
    const isNew = !this.exists(folder);
    const isStarted = (invocation: Invocation): boolean =>
      STARTS_PROJECT.test(lineOf(invocation)) && (isNew || call.disk.resolve(invocation.cwd) === folder);
    if (this.before.some(isStarted)) return undefined;
    const isEmpty = isNew || call.disk.namesIn(folder).every((name) => name.startsWith('.'));
    const checked = this.effects.flatMap((effect) =>
      effect.kind === 'install' && effect.into !== 'temporary' ? [effect.invocation] : [],
    );
    const mayFill = (step: Invocation): boolean =>
      !MAKES_NO_FILES.test(step.program) && !checked.some((other) => other.site.text === step.site.text);
    if (isEmpty && this.before.some(mayFill)) {
      throw new Refusal(
        'split',
        `This command makes ${this.shown(`${folder}/${manifest}`)} before it installs from it.`,
      );
    }
    return folder;
  }

  /** For a file that the command names, and that an earlier step may supply. */
  required(path: string, decode: Decode = utf8): string | undefined {
    this.refuseAfter(REWRITES_PROJECT, this.shown(path), path);
    const text = isKnown(path) && !path.startsWith('/dev/') ? this.text(path, decode) : undefined;
    if (text === undefined && (this.before.some(({ program }) => program !== 'cd') || !isKnown(path))) {
      throw new Refusal('split', `${this.shown(path)} cannot be read until this command runs.`);
    }
    return text;
  }

  private refuseAfter(pattern: RegExp, subject: string, path?: string): void {
    const reaches = ({ cwd, args }: Invocation): boolean =>
      !path || args.includes('-C') || isInside(path, findRepository(cwd, this.call.disk)?.root ?? cwd);
    const step = this.before.find((invocation) => pattern.test(lineOf(invocation)) && reaches(invocation));
    if (!step) return;
    throw new Refusal('split', `\`${shown(step.site.text, 60)}\` may change ${subject} before the install reads it.`);
  }

  /** A copy or an unpacked archive above the project's own folder says nothing about files further up. */
  private isProjectFile(path: string): boolean {
    return this.call.disk.kindOf(path) !== undefined || dirname(path) === this.install.folder;
  }
}

function touches(effect: Effect, path: string): boolean {
  if (effect.kind === 'discard') {
    const covers = (spec: string): boolean => spec === '.' || isInside(path, `${effect.path}/${spec}`);
    const changesTracked = effect.loses.includes('unstaged') && isInside(path, effect.path);
    return changesTracked && (effect.pathspecs.length === 0 || effect.pathspecs.some(covers));
  }
  if ((effect.kind !== 'write' && effect.kind !== 'delete') || effect.selection || effect.remote) return false;
  if (effect.kind === 'write' && (effect.change === 'attributes' || effect.change === 'create')) return false;
  return effect.path === path || (effect.recursive && isInside(path, effect.path));
}
