// parapet doctor
import type { Command } from 'commander';
import { counted } from '../text.ts';
import { contextHere } from './context.ts';
import { hanging } from './layout.ts';
import { EXIT, examples, paint, print, printJson, progress } from './output.ts';

const MARKS = { ok: ['green', '✓'], warning: ['yellow', '!'], problem: ['red', '✗'] } as const;

async function doctor({ json }: { json?: boolean }): Promise<void> {
  progress('Checking');
  const { examine } = await import('./health/checks.ts');
  const checks = await examine(contextHere(), process.env);
  progress('');
  const [problems = 0, warnings = 0] = ['problem', 'warning'].map(
    (word) => checks.filter(({ state }) => state === word).length,
  );
  if (problems > 0) process.exitCode = EXIT.problem;
  if (json) return printJson({ problems, warnings, checks });
  const width = Math.max(...checks.map(({ check }) => check.length)) + 2;
  for (const { check, state, detail, fix } of checks) {
    const [colour, mark] = MARKS[state];
    print(hanging(`${paint(colour, mark)} ${check.padEnd(width)}`, detail));
    if (fix) print(hanging(`${' '.repeat(width + 2)}${paint('cyan', 'Fix:')} `, fix));
  }
  print(
    '',
    problems + warnings > 0 ? `${counted(problems, 'problem')}, ${counted(warnings, 'warning')}.` : 'All is well.',
  );
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check the setup, and give the fix for each problem')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      `\nExits 1 for a problem, and 0 for warnings alone.\n${examples('parapet doctor', 'parapet doctor --json')}`,
    )
    .action(doctor);
}
