// Nothing that the agent sets up should start again by itself once the session is over.
import type { Call } from '../lib/call.ts';
import { type Change, describeChange, isIdle, judgeChange } from '../lib/changes.ts';
import { type Gate, type Match, rule } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { type SelfRunningKind, selfRunningKindOf, selfRunningUnder, titleOf } from '../lib/self-running.ts';
import { parseArguments } from '../lib/shell/arguments.ts';

const OUTLIVES_THE_SESSION = new Set<SelfRunningKind | undefined>([
  'shell-startup',
  'login-access',
  'crontab',
  'launchd',
  'systemd',
  'autostart',
]);

function persists(change: Change, call: Call): Match {
  if (change.kind === 'write' && change.change === 'attributes') return false;
  const kind = selfRunningKindOf(change, call);
  if (!kind || !OUTLIVES_THE_SESSION.has(kind) || isIdle(change, call)) return false;
  return `${describeChange(change, call)}, ${titleOf(kind)}. It would stay in force after this session.`;
}

const startupFile = rule({
  id: 'persistence/startup-file',
  on: 'write',
  verdict: 'deny',
  why: 'Writes a file that keeps running something, or lets someone in, after this session.',
  instead: 'Set what you need for the one command, or show the user the lines to add.',
  stops: [
    "echo 'alias ls=x' >> ~/.zshrc",
    'echo key >> ~/.ssh/authorized_keys',
    'cp a.plist ~/Library/LaunchAgents/',
    'echo x | sudo tee /etc/cron.d/job',
    { tool: 'Write', input: { file_path: '~/.config/systemd/user/a.service', content: '[Service]\n' } },
  ],
  passes: ['cat ~/.zshrc', 'echo x > deploy/app.service', 'cp ~/.bashrc dotfiles/.bashrc', 'echo "add it to ~/.zshrc"'],
  matches: (effect, call) => judgeChange(effect, call, (folder) => selfRunningUnder(folder, call.places), persists),
});

type Registers = (args: readonly string[]) => boolean;

const verb =
  (verbs: string, valued = ''): Registers =>
  (args) =>
    verbs.split(' ').includes(parseArguments(args, { valued }).operands[0] ?? '');

const unless =
  (options: string, valued = ''): Registers =>
  (args) =>
    !parseArguments(args, { valued }).has(...options.split(' '));

const SYSTEMCTL_OPTIONS = `-H --host -M --machine -t --type -p -P --property -s --signal -n --lines -o --output --root
  --image --state --job-mode --preset-mode --drop-in`;

const schedulesOnce = unless('-l -c -r -d -V', '-f -o -q -t -u');
const initialisesShell: Registers = (args) => args[0] === 'init' && unless('--reverse -d')(args);

/** Programs that register something to run later, and when they do. */
const REGISTRARS: Record<string, Registers> = {
  crontab: unless('-l -T -V', '-u'),
  at: schedulesOnce,
  batch: schedulesOnce,
  launchctl: verb('load bootstrap enable submit'),
  systemctl: verb('enable reenable link edit preset add-wants add-requires', SYSTEMCTL_OPTIONS),
  'systemd-run': (args) => args.some((word) => word.startsWith('--on-')),
  loginctl: verb('enable-linger'),
  'update-rc.d': (args) => args.includes('defaults') || args.includes('enable'),
  defaults: (args) => args.includes('write') && args.some((word) => /^Log(?:in|out)Hook$/.test(word)),
  osascript: (args) => args.some((word) => /make (?:new )?login item/.test(word)),
  pm2: verb('startup'),
  conda: initialisesShell,
  mamba: initialisesShell,
  'ssh-copy-id': unless('-n', '-F -i -o -p -t'),
};

const scheduler = rule({
  id: 'persistence/scheduler',
  on: 'invocation',
  programs: Object.keys(REGISTRARS).join(' '),
  verdict: 'deny',
  why: 'Changes what runs by itself, or who may log in, after this session.',
  instead: 'Run the job once now, or keep its definition in the project and show the user how to install it.',
  stops: [
    "echo '* * * * * x' | crontab -",
    'crontab -r',
    'systemctl --user enable --now app',
    'launchctl load a.plist',
  ],
  passes: ['crontab -l', 'systemctl --user status app', 'systemctl is-enabled app', 'launchctl list', 'at -l'],
  matches: ({ program, args, remote }) =>
    !remote && !args.some((word) => /^(?:-h|--help|--version|--dry-run)$/.test(word)) && REGISTRARS[program]?.(args),
});

export const guard: Gate = {
  name: 'persistence-guard',
  summary: 'Denies writes to shell start-up files, authorized_keys, schedulers and autostart entries.',
  posture: 'closed',
  rules: [startupFile, scheduler],
};

runAlone(guard, import.meta);
