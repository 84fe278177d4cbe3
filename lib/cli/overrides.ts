// parapet allow, off and on. The self-protection guard keeps the agent from the first two.
import { randomBytes } from 'node:crypto';
import type { Command } from 'commander';
import { recordDecision } from '../audit-log.ts';
import { HOST_NAMES, HOSTS, type HostName } from '../hosts/files.ts';
import type { Places } from '../places.ts';
import { messageOf, shown } from '../text.ts';
import { isoOf, minuteOf } from '../times.ts';
import { allow, offState, switchOff, switchOn } from '../verdict/overrides.ts';
import { hostStatus } from '../wiring/status.ts';
import { contextHere } from './context.ts';
import { decisionNamed, whyNotAllowable } from './history.ts';
import { duration, oneOf } from './options.ts';
import { CommandError, EXIT, examples, print, printJson, tell } from './output.ts';
import { switchHost } from './wiring.ts';

interface Options {
  for?: number;
  json?: boolean;
}

const endOf = (options: Options): number | undefined => options.for && Date.now() + options.for;

function allowCall(id: string, options: Options): void {
  const { state } = contextHere().places;
  const { decision } = decisionNamed(state, id);
  const obstacle = whyNotAllowable(decision);
  if (obstacle) throw new CommandError(`${obstacle} Nothing was allowed.`);
  const until = endOf(options);
  const reason = `Allowed ${until ? `until ${minuteOf(until)}` : 'once, within a day'}`;
  // The log comes first: what cannot be logged is not allowed.
  recordDecision(state, {
    ...decision,
    time: undefined,
    verdict: 'pass',
    override: 'granted',
    reason,
    details: { until: isoOf(until) },
  });
  allow(state, decision.fingerprint, until);
  if (options.json) printJson({ id, call: decision.call, cwd: decision.cwd, until: isoOf(until) });
  else
    print(
      `${reason}, in ${shown(decision.cwd, 200)}:`,
      `  ${shown(decision.call, 2000)}`,
      'The agent can now repeat exactly that call.',
    );
}

function logSwitch(
  { state, project, cwd }: Places,
  override: 'off' | 'on',
  host: HostName | undefined,
  reason: string,
): void {
  const who = { id: randomBytes(4).toString('hex'), host: 'cli', sessionId: 'cli', cwd, repo: undefined, tool: 'Bash' };
  const what = { call: `parapet ${override} ${host ?? ''}`.trim(), reason, hard: false, fingerprint: '' };
  try {
    recordDecision(state, {
      verdict: 'pass',
      guard: 'parapet',
      rule: 'parapet/switch',
      override,
      project,
      ...who,
      ...what,
    });
  } catch (error) {
    // The switch has been made, and is the way out when something is broken, the log included.
    tell(`The switch could not be logged: ${messageOf(error)}`);
  }
}

async function switchAndLog(host: HostName, to: 'off' | 'on', places: Places, options: Options): Promise<void> {
  const stateNow = (): string => hostStatus(host, { ...places, env: process.env }).state;
  const before = stateNow();
  await switchHost(host, to === 'on', options);
  if (stateNow() !== before) logSwitch(places, to, host, `Parapet is ${to} in ${HOSTS[host].title}.`);
}

async function off(host: HostName | undefined, options: Options): Promise<void> {
  const { places } = contextHere();
  if (host && options.for) {
    const why = 'A host that is off starts nothing that could switch it on again.';
    throw new CommandError(`${why} Leave out the host or --for.`, EXIT.usage);
  }
  if (host) return switchAndLog(host, 'off', places, options);
  const until = endOf(options);
  const said = `Parapet is off until ${until ? minuteOf(until) : 'you run `parapet on`'}. Nothing is guarded.`;
  switchOff(places.state, until);
  if (options.json) printJson({ on: false, until: isoOf(until) });
  else print(said);
  logSwitch(places, 'off', host, said);
}

async function on(host: HostName | undefined, options: Options): Promise<void> {
  const { places } = contextHere();
  const wasOff = offState(places.state) !== undefined;
  switchOn(places.state);
  if (wasOff) logSwitch(places, 'on', undefined, 'Parapet is on.');
  if (host) return switchAndLog(host, 'on', places, options);
  const states = HOST_NAMES.map((name) => hostStatus(name, { ...places, env: process.env }).state);
  const offIn = HOST_NAMES.filter((_, index) => states[index] === 'off');
  if (options.json) return printJson({ on: true, offIn });
  print(wasOff ? 'Parapet is on.' : 'Parapet was already on.');
  print(...offIn.map((name) => `It is still off in ${HOSTS[name].title}: parapet on ${name}`));
  if (!wasOff && states.every((state) => state === 'not installed'))
    print('It is not wired into any host: parapet install');
}

export function register(program: Command): void {
  const aHost = `only in this host, by changing its settings: ${HOST_NAMES.join(', ')}`;
  program
    .command('allow')
    .description('let a stopped call through, once or for a while')
    .argument('<decision-id>', 'from the end of the reason, or from `parapet log`')
    .option('--for <period>', 'any number of times within this period, such as 1h', duration)
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet allow 3fa9c2d1', 'parapet allow 3fa9c2d1 --for 1h'))
    .action(allowCall);
  program
    .command('off')
    .description('stop guarding')
    .argument('[host]', aHost, oneOf(HOST_NAMES))
    .option('--for <period>', 'switch on again after this period, such as 30m', duration)
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet off --for 30m', 'parapet off codex'))
    .action(off);
  program
    .command('on')
    .description('guard again')
    .argument('[host]', aHost.replace('only', 'also'), oneOf(HOST_NAMES))
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet on', 'parapet on codex'))
    .action(on);
}
