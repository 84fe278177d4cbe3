// What the pre-push check adds to a real `git push`, on a short history and a long one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { installPrePush } from '../../lib/pre-push/install.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { median, ms, table, timeProcess } from '../measure.ts';

const RUNS = 7;
// Git cuts a walk short by date, so dates must rise as they do in a real history.
let clock = Math.floor(Date.now() / 1000) + 3600;

/** Puts empty commits by one author on a new branch from `main`. */
function grow({ project, env }, branch: string, count: number, email: string): void {
  const commit = (index: number): string =>
    `commit refs/heads/${branch}\ncommitter A <${email}> ${clock++} +0000\ndata 0\n${index ? '' : 'from main^0\n'}`;
  const input = Array.from({ length: count }, (_, index) => commit(index)).join('');
  execFileSync('git', ['fast-import', '--quiet'], { cwd: project, env, input });
}

async function rowsFor(history: number): Promise<unknown[][]> {
  const world = createFixture();
  try {
    grow(world, 'history', history, 'mate@example.com');
    world.git('merge', '-q', '--ff-only', 'history');
    world.git('clone', '-q', '--bare', '.', '../remote.git');
    world.git('remote', 'add', 'origin', '../remote.git');
    world.git('fetch', '-q');
    await installPrePush(world.project, world.env);
    const pushes = [
      ['own', 1, 'dev@example.com', 0],
      ['own', 10_000, 'dev@example.com', 0],
      ['teammate', 1, 'mate@example.com', 0],
      ['stranger', 1, 'test@test.invalid', 1],
    ] as const;
    return pushes.map(([author, count, email, exit]) => {
      const branch = `${author}-${count}`;
      grow(world, branch, count, email);
      // A dry run still calls the hook, and leaves the remote as it was for the next run.
      const push =
        (status: number, ...options: string[]) =>
        () => {
          const run = timeProcess(['git', 'push', '-n', ...options, 'origin', branch], {
            cwd: world.project,
            env: world.env,
          });
          assert.equal(run.status, status, run.stderr);
          return run.time;
        };
      const times = [push(0, '--no-verify'), push(exit)].map((once) => median(Array.from({ length: RUNS }, once)));
      return [history, count, author, ...times.map(ms)];
    });
  } finally {
    world.close();
  }
}

export async function run() {
  const header = ['Commits on the remote', 'Commits pushed', 'Author', 'Unchecked, ms', 'Checked, ms'];
  table('git push with the pre-push check', header, [...(await rowsFor(100)), ...(await rowsFor(100_000))]);
}
