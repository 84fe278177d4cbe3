// How each Python client is told to take older versions.
import type { Install } from '../../../effects/installs/index.ts';
import { type Package, specOf } from '../../packages.ts';
import type { Redirect } from '../plan.ts';
import { lineOf, parseRequirement } from './requirements.ts';

/** `held` are the packages, at their newest old-enough versions, that have a younger release. */
export function redirectsFor(
  held: readonly Package[],
  cutoff: number,
  { client, into, specs, invocation }: Install,
): Redirect[] {
  const pins = new Map<string, string>();
  const rest = new Set(held);
  const isTool = into === 'temporary' || into === 'global';
  for (const spec of specs) {
    const requirement = parseRequirement(spec);
    const item = held.find(({ name }) => name === requirement.name);
    if (!item) continue;
    pins.set(spec, lineOf({ ...requirement, specifier: `==${item.version}` }));
    rest.delete(item);
  }
  const others = [...rest].map(specOf);
  const floor: Redirect = { option: [['--exclude-newer', `${new Date(cutoff).toISOString().slice(0, 19)}Z`]] };
  // `poetry add` would declare an indirect package, and `pipx run` has no way to pin one.
  const pinsNamedOnly = client === 'poetry' || (client === 'pipx' && into === 'temporary');
  if (others.length === 0 || pinsNamedOnly) return pins.size > 0 ? [{ pins }] : [];
  if (client === 'pip' || invocation.args[0] === 'inject') return [{ pins, specs: others }];
  if (client === 'pipx') return [{ pins, option: others.map((spec) => ['--preinstall', spec]) }];
  // `--exclude-newer` would be written into uv.lock, and make the next plain `uv run` lock again.
  const option = others.map((spec) => ['--upgrade-package', spec] as const);
  // Under `--locked` or `--frozen` the command itself cannot move the lockfile.
  if (into === 'project')
    return [
      { pins, option },
      { option, repair: { verb: ['lock'], action: 'install' } },
    ];
  return [!isTool && invocation.args.includes('install') ? { pins, specs: others } : { pins, ...floor }];
}
