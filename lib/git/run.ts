// Asks git about a repository without running any program that the repository configures.
import { execFile } from 'node:child_process';
import type { Call } from '../call.ts';
import type { Environment } from '../event.ts';
import { remembered } from '../once.ts';

const TIMEOUT_MS = 10_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const PASSED_ON = ['PATH', 'HOME', 'XDG_CONFIG_HOME', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'DEVELOPER_DIR'];
const READS_THE_WORK_TREE = /^(?:status|diff|diff-files|diff-index|hash-object|stash)$/;
const INERT: readonly (readonly [string, string])[] = [
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
  ['protocol.allow', 'never'],
  ['log.showSignature', 'false'],
];

export class GitError extends Error {
  constructor(
    message: string,
    /** Absent if git did not run to its end. */
    readonly exitCode: number | undefined,
  ) {
    super(message);
  }
}

function spawnGit(
  cwd: string,
  args: readonly string[],
  caller: Environment,
  settings: typeof INERT,
  input: string,
): Promise<Buffer> {
  const env: Record<string, string | undefined> = {
    LC_ALL: 'C',
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
    GIT_CONFIG_COUNT: String(settings.length),
  };
  for (const name of PASSED_ON) env[name] = caller[name];
  for (const [index, [key, value]] of settings.entries())
    Object.assign(env, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value });
  return new Promise((resolve, reject) => {
    const options = { cwd, env, timeout: TIMEOUT_MS, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
    const child = execFile('git', args, { ...options, encoding: 'buffer' }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      const cause = error.killed
        ? `no answer within ${TIMEOUT_MS / 1000} s`
        : String(stderr).trim().split('\n')[0] || error.message;
      reject(new GitError(`git ${args[0]} failed: ${cause}`, typeof error.code === 'number' ? error.code : undefined));
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Git's output. Throws a `GitError` for any exit code but 0. `args` begins with the verb. */
export async function gitBytes(cwd: string, args: readonly string[], env: Environment, input = ''): Promise<Buffer> {
  const [verb = ''] = args;
  // `config` runs nothing, and must report the settings as they are.
  if (verb === 'config') return spawnGit(cwd, args, env, [], input);
  if (!READS_THE_WORK_TREE.test(verb)) return spawnGit(cwd, args, env, INERT, input);
  // Filters have names of the repository's choosing, so each must be looked up to be switched off.
  const keys = String(await spawnGit(cwd, ['config', '-z', '--name-only', '--list'], env, [], '')).split('\0');
  const filters = keys
    .filter((key) => key.startsWith('filter.'))
    .map((key) => [key, key.endsWith('.required') ? 'false' : ''] as const);
  return spawnGit(cwd, args, env, [...INERT, ...filters], input);
}

export const git = (...words: Parameters<typeof gitBytes>): Promise<string> => gitBytes(...words).then(String);

/** For judging a call. An answer is kept with the disk's other findings, and so lasts no longer than they do. */
export const gitOnce = ({ disk, event }: Call, cwd: string, args: readonly string[], input = ''): Promise<string> =>
  remembered(disk.seen.gitAnswers, JSON.stringify([cwd, args, input]), () => git(cwd, args, event.env, input));
