// What building a local project installs. Backends and their dependencies release often and no lockfile holds them,
// so the age floor applies only to what the project has newly asked for, and only if no older release could serve.
import { textsAt } from '../../../fields.ts';
import { parseDocument } from '../../documents.ts';
import { NotScanned } from '../../not-scanned.ts';
import type { Package } from '../../packages.ts';
import { cutoffOf } from '../age.ts';
import { type Job, type Resolution, type Resolved, resolutionOf } from '../plan.ts';
import type { Serve } from '../scratch.ts';
import type { Index } from './package-index.ts';
import type { Project } from './project.ts';
import { lineOf, parseRequirement, pinOf, type Requirement } from './requirements.ts';
import { type Problem, solve } from './resolver.ts';
import { fromSetupCfg } from './setup-cfg.ts';

export interface BuildProblem extends Problem {
  /** The requirements that the last commit lacks. */
  added: Requirement[];
}

/** Nothing if the last commit has no readable file here. */
export async function committedBuild(file: string, { inputs }: Job): Promise<Requirement[]> {
  const text = await inputs.committed(file);
  const document = file.endsWith('.cfg') ? fromSetupCfg(text) : await parseDocument(file, text).catch(() => ({}));
  return textsAt(document, 'build-system', 'requires').map(parseRequirement);
}

/** One for each different list: the members of a workspace mostly share theirs. */
export async function buildProblems({ wanted }: Project, { python }: Problem, job: Job): Promise<BuildProblem[]> {
  const problems = new Map<string, BuildProblem>();
  for (const { file, requirements } of wanted.builds) {
    const committed = (await committedBuild(file, job)).map(lineOf);
    const added = requirements.filter((item) => !committed.includes(lineOf(item)));
    problems.set(JSON.stringify([requirements.map(lineOf), added.length]), {
      requirements,
      added,
      constraints: wanted.buildConstraints,
      overrides: [],
      preferred: [],
      python: job.install.into === 'project' ? undefined : python,
      universal: false,
      noDependencies: false,
      prereleases: false,
      strategy: undefined,
      seesSystem: false,
    });
  }
  return [...problems.values()];
}

export async function resolveBuild(problem: BuildProblem, index: Index, serve: Serve, job: Job): Promise<Resolution> {
  const isHeldToFloor = async ({ name }: Package): Promise<boolean> => {
    const asked = problem.added.filter((item) => item.name === name);
    const releases = [...(await index.releases(name)).values()];
    return asked.some((item) => pinOf(item) || releases.every(({ published = 0 }) => published > cutoffOf(job)));
  };
  try {
    const chosen = (await solve(problem, index, serve, job)).map(
      async (item): Promise<Resolved[]> => [
        { ...item, source: 'registry', ageless: !(await isHeldToFloor(item)) },
        ...index.straysOf(item.name, item.version).filter(({ version: extra }) => !extra),
      ],
    );
    return resolutionOf((await Promise.all(chosen)).flat());
  } catch (error) {
    // With the index out of reach, the client still builds from its cache.
    if (!(error instanceof NotScanned) || problem.added.length > 0) throw error;
    return resolutionOf([], { gaps: [`the committed build requirements (${error.message})`] });
  }
}
