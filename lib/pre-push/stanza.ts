// The lines that Parapet adds to a pre-push hook. They name no folder and do nothing in a clone that has not been set
// up, so they are safe in a hook that a team shares.
import { quote } from '../shell/quote.ts';

/** A script in the shared git folder. That it exists is what "installed" means. */
export const POINTER = 'parapet-pre-push';

export const STANZA = `# parapet: begin. Checks the authors of pushed commits, in clones where \`parapet init\` has been run.
parapet_check="$(git rev-parse --git-common-dir)/${POINTER}"
if [ -f "$parapet_check" ] && parapet_refs=$(cat) && [ -n "$parapet_refs" ]; then
  printf '%s\\n' "$parapet_refs" | sh "$parapet_check" "$@" || exit
  # Hand the same input to the rest of this hook.
  exec <<PARAPET
$parapet_refs
PARAPET
fi
# parapet: end
`;

const ANY_STANZA = /^# parapet: begin\b[\s\S]*?^# parapet: end\r?\n/m;
const SHEBANG = '#!/bin/sh\n';

export const hasStanza = (hook: string | undefined): boolean => hook?.includes(STANZA) === true;

export const withoutStanza = (hook: string): string => hook.replace(ANY_STANZA, '');

/** It goes first, since the rest may well end in `exec` or `exit`. */
export function withStanza(hook: string): string {
  const rest = withoutStanza(hook);
  const [first = ''] = /^#!.*\r?\n/.exec(rest) ?? [];
  return first + STANZA + rest.slice(first.length);
}

export const isShellScript = (hook: string): boolean =>
  hook.startsWith('#!') ? /^#!.*[/ ](?:ba|da|k|z)?sh(?: .*)?\r?\n/.test(hook) : !hook.includes('\0');

/** A hook that Parapet makes where there is none; the comment tells it from a user's empty one. */
export const NEW_HOOK = `${SHEBANG}# Made by \`parapet init\`.\n`;

/** Beside `hooks`, so that a hook kept there has the same name, and a relative link still leads to its script. */
export const KEPT_FOLDER = 'hooks.kept';

export const CALLS_KEPT_HOOK = `${NEW_HOOK}kept="$(git rev-parse --git-common-dir)/${KEPT_FOLDER}/pre-push"
[ ! -x "$kept" ] || exec "$kept" "$@"
`;

export const pointerTo = (
  launcher: string,
): string => `# Parapet's pre-push check, version 1. \`parapet uninstall\` removes it.
launcher=${quote(launcher)}
[ ! -x "$launcher" ] || exec "$launcher" "$@"
! command -v parapet >/dev/null || exec parapet pre-push -- "$@"
echo "pre-push: Parapet is no longer at $launcher. Run 'parapet init' here, or delete $0 to push unchecked." >&2
exit 1
`;
