// `parapet install` and `parapet uninstall`.
import { existsSync, rmSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { structuredPatch } from 'diff';
import { stopEngines } from '../engine/stop.ts';
import { HOST_NAMES, HOSTS, type HostName } from '../hosts/files.ts';
import { accept, type Inspection, inspect } from '../integrity/inspect.ts';
import { displayPath } from '../paths.ts';
import { prePushStatus, uninstallPrePush } from '../pre-push/install.ts';
import { messageOf, shown } from '../text.ts';
import { addDenyRules, denyRules } from '../wiring/deny-rules.ts';
import { type Change, Draft, isPresent, turnOff, turnOn, uninstall, type Where } from '../wiring/index.ts';
import { offSwitches } from '../wiring/off-switches.ts';
import { contextHere } from './context.ts';
import { CommandError, confirm, EXIT, examples, paint, print, printJson } from './output.ts';

interface Options {
  dryRun?: boolean;
  json?: boolean;
  denyRules?: boolean;
  purge?: boolean;
  yes?: boolean;
}

interface Result {
  host: HostName;
  changes: Change[];
  notes: string[];
  error?: string;
}

type Step = (host: HostName, draft: Draft) => void | Promise<void>;

export function whereHere(): Where {
  const { home, project } = contextHere().places;
  return { home, project, env: process.env };
}

/** The integrity check is not to report the person's own install. A file that had changed before stays reported. */
async function applyUnreported(draft: Draft): Promise<void> {
  const context = contextHere();
  const look = async (): Promise<Inspection[]> =>
    draft.changes.length > 0 ? inspect(context, process.env, []).catch(() => []) : [];
  const suspect = (await look()).flatMap(({ changes }) => changes.map(({ path }) => path));
  draft.apply();
  const own = draft.changes.map(({ path }) => path).filter((path) => !suspect.includes(path));
  for (const inspection of (await look()).filter(({ changes }) => changes.length > 0)) {
    accept(context.places.state, inspection, (path) => own.includes(path));
  }
}

/** One host's bad file stops that host alone. */
export async function carryOut(host: HostName, step: Step, { dryRun }: Options): Promise<Result> {
  try {
    const draft = new Draft(whereHere());
    await step(host, draft);
    if (!dryRun) await applyUnreported(draft);
    return { host, changes: draft.changes, notes: draft.notes };
  } catch (error) {
    process.exitCode = EXIT.problem;
    return { host, changes: [], notes: [], error: messageOf(error) };
  }
}

function diffOf({ before = '', after = '' }: Change): string[] {
  const lines = structuredPatch('', '', before, after, '', '', { context: 0 }).hunks.flatMap((hunk) => hunk.lines);
  const changed = lines.filter((line) => /^[+-]/.test(line));
  return changed.map((line) => `    ${paint(line[0] === '+' ? 'green' : 'red', shown(line, 200))}`);
}

export function linesFor({ host, changes, notes, error }: Result, done: string, { dryRun }: Options): string[] {
  const { home } = whereHere();
  const summary = changes.length === 0 ? 'nothing to change' : dryRun ? `would be ${done}` : paint('green', done);
  return [
    `${paint('bold', HOSTS[host].title)}: ${error ? paint('red', shown(error, 500)) : summary}`,
    ...changes.flatMap((change) => {
      const mark = change.before === undefined ? 'new' : change.after === undefined ? 'deleted' : 'edited';
      const line = `  ${shown(displayPath(change.path, { home, project: home }), 300)} (${mark})`;
      return dryRun && /\.(?:json|toml)$/.test(change.path) ? [line, ...diffOf(change)] : [line];
    }),
    ...notes.map((note) => `  ${paint('yellow', shown(note, 500))}`),
  ];
}

async function forHosts(hosts: readonly HostName[], step: Step, done: string, options: Options): Promise<Result[]> {
  const results: Result[] = [];
  for (const host of hosts) results.push(await carryOut(host, step, options));
  const eventful = results.filter(({ changes, notes, error }) => changes.length + notes.length > 0 || error);
  const told = step === uninstall && hosts.length > 1 ? eventful : results;
  if (options.json) printJson(results.map((each) => ({ ...each, changes: each.changes.map(({ path }) => path) })));
  else if (told.length === 0) print('Parapet is not installed in any host.');
  else print(...told.flatMap((result) => linesFor(result, done, options)));
  return results;
}

export async function switchHost(host: HostName, on: boolean, options: Options = {}): Promise<void> {
  await forHosts([host], on ? turnOn : turnOff, on ? 'switched on' : 'switched off', options);
}

async function offerDenyRules(draft: Draft, options: Options): Promise<void> {
  const rules = denyRules(draft, contextHere().policy);
  if (rules.length === 0 || options.denyRules === false) return;
  const why = 'An @file mention in a Claude Code prompt skips every hook.';
  const question = `${why} These permissions.deny rules would cover it:\n  ${rules.join('\n  ')}\nAdd them?`;
  const canAsk = process.stdin.isTTY && !options.dryRun && !options.json;
  if (options.denyRules || (canAsk && (await confirm(question)))) addDenyRules(draft, rules);
  else if (!canAsk) draft.notes.push(`${why} To keep secret files out of those too, add --deny-rules.`);
}

async function install(named: HostName | 'all', options: Options): Promise<void> {
  const hosts = named === 'all' ? HOST_NAMES.filter((host) => isPresent(host, whereHere())) : [named];
  if (hosts.length === 0) throw new CommandError(`No agent was found here. Name one: ${HOST_NAMES.join(', ')}.`);
  const step: Step = async (host, draft) => {
    turnOn(host, draft);
    if (host === 'claude') await offerDenyRules(draft, options);
    draft.notes.push(...offSwitches(host, draft.where));
  };
  const results = await forHosts(hosts, step, 'installed', options);
  if (!options.dryRun && !options.json && results.some(({ changes }) => changes.length > 0)) {
    print('', 'Restart any agent that is running. `parapet doctor` checks the result.');
  }
}

async function removePrePush({ dryRun, json }: Options): Promise<void> {
  const { state } = await prePushStatus(process.cwd(), process.env);
  const detail = dryRun
    ? 'Would remove the pre-push check.'
    : (await uninstallPrePush(process.cwd(), process.env)).detail;
  if (!json && (state === 'installed' || state === 'broken')) print(detail);
}

async function uninstallFrom(named: HostName | 'all', options: Options): Promise<void> {
  const { state } = contextHere().places;
  if (options.purge && named !== 'all') {
    throw new CommandError('--purge deletes what all hosts share, so it takes no host.', EXIT.usage);
  }
  const loss = `${state}, with your policy, logs and undo snapshots`;
  const purges = options.purge && existsSync(state);
  if (purges && !options.dryRun && !options.yes && !(await confirm(`Delete ${loss}?`))) {
    throw new CommandError(`Nothing was changed. --purge deletes ${loss}: confirm it, or add --yes.`);
  }
  const results = await forHosts(named === 'all' ? HOST_NAMES : [named], uninstall, 'uninstalled', options);
  if (named === 'all') await removePrePush(options);
  if (purges && results.some(({ error }) => error)) throw new CommandError(`${state} was kept, for another try.`);
  if (named === 'all' && !options.dryRun) await stopEngines(state);
  if (purges && !options.dryRun) rmSync(state, { recursive: true, maxRetries: 5 });
  if (purges && !options.json) print(`${options.dryRun ? 'Would delete' : 'Deleted'} ${loss}.`);
}

export function register(program: Command): void {
  const perHost = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .addArgument(new Argument('[host]', 'the agent').choices([...HOST_NAMES, 'all']).default('all'))
      .option('--dry-run', 'show the changes, and write nothing')
      .option('--json', 'print JSON');
  perHost('install', "add Parapet's hooks to one agent, or to all that are found here")
    .option('--deny-rules', "also add Claude Code's permissions.deny rules for secret files")
    .option('--no-deny-rules', 'do not offer them')
    .addHelpText('after', examples('parapet install', 'parapet install codex --dry-run'))
    .action(install);
  perHost('uninstall', 'remove what `install` added')
    .option('--purge', 'also delete ~/.parapet: the policy, logs and snapshots')
    .option('--yes', 'do not ask before purging')
    .addHelpText('after', examples('parapet uninstall gemini', 'parapet uninstall --purge'))
    .action(uninstallFrom);
}
