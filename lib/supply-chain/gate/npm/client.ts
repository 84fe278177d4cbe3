// Has the user's own npm, pnpm or bun write a lockfile for a copy of the project.
import type { Install } from '../../../effects/installs/index.ts';
import { readText } from '../../../files.ts';
import { isLiteral } from '../../../shell/unknowns.ts';
import { shown } from '../../../text.ts';
import { parseLockfile } from '../../lockfiles/index.ts';
import { NotScanned } from '../../not-scanned.ts';
import type { NpmSettings } from '../../npm-config.ts';
import type { Package } from '../../packages.ts';
import { type Job, Refusal, type Resolution, resolutionOf, unknownName } from '../plan.ts';
import { inScratch, ownProgram, type Scratch, type Serve } from '../scratch.ts';
import { RESOLVING_SETTINGS } from './generation.ts';
import { MIRROR, type Project } from './project.ts';
import { type Registry, SERVED_PATH } from './registry.ts';
import { unaliased } from './specs.ts';

interface Recipe {
  lockfiles: readonly string[];
  add: string;
  safely: readonly string[];
  /** The command's options that have a say in the choice of versions. */
  steering: RegExp;
}

const SAVING = '-[DOPE]|--save-(?:dev|optional|peer|prod|exact)|--(?:dev|optional|peer|exact|force|latest)';
const RECIPES: Record<string, Recipe> = {
  npm: {
    lockfiles: ['npm-shrinkwrap.json', 'package-lock.json'],
    add: 'install',
    safely: ['--package-lock-only', '--package-lock', '--ignore-scripts', '--no-audit', '--no-fund'],
    steering: new RegExp(
      `^(?:${SAVING}|-[fw]|--(?:before|enjoy-by|min-release-age(?:-exclude)?|tag|legacy-peer-deps|prefer-dedupe|install-(?:strategy|links)|workspaces?|include-workspace-root))$`,
    ),
  },
  pnpm: {
    lockfiles: ['pnpm-lock.yaml'],
    add: 'add',
    safely: [
      '--lockfile-only',
      '--config.ignore-scripts=true',
      '--config.ignore-pnpmfile=true',
      '--config.frozen-lockfile=false',
    ],
    steering: new RegExp(
      `^(?:${SAVING}|-[wrFL]|--(?:filter|workspace(?:-root)?|recursive|depth|resolution-mode|config\\.minimum-?[rR]elease-?[aA]ge(?:-?[eE]xclude)?))$`,
    ),
  },
  bun: {
    lockfiles: ['bun.lock'],
    add: 'add',
    safely: ['--lockfile-only', '--save-text-lockfile', '--ignore-scripts'],
    steering: new RegExp(`^(?:${SAVING}|-[dF]|--(?:filter|minimum-release-age(?:-excludes)?))$`),
  },
};
// Old releases of npm run some scripts despite --ignore-scripts, so there is no shell to run them with.
const SAFE_SETTINGS = {
  'script-shell': '/nonexistent',
  git: '/nonexistent',
  'allow-git': 'none',
  // npm 12 takes our own server's tarballs for remote ones. No other host can be reached.
  'allow-remote': 'all',
  'logs-max': '0',
  'update-notifier': 'false',
  'fetch-retries': '0',
  'manage-package-manager-versions': 'false',
  'ignore-workspace-root-check': 'true',
};
// The copy has no patches and no pnpmfile. Left in its lockfile, their checksums would make pnpm resolve it all anew.
const PNPM_HOOK_RECORDS = /^(?:patchedDependencies|pnpmfileChecksum):.*\r?\n(?: .*\r?\n)*/gm;
const CANNOT_FIT =
  /^.*(?:No matching version|No versions available|No version matching|unable to resolve dependency tree|[Cc]ould not resolve|NO_MATURE|NO_MATCHING_VERSION).*$/m;

export function steeringOptions({ client, options }: Install): string[] {
  return options.options
    .filter(({ name, value = '' }) => RECIPES[client]?.steering.test(name) && isLiteral(value))
    .flatMap(({ name, value }) =>
      value === undefined ? [name] : name[1] === '-' ? [`${name}=${value}`] : [name, value],
    );
}

