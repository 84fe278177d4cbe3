// `npm audit`, on a lockfile made for the purpose: it holds no private name, and no project's settings or code are near.
import { writeFile } from 'node:fs/promises';
import { satisfies } from 'semver';
import * as v from 'valibot';
import type { Flagged } from '../../../security/audit-diff.ts';
import type { Environment } from '../../event.ts';
import { findProgram } from '../../programs.ts';
import { entriesOf } from '../lockfiles/locked.ts';
import { NotScanned } from '../not-scanned.ts';
import type { Package } from '../packages.ts';
import { inTempFolder, outputOf } from '../run.ts';

// npm exits 1 both for findings and for a failure: only a report has a version.
const REPORT = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ auditReportVersion: v.literal(2), vulnerabilities: v.unknown() }),
);
const ADVISORY = v.object({ url: v.string(), range: v.string(), severity: v.string() });
// A string names a dependency that the flaw is inherited from, which has an entry of its own.
const ENTRY = v.object({ via: v.array(v.union([v.string(), ADVISORY])) });

function findingsIn(output: string, packages: readonly Package[]): Flagged[] {
  const report = v.safeParse(REPORT, output);
  if (!report.success) throw new NotScanned('npm audit gave no report');
  const entries = new Map(entriesOf(report.output.vulnerabilities, ENTRY));
  return packages.flatMap((item) =>
    (entries.get(item.name)?.via ?? [])
      .filter((via) => typeof via !== 'string')
      .filter(({ range }) => satisfies(item.version, range, { includePrerelease: true, loose: true }))
      .map(({ url, severity }) => ({ ...item, id: url.slice(url.lastIndexOf('/') + 1), severity })),
  );
}

function filesFor(packages: readonly Package[]): Record<string, object> {
  const aliases = packages.map(({ name, version }, index) => [`p${index}`, `npm:${name}@${version}`]);
  const manifest = { name: 'audit', dependencies: Object.fromEntries(aliases) };
  const entries = packages.map(({ name, version }, index) => [`node_modules/p${index}`, { name, version }]);
  return {
    'package.json': manifest,
    'package-lock.json': { lockfileVersion: 3, packages: { '': manifest, ...Object.fromEntries(entries) } },
  };
}

/** `npmrc` is the text of a project file that the user trusts. Throws `NotScanned`. */
export async function npmAudit(
  packages: readonly Package[],
  { env, deadline, npmrc }: { env: Environment; deadline: number; npmrc: string },
): Promise<Flagged[]> {
  const npm = findProgram('npm', env);
  if (!npm) throw new NotScanned('npm is not on PATH');
  return inTempFolder('audit', async (cwd) => {
    const files = Object.entries(filesFor(packages));
    await Promise.all(files.map(([name, json]) => writeFile(`${cwd}/${name}`, JSON.stringify(json))));
    await writeFile(`${cwd}/.npmrc`, npmrc);
    const apart = [`--cache=${cwd}/cache`, '--ignore-scripts', '--no-update-notifier'];
    // Offline, npm reports a clean audit without asking anyone.
    const args = ['audit', '--json', '--package-lock-only', '--no-offline', '--fetch-retries=0', ...apart];
    return findingsIn(await outputOf(npm, args, { cwd, env, deadline }), packages);
  });
}
