// parapet log, and parapet decision explain.
import type { Command } from 'commander';
import type { Decision } from '../audit-log.ts';
import { rulesOf } from '../guard.ts';
import { decisionsIn, findDecision, isAct, type Query } from '../history/decisions.ts';
import { RUN_HOST } from '../hosts/run.ts';
import { runJq } from '../jq.ts';
import { GUARD_NAMES } from '../policy/guard-names.ts';
import { messageOf, shown } from '../text.ts';
import { minuteOf } from '../times.ts';
import { STRICTNESS } from '../verdict/outcome.ts';
import { contextHere } from './context.ts';
import { ago, fields, table } from './layout.ts';
import { count, moment, oneOf, projectFolder } from './options.ts';
import {
  CommandError,
  EXIT,
  examples,
  paint,
  print,
  printJson,
  progress,
  tellingDamage,
  VERDICT_COLOURS,
} from './output.ts';

interface LogOptions extends Query {
  json?: boolean;
  jq?: string;
}

const JQ_BATCHES = { first: 200, most: 20_000 };
const OVERRIDES: Record<string, string> = {
  observe: 'its guard only observes',
  allow: 'a person had allowed this call',
  unattended: 'nobody could be asked, and the loss is recoverable',
  bypass: 'an advisory lifted the age floor',
  'break-glass': 'a person broke the glass',
};

function take<Item>(items: Iterator<Item>, most: number): Item[] {
  const taken = [];
  while (taken.length < most) {
    const next = items.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}

/** The last `most` values that jq gives, as JSON. The log is read backwards, and only as far as it takes. */
async function throughJq(filter: string, decisions: Iterator<Decision>, most: number): Promise<string[]> {
  let values: string[] = [];
  for (let size = JQ_BATCHES.first; values.length < most; size = Math.min(4 * size, JQ_BATCHES.most)) {
    const batch = take(decisions, size).reverse();
    const output = await runJq(filter, batch.map((decision) => JSON.stringify(decision)).join('\n'), ['-c']).catch(
      (error) => {
        throw new CommandError(shown(messageOf(error), 300), EXIT.usage);
      },
    );
    values = [...output.split('\n').filter(Boolean), ...values];
    if (batch.length < size) break;
    progress(`Searching, back to ${batch[0]?.time.slice(0, 10)}`);
  }
  return values.slice(-most);
}

function rowOf({ time, id, verdict, override, rule, call, tool }: Decision): string[] {
  const word = paint(VERDICT_COLOURS[verdict], verdict === 'pass' && override ? shown(override) : verdict);
  const what = tool === 'Bash' || !call ? call || tool : `${tool} ${call}`;
  return [paint('dim', minuteOf(Date.parse(time)).slice(5)), shown(id), word, shown(rule), shown(what, 200)];
}

async function log(most: number, { json, jq, ...query }: LogOptions): Promise<void> {
  if ((query.since ?? 0) > (query.until ?? Infinity))
    throw new CommandError('--since is later than --until, so nothing could fit.', EXIT.usage);
  const { state } = contextHere().places;
  if (jq !== undefined) {
    const values = await tellingDamage((onDamage) => throughJq(jq, decisionsIn(state, query, onDamage), most));
    const bare = (text: string): string => (process.stdout.isTTY ? shown(text, text.length) : text);
    if (json) return printJson(values.map((value) => JSON.parse(value)));
    for (const value of values) print(value.startsWith('"') ? bare(JSON.parse(value)) : value);
    return;
  }
  const found = await tellingDamage((onDamage) => take(decisionsIn(state, query, onDamage), most).reverse());
  if (json) return printJson(found);
  if (found.length > 0) return print(table(found.map(rowOf), { cut: true }).join('\n'));
  console.error(
    Object.keys(query).length > 0 ? 'No decision fits.' : 'No decisions yet. Calls that pass are not logged.',
  );
}

export function decisionNamed(state: string, id: string): NonNullable<ReturnType<typeof findDecision>> {
  const found = findDecision(state, id);
  if (!found) throw new CommandError(`No decision has the id ${shown(id)}. \`parapet log\` lists the latest ones.`);
  return found;
}

/** Why `parapet allow` does not apply, if it does not. */
export function whyNotAllowable(decision: Decision): string | undefined {
  if (decision.hard) return `${shown(decision.rule)} is a hard rule, which no override lifts.`;
  if (decision.guard === 'sandbox') return "The sandbox's refusals cannot be lifted for one call.";
  if (isAct(decision) || STRICTNESS[decision.verdict] < STRICTNESS.ask) return 'That call was not stopped.';
  return undefined;
}

function explain(id: string, { json }: { json?: boolean }): void {
  const { places, guards, policy, loaded } = contextHere();
  const { decision, grants } = decisionNamed(places.state, id);
  const { verdict, override, guard, rule, host, tool, cwd, call, reason, sessionId, details } = decision;
  const known = rulesOf(guards).find((each) => each.id === rule);
  const obstacle = whyNotAllowable(decision);
  if (json) {
    printJson({ ...decision, why: known?.why, allowable: !obstacle, grants: grants.map(({ time }) => time) });
    return;
  }
  const when = (time: string): string => `${minuteOf(Date.parse(time))} (${ago(Date.parse(time))})`;
  const whole = (text: string): string =>
    text
      .split('\n')
      .map((line) => shown(line, 2000))
      .join('\n');
  print(
    ...fields([
      [
        'Verdict',
        paint(VERDICT_COLOURS[verdict], verdict) + (override && `: ${OVERRIDES[override] ?? shown(override)}`),
      ],
      ['When', when(decision.time)],
      ['Where', shown(`${cwd} (${host}, session ${sessionId || 'unknown'})`, 400)],
      [shown(tool, 12) || 'Call', whole(call)],
      ['Said', whole(reason)],
      ['Rule', `${shown(rule)}, of ${shown(guard)}${known ? `. ${known.why}` : ''}`],
      [
        'Policy',
        known && !known.hard ? `now "${policy.rules[rule]}" (${loaded.sourceOf(`rules.${rule}`)})` : undefined,
      ],
      ['Details', details && shown(JSON.stringify(details), 2000)],
      ['Allowed', grants.map(({ time }) => when(time)).join(', ')],
      ['Override', obstacle ?? `A person can let this exact call through: parapet allow ${id}`],
    ]),
  );
}

export function register(program: Command): void {
  program
    .command('log')
    .description('show the latest decisions')
    .argument('[count]', 'how many', count, 20)
    .option(
      '--guard <name>',
      "only this guard's",
      oneOf([...GUARD_NAMES, 'arbiter', 'sandbox', 'parapet', 'launch', RUN_HOST]),
    )
    .option('--rule <id>', "only this rule's")
    .option('--verdict <list>', 'only these, of deny, ask, note and pass', (list) =>
      list.split(',').map(oneOf(Object.keys(STRICTNESS))),
    )
    .option('--since <when>', 'from a period ago (2h, 7d) or a date on', moment)
    .option('--until <when>', 'up to then', moment)
    .option('--project <path>', 'only in projects at or under this folder', projectFolder)
    .option('--jq <filter>', 'put each decision through jq; the count applies to its results')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        'parapet log 50 --verdict deny,ask --since 7d',
        'parapet log --guard secrets-guard --project .',
        `parapet log --jq 'select(.call | test("push")) | .reason'`,
      ),
    )
    .action(log);
  program
    .command('decision')
    .description('look into one decision')
    .command('explain')
    .description('show what was decided, why, and how to override it')
    .argument('<id>', 'from the end of a reason, or from `parapet log`')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet decision explain 3fa9c2d1'))
    .action(explain);
}
