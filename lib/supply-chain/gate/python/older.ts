// The versions to write in place of young ones. The resolver picks them, so they are not yanked, suit this Python and
// fit the other requirements.
import { compare } from '@renovatebot/pep440';
import { NotScanned } from '../../not-scanned.ts';
import type { Package } from '../../packages.ts';
import type { Serve } from '../scratch.ts';
import type { Index, Release } from './package-index.ts';
import { fits, type Requirement } from './requirements.ts';
import type { Problem } from './resolver.ts';

/** Empty if no older versions fit together. */
export async function olderChoice(
  problem: Problem,
  index: Index,
  isOffered: (name: string, release: Release) => boolean,
  choose: (problem: Problem, serve: Serve) => Promise<Package[]>,
): Promise<Package[]> {
  const lowered = async (requirement: Requirement): Promise<Requirement> => {
    const { name, specifier } = requirement;
    const releases = specifier ? [...(await index.releases(name)).values()] : [];
    const fitting = releases.filter(({ version }) => fits(requirement, { ecosystem: 'PyPI', name, version }));
    const [lowest] = fitting.map(({ version }) => version).sort(compare);
    const isYoung = lowest && !fitting.some((release) => isOffered(name, release));
    return isYoung ? { ...requirement, specifier: `<=${lowest}` } : requirement;
  };
  const all = (list: readonly Requirement[]): Promise<Requirement[]> => Promise.all(list.map(lowered));
  const lists = {
    requirements: await all(problem.requirements),
    constraints: await all(problem.constraints),
    overrides: await all(problem.overrides),
  };
  return choose({ ...problem, ...lists }, index.serve(isOffered)).catch((error) =>
    error instanceof NotScanned ? [] : Promise.reject(error),
  );
}
