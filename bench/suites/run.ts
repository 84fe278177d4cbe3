// What `parapet run`, the sandbox and the arbiter add to a command.
import assert from 'node:assert/strict';
import { createFixture } from '../../test/support/fixture.ts';
import { CLI, HOOK, median, ms, table, timeProcess, timeRuns, warmEngine } from '../measure.ts';

const RUNS = Math.min(40, Number(process.env.BENCH_CALLS ?? 40));
const SANDBOX = { PARAPET_NETWORK_MODE: 'sandbox' };

export async function run() {
  const world = createFixture();
  await warmEngine(world);
  const start = (words, env = {}, input = '') => {
    const result = timeProcess(words, { cwd: world.project, env: { ...world.env, ...env }, input });
    assert.equal(result.status, 0, result.stderr);
    return result;
  };
  const hook = (command, env) => start([HOOK, 'claude'], env, JSON.stringify(world.payloadOf(command))).stdout;
  /** The hook, then the command that it leaves to the host. */
  const call = (command, env) => {
    const rewrite = JSON.parse(hook(command, env) || '{}').hookSpecificOutput?.updatedInput?.command;
    assert.equal(rewrite !== undefined, env === SANDBOX);
    start(['bash', '-c', rewrite ?? command]);
  };
  const compare = async (name, without, withIt) => {
    const [before, after] = [[], []];
    for (let round = 0; round < RUNS; round++) {
      before.push(...(await timeRuns(1, without)));
      after.push(...(await timeRuns(1, withIt)));
    }
    return [name, ms(median(before)), ms(median(after)), ms(median(after) - median(before))];
  };
  const sandboxed = (name, command) =>
    compare(
      `sandbox, hook and command: ${name}`,
      () => call(command, {}),
      () => call(command, SANDBOX),
    );
  const through = (name, flags, words, env?) =>
    compare(
      `parapet run: ${name}`,
      () => start(words),
      () => start([CLI, 'run', ...flags, '--', ...words], env),
    );
  const arbiter = { PARAPET_ARBITER_COMMAND: `echo '{"verdict":"pass"}'` };
  const manyWords = Array.from({ length: 10_000 }, (_, index) => `w${index}`);
  const rows = [
    await sandboxed('ls', 'ls'),
    await sandboxed('with cd', 'cd src && ls'),
    await sandboxed('10,000 words', `echo ${manyWords.join(' ')}`),
    await through('allowlisted', [], ['ls']),
    await through('confirmed, with a preview', ['--yes'], ['cp', 'README.md', 'copy.md']),
    await through('in the sandbox', [], ['ls'], SANDBOX),
    await through('10,000 words', [], ['echo', ...manyWords]),
    await compare(
      'arbiter that answers at once',
      () => hook('make', {}),
      () => hook('make', arbiter),
    ),
  ];
  table('The chokepoint and the sandbox (median ms)', ['What', 'Without', 'With', 'Added'], rows);
  world.close();
}
