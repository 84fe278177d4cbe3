import type { Call } from '../../lib/call.ts';
import { type Example, type Rule, rule } from '../../lib/guard.ts';
import { asksForHelp, type CommandRows, CommandTable, commandShown, hasOption } from '../../lib/shell/command-table.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';

const DRY_RUNS = `--dry-run --dryrun --dryRun --dry --what-if --whatif --preview --preview-only --pretend --noop
  --validate-only --generate-cli-skeleton`.split(/\s+/);

/** For a pattern: the options with which a task runner only tells what it would do. */
export const UNLESS_DRY = {
  gradle: '!-m|--task-graph',
  just: '!-n|-s|--show|--usage',
  make: '!-n|--just-print|--recon|-q|--question|-t|--touch',
  rake: '!-n|-T|--tasks|-D|--describe|-P|--prereqs|-W|--where',
} as const;

export const onlyLooks = (invocation: Invocation): boolean =>
  asksForHelp(invocation) || invocation.args.at(-1) === 'help' || hasOption(invocation.args, DRY_RUNS);

interface TableRule {
  id: string;
  /** What the command does, to follow its name in a sentence. */
  does: string;
  instead: string;
  commands: CommandRows;
  /** Nothing of value is at stake in this case. */
  unless?(invocation: Invocation, call: Call): boolean;
  stops: Example[];
  passes: Example[];
}

/** A rule that asks before any command in its table, unless that only prints help or is a dry run. */
export function tableRule({ does, commands, unless, ...facts }: TableRule): Rule {
  const table = new CommandTable(commands);
  return rule({
    ...facts,
    verdict: 'ask',
    why: `The command ${does}.`,
    on: 'invocation',
    programs: table.programs,
    matches: (invocation, call) =>
      table.match(invocation) !== undefined &&
      !onlyLooks(invocation) &&
      !unless?.(invocation, call) &&
      `${commandShown(invocation, call)} ${does}.`,
  });
}
