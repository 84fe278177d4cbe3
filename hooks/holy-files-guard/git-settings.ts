import { configChangeOf } from '../../lib/git/config-change.ts';
import { LOADS_MORE, MAY_BE_A_COMMAND, NAMES_A_PROGRAM } from '../../lib/git/config-keys.ts';
import { rule } from '../../lib/guard.ts';
import { isTemporary } from '../../lib/places.ts';
import { shown } from '../../lib/text.ts';

// A switch, or a common program with no arguments but options.
const ORDINARY =
  /^(?:|true|false|:|cat|less|more|delta|vi|n?vim|nano|emacs|code|gpg2?|cache|store|osxkeychain|manager)(?: --?[\w=-]+)*$/;

function runsSomething(key: string, value: string | undefined): boolean {
  if (LOADS_MORE.test(key)) return true;
  if (value === undefined) return false;
  return MAY_BE_A_COMMAND.test(key) ? value.startsWith('!') : NAMES_A_PROGRAM.test(key) && !ORDINARY.test(value);
}

export const gitSetting = rule({
  id: 'holy/git-setting',
  on: 'invocation',
  programs: 'git',
  verdict: 'ask',
  why: 'Changes which programs git runs by itself from now on.',
  instead: 'Set it for one command with `git -c key=value`, or tell the user what to configure.',
  stops: ['git config core.hooksPath .githooks', 'git config core.fsmonitor ./watch.sh', "git config alias.up '!make'"],
  passes: ['git config user.name Dev', 'git config --get core.hooksPath', 'git config core.pager cat'],
  matches(invocation, { places }) {
    const change = configChangeOf(invocation);
    if (!change || !runsSomething(change.key, change.value) || isTemporary(change.folder, places)) return false;
    return `This changes git's ${shown(change.key)}, which decides what git runs by itself from now on.`;
  },
});
