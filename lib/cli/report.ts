// parapet report
import { type Command, Option } from 'commander';
import { type Friction, frictionOf, stopsOf } from '../history/friction.ts';
import { displayPath } from '../paths.ts';
import { userPolicyPath } from '../policy/load.ts';
import { shown } from '../text.ts';
import { minuteOf } from '../times.ts';
import { contextHere } from './context.ts';
import { figure, share, table } from './layout.ts';
import { moment, projectFolder } from './options.ts';
import { examples, paint, print, printJson, progress, tellingDamage } from './output.ts';

const BAR_WIDTH = 12;
const CHART_DAYS = 45;
const LEVELS = '▁▂▃▄▅▆▇█';

function ruleTable({ rules, calls }: Friction): string[] {
  const most = Math.max(1, ...rules.map(stopsOf));
  const optional = (['overridden', 'observed'] as const).filter((key) => rules.some((row) => row[key] > 0));
  const columns = ['deny', 'ask', 'note', ...optional] as const;
  const rows = rules.map((row) => [
    shown(row.rule),
    ...columns.map((key) => (row[key] > 0 ? figure(row[key]) : '-')),
    stopsOf(row) > 0 ? share(stopsOf(row), calls) : '-',
    paint('yellow', '█'.repeat(Math.ceil((BAR_WIDTH * stopsOf(row)) / most))),
  ]);
  return table([['rule', ...columns, 'of calls', ''].map((title) => paint('bold', title)), ...rows], { headed: true });
}

function chart(friction: Friction): string[] {
  const days = friction.days.slice(-CHART_DAYS);
  if (days.length < 2) return [];
  const most = Math.max(...days.map(({ interruptions }) => interruptions));
  const marks = days.map(({ interruptions }) => LEVELS[Math.ceil((LEVELS.length * interruptions) / most) - 1] ?? '·');
  return [
    '',
    `Interruptions by day, at most ${figure(most)}:`,
    `  ${days[0]?.date} ${marks.join('')} ${days.at(-1)?.date}`,
  ];
}

async function report({ since, project, json }: { since: number; project?: string; json?: boolean }): Promise<void> {
  const context = contextHere();
  progress('Reading the logs');
  const friction = await tellingDamage((onDamage) => frictionOf(context, { since, project }, onDamage));
  if (json) {
    printJson({ since: new Date(since).toISOString(), ...friction });
    return;
  }
  const { calls, interruptions, overridden, rules } = friction;
  const part = calls > 0 ? ` (${share(interruptions, calls)})` : '';
  print(
    `Since ${minuteOf(since)}: ${figure(calls)} judged, ${figure(interruptions)} interrupted${part}, ${figure(overridden)} overridden.`,
  );
  if (rules.length > 0) print('', ...ruleTable(friction), ...chart(friction));
  const lines = rules.flatMap(({ quiet }) => (quiet ? [`  ${quiet}`] : []));
  const file = displayPath(userPolicyPath(context.places), { ...context.places, project: '/' });
  if (lines.length > 0) print('', `To quiet a noisy rule, merge its line into ${file}:`, ...lines);
}

export function register(program: Command): void {
  program
    .command('report')
    .description('show how often each rule interrupts, and what would quiet it')
    .addOption(
      new Option('--since <when>', 'from a period ago (2h, 7d) or a date on')
        .argParser(moment)
        .default(moment('30d'), '30d'),
    )
    .option('--project <path>', 'only in projects at or under this folder', projectFolder)
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet report', 'parapet report --since 7d --project .'))
    .action(report);
}
