// Everything that `parapet doctor` looks at. It changes nothing and makes no request.

import { canAccess } from '../../access.ts';
import { auditLogPath } from '../../audit-log.ts';
import type { Context } from '../../call.ts';
import { canariesOf, failedCanaries } from '../../canary/canaries.ts';
import { Disk } from '../../disk.ts';
import type { Environment, ToolEvent } from '../../event.ts';
import { statOf } from '../../files.ts';
import { isGate } from '../../guard.ts';
import { firedLogPath } from '../../hook-fired-log.ts';
import { claude } from '../../hosts/claude.ts';
import { prePushStatus } from '../../pre-push/install.ts';
import { findProgram } from '../../programs.ts';
import { quote } from '../../shell/quote.ts';
import { describeMissing, missingSwitches } from '../../supply-chain/ignore-scripts.ts';
import { outputOf } from '../../supply-chain/run.ts';
import { folderName, malwareLine, standings } from '../../supply-chain/watch/summary.ts';
import { messageOf, shown } from '../../text.ts';
import { minuteOf } from '../../times.ts';
import { judge } from '../../verdict/judge.ts';
import { isStop } from '../../verdict/outcome.ts';
import { offState } from '../../verdict/overrides.ts';
import { readLedger } from '../../wiring/draft.ts';
import { throughLauncher } from '../engine.ts';
import { type Check, ok, problem, type Result, warning } from './check.ts';
import { allowRules, hosts } from './hosts.ts';

const OLDEST_NODE = 20;
const PROGRAM_MS = 15_000;

async function versionOf(name: string, env: Environment): Promise<string | undefined> {
  const program = findProgram(name, env);
  const options = { cwd: '/', env, deadline: Date.now() + PROGRAM_MS };
  return program && /\d+(?:\.\d+)+/.exec(await outputOf(program, ['--version'], options))?.[0];
}

const node: Check = async (_, env) => {
  const version = await versionOf('node', env);
  if (Number.parseInt(version ?? '', 10) >= OLDEST_NODE) return [ok(`${version}`)];
  return [
    problem(version ? `Node ${version} is too old.` : 'Node is not on PATH.', `Install Node ${OLDEST_NODE} or later.`),
  ];
};

const git: Check = async (_, env) => {
  const version = await versionOf('git', env);
  return [version ? ok(version) : problem('git is not on PATH, so no loss counts as recoverable.', 'Install git.')];
};

const switchedOn: Check = ({ places }) => {
  const off = offState(places.state);
  return off ? [problem(`Parapet is off${off.until ? ` until ${minuteOf(off.until)}` : ''}.`, 'parapet on')] : [];
};

/** By owner and mode. A sandbox can refuse a write all the same, while the hooks run outside it. */
function isMineToWrite(path: string): boolean {
  const stats = statOf(path);
  return stats !== undefined && stats.uid === process.getuid?.() && (stats.mode & 0o200) !== 0;
}

const stateFolder: Check = ({ places: { state, home } }) => {
  const stats = statOf(state);
  if (stats && !stats.isDirectory())
    return [problem(`${state} is not a folder, so nothing is logged.`, 'Move it away.')];
  if (!canAccess(stats ? state : home, 'W_OK')) {
    if (isMineToWrite(stats ? state : home))
      return [warning(`${state} is read-only here. Unless this is an agent's sandbox, nothing is logged.`)];
    return [problem(`${state} cannot be written, so nothing is logged.`, 'Make yourself its owner.')];
  }
  const isOpen = stats !== undefined && (stats.mode & 0o077) !== 0;
  return isOpen ? [warning(`Other users can look into ${state}.`, `chmod 700 ${quote(state)}`)] : [];
};

/** One run under sudo leaves files that belong to root. */
const records: Check = ({ places: { state, home } }) => {
  const logs = [auditLogPath(state), firedLogPath(state)];
  const isUnfit = (path: string): boolean =>
    statOf(path) !== undefined &&
    (!(canAccess(path, 'W_OK') || isMineToWrite(path)) || (logs.includes(path) && !statOf(path)?.isFile()));
  const results = [...new Disk().namesIn(state).map((name) => `${state}/${name}`), ...logs]
    .filter((path) => path !== `${state}/policy.json` && isUnfit(path))
    .map((path) => problem(`${shown(path, 300)} cannot be written.`, 'Make yourself its owner, or move it away.'));
  try {
    readLedger(home);
  } catch (error) {
    results.push(problem(messageOf(error)));
  }
  return results;
};

const policyFiles: Check = ({ loaded, policy, guards }) => {
  const lowered = guards
    .filter(({ name }) => policy.guards[name] !== 'on')
    .map(({ name }) => `${name} (${policy.guards[name]})`);
  const review = 'parapet policy explain --changed';
  const results = [
    ...loaded.problems.map((text) =>
      problem(shown(text, 500), 'Mend it. Until then the last good policy is in force.'),
    ),
    ...loaded.loosened.map((text) => warning(text, review)),
    ...(lowered.length > 0 ? [warning(`Not on: ${lowered.join(', ')}.`, review)] : []),
  ];
  return results.length > 0 ? results : [ok('no errors, and every guard is on')];
};

