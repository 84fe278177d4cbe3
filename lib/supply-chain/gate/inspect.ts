// One install through every check.
import { digest } from '../../digest.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { aFewOf, shown } from '../../text.ts';
import { scriptsWanted } from '../ignore-scripts.ts';
import { NotScanned } from '../not-scanned.ts';
import { distinct, type Package, specOf } from '../packages.ts';
import { applyBypass, cutoffOf, date, describeYoung, subjectToFloor, youngAmong } from './age.ts';
import { resolutions } from './cache.ts';
import { redirected, registrySwitches, SWITCH_VARIABLES } from './command-line.ts';
import { checkMalware } from './malware.ts';
import {
  type Ecosystem,
  foreignRegistry,
  type Job,
  type Objection,
  type Plan,
  type Redirect,
  Refusal,
  type Resolution,
  type Resolved,
  resolutionOf,
  withoutLogin,
} from './plan.ts';
import { specimenPlan } from './specimens.ts';

// A registry's own caches are staler than this.
const LIVE_FOR_MS = 60_000;

export interface Inspection {
  objections: Objection[];
  /** Absent if the command turns out to install nothing, or was refused first. */
  resolution?: Resolution;
  redirect?: Redirect | undefined;
}

const ecosystemOf = async ({ install }: Job): Promise<Ecosystem> =>
  install.ecosystem === 'npm' ? (await import('./npm/plan.ts')).NPM : (await import('./python/plan.ts')).PYTHON;

async function checkWords(ecosystem: Ecosystem, job: Job): Promise<void> {
  const { install, call } = job;
  const show = (text: string): string => shown(withoutLogin(call.unknowns.show(text)));
  const [offRegistry] = install.action === 'remove' ? [] : ecosystem.offRegistry(install);
  if (offRegistry && /^[\w.-]+\/[\w.-]+$/.test(offRegistry) && call.disk.kindOf(`${install.folder}/${offRegistry}`)) {
    const what = `${show(offRegistry)} is how a GitHub repository is named.`;
    throw new Refusal('source', what, `For the one in this folder, write ./${show(offRegistry)}.`);
  }
  if (offRegistry)
    throw new Refusal('source', `${show(offRegistry)} is a repository or URL, which no feed or age floor covers.`);
  for (const [key, value] of registrySwitches(install)) {
    if (await ecosystem.isOwnRegistry(value, key, job)) continue;
    throw new Refusal('registry-switch', `${show(key)} switches this install to ${show(value)}.`);
  }
  // `./dist/app-$VERSION.tgz` is local whatever its name.
  const unknown = [...install.specs, install.script ?? ''].find((spec) => !isLiteral(spec) && !/^[./]/.test(spec));
  if (unknown && install.action !== 'remove') {
    throw new Refusal('split', `The package ${show(unknown)} is known only once the command runs.`);
  }
  const supplied = [...call.loaded.repoVariables].filter((name) => SWITCH_VARIABLES[install.ecosystem].test(name));
  const values = supplied.flatMap((name) => call.event.env[name] || []);
  if (values.length > 0)
    throw new Refusal('foreign-registry', foreignRegistry(`The project's ${supplied[0]}`, values).what ?? '');
}

/** If resolving fails, what is locked and what is named still get checked. */
async function resolve(plan: Plan, job: Job, objections: Objection[]): Promise<Resolution> {
  const { client, action, into, specs, script } = job.install;
  const files = [...job.inputs.seen].map(([path, text]) => [path, text && digest(text)]);
  const record = resolutions([client, action, into, specs, script, plan.key, files], job.call);
  const known = record.read();
  if (known && (!known.live || Math.abs(Date.now() - known.at) < LIVE_FOR_MS)) return known;
  try {
    const resolution = await plan.resolve();
    // A login in a lockfile's URL has no place in the cache.
    const packages = resolution.packages.map((item) => ({
      ...item,
      resolved: item.resolved && withoutLogin(item.resolved),
    }));
    record.write({ ...resolution, packages });
    return { ...resolution, packages };
  } catch (error) {
    if (!(error instanceof NotScanned)) throw error;
    objections.push({ concern: 'not-scanned', what: `What this install brings in was not scanned: ${error.message}.` });
    const named = await plan.named().catch(() => []);
    return resolutionOf([...plan.locked, ...named].map((item) => ({ ...item })));
  }
}

function checkSources(packages: readonly Resolved[], { committed }: Plan): Objection[] {
  const identity = ({ name, resolved = '' }: Resolved): string => `${name} ${withoutLogin(resolved)}`;
  const isOffRegistry = ({ source }: Resolved): boolean => source === 'git' || source === 'url';
  const accepted = new Set(committed.filter(isOffRegistry).map(identity));
  return packages
    .filter((item) => isOffRegistry(item) && !accepted.has(identity(item)))
    .slice(0, 1)
    .map(({ name, via = 'The lockfile', source, resolved = '' }) => ({
      concern: 'source',
      what: `${shown(via)} takes ${shown(name)} from ${source === 'git' ? 'a git repository' : 'a URL'} (${shown(withoutLogin(resolved))}), which no feed or age floor covers.`,
    }));
}

