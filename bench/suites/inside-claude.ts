// The time that Parapet and the peer each add to a call inside the real Claude Code.
// A call is timed from leaving the scripted model to its result arriving, so every hook before and after it counts.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { openWorld } from '../../test/hosts/runner/world.ts';
import { median, ms, PEER, pause, quantile, table } from '../measure.ts';

const ROUNDS = Number(process.env.BENCH_SESSIONS ?? 31);
const TOOLS = ['Bash', 'Write', 'Edit', 'Read'];
const CALLS_OF_A_TOOL = 25;
const EARLY_CALLS_OF_A_TOOL = 7;
const RESAMPLES = 2000;
const ORDER = ['empty', 'none', 'parapet', 'peer'];

async function pluginWith(world, name: string, hooks: string): Promise<string> {
  const folder = `${world.root}/tmp/${name}`;
  await world.write(`${folder}/hooks/hooks.json`, hooks);
  await world.write(`${folder}/.claude-plugin/plugin.json`, JSON.stringify({ name }));
  return folder;
}

async function playerIn(world) {
  const command = `node ${world.root}/peer/node_modules/cc-safety-net/dist/bin/cc-safety-net.js ${PEER.slice(2).join(' ')}`;
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command }] }] };
  const peer = await pluginWith(world, 'peer', JSON.stringify({ hooks }));
  // Parapet's hooks, with a launcher that only reads its input: what no faster engine could save.
  const empty = await pluginWith(world, 'empty', world.read(`${world.parapet}/hooks/hooks.json`));
  await world.write(`${empty}/bin/parapet-hook`, '#!/bin/bash -p\nread -r -N 30000 _\nexit 0\n', 0o755);
  const plugins = { empty, parapet: world.parapet, peer };
  return async (setup, steps) => {
    const flags = setup === 'none' ? [] : ['--plugin-dir', plugins[setup]];
    return (await world.play(steps, { argv: ['claude', ...flags, ...world.recipe.args] })).calls;
  };
}

function stepsOf({ project, recipe: { shell, read, write } }, session: string) {
  return Array.from({ length: CALLS_OF_A_TOOL }, (_, index) => {
    const path = `${project}/${session}-${index}.js`;
    const edit = { name: 'Edit', input: { file_path: path, old_string: '1', new_string: '2' } };
    return [shell(`echo ${session} ${index}`), write(path, 'export const total = 1;\n'), edit, read(path)];
  }).flat();
}

/** The machine's speed drifts by more than a hook takes, so each session is held against a bare one of the same round. */
async function playRounds(world) {
  const play = await playerIn(world);
  // The project has no remote, so this could do no harm if it ran.
  for (const setup of ['parapet', 'peer'])
    assert.match((await play(setup, [world.recipe.shell('git push --force')]))[0].read, /hook/i);
  await pause(10_000);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const sessions = {};
    for (const setup of round % 2 ? ORDER : ORDER.toReversed()) {
      sessions[setup] = await play(setup, stepsOf(world, `${setup}-${round}`));
      // A call that is stopped comes back sooner than one that runs.
      for (const { read } of sessions[setup]) assert.doesNotMatch(read, /hook error|tool_use_error/);
    }
    rounds.push(sessions);
  }
  return rounds;
}

function rowFor(tool: string, calls: number, rounds) {
  const timeOf = (session) => median(session.flatMap((call) => (call.name === tool ? [call.ms] : [])).slice(0, calls));
  const times = rounds.map(({ none, empty, parapet, peer }) => {
    const bare = timeOf(none);
    return { bare, empty: timeOf(empty) - bare, own: timeOf(parapet) - bare, peer: timeOf(peer) - bare };
  });
  const middle = (key: string, some = times) => median(some.map((each) => each[key]));
  const lead = (some) => middle('peer', some) / middle('own', some);
  const resampled = Array.from({ length: RESAMPLES }, () =>
    lead(times.map(() => times[Math.floor(Math.random() * times.length)])),
  );
  const interval = [0.025, 0.975].map((share) => quantile(resampled, share).toFixed(1)).join(' to ');
  const medians = ['bare', 'empty', 'own', 'peer'].map((key) => ms(middle(key)));
  return [tool, ROUNDS * calls, ...medians, `${lead(times).toFixed(1)}x`, interval];
}

export async function run() {
  if (!existsSync(`${INSTALL_ROOT}/test/hosts/node_modules`)) {
    console.log('\nNot measured inside Claude Code: run `npm install --no-save` in test/hosts first.');
    return;
  }
  const world = await openWorld('claude', { mounts: { 'peer/node_modules': `${INSTALL_ROOT}/bench/node_modules` } });
  const rounds = await playRounds(world).finally(world.close);
  for (const calls of [CALLS_OF_A_TOOL, EARLY_CALLS_OF_A_TOOL])
    table(
      `Median time added inside Claude Code, over the first ${calls * TOOLS.length} calls of a session`,
      ['Tool', 'Calls', 'With no hooks', 'Empty hooks add', 'Parapet adds', 'Peer adds', 'Lead', '95% interval'],
      TOOLS.map((tool) => rowFor(tool, calls, rounds)),
    );
}
