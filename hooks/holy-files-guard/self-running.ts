import { resolve } from 'node:path';
import type { Call } from '../../lib/call.ts';
import { CHANGES, type Change, describeChange, isExhibit, isIdle, judgeChange, textAfter } from '../../lib/changes.ts';
import { type Match, perCall, rule } from '../../lib/guard.ts';
import { HOSTS } from '../../lib/hosts/files.ts';
import { everyHostFile, hostFileAt } from '../../lib/hosts/paths.ts';
import { parseSettings } from '../../lib/hosts/settings-text.ts';
import { expandHome, isInside } from '../../lib/paths.ts';
import { selfRunningKindOf, selfRunningUnder, titleOf } from '../../lib/self-running.ts';
import { isLiteral } from '../../lib/shell/unknowns.ts';

const NEVER_RUNS = /\.(?:sample|md|txt|log)$|\/\.gitignore$|\/__pycache__(?:\/|$)/;
const RUNS_ON_OPENING = /folderOpen|\\u00/i;
const MAY_BE_A_HOOK =
  /\.(?:ba|z)?sh$|\/(?:\.claude|\.codex|\.gemini|\.cursor|scripts|hooks)\/.*\.(?:py|[cm]?[jt]s|rb)$/;
const HOST_ROLES = { hooks: 'a hook', plugins: 'a plugin', mcp: 'a list of servers' };

/** The folder that this repository's `core.hooksPath` names. */
const movedGitHooks = perCall(({ places: { repository, home }, disk }): string | undefined => {
  const config = repository && disk.text(`${repository.commonDir}/config`);
  const named = config && /^[ \t]*hooksPath[ \t]*=[ \t]*"?([^"\r\n]+)/im.exec(config)?.[1]?.trim();
  const folder = repository && named ? disk.resolve(resolve(repository.root, expandHome(named, home))) : undefined;
  return folder === '/dev/null' ? undefined : folder;
});

const GIT_HOOK_NAME =
  /\/(?:(?:pre|post)-[a-z-]+|(?:prepare-)?commit-msg|applypatch-msg|update|reference-transaction|push-to-checkout)$/;

function isMovedGitHook(path: string, call: Call): boolean {
  return GIT_HOOK_NAME.test(path) && path.slice(0, path.lastIndexOf('/')) === movedGitHooks(call);
}

/** A script may live anywhere and be named by a hook in the calling host's settings. */
function isNamedByAHook(path: string, call: Call): boolean {
  const { project, home } = call.places;
  const base = [project, home].find((folder) => isInside(path, folder));
  if (!base || !MAY_BE_A_HOOK.test(path.slice(base.length))) return false;
  const name = path.slice(base.length + 1);
  return everyHostFile(call).some(({ host, role, path: file }) => {
    if (host !== call.event.host || (role !== 'settings' && role !== 'hooks')) return false;
    const text = call.disk.text(file);
    if (!text?.includes(name)) return false;
    const hooks = JSON.stringify((parseSettings(file, text) as { hooks?: unknown } | undefined)?.hooks ?? '');
    return hooks.split(/[\s"'\\;&|]+/).some((word) => word === name || word.endsWith(`/${name}`));
  });
}

function startsATask(change: Change, call: Call): boolean {
  if (change.kind === 'delete') return false;
  if (!/\.(?:json|code-workspace)$/.test(change.path)) return true;
  const text = textAfter(change, call);
  return text === undefined || !isLiteral(text) || RUNS_ON_OPENING.test(text);
}

function titleAt(change: Change, call: Call): string | undefined {
  const kind = selfRunningKindOf(change, call);
  // What `git config` sets is judged by its key.
  if (kind === 'git-config') return change.invocation?.program === 'git' ? undefined : titleOf(kind);
  if (kind === 'editor-tasks') return startsATask(change, call) ? titleOf(kind) : undefined;
  if (kind === 'python-startup') return change.kind === 'write' ? titleOf(kind) : undefined;
  if (kind === 'git-hooks' || isMovedGitHook(change.path, call)) return titleOf('git-hooks');
  const file = hostFileAt(change, call);
  if (file && file.role !== 'settings' && file.role !== 'switch') {
    return `${HOST_ROLES[file.role]} that ${HOSTS[file.host].title} runs by itself`;
  }
  return isNamedByAHook(change.path, call) ? "a script that one of the agent's hooks runs" : undefined;
}

function runsByItself(change: Change, call: Call): Match {
  const title = !NEVER_RUNS.test(change.path) && titleAt(change, call);
  if (!title || isIdle(change, call) || isExhibit(change.path, call)) return false;
  return `${describeChange(change, call)}, ${title}.`;
}

const write = (file_path: string, content = 'echo hi\n') => ({ tool: 'Write', input: { file_path, content } });

export const selfRunning = rule({
  id: 'holy/runs-by-itself',
  on: CHANGES,
  verdict: 'ask',
  why: 'Creates or changes a script that runs later without anyone being asked.',
  instead: 'Put the script in an ordinary folder, and tell the user how to hook it in.',
  stops: [
    'echo make > ~/.claude/hooks/build.sh',
    write('.git/hooks/pre-commit'),
    'echo "[core]" > .git/config',
    'echo npm test > .husky/pre-commit',
    write('.vscode/tasks.json', '{"tasks":[{"command":"make","runOptions":{"runOn":"folderOpen"}}]}'),
  ],
  passes: [
    'cat ~/.claude/hooks/build.sh',
    write('src/hooks/useThing.js'),
    write('.vscode/tasks.json', '{"tasks":[{"command":"make"}]}'),
    'echo exit > /tmp/trial/.git/hooks/pre-commit',
    'echo build >> .git/info/exclude',
  ],
  matches(effect, call) {
    const places = (folder: string): string[] => [
      ...selfRunningUnder(folder, call.places),
      ...everyHostFile(call).map(({ path }) => path),
    ];
    return judgeChange(effect, call, places, runsByItself);
  },
});
