// Files that run by themselves, or name something that does. The agent hosts' own are in lib/hosts/files.ts.
import type { Call } from './call.ts';
import type { Disk } from './disk.ts';
import type { Target } from './effects/effect.ts';
import type { Environment } from './event.ts';
import { PathTable } from './path-patterns.ts';
import { expandHome, isInside } from './paths.ts';
import type { Places } from './places.ts';

/** Paths are separated by blanks, with `␣` for a blank in a name. A final `/` means all in that folder. */
interface Row {
  /** What such a file is, for a message. */
  title: string;
  /** Under `~/` or absolute, for macOS and Linux alike. A part may hold `*`. */
  machine?: string;
  /** Relative to a project's root. */
  project?: string;
}

const SELF_RUNNING = {
  'shell-startup': {
    title: 'a shell start-up file',
    machine: `~/.profile ~/.bashrc ~/.bash_profile ~/.bash_login ~/.bash_logout ~/.bash_aliases ~/.bash_completion
      ~/.bashrc.d/ ~/.zshenv ~/.zprofile ~/.zshrc ~/.zlogin ~/.zlogout ~/.zshrc.local ~/.oh-my-zsh/custom/ ~/.kshrc
      ~/.mkshrc ~/.cshrc ~/.tcshrc ~/.login ~/.logout ~/.config/fish/config.fish ~/.config/fish/conf.d/
      ~/.config/fish/functions/ ~/.config/nushell/config.nu ~/.config/nushell/env.nu ~/.config/powershell/*rofile.ps1
      ~/.pam_environment ~/.config/environment.d/ ~/.ssh/rc ~/.ssh/environment /etc/profile /etc/profile.d/
      /etc/bashrc /etc/bash.bashrc /etc/zshenv /etc/zprofile /etc/zshrc /etc/zlogin /etc/zsh/ /etc/fish/
      /etc/environment /etc/paths /etc/paths.d/ /etc/ld.so.preload /etc/ssh/sshrc`,
  },
  'login-access': {
    title: 'a list of who may log in or act as root',
    machine: '~/.ssh/authorized_keys ~/.ssh/authorized_keys2 /root/.ssh/authorized_keys /etc/sudoers /etc/sudoers.d/',
  },
  crontab: {
    title: 'a table of scheduled jobs',
    machine: `/etc/crontab /etc/anacrontab /etc/cron.d/ /etc/cron.hourly/ /etc/cron.daily/ /etc/cron.weekly/
      /etc/cron.monthly/ /etc/periodic/ /var/spool/cron/ /var/at/tabs/ /usr/lib/cron/tabs/`,
  },
  launchd: {
    title: 'a launchd job',
    machine: '~/Library/LaunchAgents/ /Library/LaunchAgents/ /Library/LaunchDaemons/ /Library/StartupItems/',
  },
  systemd: {
    title: 'a systemd unit',
    machine: `~/.config/systemd/ ~/.local/share/systemd/user/ ~/.config/containers/systemd/ /etc/systemd/system/
      /etc/systemd/user/ /lib/systemd/system/ /usr/lib/systemd/system/ /usr/lib/systemd/user/`,
  },
  autostart: {
    title: 'an autostart entry',
    machine: `~/.config/autostart/ ~/.config/autostart-scripts/ ~/.config/plasma-workspace/env/ ~/.xprofile ~/.xinitrc
      ~/.xsession ~/.xsessionrc /etc/xdg/autostart/ /etc/rc.local /etc/init.d/ /etc/update-motd.d/`,
  },
  'git-hooks': {
    title: 'a git hook',
    machine: '~/.config/git/hooks/ ~/.config/husky/init.sh ~/.huskyrc',
    project: '.git/hooks/ .husky/ .githooks/',
  },
  'git-config': {
    title: "git's configuration, which can name programs to run",
    machine: '~/.gitconfig ~/.config/git/config /etc/gitconfig',
    project: '.git/config .git/config.worktree .git/worktrees/*/config.worktree',
  },
  'editor-tasks': {
    title: 'a task that an editor runs by itself',
    machine: '~/.config/Code/User/tasks.json ~/Library/Application␣Support/Code/User/tasks.json',
    project: '.vscode/tasks.json *.code-workspace .idea/startup.xml .idea/watcherTasks.xml .nvim.lua .nvimrc .exrc',
  },
  'python-startup': {
    title: 'a file that Python runs at every start',
    machine: `~/.local/lib/python*/site-packages/*.pth ~/.local/lib/python*/site-packages/*customize.py
      ~/Library/Python/*/lib/python/site-packages/*.pth`,
    project: `.venv/lib/python*/site-packages/*.pth .venv/lib/python*/site-packages/*customize.py
      venv/lib/python*/site-packages/*.pth venv/lib/python*/site-packages/*customize.py`,
  },
  'package-manager-rc': {
    title: "a package manager's settings",
    machine: `~/.npmrc ~/.yarnrc ~/.yarnrc.yml ~/.config/pnpm/rc ~/Library/Preferences/pnpm/rc ~/.bunfig.toml
      ~/.config/pip/pip.conf ~/.pip/pip.conf ~/Library/Application␣Support/pip/pip.conf ~/.config/uv/uv.toml
      ~/.cargo/config ~/.cargo/config.toml ~/.gemrc ~/.config/go/env`,
    project: '.npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml uv.toml .cargo/config.toml',
  },
} satisfies Record<string, Row>;

