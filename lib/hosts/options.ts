// The options on a host's command line that keep hooks from running.
import { beforeDashes } from '../shell/arguments.ts';
import type { Host } from './files.ts';

const WITH_VALUE = /^(--[\w-]+(?==)|-c(?=.))=?(.*)$/s;

/** The words before `--`, with `--name=value` and `-cvalue` as two. */
export const optionWords = (args: readonly string[]): string[] =>
  beforeDashes(args).flatMap((word) => WITH_VALUE.exec(word)?.slice(1) ?? word);

/** `turnsOff` is asked about each option that overrides the host's settings. */
export function offFlagsIn(
  { offFlags, settingFlags }: Host,
  words: readonly string[],
  turnsOff: (flag: string, value: string) => boolean,
): string[] {
  return words.filter((word, index) => {
    const value = words[index + 1] ?? '';
    if (offFlags.includes(word) || offFlags.includes(`${word} ${value}`)) return true;
    return settingFlags.includes(word) && turnsOff(word, value);
  });
}
