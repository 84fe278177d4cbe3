// `parapet claude`, `codex`, `gemini` and `copilot`.
import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { recordDecision } from '../audit-log.ts';
import { HOSTS } from '../hosts/files.ts';
import { endAs, execute } from '../run/execute.ts';
import { quoteAll } from '../shell/quote.ts';
import { messageOf, shown } from '../text.ts';
import { isPresent, turnOn } from '../wiring/index.ts';
import { AGENTS, type Agent, hookOptions, obstacles } from '../wiring/launch.ts';
import { contextHere } from './context.ts';
import { CommandError, examples, tell } from './output.ts';
import { carryOut, linesFor, whereHere } from './wiring.ts';

function logLaunch(agent: Agent, args: string[], reason: string, exitCode?: number): void {
  const { state, project, cwd, repository } = contextHere().places;
  try {
    recordDecision(state, {
      ...(exitCode === undefined
        ? { verdict: 'deny', rule: 'launch/unguarded' }
        : { verdict: 'pass', rule: 'launch/guarded' }),
      ...{ guard: 'launch', override: '', project, id: randomUUID().slice(0, 8), host: agent, sessionId: 'cli' },
      ...{ cwd, repo: repository?.root, tool: 'launch', call: shown(quoteAll([agent, ...args]), 500), reason },
      ...{ hard: exitCode === undefined, fingerprint: '', details: { exitCode } },
    });
  } catch (error) {
    tell(`the run could not be logged: ${messageOf(error)}`);
  }
}

async function launch(agent: Agent, args: string[]): Promise<void> {
  const where = whereHere();
  const refusal = obstacles(agent, args, where).join('\n');
  if (refusal) {
    logLaunch(agent, args, refusal);
    throw new CommandError(`${HOSTS[agent].title} was not started.\n${refusal}`);
  }
  const options = await hookOptions(agent, args, where);
  if (!options && isPresent(agent, where)) {
    const result = await carryOut(agent, turnOn, {});
    if (result.error) throw new CommandError(result.error);
    process.stderr.write(`${linesFor(result, 'installed, since it takes no hooks for one run', {}).join('\n')}\n`);
  }
  const ending = await execute([agent, ...(options ?? []), ...args], process.env);
  if (ending.failure) tell(`${agent}: ${ending.failure}`);
  logLaunch(agent, args, ending.failure ?? `Exited with ${ending.exitCode}.`, ending.exitCode);
  endAs(ending);
}

export function register(program: Command): void {
  for (const agent of AGENTS) {
    program
      .command(agent)
      .description(`start ${HOSTS[agent].title} with Parapet's hooks in force`)
      .argument('[args...]', 'its own arguments, after --')
      .passThroughOptions()
      .allowUnknownOption()
      .addHelpText('after', examples(`parapet ${agent}`, `parapet ${agent} -- --help`))
      .action((args: string[]) => launch(agent, args));
  }
}
