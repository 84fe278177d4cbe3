// Has the user's own uv or pip choose versions, from a generated list of plain requirements.
import { listAt, textAt } from '../../../fields.ts';
import { readText } from '../../../files.ts';
import { shown } from '../../../text.ts';
import { NotScanned } from '../../not-scanned.ts';
import { normalName, type Package, specOf } from '../../packages.ts';
import { type Job, unknownName } from '../plan.ts';
import { inScratch, ownProgram, type Scratch, type Serve } from '../scratch.ts';
import type { Index } from './package-index.ts';
import type { Declared } from './pyproject.ts';
import { lineOf, type Requirement } from './requirements.ts';

export interface Problem {
  requirements: readonly Declared[];
  constraints: readonly Requirement[];
  overrides: readonly Requirement[];
  /** Locked or installed, and kept wherever they fit. */
  preferred: readonly Package[];
  /** `3.12` */
  python: string | undefined;
  /** For every platform, as for a lockfile. */
  universal: boolean;
  noDependencies: boolean;
  prereleases: boolean;
  /** uv's `lowest` or `lowest-direct`. */
  strategy: string | undefined;
  /** What this machine's own Python has installed counts: no virtual environment is involved. */
  seesSystem: boolean;
}

type Outcome = { packages: Package[] } | { output: string };

const lines = (requirements: readonly Requirement[]): string =>
  requirements.map((item) => `${lineOf(item)}\n`).join('');
const flag = (wanted: unknown, ...words: string[]): string[] => (wanted ? words : []);
const packageOf = (name = '', version = ''): Package => ({
  ecosystem: 'PyPI',
  name: normalName('PyPI', name),
  version,
});

async function withUv(uv: string, problem: Problem, scratch: Scratch, { routes }: Index): Promise<Outcome> {
  // uv takes the versions in an existing output file as its preferences.
  await scratch.write('home/out.txt', problem.preferred.map((item) => `${specOf(item)}\n`).join(''));
  await scratch.write('home/overrides.txt', lines(problem.overrides));
  const args = [
    ...'pip compile in.txt -c constraints.txt --override overrides.txt -o out.txt -q --no-build --no-config'.split(' '),
    ...['--no-python-downloads', '--no-header', '--no-annotate', '--index-url', scratch.base],
    ...flag(
      routes.goesOn,
      '--index-strategy=unsafe-first-match',
      ...routes.tiers.map((_, tier) => `--extra-index-url=${scratch.base}~${tier}/`),
    ),
    ...flag(problem.python, '--python-version', `${problem.python}`),
    ...flag(problem.strategy, `--resolution=${problem.strategy}`),
    ...flag(problem.universal, '--universal'),
    ...flag(problem.noDependencies, '--no-deps'),
    ...flag(problem.prereleases, '--prerelease', 'allow'),
  ];
  const { ok, output } = await scratch.run(uv, args);
  if (!ok) return { output };
  const pins = (readText(`${scratch.folder}/home/out.txt`) ?? '').matchAll(/^([\w.-]+)==([^\s;]+)/gm);
  return { packages: [...pins].map(([, name, version]) => packageOf(name, version)) };
}

async function withPip(pip: string, problem: Problem, scratch: Scratch): Promise<Outcome> {
  const args = [
    ...'install --dry-run -q --report report.json -r in.txt -c constraints.txt --only-binary :all: --no-input'.split(
      ' ',
    ),
    ...[
      '--retries',
      '0',
      '--timeout',
      '100',
      '--disable-pip-version-check',
      '--no-cache-dir',
      '--index-url',
      scratch.base,
    ],
    ...flag(!problem.seesSystem, '--target', 'target'),
    ...flag(!problem.seesSystem && problem.python, '--python-version', `${problem.python}`),
    ...flag(problem.noDependencies, '--no-deps'),
    ...flag(problem.prereleases, '--pre'),
  ];
  const env = { PIP_CONFIG_FILE: '/dev/null', PIP_BREAK_SYSTEM_PACKAGES: '1' };
  // pip has no preferences: they are tried as constraints, and dropped if they do not fit.
  await scratch.write('home/preferred.txt', problem.preferred.map((item) => `${specOf(item)}\n`).join(''));
  let result = await scratch.run(pip, [...args, '-c', 'preferred.txt'], 'home', env);
  if (!result.ok && problem.preferred.length > 0) result = await scratch.run(pip, args, 'home', env);
  if (!result.ok) return result;
  const report = JSON.parse(readText(`${scratch.folder}/home/report.json`) ?? '{}');
  return {
    packages: listAt(report, 'install').map((item) =>
      packageOf(textAt(item, 'metadata', 'name'), textAt(item, 'metadata', 'version')),
    ),
  };
}

/** The command's own kind of resolver where there is one, else the other. */
export function resolverFor(job: Job): { program: string; isUv: boolean } | undefined {
  const { client, invocation } = job.install;
  const pips = [...(/^pip[\d.]*$/.test(invocation.program) ? [invocation.program] : []), 'pip3', 'pip'];
  const names = client === 'uv' || client === 'poetry' ? ['uv', ...pips] : [...pips, 'uv'];
  const program = names.map((name) => ownProgram(name, job)).find(Boolean);
  return program ? { program, isUv: program.endsWith('/uv') } : undefined;
}

export async function solve(problem: Problem, index: Index, serve: Serve, job: Job): Promise<Package[]> {
  if (problem.requirements.length === 0) return [];
  const resolver = resolverFor(job);
  if (!resolver) throw new NotScanned('neither uv nor pip is on PATH outside the project');
  return inScratch(job, serve, async (scratch) => {
    await scratch.write('home/in.txt', lines(problem.requirements));
    await scratch.write('home/constraints.txt', lines(problem.constraints.map((item) => ({ ...item, extras: [] }))));
    const outcome = await (resolver.isUv ? withUv : withPip)(resolver.program, problem, scratch, index);
    if ('packages' in outcome) return outcome.packages;
    const missing = [...index.missing].find((name) => normalName('PyPI', outcome.output).includes(name));
    if (missing) throw unknownName(missing);
    throw new NotScanned(
      `${resolver.isUv ? 'uv' : 'pip'} could not resolve it: ${shown(outcome.output.trim().replace(/\s+/g, ' '), 240)}`,
    );
  });
}