async function writeCopy(
  project: Project,
  settings: NpmSettings,
  { client }: Install,
  scratch: Scratch,
): Promise<void> {
  const { root, lockfile } = project;
  const json = (value: unknown): string => JSON.stringify(value).replaceAll(MIRROR, `${scratch.folder}/tree`);
  const steering = RESOLVING_SETTINGS.flatMap((key) => settings[key]?.split('\n').map((value) => [key, value]) ?? []);
  const lines = [...steering, ...Object.entries({ ...SAFE_SETTINGS, registry: scratch.base })];
  const camel = (key = ''): string => key.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  // From version 11 on, pnpm reads its settings from the workspace file alone.
  const typed = lines
    .filter(([key]) => !key?.endsWith('-exclude'))
    .map(([key, value = '']) => [camel(key), /^(?:true|false|\d+)$/.test(value) ? JSON.parse(value) : value]);
  const writeWorkspace = async (): Promise<void> => {
    const minimumReleaseAgeExclude = settings['minimum-release-age-exclude']?.split('\n');
    const workspace = json({
      packages: ['.'],
      ...project.pnpmWorkspace,
      ...Object.fromEntries(typed),
      minimumReleaseAgeExclude,
    });
    // pnpm adds to this file, and cannot if it is written as JSON.
    await scratch.write(`tree${root}/pnpm-workspace.yaml`, (await import('yaml')).stringify(JSON.parse(workspace)));
  };
  const npmrc = lines.map(
    ([key, value]) => `${key}${key?.endsWith('-exclude') ? '[]' : ''}=${JSON.stringify(value?.replaceAll('$', ''))}\n`,
  );
  const bunAge = Number(settings['bun-release-age']) || 0;
  const bunExempt = JSON.stringify(settings['bun-age-exempt']?.split('\n') ?? []);
  await Promise.all([
    ...[...project.manifests].map(([folder, manifest]) => scratch.write(`tree${folder}/package.json`, json(manifest))),
    scratch.write('home/.npmrc', npmrc.join('')),
    scratch.write(
      'home/.bunfig.toml',
      `[install]\nregistry = "${scratch.base}"\nminimumReleaseAge = ${bunAge}\nminimumReleaseAgeExcludes = ${bunExempt}\n`,
    ),
    client === 'pnpm' && writeWorkspace(),
    lockfile && scratch.write(`tree${root}/${lockfile.name}`, lockfile.text.replace(PNPM_HOOK_RECORDS, '')),
  ]);
}

function argumentsFor({ specs }: Project, recipe: Recipe, install: Install, scratch: Scratch): string[] {
  const words = specs
    .map(({ text }) => text.replace(MIRROR, `${scratch.folder}/tree`))
    .filter((word) => !word.startsWith('-'));
  const changes =
    install.into === 'project' && (install.action === 'update' || (install.action === 'remove' && words[0]));
  const verb = changes ? install.action : words.length > 0 ? recipe.add : 'install';
  const isOwn = (word: string): boolean =>
    install.into === 'project' || /^--(?:before|enjoy|tag|legacy|force|.*elease)/.test(word);
  const global = install.client === 'npm' ? [`--globalconfig=${scratch.folder}/none`] : [];
  return [verb, ...words, ...steeringOptions(install).filter(isOwn), ...recipe.safely, ...global];
}

/** A filter or `--recursive` may select nothing in the copy, and the client then succeeds without adding anything. */
function leavesOut(packages: readonly Package[], { specs, manifests }: Project): boolean {
  const names = new Set([...packages, ...manifests.values()].map(({ name }) => name));
  return specs.some(({ origin, name, range }) => origin === 'registry' && !names.has(unaliased(name, range)[0]));
}

/** Nothing if this client cannot do it here: it is absent or another release, fails before it asks the registry, or skips a named package. */
export async function resolveWithClient(
  project: Project,
  settings: NpmSettings,
  registry: Registry,
  job: Job,
): Promise<Resolution | undefined> {
  const { install } = job;
  const recipe = RECIPES[install.client];
  const program = ownProgram(install.client, job);
  if (!recipe || !program || project.generation.handsOver) return undefined;
  if (project.lockfile && !recipe.lockfiles.includes(project.lockfile.name)) return undefined;
  const asked = new Set<string>();
  const serve: Serve = (path, base) => {
    asked.add(SERVED_PATH.exec(path)?.[1] ?? path);
    return registry.serve(path, base);
  };
  return inScratch(job, serve, async (scratch) => {
    await writeCopy(project, settings, install, scratch);
    const { ok, output } = await scratch.run(
      program,
      argumentsFor(project, recipe, install, scratch),
      `tree${project.member}`,
    );
    if (!ok) {
      const missing = [...registry.missing].find(
        (name) => asked.has(name) && decodeURIComponent(output.replace(/%(?!2f|40)/gi, '')).includes(name),
      );
      if (missing) throw unknownName(missing);
      const conflict = CANNOT_FIT.exec(output)?.[0].replace(/^(?:npm error|error:)? *(?:notarget|ERESOLVE)? */, '');
      if (asked.size === 0) return undefined;
      if (conflict)
        throw new Refusal('unresolvable', `${install.client} cannot resolve this install: ${shown(conflict, 200)}`);
      throw new NotScanned(
        `${install.client} failed: ${shown(output.replace(/^.*(?:warn|Progress).*$/gim, '').trim(), 200)}`,
      );
    }
    const path = `${scratch.folder}/tree${project.root}/${project.lockfile?.name ?? recipe.lockfiles.at(-1)}`;
    const text = readText(path);
    const locked = text === undefined ? [] : await parseLockfile(path, text);
    const packages = locked.map((item) =>
      item.resolved?.startsWith(scratch.base) ? { ...item, resolved: undefined } : item,
    );
    if (install.action === 'install' && leavesOut(packages, project)) return undefined;
    return resolutionOf(packages, { live: asked.size > 0 });
  });
}
