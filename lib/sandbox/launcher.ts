// Finds this machine's sandbox program, and makes sure that it works.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Call } from '../call.ts';
import { isInside } from '../paths.ts';
import { findProgram } from '../programs.ts';
import { shown } from '../text.ts';
import { bubblewrapOptions } from './bubblewrap.ts';
import { type Plan, planFor } from './plan.ts';
import { seatbeltProfile } from './seatbelt.ts';

export interface Launcher {
  kind: 'bwrap' | 'sandbox-exec';
  /** The program and its options. */
  words: string[];
}

const PROBE_TIMEOUT_MS = 4000;
const HELP = {
  bwrap: {
    missing: 'Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`)',
    failing:
      'It needs user namespaces: on Ubuntu 24.04 and later load the AppArmor profile bwrap-userns-restrict, and in a container allow them in its seccomp profile',
  },
  'sandbox-exec': {
    missing: 'It is part of macOS: put /usr/bin on the PATH',
    failing: "It cannot start inside another sandbox: use either the host's or Parapet's",
  },
};

const working = new Set<string>();

async function probe(kind: Launcher['kind'], program: string, options: string[]): Promise<void> {
  const key = [program, ...options].join('\0');
  if (working.has(key)) return;
  try {
    await promisify(execFile)(program, [...options, '/bin/sh', '-c', ':'], { env: {}, timeout: PROBE_TIMEOUT_MS });
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    throw new Error(`${kind} does not work here (${shown((stderr || message).trim())}). ${HELP[kind].failing}`);
  }
  working.add(key);
}

/** Throws, with the cause and the cure, if there is no sandbox to be had. */
export async function launcherFor(call: Call, platform = process.platform): Promise<Launcher> {
  const kind = platform === 'darwin' ? 'sandbox-exec' : 'bwrap';
  const { project, home } = call.places;
  const isProjects = (folder: string): boolean => !isInside(home, project) && isInside(folder, project);
  const PATH = (call.event.env.PATH ?? '').split(':').filter((folder) => !isProjects(folder));
  const program = findProgram(kind, { PATH: PATH.join(':') });
  if (!program) throw new Error(`${kind} was not found. ${HELP[kind].missing}`);
  const optionsOf = (plan: Plan): string[] =>
    kind === 'bwrap' ? bubblewrapOptions(plan) : ['-p', seatbeltProfile(plan)];
  const plan = planFor(call);
  await probe(kind, program, optionsOf({ offline: plan.offline, areas: [] }));
  return { kind, words: [program, ...optionsOf(plan)] };
}
