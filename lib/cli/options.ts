// Option values that several commands take.
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { Disk } from '../disk.ts';
import { statOf } from '../files.ts';
import { suggestion } from '../spelling.ts';
import { shown } from '../text.ts';
import { UNIT_MS } from '../times.ts';
import { CommandError, EXIT, tell } from './output.ts';

const DURATION = /^(\d{1,4}(?:\.\d+)?)([smhdw])$/;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/;

/** In milliseconds. */
export function duration(text: string): number {
  const [, amount, unit = ''] = DURATION.exec(text) ?? [];
  const length = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (!(length > 0)) throw new InvalidArgumentError('Give a number and a unit, such as 30m, 2h or 7d.');
  return length;
}

/** That long ago, or a date and time, which is local unless it names a zone. */
export function moment(text: string): number {
  if (DURATION.test(text)) return Date.now() - duration(text);
  const [, day = '', time = '00:00'] = DATE.exec(text) ?? [];
  const parsed = Date.parse(`${day}T${time}`);
  // The parser would take 30 February for a day in March.
  if (day && !Number.isNaN(parsed) && new Date(day).toISOString().startsWith(day)) return parsed;
  throw new InvalidArgumentError('Give a period such as 2h or 7d, or a date such as 2027-01-31 or "2027-01-31 14:00".');
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 up.');
  return Number(text);
}

export const realPath = (text: string): string => new Disk().resolve(resolve(text));

/** A project that is gone may still be in the logs, so it is no error. */
export function projectFolder(text: string): string {
  if (!statOf(text)?.isDirectory()) tell(`${shown(text)} is not a folder. --project takes a path.`);
  return realPath(text);
}

/** A misspelt subcommand would be handed to the default one, as an argument too many. */
export function refuseUnknownSubcommand(parent: Command): void {
  const [word] = parent.args;
  const names = parent.commands.map((command) => command.name());
  if (word === undefined || word.startsWith('-') || names.includes(word)) return;
  throw new CommandError(`${parent.name()} has no command "${shown(word)}". ${suggestion(word, names)}`, EXIT.usage);
}

export function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((each) => each === text);
    if (!choice) throw new InvalidArgumentError(suggestion(text, choices));
    return choice;
  };
}
