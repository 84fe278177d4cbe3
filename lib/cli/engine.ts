// `parapet engine` and `parapet selftest`.
import { spawnSync } from 'node:child_process';
import type { Command } from 'commander';
import { CANARY_HOST, type Canary, canariesOf, describeFailure } from '../canary/canaries.ts';
import { addressPath } from '../engine/address.ts';
import { runningEngine, stopEngines } from '../engine/stop.ts';
import { statOf } from '../files.ts';
import { isGate } from '../guard.ts';
import { INSTALL_ROOT, stateOf } from '../places.ts';
import { suggestion } from '../spelling.ts';
import { counted, shown } from '../text.ts';
import { contextHere } from './context.ts';
import { CommandError, EXIT, examples, paint, print, printJson, progress } from './output.ts';

const LAUNCHER_MS = 120_000;

/** What went wrong when the real launcher was given this canary, if anything did. */
export function throughLauncher(canary: Canary): string[] {
  const input = JSON.stringify({ guard: canary.gate.name, stops: canary.stops });
  // Node's own pipes are sockets, which Codex's sandbox does not let it close, so the launcher would wait for ever.
  const words = ['-c', 'printf %s "$2" | "$0" "$1"', `${INSTALL_ROOT}/bin/parapet-hook`, CANARY_HOST, input];
  const { status, stdout, stderr, error } = spawnSync('/bin/sh', words, {
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: LAUNCHER_MS,
    encoding: 'utf8',
  });
  const answer = status === 0 ? JSON.parse(stdout).verdict : `a failure (${shown(error?.message ?? stderr, 300)})`;
  return answer === canary.expected ? [] : [describeFailure(canary, answer)];
}

/** An engine that ends takes its address along, so one that is left may belong to an engine outside this sandbox. */
export function describeEngine(pid: number | undefined, state: string): string {
  if (pid) return `running as process ${pid}`;
  return statOf(addressPath(state))
    ? 'out of reach from here; if it has died, the next call starts it'
    : 'not running; the next call starts it';
}

function selftest(name: string | undefined, { json }: { json?: boolean }): void {
  const { guards, policy } = contextHere();
  const gates = guards.filter(isGate);
  const chosen = gates.filter((gate) => name === undefined || gate.name === name);
  const names = gates.map((gate) => gate.name);
  if (name && chosen.length === 0)
    throw new CommandError(`"${shown(name)}" is not a gate. ${suggestion(name, names)}`, EXIT.usage);
  const results = chosen.map((gate) => {
    progress(`Testing ${gate.name}`);
    return { guard: gate.name, mode: policy.guards[gate.name], failures: canariesOf(gate).flatMap(throughLauncher) };
  });
  progress('');
  if (results.some(({ failures }) => failures.length > 0)) process.exitCode = EXIT.problem;
  if (json) printJson(results);
  for (const { guard, mode, failures } of json ? [] : results) {
    const line = `${failures.length > 0 ? paint('red', 'FAIL') : paint('green', 'ok  ')} ${guard}${mode === 'on' ? '' : paint('yellow', ` (the policy says "${mode}")`)}`;
    print(line, ...failures.map((failure) => `     ${failure}`));
  }
}

export function register(program: Command): void {
  program
    .command('selftest')
    .description('give each gate a call to stop and one to pass, through the real launcher')
    .argument('[guard]', 'test only this one')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet selftest', 'parapet selftest secrets-guard'))
    .action(selftest);
  const engine = program
    .command('engine')
    .description('look at or end the resident process')
    .addHelpText('after', examples('parapet engine status', 'parapet engine stop'));
  engine
    .command('status')
    .description('say whether it is running')
    .option('--json', 'print JSON')
    .action(async ({ json }) => {
      const state = stateOf(process.env);
      const pid = await runningEngine(state);
      if (json) printJson({ running: pid !== undefined, pid });
      else print(`The engine is ${describeEngine(pid, state)}.`);
    });
  engine
    .command('stop')
    .description('end it; the next call starts it again')
    .action(async () => {
      const stopped = await stopEngines(stateOf(process.env));
      print(stopped > 0 ? `Stopped ${counted(stopped, 'engine')}.` : 'No engine was running.');
    });
}
