// parapet status
import type { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { runningEngine } from '../engine/stop.ts';
import { statOf } from '../files.ts';
import { frictionOf } from '../history/friction.ts';
import { lastFired } from '../hook-fired-log.ts';
import { HOST_NAMES, HOSTS } from '../hosts/files.ts';
import { displayPath } from '../paths.ts';
import { projectPolicyPath, userPolicyPath } from '../policy/load.ts';
import { headline, standings } from '../supply-chain/watch/summary.ts';
import { counted, shown } from '../text.ts';
import { DAY_MS, isoOf, minuteOf } from '../times.ts';
import { offState } from '../verdict/overrides.ts';
import { type ThisSession, thisSession } from '../watching/this-session.ts';
import { type HostStatus, hostProblems, hostStatus } from '../wiring/status.ts';
import { contextHere } from './context.ts';
import { describeEngine } from './engine.ts';
import { ago, fields, figure } from './layout.ts';
import { examples, paint, print, printJson, tellingDamage } from './output.ts';

function standingOf(hosts: (HostStatus & { problems: string[] })[], session: ThisSession | undefined): string {
  if (hosts.some(({ state, problems }) => state === 'on' && problems.length === 0))
    return session?.guarded === false
      ? paint('yellow', 'wired, but not running in this session')
      : paint('green', 'on');
  const isBroken = hosts.some(({ problems }) => problems.length > 0);
  const cure = isBroken || hosts.some(({ state }) => state === 'off') ? 'doctor' : 'install';
  const lack = session?.guarded
    ? 'on in this session, but not wired for later ones'
    : `not ${isBroken ? 'working in' : 'wired into'} any host`;
  return paint('yellow', `${lack}: run \`parapet ${cure}\``);
}

async function status({ json }: { json?: boolean }): Promise<void> {
  const context = contextHere();
  const { places, policy, loaded, guards } = context;
  const { state } = places;
  const { version } = manifest;
  const off = offState(state);
  const where = { ...places, env: process.env };
  const session = thisSession(state, where);
  const hosts = await Promise.all(
    HOST_NAMES.map((host) => hostStatus(host, where))
      .filter(({ present, state }) => present || state !== 'not installed')
      .map(async (each) => ({
        ...each,
        problems: await hostProblems(each.host, where),
        lastFired: lastFired(state, { where: ['host', each.host] })?.time,
      })),
  );
  const inMode = (mode: string): string[] =>
    guards.map(({ name }) => name).filter((name) => policy.guards[name] === mode);
  const modes = { on: inMode('on'), observe: inMode('observe'), off: inMode('off') };
  const files = [userPolicyPath(places), projectPolicyPath(places)].filter((path) => statOf(path));
  const { calls, interruptions, overridden } = await tellingDamage((onDamage) =>
    frictionOf(context, { since: Date.now() - DAY_MS }, onDamage),
  );
  const trees = standings(state);
  const malware = trees.flatMap((tree) => tree.malware).length;
  const engine = await runningEngine(state);
  const { problems, loosened } = loaded;
  if (json) {
    return printJson({
      version,
      on: !off,
      offUntil: isoOf(off?.until),
      project: places.project,
      session: session ?? null,
      hosts: hosts.map((host) => ({ ...host, lastFired: isoOf(host.lastFired) })),
      guards: modes,
      policy: { files, problems, loosened },
      lastDay: { calls, interruptions, overridden },
      supplyChain: { trees: trees.length, malware },
      engine: engine ?? null,
    });
  }
  const hostLines = hosts.map(({ title, state, via, problems, lastFired }) => {
    const fired = lastFired ? `, last fired ${ago(lastFired)}` : '';
    if (problems.length > 0) return `${title}: ${paint('red', 'not working')}. ${shown(problems.join(' '), 1000)}`;
    if (state === 'on') return `${title}: on (${via})${fired || ', not fired yet'}`;
    return `${title}: ${paint('yellow', state === 'off' ? state : 'not wired')}${fired}`;
  });
  const exceptions = (['observe', 'off'] as const).flatMap((mode) =>
    modes[mode].length > 0 ? [`${mode}: ${modes[mode].join(', ')}`] : [],
  );
  const layers = ['defaults', ...files.map((path) => shown(displayPath(path, places)))].join(' + ');
  const broken =
    problems.length > 0 ? [paint('red', `${counted(problems.length, 'problem')}: see \`parapet doctor\``)] : [];
  const infected = malware > 0 ? paint('red', '; MALWARE: see `parapet rescan`') : '';
  const guarded = session?.guarded ? paint('green', 'is guarded') : paint('red', 'is NOT guarded');
  print(
    `Parapet ${version} is ${off ? paint('red', `OFF until ${off.until ? minuteOf(off.until) : 'you run `parapet on`'}`) : standingOf(hosts, session)}.`,
    '',
    ...fields([
      ['Session', session && `This ${HOSTS[session.host].title} session ${guarded}`],
      ['Hosts', hostLines.join('\n') || 'none found'],
      ['Guards', [`${modes.on.length} on`, ...exceptions].join('; ')],
      ['Policy', [layers, ...loosened, ...broken].join('\n')],
      ['Last 24 h', `${figure(calls)} judged, ${figure(interruptions)} interrupted, ${figure(overridden)} overridden`],
      ['Rescans', trees.length > 0 ? headline(trees, places).replace(/^.*?: /, '') + infected : 'no trees scanned yet'],
      ['Engine', describeEngine(engine, state)],
    ]),
  );
}

export function register(program: Command): void {
  program
    .command('status')
    .description('show where Parapet is on, and what it has done lately')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet status', 'parapet status --json'))
    .action(status);
}
