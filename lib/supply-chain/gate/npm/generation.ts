// What differs between releases of npm and pnpm, and which release an install will meet.
import { attempt } from '../../../attempt.ts';
import { type Table, textAt } from '../../../fields.ts';
import type { Heeded } from '../../client-settings.ts';
import { parseDocument } from '../../documents.ts';
import type { Job } from '../plan.ts';
import { askDefault } from '../scratch.ts';

/** They steer the choice of versions, and can neither run code nor reach a server. */
export const RESOLVING_SETTINGS = `before min-release-age min-release-age-exclude minimum-release-age tag package-lock
  minimum-release-age-exclude legacy-peer-deps force prefer-dedupe install-strategy install-links resolution-mode auto-install-peers
  link-workspace-packages prefer-workspace-packages dedupe-peer-dependents`.split(/\s+/);

/** From 11 on, pnpm is steered by its own files and variables, and no longer by npm's or by `package.json`. */
type PnpmRules = 'npm' | 'own';

export interface Generation {
  /** Absent for another client, or a pnpm whose release cannot be learnt. */
  pnpm?: PnpmRules | undefined;
  /** The program on PATH would hand over to a release with other rules, which it cannot fetch in the copy. */
  handsOver?: boolean;
  /** As npm does from 12 on. */
  ignoresShrinkwrap?: boolean;
}

const ownMajor = (job: Job): Promise<string | undefined> =>
  askDefault(job.install.client, ['--version'], /^(\d+)\.\d+\.\d+/m, job);

const rulesOf = (major: string | undefined): PnpmRules | undefined =>
  major === undefined ? undefined : Number(major) >= 11 ? 'own' : 'npm';

export async function generationAt(root: string | undefined, job: Job): Promise<Generation> {
  const textOf = (name: string): string | undefined => root && job.inputs.text(`${root}/${name}`);
  if (job.install.client === 'npm' && job.install.into === 'project' && textOf('npm-shrinkwrap.json'))
    return { ignoresShrinkwrap: Number(await ownMajor(job)) >= 12 };
  if (job.install.client !== 'pnpm') return {};
  // A manifest that is broken or about to change is reported where the project is loaded, if it is needed.
  const manifest = await parseDocument(
    'package.json',
    attempt(() => textOf('package.json')),
  ).catch((): Table => ({}));
  const own = rulesOf(await ownMajor(job));
  const pnpm = rulesOf(/^pnpm@(\d+)/.exec(textAt(manifest, 'packageManager') ?? '')?.[1]) ?? own;
  return { pnpm, handsOver: pnpm !== own };
}

/** Drops the resolving settings that this pnpm would not read, since a floor that it ignores holds nothing back. */
export const heededBy =
  ({ pnpm }: Generation, { install }: Job): Heeded =>
  (source, settings) => {
    const rules: PnpmRules = /(?:^client|config\.yaml)$/.test(source) ? 'own' : 'npm';
    if (install.client !== 'pnpm' || source.endsWith('pnpm-workspace.yaml') || rules === pnpm) return settings;
    return Object.fromEntries(Object.entries(settings).filter(([key]) => !RESOLVING_SETTINGS.includes(key)));
  };
