// Option values that several commands take.
import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import { closest } from 'fastest-levenshtein';
import { Disk } from '../disk.ts';
import { UNIT_MS } from '../times.ts';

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

export function oneOf<Choice extends string>(choices: readonly Choice[]): (text: string) => Choice {
  return (text) => {
    const choice = choices.find((each) => each === text);
    if (!choice) throw new InvalidArgumentError(`Did you mean ${closest(text, choices)}?`);
    return choice;
  };
}
