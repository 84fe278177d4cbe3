// How each Python client is told to take older versions.
import { dirname, resolve } from 'node:path';
import type { Install } from '../../../effects/installs/index.ts';
import { parseArguments } from '../../../shell/arguments.ts';
import { keyOf, type Package, specOf } from '../../packages.ts';
import { placeOfSpec } from '../command-line.ts';
import type { Job, Redirect } from '../plan.ts';
import { POETRY_FLOOR } from './floor.ts';
import type { Project } from './project.ts';
import { lineOf, parseRequirement } from './requirements.ts';
import type { Asked } from './wanted.ts';

// A header is the project's text, so it is repeated only if it holds nothing but these.
const COMPILE_VALUED =
  '-o --output-file -c --constraint --constraints --extra --group --python-version --python-platform';
const COMPILE_OPTIONS =
  `${COMPILE_VALUED} --generate-hashes --universal --all-extras --no-annotate --no-strip-extras`.split(' ');

const uvFloor = (cutoff: number): Redirect => ({
  option: [['--exclude-newer', `${new Date(cutoff).toISOString().slice(0, 19)}Z`]],
});

/** Poetry counts in whole days. */
const poetryFloor = ({ call }: Job): Redirect => ({
  env: { [POETRY_FLOOR]: `${Math.ceil(call.policy.supplyChain.minAgeDays)}` },
});

/** After the named pins come poetry's own floor, and an update for what that floor leaves locked. */
export function poetryRedirects(
  pinned: Redirect[],
  young: readonly Package[],
  locked: readonly Package[],
  job: Job,
): Redirect[] {
  const before = new Set(locked.map(keyOf));
  const specs = young.filter((item) => before.has(keyOf(item))).map(({ name }) => name);
  const repair = { verb: ['update', '--lock'], install: { action: 'update' } } as const;
  const floor = poetryFloor(job);
  return [...pinned, { ...floor, ...pinned[0] }, ...(specs.length > 0 ? [{ ...floor, specs, repair }] : [])];
}

/** `repins` are young pins in files, set to old-enough versions. Only the program that writes a file can move its pins. */
export function repinsFor(repins: readonly Asked[], cutoff: number, { wanted }: Project, job: Job): Redirect[] {
  const { client, into, folder } = job.install;
  const [first] = repins;
  if (!first) return [];
  const { file, table } = first;
  if (table && into === 'project' && file.endsWith('.toml')) {
    const verb = ['add', client === 'uv' ? '--no-sync' : '--lock', ...table];
    const repair = {
      verb,
      install: { action: 'install', folder: dirname(file) },
      purpose: 'The project pins it. Move the pin',
    } as const;
    const specs = repins.map(lineOf);
    const isOneTable = repins.every((other) => other.file === file && `${other.table}` === `${table}`);
    return isOneTable
      ? [
          { specs, repair },
          { ...(client === 'uv' ? uvFloor(cutoff) : poetryFloor(job)), specs, repair },
        ]
      : [];
  }
  const header = wanted.compiled.get(file) ?? [];
  const { options: all, operands } = parseArguments(header.slice(2), { valued: `${COMPILE_VALUED} --exclude-newer` });
  const options = all.filter(({ name }) => name !== '--exclude-newer');
  const output = options.find(({ name }) => name === '-o' || name === '--output-file')?.value ?? '';
  const from = [folder, dirname(file)].find((path) => resolve(path, output) === file);
  if (!from || !options.every(({ name }) => COMPILE_OPTIONS.includes(name))) return [];
  const install = { client: 'uv', action: 'install', into: 'temporary', folder: from, files: operands } as const;
  const repair = {
    program: 'uv',
    verb: header.slice(0, 2).concat(operands),
    install,
    purpose: 'A compiled file pins it. Compile that again',
  };
  const kept = options.map(({ name, value }) => [name, value] as const);
  return [{ option: [...kept, ...(uvFloor(cutoff).option ?? [])], repair }];
}

/** `held` are the packages, at their newest old-enough versions, that have a younger release. */
export function redirectsFor(
  held: readonly Package[],
  cutoff: number,
  { client, into, specs, invocation, options }: Install,
): Redirect[] {
  const pins = new Map<string, string>();
  const rest = new Set(held);
  const isTool = into === 'temporary' || into === 'global';
  for (const spec of specs) {
    const requirement = parseRequirement(spec);
    const item = held.find(({ name }) => name === requirement.name);
    // A spec in a list after `--with`, or in a piped script, is no word that could be replaced.
    const isInList = options
      .values('--with', '-w')
      .some((list) => list !== spec && list.includes(',') && list.includes(spec));
    if (!item || isInList || placeOfSpec(spec, invocation.args) < 0) continue;
    pins.set(spec, lineOf({ ...requirement, specifier: `==${item.version}` }));
    rest.delete(item);
  }
  const others = [...rest].map(specOf);
  // `poetry add` would declare an indirect package.
  if (others.length === 0 || client === 'poetry') return pins.size > 0 ? [{ pins }] : [];
  if (client === 'pip') return [{ pins, specs: others }];
  // pipx installs what it injects or runs `--with` one by one, so the young version would be there first.
  if (client === 'pipx' && (into === 'temporary' || invocation.args.includes('inject')))
    return options.has('--pip-args') ? [] : [{ pins, option: [['--pip-args', others.join(' ')]] }];
  if (client === 'pipx') return [{ pins, option: others.map((spec) => ['--preinstall', spec]) }];
  // `--exclude-newer` would be written into uv.lock, and make the next plain `uv run` lock again.
  const option = others.map((spec) => ['--upgrade-package', spec] as const);
  // Under `--locked` or `--frozen` the command itself cannot move the lockfile.
  if (into === 'project')
    return [
      { pins, option },
      { option, repair: { verb: ['lock'], install: { action: 'install' } } },
    ];
  return [!isTool && invocation.args.includes('install') ? { pins, specs: others } : { pins, ...uvFloor(cutoff) }];
}
