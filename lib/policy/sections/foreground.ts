import * as v from 'valibot';
import { amount, exemptions, nonEmptyText, protections, Setting } from '../setting.ts';

type SlowCommands = Record<string, Record<string, number>>;

/** A repo may register more commands and longer times, and take none away. */
function withLonger(current: SlowCommands, wanted: SlowCommands): SlowCommands {
  const merged = Object.entries(wanted).map(([command, times]) => {
    const longer = Object.entries(times).filter(([glob, time]) => time > (current[command]?.[glob] ?? 0));
    return [command, { ...current[command], ...Object.fromEntries(longer) }];
  });
  return { ...current, ...Object.fromEntries(merged) };
}

export const foreground = {
  sleepFloorSeconds: amount('A sleep of this many seconds or more is stopped.', 10, Math.min),
  watch: protections(
    'More commands that never end by themselves: globs on the first words of a command.',
    nonEmptyText,
  ),
  exempt: exemptions('Commands that may wait in the foreground: globs on the first words of a command.'),
  hint: new Setting<string>('Advice that is added to each of the reasons of this guard.', v.string(), ''),
  slow: new Setting<SlowCommands>(
    'Slow commands: the program, then a glob on a whole argument, then the milliseconds that it needs.',
    v.record(v.string(), v.record(v.string(), v.pipe(v.number(), v.integer(), v.minValue(1)))),
    {},
    withLonger,
  ),
};
