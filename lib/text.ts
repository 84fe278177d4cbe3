// Outside text, made safe to show.
import { type BaseIssue, getDotPath } from 'valibot';
import { maskSecrets } from './secrets.ts';

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu;
// Enough to see the whole of a secret that straddles the cut.
const MASKING_MARGIN = 4000;

/** One short line, with no control characters and no secrets. */
export function shown(text: string, limit = 120): string {
  const line = maskSecrets(text.slice(0, limit + MASKING_MARGIN)).replace(INVISIBLE, ' ');
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
}

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** `a, b, c and 4 more` */
export function aFewOf(names: readonly string[], most = 3): string {
  const few = names.slice(0, most).map((name) => shown(name, 80));
  return names.length > most ? `${few.join(', ')} and ${names.length - most} more` : few.join(', ');
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** What is wrong with a stored record. It quotes no value but a version, since a record may hold secrets. */
export function faultOf(issue: BaseIssue<unknown>): string {
  const field = getDotPath(issue);
  if (field === 'version' && typeof issue.input === 'number')
    return `its format is version ${issue.input}, not ${issue.expected}`;
  return field ? `its "${shown(field)}" is missing or wrong` : 'it is damaged';
}
