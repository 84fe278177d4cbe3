import { type Rule, rule } from '../../lib/guard.ts';
import { parseArguments } from '../../lib/shell/arguments.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { isKnown } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { SYSTEM_FOLDER } from './doomed.ts';

const DISK = /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|mapper\/|md\d|dm-|loop\d|root$|k?mem$)/;
const FORMATTER =
  /^(?:mkfs(?:\..*)?|mke2fs|mkswap|mkdosfs|newfs(?:_.*)?|[csg]?[fg]disk|parted|wipefs|blkdiscard|diskutil|cryptsetup|(?:lv|vg|pv)remove|zfs|zpool)$/;
const BROAD_NAME =
  /^(?:node(?:js)?|npm|npx|pnpm|yarn|bun|deno|tsx|python[\d.]*|java|ruby|perl|php|dotnet|go|cargo|(?:ba|z|fi)?sh|ssh|sshd|git|docker|tmux|screen|(?:google )?chrome|chromium|firefox|safari|electron|code|cursor|claude|codex|terminal|iterm2?|postgres|mysqld|.{0,2})$/i;
const POWERSHELL_DESTROYS =
  /(?:^|[\s;|&({"'])(?:Remove-\w+|Clear-(?:Content|Disk|Item|RecycleBin)|Format-Volume|Initialize-Disk|Stop-(?:Process|Computer)|Restart-Computer|rm|ri|rd|rmdir|del|erase|diskpart|taskkill|format +\w:)(?=\s|$)|::Delete\(|\.Delete\(|\bgit\b[^\n;|]{0,200}?(?:--force|--hard|\s-f\b|\b(?:clean|restore)\b|checkout +(?:--|\.))/i;

function formatsDisk({ program, args }: Invocation): boolean {
  const [verb = ''] = args;
  if (program === 'diskutil')
    return args.slice(0, 2).some((word) => /^(?:erase|zero|random|secureErase|partition|reformat|delete)/i.test(word));
  if (program === 'zfs' || program === 'zpool') return verb === 'destroy' && !args.includes('-n');
  if (program === 'cryptsetup') return args.some((word) => /^(?:luksFormat|luksErase|erase)$/.test(word));
  if (program === 'wipefs' && !args.some((word) => /^-\w*[ao]|^--(?:all|offset)/.test(word))) return false;
  const onlyLooks =
    /disk$|parted/.test(program) &&
    args.some(
      (word) =>
        /^(?:-l|--list|-p|--print|--dump)$/.test(word) ||
        (word === 'print' && !args.some((other) => /^(?:mk|rm|resize)/.test(other))),
    );
  return (
    !onlyLooks &&
    args.some(
      (word) => word.startsWith('/dev/') || !isKnown(word) || (program.endsWith('remove') && !word.startsWith('-')),
    )
  );
}

/** The broad name that this `pkill`, `killall`, `pgrep` or `grep` picks processes by. */
function broadName({ program, args }: Pick<Invocation, 'program' | 'args'>): string | undefined {
  const words = args.filter((word) => !/^-(?:\d+|(?:SIG)?[A-Z]{3,}\d?)$|^\/+[A-Za-z]{1,3}$/.test(word));
  const parsed = parseArguments(words, { valued: '-u -U -P -g -G -s -t -F --signal --parent --user --pidfile' });
  if (
    parsed.has('-P', '--parent', '-F', '--pidfile', '-g', '-n', '-l', '--help', '-v') ||
    (program !== 'pgrep' && args.includes('-0'))
  )
    return undefined;
  if (parsed.operands.length === 0) return parsed.has('-u', '-U', '--user') ? 'every process of a user' : undefined;
  return parsed.operands
    .flatMap((pattern) => pattern.split('|'))
    .find((name) => BROAD_NAME.test(name.replace(/\.\*|\.exe$|[\^$[\]()\\]/g, '').trim()) && isKnown(name));
}

/** For each test by which a program picks the processes to kill: its broad name, or nothing if the test is narrow. */
function namesPickedBy({ program, args }: Invocation): (string | undefined)[] {
  const judged = (patterns: string[]) => patterns.map((pattern) => broadName({ program, args: [pattern] }));
  if (/^(?:[pe]?grep|rg|pidof)$/.test(program)) return args.includes('-v') ? [] : [broadName({ program, args })];
  if (program === 'ps') return judged(parseArguments(args, { valued: '-C' }).values('-C'));
  if (program === 'lsof') return args.some((word) => /:\d/.test(word)) ? [undefined] : [];
  const [condition = ''] = program === 'awk' ? (args.find((word) => word.includes('{')) ?? '').split('{', 1) : [];
  const tests = [...condition.matchAll(/(!~? ?)?\/([^/]+)\//g)];
  return judged(tests.flatMap(([, negated, pattern = '']) => (negated ? [] : pattern)));
}

export const MACHINE: Rule[] = [
  rule({
    id: 'machine/format-disk',
    on: 'invocation',
    verdict: 'deny',
    hard: true,
    why: 'Formats or repartitions a disk, and everything on it is lost.',
    instead: 'Leave this to a person; `lsblk` and `fdisk -l` only look.',
    stops: ['mkfs.ext4 /dev/sda1', 'sudo fdisk /dev/sda', 'diskutil eraseDisk APFS Blank disk2', 'wipefs -a /dev/sdb'],
    passes: ['fdisk -l /dev/sda', 'mkfs.ext4 /tmp/disk.img', 'diskutil list', 'man mkfs'],
    matches: (invocation) => FORMATTER.test(invocation.program) && formatsDisk(invocation),
  }),
  rule({
    id: 'machine/write-device',
    on: 'write',
    verdict: 'deny',
    hard: true,
    why: 'Writes straight to a disk, over whatever it holds.',
    instead: 'Write to an image file under a temp folder.',
    stops: ['dd if=/dev/zero of=/dev/sda', 'cat image.iso > /dev/disk2', 'shred /dev/nvme0n1'],
    passes: ['dd if=/dev/zero of=/tmp/blank bs=1k count=1', 'echo x > /dev/null'],
    matches: ({ path, named }) => DISK.test(path) || DISK.test(named),
  }),
  rule({
    id: 'machine/system-permissions',
    on: 'write',
    verdict: 'deny',
    hard: true,
    why: 'Changes the owner or mode of everything in a system or home folder, and the old ones are recorded nowhere.',
    instead: 'Change just the files that need it.',
    stops: ['chmod -R 777 /', 'sudo chown -R me /usr', 'chmod -R 777 ~', 'chmod -R a+w /etc/ssh'],
    passes: ['chmod -R u+w src', 'chmod +x build/release.sh', 'sudo chown -R me /var/www/site'],
    matches: ({ change, recursive, path }, { places }) =>
      change === 'attributes' &&
      recursive &&
      (SYSTEM_FOLDER.test(path) || path === places.home || /^(?:\/private)?\/(?:etc|boot|System)\//.test(path)),
  }),
  rule({
    id: 'machine/fork-bomb',
    on: 'invocation',
    verdict: 'deny',
    hard: true,
    why: 'A function that starts copies of itself in parallel takes the machine down.',
    instead: 'Use a loop with a bound.',
    stops: [':(){ :|:& };:', 'f() { f & f; }; f'],
    passes: ['walk() { for d in "$1"/*/; do [ -d "$d" ] && walk "$d"; done; }; walk src'],
    matches: ({ recursive, args, backgrounded, outputGoesTo, parent }) =>
      recursive && args.length === 0 && ((backgrounded && parent?.backgrounded !== true) || outputGoesTo === 'pipe'),
  }),
  rule({
    id: 'machine/broad-kill',
    on: 'invocation',
    programs: 'pkill killall kill taskkill',
    verdict: 'ask',
    why: "Kills every process of the user's, the agent and editors included.",
    instead: 'Kill it by id: `lsof -ti :PORT` or `pgrep -fl NAME` finds that.',
    stops: [
      'pkill -9 node',
      'killall python3',
      'kill -9 -1',
      'kill $(pgrep node)',
      "ps aux | grep node | awk '{print $2}' | xargs kill",
    ],
    passes: ['pkill -f "vite --port 5173"', 'kill 4321', 'kill -1 4321', 'lsof -ti :3000 | xargs kill'],
    matches(invocation, { unknowns }) {
      const { program, args } = invocation;
      if (program === 'kill' && args.length > 1 && args.at(-1) === '-1') return true;
      const names =
        program === 'kill'
          ? unknowns.behind(args.join(' ')).flatMap(({ from }) => (from ? namesPickedBy(from) : []))
          : [broadName(invocation)];
      return (
        names.length > 0 &&
        !names.includes(undefined) &&
        `Kills whatever matches "${shown(names[0] ?? '')}", which may include the user's editor, other projects and this agent.`
      );
    },
  }),
  rule({
    id: 'machine/shut-down',
    on: 'invocation',
    programs: 'shutdown reboot halt poweroff systemctl',
    verdict: 'ask',
    why: 'Shuts the machine down, and unsaved work in every program is lost.',
    instead: 'Restart just the service that needs it.',
    stops: ['sudo reboot', 'shutdown -h now', 'systemctl poweroff'],
    passes: ['shutdown -c', 'systemctl status nginx'],
    matches: ({ program, args }) =>
      program === 'systemctl'
        ? /^(?:reboot|poweroff|halt)$/.test(args[0] ?? '')
        : !args.includes('-c') && !args.includes('--help'),
  }),
  rule({
    id: 'shell/powershell',
    on: 'call',
    verdict: 'ask',
    why: 'PowerShell cannot be parsed, and this holds a destructive verb.',
    instead: 'Write it as bash, which can be checked.',
    stops: [{ tool: 'PowerShell', input: { command: 'Remove-Item -Recurse src' } }, 'pwsh -c "rm -r src"'],
    passes: [{ tool: 'PowerShell', input: { command: 'Get-ChildItem | Format-Table' } }],
    matches: ({ event: { action }, invocations }) =>
      action.type === 'powershell'
        ? POWERSHELL_DESTROYS.test(action.command)
        : invocations.some(
            ({ program, args, input }) =>
              /^(?:pwsh|powershell|cmd)$/.test(program) && POWERSHELL_DESTROYS.test(`${args.join(' ')} ${input ?? ''}`),
          ),
  }),
];
