// After an install: what is newly vulnerable in that tree, and whose install scripts were skipped.
import { join } from 'node:path';
import { type Flagged, flawOf, newSince } from '../../../security/audit-diff.ts';
import type { Call } from '../../call.ts';
import { digest as digestOf } from '../../digest.ts';
import type { Install } from '../../effects/installs/index.ts';
import type { Environment } from '../../event.ts';
import { readText } from '../../files.ts';
import { isInside, upwardsFrom } from '../../paths.ts';
import { aFewOf, counted, messageOf, shown } from '../../text.ts';
import { scriptsWanted } from '../ignore-scripts.ts';
import { NotScanned } from '../not-scanned.ts';
import { type NpmConfig, npmNetwork, readNpmrc, userNpmConfig, withProject } from '../npm-config.ts';
import { scanWithOsv } from '../osv.ts';
import { isMalware, keyOf, type Package } from '../packages.ts';
import { contentsOf, flaggedBy } from './contents.ts';
import { coverageOf, isOlder } from './coverage.ts';
import { ownEnvironment } from './notices.ts';
import { npmAudit } from './npm-audit.ts';
import { type Baseline, baselines, projects } from './records.ts';
import { SKIPPED_SCRIPTS } from './skipped-scripts.ts';
import { findingName, folderName, malwareLine } from './summary.ts';
import { keyOfTree, stampOf, type Tree, treeAt } from './trees.ts';

// Together well inside the host's timeout, and OSV keeps its share when npm hangs.
const NPM_MS = 15_000;
const OSV_MS = 10_000;
const SEVERITIES = ['low', 'moderate', 'high', 'critical'];

interface Audit {
  install: Install;
  tree: Tree;
  call: Call;
  env: Environment;
  npm: NpmConfig;
  baseline: Baseline;
}

/** The nearest tree with a lockfile, since a workspace member installs into its root. */
function treeOf({ ecosystem, folder: named }: Install, { places: { home }, disk }: Call): Tree | undefined {
  const [kind, folder] = [ecosystem === 'npm' ? 'npm' : 'Python', disk.resolve(named)] as const;
  const folders = upwardsFrom(folder).filter((above) => above === folder || !isInside(home, above));
  return folders.map((above) => treeAt({ kind, folder: above })).find((tree) => tree?.lockfiles.length);
}

async function findingsOf(packages: Package[], { install, tree, call, env, npm }: Audit): Promise<Flagged[]> {
  if (install.client === 'npm' && packages.length > 0) {
    const rc = join(tree.folder, '.npmrc');
    const npmrc = (call.loaded.trusted(rc) && readText(rc)) || '';
    // Many mirrors and private registries have no audit service, so a failure here passes the job on.
    const found = await npmAudit(packages, { env, npmrc, deadline: Date.now() + NPM_MS }).catch(() => undefined);
    if (found) return found;
  }
  const url = call.policy.supplyChain.osvUrl;
  const scan = await scanWithOsv(packages, { url, network: npmNetwork(npm, env), deadline: Date.now() + OSV_MS });
  if (scan.failure) throw new NotScanned(scan.failure);
  return flaggedBy(scan, packages);
}

/** Both steps bring `audit.baseline` up to date. */
async function flawLines(audit: Audit): Promise<string[]> {
  const { tree, call, env, npm, baseline } = audit;
  const { askable, failure } = await contentsOf(tree, call, env, npm);
  if (failure) throw new NotScanned(failure);
  const digest = digestOf(askable.map(keyOf).sort().join());
  const isRecent = !isOlder(baseline.auditedAt ?? 0, call.policy.supplyChain.rescan.everyHours);
  if (digest === baseline.digest && isRecent) return [];
  const findings = await findingsOf(askable, audit);
  const malware = findings.filter(({ id }) => isMalware(id));
  const rank = ({ severity = '' }: Flagged): number => SEVERITIES.indexOf(severity);
  const news = newSince(baseline.flaws ?? [], findings, flawOf)
    .filter(({ id }) => !isMalware(id))
    .sort((a, b) => rank(b) - rank(a));
  const count = baseline.flaws
    ? counted(news.length, 'new vulnerability', 'new vulnerabilities')
    : `first audit: ${counted(news.length, 'vulnerability', 'vulnerabilities')}`;
  const flaws = [...new Set(findings.map(flawOf))];
  Object.assign(baseline, { flaws, digest: malware.length > 0 ? undefined : digest, auditedAt: Date.now() });
  return [
    ...(malware.length > 0 ? [malwareLine(tree.folder, malware, call.places)] : []),
    ...(news.length > 0
      ? [`${count} in ${folderName(tree.folder, call.places)}: ${aFewOf(news.map(findingName), 5)}`]
      : []),
  ];
}

async function scriptLines({ install, tree, env, npm, baseline }: Audit): Promise<string[]> {
  const scripts = SKIPPED_SCRIPTS[install.client];
  if (!scripts) return [];
  const { settings } = withProject(npm, readNpmrc(join(tree.folder, '.npmrc'), {}));
  const scriptsOff = !(scriptsWanted(install) ?? settings['ignore-scripts'] !== 'true');
  const skipped = await scripts.list({ folder: tree.folder, env, scriptsOff, deadline: Date.now() + OSV_MS });
  const news = newSince(baseline.skipped, skipped, String);
  baseline.skipped = skipped;
  const advice = `If one of them does not work, a person can allow its scripts: \`${scripts.run}\`.`;
  return news.length > 0 ? [`install scripts were skipped for ${aFewOf(news, 8)}. ${advice}`] : [];
}

async function auditTree(tree: Tree, install: Install, call: Call): Promise<string[]> {
  const { state, project } = call.places;
  if (coverageOf(tree, state) === 'ignore') return [];
  const last = baselines.read(state, keyOfTree(tree));
  const baseline = { skipped: [], ...last, stamp: stampOf(tree) };
  // `uv run` and its kin are everyday commands, and seldom install anything.
  if (install.implicit && baseline.stamp === last?.stamp) return [];
  if (!isInside(tree.folder, project)) projects.write(state, tree.folder, { path: tree.folder });
  const env = ownEnvironment(call.event.env, call);
  const audit = { install, tree, call, env, baseline, npm: await userNpmConfig(env) };
  const failed = (what: string) => (error: unknown) => [
    `${folderName(tree.folder, call.places)} ${what}: ${shown(messageOf(error), 200)}`,
  ];
  const lines = await Promise.all([
    flawLines(audit).catch(failed('was not audited')),
    scriptLines(audit).catch(failed('was not checked for skipped install scripts')),
  ]);
  baselines.write(state, keyOfTree(tree), baseline);
  return lines.flat();
}

/** Each tree is audited once, as its last install left it. */
export async function auditAfter(installs: readonly Install[], call: Call): Promise<string[]> {
  const located = installs.flatMap((install) =>
    [treeOf(install, call) ?? []].flat().map((tree) => ({ tree, install })),
  );
  const last = newSince([], located.reverse(), ({ tree }) => keyOfTree(tree)).reverse();
  return (await Promise.all(last.map(({ tree, install }) => auditTree(tree, install, call)))).flat();
}