const canaries: Check = async ({ guards, policy }) => {
  const gates = guards.filter(isGate).filter(({ name, rules }) => policy.guards[name] !== 'off' && rules.length > 0);
  const [first] = gates.flatMap(canariesOf);
  const failures = new Set([...(await failedCanaries(gates, guards)), ...(first ? throughLauncher(first) : [])]);
  const results = [...failures].map((text) => problem(text));
  return results.length > 0 ? results : [ok(`all ${gates.flatMap(canariesOf).length} pass, and the launcher answers`)];
};

/** A missing sandbox or a bad rule of the user's shows here, as a stop of the most harmless call. */
const ordinaryCall: Check = async ({ guards, loaded, places: { cwd } }, env) => {
  const payload = { hook_event_name: 'PreToolUse', cwd, tool_name: 'Bash', tool_input: { command: 'pwd' } };
  const { outcome, decisive } = await judge(claude.toEvent(payload, env) as ToolEvent, guards, {
    rehearsal: true,
    loaded,
  });
  const isStopped = isStop(outcome.verdict);
  return isStopped ? [problem(`Even \`pwd\` is stopped. ${decisive?.guard}: ${decisive?.what}`)] : [];
};

const scanners: Check = ({ policy: { supplyChain } }, env) => {
  const { scannerPrefix, safeChain, socket, rescan, osvUrl } = supplyChain;
  const wanted: [program: string, key: string | false][] = [
    ['sfw', scannerPrefix === 'sfw' && 'scannerPrefix'],
    ['safe-chain', safeChain && 'safeChain'],
    ['socket', socket ? 'socket' : rescan.feed === 'socket' && 'rescan.feed'],
  ];
  const missing = wanted.filter(([program, key]) => key && !findProgram(program, env));
  const inUse = wanted.filter(
    ([program, key]) => key || (program === 'sfw' && scannerPrefix === 'auto' && findProgram(program, env)),
  );
  if (missing.length === 0)
    return [ok([`OSV at ${new URL(osvUrl).host}`, ...inUse.map(([program]) => program)].join(', '))];
  return missing.map(([program, key]) =>
    problem(`The policy needs ${program}, which is not on PATH.`, `Install it, or change supplyChain.${key}.`),
  );
};

const rescans: Check = ({ places }) => {
  const trees = standings(places.state);
  const failed = trees.flatMap(({ tree, result }) =>
    result?.failure ? [`${folderName(tree.folder, places)} was not scanned: ${shown(result.failure)}.`] : [],
  );
  return [
    ...trees.flatMap(({ tree, malware }) =>
      malware.length > 0 ? [problem(malwareLine(tree.folder, malware, places))] : [],
    ),
    ...(failed.length > 0 ? [warning(failed.slice(0, 3).join('\n'), 'parapet rescan')] : []),
  ];
};

const installScripts: Check = async (_, env) => {
  if (!findProgram('npm', env)) return [];
  try {
    const missing = await missingSwitches(env);
    return [
      missing.length > 0 ? warning(describeMissing(missing), 'parapet init') : ok('Install scripts are turned off'),
    ];
  } catch (error) {
    // In Codex's sandbox a Node child's output is lost, and there may be no temp folder. Neither leaves a call unguarded.
    const detail = `Whether install scripts are off could not be told here: ${shown(messageOf(error), 300)}.`;
    return [warning(detail, "If this is an agent's sandbox, run `parapet doctor` in your own terminal.")];
  }
};

const prePush: Check = async ({ places, policy }, env) => {
  if (policy.guards['pre-push'] === 'off') return [];
  const { state, detail } = await prePushStatus(places.cwd, env);
  if (state === 'no-repository') return [];
  return [state === 'installed' ? ok(detail) : state === 'broken' ? problem(detail) : warning(detail)];
};

const CHECKS: Record<string, Check> = {
  switch: switchedOn,
  hosts,
  canaries,
  calls: ordinaryCall,
  policy: policyFiles,
  state: stateFolder,
  records,
  node,
  git,
  scanners,
  rescans,
  'ignore-scripts': installScripts,
  'pre-push': prePush,
  'allow-rules': allowRules,
};

/** A check that fails is a problem of its own, and hides no other. */
export async function examine(context: Context, env: Environment): Promise<(Result & { check: string })[]> {
  const run = async (check: Check): Promise<Result[]> => check(context, env);
  const results = Object.entries(CHECKS).map(async ([name, check]) => {
    const found = await run(check).catch((error) => [
      problem(`It could not be checked: ${shown(messageOf(error), 300)}`),
    ]);
    return found.map((result) => ({ check: name, ...result }));
  });
  return (await Promise.all(results)).flat();
}
