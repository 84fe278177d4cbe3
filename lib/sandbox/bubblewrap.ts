// A plan as bubblewrap's options, for Linux.
import { readText } from '../files.ts';
import type { Area, Plan } from './plan.ts';

// Root keeps its hold on other users' files, and loses the right to undo a mount.
const ROOT_KEEPS = ['CAP_DAC_OVERRIDE', 'CAP_CHOWN', 'CAP_FOWNER', 'CAP_SETFCAP'];
const CAP_SYS_ADMIN = 1n << 21n;

/** Root may not mount inside a container, or inside this sandbox. It then needs a user namespace, as anyone else does. */
function rootOptions(): string[] {
  const [, held = '0'] = /^CapEff:\s*(\w+)/m.exec(readText('/proc/self/status') ?? '') ?? [];
  const ownNamespace = BigInt(`0x${held}`) & CAP_SYS_ADMIN ? [] : ['--unshare-user'];
  return [...ownNamespace, '--cap-drop', 'ALL', ...ROOT_KEEPS.flatMap((name) => ['--cap-add', name])];
}

function mount({ path, access, folder }: Area): string[] {
  if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  return folder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** Processes are left in view, so that `ps`, `kill` and background jobs work as they do outside. */
export function bubblewrapOptions({ offline, areas }: Plan, asRoot = process.getuid?.() === 0): string[] {
  const whole: Area = areas.find(({ path }) => path === '/') ?? { path: '/', access: 'write', folder: true };
  return [
    ...[whole, ...areas.filter((area) => area !== whole)].flatMap(mount),
    // A write into the empty stand-in must fail, not vanish.
    ...areas.flatMap(({ path, access, folder }) => (access === 'none' && folder ? ['--remount-ro', path] : [])),
    // A sandbox inside this one sets itself up through /proc.
    ...(whole.access === 'read' ? ['--bind', '/proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'] : []),
    ...['--dev', '/dev', '--die-with-parent'],
    ...(offline ? ['--unshare-net'] : []),
    ...(asRoot ? rootOptions() : []),
  ];
}