function checkScripts(packages: readonly Resolved[], plan: Plan, { install }: Job): Objection[] {
  const wanted = scriptsWanted(install);
  const scripted = distinct(packages.filter(({ hasInstallScript }) => hasInstallScript)).map(specOf);
  const names = install.action === 'scripts' && install.specs.length > 0 ? install.specs : scripted;
  const isSilent = packages.some(
    ({ source, hasInstallScript }) => source === 'registry' && hasInstallScript === undefined,
  );
  if (!(wanted ?? (plan.enablesScripts && (names.length > 0 || isSilent)))) return [];
  const none = isSilent ? 'The lockfile does not say which packages have them.' : 'No dependency declares one.';
  const who = names.length > 0 ? `These want to run code: ${aFewOf(names, 10)}.` : none;
  return [
    {
      concern: 'install-scripts',
      what: `${wanted ? 'This command' : plan.enablesScripts} turns install scripts on. ${who}`,
    },
  ];
}

async function findRedirect(young: readonly Package[], plan: Plan, job: Job): Promise<Redirect | undefined> {
  for (const redirect of await plan.redirects(young, cutoffOf(job))) {
    const inputs = redirect.repair?.writes ? job.inputs.after(...redirect.repair.writes) : job.inputs;
    const changed = { ...job, inputs, install: redirected(job.install, redirect) };
    const { objections, redirect: next } = await inspect(changed, redirect.repair?.isStep === true);
    const tolerated = ['install-scripts', 'partly-checked', ...(next ? ['age'] : [])];
    const fails = ({ concern, verdict }: Objection): boolean =>
      !verdict && !tolerated.includes(concern) && !objectsAnyway(concern, objections);
    if (!objections.some(fails)) return redirect;
  }
  return undefined;
}

/** A feed that is down is no fault of the redirect. */
const objectsAnyway = (concern: string, objections: readonly Objection[]): boolean =>
  concern === 'not-scanned' &&
  objections.every((other) => other.concern !== concern || other.what?.includes('for malware'));

async function adviceFor(young: readonly Package[], plan: Plan, job: Job): Promise<string> {
  const older = await Promise.all(
    young.slice(0, 10).map(async (item) => {
      const version = await plan.older(item, cutoffOf(job));
      return version ? [`${shown(specOf({ ...item, version }))} in ${plan.placeOf(item)}`] : [];
    }),
  );
  if (older.flat().length === 0)
    return 'No earlier version is old enough and fits. Choose another package, or leave this install to the user.';
  return `Pin ${older.flat().join('; ')}, then install again.`;
}

async function checkAge(packages: Resolved[], plan: Plan, job: Job, redirects: boolean): Promise<Inspection> {
  const subject = await subjectToFloor(packages, plan, job);
  const undated = await date(subject, plan, job);
  const { young, accepted, refused } = await applyBypass(youngAmong(subject, job), plan, job);
  const objections: Objection[] = undated ? [{ concern: 'not-scanned', what: undated }] : [];
  if (young.length === 0) return { objections: accepted ? [...objections, accepted] : objections };
  const tolerant = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
    work.catch((error) =>
      error instanceof NotScanned || error instanceof Refusal ? undefined : Promise.reject(error),
    );
  const redirect = redirects ? await tolerant(findRedirect(young, plan, job)) : undefined;
  const instead = redirects && !redirect ? await tolerant(adviceFor(young, plan, job)) : undefined;
  const what = [describeYoung(young, job), refused].filter(Boolean).join(' ');
  return { objections: [...objections, { concern: 'age', what, ...(instead && { instead }) }], redirect };
}

async function checkPlan(plan: Plan, job: Job, redirects: boolean): Promise<Inspection> {
  const objections = [...plan.objections];
  // No request may go to a registry that is in question, and the user's own would answer for other packages.
  const isInQuestion = objections.some(({ concern }) => concern === 'foreign-registry');
  const fetches = !isInQuestion && job.install.action !== 'scripts';
  const resolution = fetches ? await resolve(plan, job, objections) : resolutionOf(plan.locked);
  const { packages, gaps } = resolution;
  objections.push(...checkScripts(packages, plan, job));
  if (job.install.action === 'scripts') return { objections };
  objections.push(...checkSources(packages, plan));
  if (gaps.length > 0)
    objections.push({ concern: 'partly-checked', what: `Not checked: ${aFewOf([...new Set(gaps)])}.` });
  const [malware, age] = await Promise.all([
    checkMalware(packages, plan, job),
    fetches ? checkAge(packages, plan, job, redirects) : undefined,
  ]);
  return { objections: [...objections, ...malware, ...(age?.objections ?? [])], resolution, redirect: age?.redirect };
}

export async function inspect(job: Job, redirects = true): Promise<Inspection> {
  try {
    const { install, call } = job;
    const onlyRemoves = install.action === 'remove' && install.into !== 'project';
    if (onlyRemoves || (install.action === 'scripts' && !scriptsWanted(install))) return { objections: [] };
    const ecosystem = await ecosystemOf(job);
    if (ecosystem.onlyDownloads?.(install)) return { objections: [] };
    await checkWords(ecosystem, job);
    // Outside a project a rehearsal has no files to read, and need not wait for npm to tell its configuration.
    const isBare = call.rehearsal && install.into !== 'project' && install.files.length === 0 && !install.script;
    const real = isBare ? undefined : await ecosystem.plan(job);
    const plan = call.rehearsal && (isBare || real) ? specimenPlan(job, real) : real;
    return plan ? await checkPlan(plan, job, redirects) : { objections: [] };
  } catch (error) {
    if (error instanceof Refusal) return { objections: [error.objection] };
    if (!(error instanceof NotScanned)) throw error;
    return { objections: [{ concern: 'not-scanned', what: `This install was not scanned: ${error.message}.` }] };
  }
}