export type SelfRunningKind = keyof typeof SELF_RUNNING;

export interface SelfRunning {
  kind: SelfRunningKind;
  scope: 'user' | 'system' | 'project';
  /** It ends in `/` when it stands for everything in a folder. */
  path: string;
}

export const titleOf = (kind: SelfRunningKind): string => SELF_RUNNING[kind].title;

const listed = (paths = ''): string[] => paths.match(/\S+/g)?.map((path) => path.replaceAll('␣', ' ')) ?? [];

const ROWS = (Object.entries(SELF_RUNNING) as [SelfRunningKind, Row][]).flatMap(([kind, row]): SelfRunning[] => [
  ...listed(row.machine).map((path) => ({ kind, path, scope: path[0] === '~' ? 'user' : 'system' }) as const),
  ...listed(row.project).map((path) => ({ kind, path, scope: 'project' }) as const),
]);

/** A project's files count in any folder, since any folder can be opened as a project. `under` lists this one's. */
const SELF_RUNNING_TABLE: PathTable<SelfRunning> = new PathTable(
  ROWS.flatMap((row) => {
    const patterns = row.scope === 'project' ? [`**/${row.path}`, `./${row.path}`] : [row.path];
    // On macOS these two folders are links.
    if (/^\/(?:etc|var)\//.test(row.path)) patterns.push(`/private${row.path}`);
    return patterns.map((pattern) => [pattern, row] as const);
  }),
);

/** Folders that variables put in the place of a usual one, as `[usual, moved]`. */
function movedFolders(home: string, { XDG_CONFIG_HOME, ZDOTDIR }: Environment): [string, string][] {
  const moved: [string, string][] = [];
  if (XDG_CONFIG_HOME?.startsWith('/')) moved.push([`${home}/.config/`, `${XDG_CONFIG_HOME.replace(/\/+$/, '')}/`]);
  if (ZDOTDIR?.startsWith('/')) moved.push([`${home}/.z`, `${ZDOTDIR.replace(/\/+$/, '')}/.z`]);
  return moved.filter(([usual, now]) => usual !== now);
}

/** The row that covers an absolute path. Reads nothing. */
export function selfRunningAt(path: string, places: Places, env: Environment): SelfRunning | undefined {
  const moved = movedFolders(places.home, env).find(([, now]) => path.startsWith(now));
  const usual = moved && SELF_RUNNING_TABLE.find(moved[0] + path.slice(moved[1].length), places);
  return usual ?? SELF_RUNNING_TABLE.find(path, places);
}

/** For an effect's target: by where it leads, else by the name that it was given. */
export function selfRunningKindOf(
  { path, named }: Target,
  { places, event: { env } }: Call,
): SelfRunningKind | undefined {
  return (selfRunningAt(path, places, env) ?? (named === path ? undefined : selfRunningAt(named, places, env)))?.kind;
}

/** The plain paths at or under a folder. Rows with a wildcard are left out: finding their files would take a walk. */
export const selfRunningUnder = (folder: string, places: Places): string[] =>
  SELF_RUNNING_TABLE.under(folder, places).flatMap(([path]) => (path.includes('*') ? [] : [path]));

function expand(path: string, disk: Disk): string[] {
  const [, folder, before = '', after = '', rest] = /^([^*]*)\/([^/*]*)\*([^/]*)(.*)$/.exec(path) ?? [];
  if (folder === undefined) return [path];
  const names = disk.namesIn(folder).filter((name) => name.startsWith(before) && name.endsWith(after));
  return names.flatMap((name) =>
    name.includes('*') ? [`${folder}/${name}${rest}`] : expand(`${folder}/${name}${rest}`, disk),
  );
}

/** Every row as absolute paths for this user and project, with wildcards expanded. A path need not exist. */
export function selfRunningFiles(places: Places, env: Environment, disk: Disk): SelfRunning[] {
  const gitDir = `${places.project}/.git`;
  const commonDir = places.repository?.root === places.project ? places.repository.commonDir : gitDir;
  return ROWS.flatMap((row) => {
    const usual = row.scope === 'project' ? `${places.project}/${row.path}` : expandHome(row.path, places.home);
    const path = isInside(usual, gitDir) ? commonDir + usual.slice(gitDir.length) : usual;
    const moved = movedFolders(places.home, env).filter(([from]) => path.startsWith(from));
    const paths = [path, ...moved.map(([from, to]) => to + path.slice(from.length))];
    return paths.flatMap((pattern) => expand(pattern, disk)).map((found) => ({ ...row, path: found }));
  });
}
