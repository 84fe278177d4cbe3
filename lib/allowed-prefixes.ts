// Where a call may read and write. The shell's scope guard and the file tools' share it.
import { dirname, resolve } from 'node:path';
import type { Call } from './call.ts';
import { changesItsFolder, describePath } from './changes.ts';
import type { Discard, FileEffect, Target } from './effects/effect.ts';
import type { Install } from './effects/installs/install.ts';
import { gitCommandOf } from './git/command.ts';
import { repositoryAt, worktreesOf } from './git/repository.ts';
import { type Match, perCall } from './guard.ts';
import { addedFolders, isHostsOwn } from './hosts/workspace.ts';
import { matchesPath, pathPatterns } from './path-patterns.ts';
import { expandHome, isInside } from './paths.ts';
import { INSTALL_ROOT, isTemporary } from './places.ts';
import { isKnown, knownPrefix } from './shell/unknowns.ts';

export type Access = 'read' | 'write';

const STREAMS = /^\/dev\/(?:null|zero|full|u?random|std\w+|tty\w*|(?:fd|pts|tcp|udp)\/.*)$|^\/proc\/[^/]+\/fd\//;

const SYSTEM = `/bin /sbin /usr /lib /lib32 /lib64 /etc /opt /nix /snap /dev /proc /sys /run /var/lib/dpkg /var/log
  /System /Library /Applications /private/etc /private/var/log /private/var/db /home/linuxbrew !/System/Volumes/Data
  !/run/media`;
const TOOLCHAINS = `.nvm .fnm .volta .bun .deno .npm .yarn .pnpm-store .node-gyp .cargo .rustup go/pkg go/bin sdk .pyenv
  .virtualenvs .conda miniconda3 anaconda3 miniforge3 micromamba .rbenv .rvm .gem .asdf .sdkman .m2/repository .gradle
  .ivy2 .nuget/packages .dotnet .pub-cache .ghcup .cabal .stack .opam .hex .mix .nix-profile .cache .local/bin
  .local/lib .local/pipx .local/share/mise .local/share/uv .local/share/pnpm .local/share/fnm .local/share/virtualenvs
  .gitconfig .config/git Library/Caches Library/pnpm Library/Python Library/Developer Library/Android`;
const READABLE = pathPatterns([...SYSTEM.split(/\s+/), ...TOOLCHAINS.split(/\s+/).map((name) => `~/${name}`)]);

const TOOLCHAIN_VARIABLES =
  'GOROOT GOMODCACHE CARGO_HOME RUSTUP_HOME JAVA_HOME ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX NVM_DIR PNPM_HOME'.split(
    ' ',
  );

function worktreesBeingAdded({ invocations, disk }: Call): string[] {
  return invocations.flatMap((invocation) => {
    const git = gitCommandOf(invocation);
    if (git?.verb !== 'worktree') return [];
    const [action, path] = git.args.operands;
    return action === 'add' && path ? [disk.resolve(resolve(git.folder, path))] : [];
  });
}

const worktrees = perCall((call): string[] => {
  const repository = repositoryAt(call.places.project, call.disk);
  return repository ? [repository.commonDir, ...worktreesOf(repository, call.disk), ...worktreesBeingAdded(call)] : [];
});

const listedFolders = perCall(({ policy, places, disk }): string[] =>
  (policy.allowedPrefixes ?? []).map((prefix) =>
    disk.resolve(resolve(places.project, expandHome(prefix, places.home))),
  ),
);

const sessionFolders = perCall(addedFolders);

const movedToolchains = perCall(({ event, places, disk }): string[] =>
  [INSTALL_ROOT, dirname(dirname(process.execPath)), ...TOOLCHAIN_VARIABLES.map((name) => event.env[name] ?? '')]
    .map((folder) => disk.resolve(folder))
    .filter((folder) => !isInside(places.home, folder)),
);

function isReadable(path: string, call: Call): boolean {
  const { home } = call.places;
  // A home folder under /usr or /opt is no system folder.
  const anchored = isInside(path, home) ? `/home${path.slice(home.length)}` : path;
  const anchors = { home: anchored === path ? home : '/home', project: '/' };
  return READABLE.find(anchored, anchors) === true || movedToolchains(call).some((folder) => isInside(path, folder));
}

/** `path` is resolved. The cheap tests come first, and most paths get no further. */
export function isInScope(path: string, access: Access, call: Call): boolean {
  const { places, policy } = call;
  if (isInside(path, places.project) || STREAMS.test(path) || isTemporary(path, places)) return true;
  const holds = (folder: string): boolean => isInside(path, folder);
  return (
    listedFolders(call).some(holds) ||
    matchesPath(policy.allowedPrefixes ?? [], path, places) ||
    (access === 'read' && isReadable(path, call)) ||
    isHostsOwn(path, access, call) ||
    worktrees(call).some(holds) ||
    sessionFolders(call).some(holds)
  );
}

/** For a path that ends in something unknown: whether its known start could still lead into scope. */
function mayBeInScope(path: string, access: Access, call: Call): boolean {
  const start = knownPrefix(path);
  if (start.length < 2) return true;
  const { project, temp } = call.places;
  const folders = [project, ...temp, ...listedFolders(call), ...worktrees(call), ...sessionFolders(call)];
  return folders.some((folder) => folder.startsWith(start)) || isInScope(`${start}_`, access, call);
}

const VERBS = {
  read: 'reads',
  write: 'writes',
  delete: 'deletes',
  discard: 'discards work in',
  install: 'installs into',
};

function targetOf(effect: FileEffect | Discard | Install, { disk }: Call): Pick<Target, 'path' | 'named'> | undefined {
  if (effect.kind !== 'install') return effect.remote ? undefined : effect;
  return changesItsFolder(effect) ? { path: disk.resolve(effect.folder), named: effect.folder } : undefined;
}

/** What the effect would do outside the scope, as a sentence; nothing if it stays inside. */
export function leavesScope(effect: FileEffect | Discard | Install, call: Call): Match {
  const target = targetOf(effect, call);
  if (!target) return false;
  const { path, named } = target;
  if ((isKnown(path) ? isInScope : mayBeInScope)(path, effect.kind === 'read' ? 'read' : 'write', call)) return false;
  if (effect.kind === 'write' && effect.change === 'create' && !effect.recursive && call.disk.kindOf(path) === 'folder')
    return false;
  const limit = call.policy.allowedPrefixes ? 'the project and `allowedPrefixes`' : 'the project';
  const link = named === path ? '' : ` (through ${describePath(named, call)})`;
  return `This ${VERBS[effect.kind]} ${describePath(path, call)}${link}, which is outside ${limit}.`;
}

export const ASK_FOR_THE_FOLDER =
  'Work inside the project or a temp folder. If this folder is needed, ask the user to add it to the session or to `allowedPrefixes`.';
