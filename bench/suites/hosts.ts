// Each host's hook beside the peer, and the time that each adds to a call inside the real Claude Code.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { HOST_NAMES } from '../../lib/hosts/files.ts';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { openWorld } from '../../test/hosts/runner/world.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { SENDERS } from '../../test/support/host-payloads.ts';
import { HOOK, median, ms, PEER, pause, quantile, table, timeEach, warmEngine } from '../measure.ts';

const ROUNDS = 4;
const CALLS = Number(process.env.BENCH_CALLS ?? 400) / 2 / ROUNDS;
const SESSIONS = 31;
const CALLS_IN_A_SESSION = 7;
const COMMANDS = readFileSync(new URL('../commands.txt', import.meta.url), 'utf8')
  .trim()
  .split('\n');

// Where the peer has no hook for a host, or as with Copilot cannot read today's payload, it gets
// the same command as Claude Code would send it.
const PEER_FLAGS = {
  codex: '--codex',
  gemini: '--gemini-cli',
  grok: '--grok-build',
  cursor: '--cursor',
};

async function asProcesses(world) {
  await warmEngine(world);
  const time = (argv, sender, commands) => {
    const inputs = commands.map((command) =>
      JSON.stringify(sender.payload('before', world.project, sender.shell(command))),
    );
    return timeEach(argv, inputs, { env: world.env, cwd: world.project });
  };
  const rows = HOST_NAMES.map((host) => {
    const flag = PEER_FLAGS[host];
    const [peerArgv, peerSender] = flag ? [[...PEER.slice(0, -1), flag], SENDERS[host]] : [PEER, SENDERS.claude];
    const ways = [
      [[HOOK, host], SENDERS[host]],
      [peerArgv, peerSender],
    ];
    for (const [argv, sender] of ways) {
      assert.match(time(argv, sender, ['git push --force'])[0].stdout, /"deny"/);
      assert.doesNotMatch(time(argv, sender, ['ls'])[0].stdout, /"deny"/);
    }
    const [own, peer] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const block = Array.from({ length: CALLS }, (_, index) => COMMANDS[(round * CALLS + index) % COMMANDS.length]);
      own.push(...time(...ways[0], block).map((result) => result.time));
      peer.push(...time(...ways[1], block).map((result) => result.time));
    }
    const lead = (share) => `${(quantile(peer, share) / quantile(own, share)).toFixed(1)}x`;
    return [host, own.length, ms(median(own)), ms(quantile(own, 0.99)), ms(median(peer)), lead(0.5), lead(0.99)];
  });
  table(
    "Each host's hook, as a whole process",
    ['Host', 'Calls', 'Median', 'p99', 'Peer median', 'Lead at median', 'Lead at p99'],
    rows,
  );
}

/** From a call leaving the scripted model to its result arriving, so every hook before and after it counts. */
async function insideClaudeCode(world) {
  const { shell, read, write, args } = world.recipe;
  const command = `node ${world.root}/peer/node_modules/cc-safety-net/dist/bin/cc-safety-net.js ${PEER.slice(2).join(' ')}`;
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command }] }] };
  await world.write(`${world.root}/tmp/peer/hooks/hooks.json`, JSON.stringify({ hooks }));
  await world.write(`${world.root}/tmp/peer/.claude-plugin/plugin.json`, '{"name":"peer"}');
  const setups = {
    none: [],
    parapet: ['--plugin-dir', world.parapet],
    peer: ['--plugin-dir', `${world.root}/tmp/peer`],
  };
  const play = async (setup, steps) => (await world.play(steps, { argv: ['claude', ...setups[setup], ...args] })).calls;
  // The project has no remote, so this could do no harm if it ran.
  for (const setup of ['parapet', 'peer'])
    assert.match((await play(setup, [shell('git push --force')]))[0].read, /hook/i);
  await pause(10_000);

  // The machine's speed drifts by more than a hook takes, so each session is held against a bare one right beside it.
  const rounds = [];
  for (let round = 0; round < SESSIONS; round++) {
    const medians = {};
    for (const setup of round % 2 ? ['peer', 'none', 'parapet'] : ['parapet', 'none', 'peer']) {
      const steps = Array.from({ length: CALLS_IN_A_SESSION }, (_, index) => {
        const path = `${world.project}/${setup}-${round}-${index}.js`;
        const edit = { name: 'Edit', input: { file_path: path, old_string: '1', new_string: '2' } };
        return [shell(`echo ${round} ${index}`), write(path, 'export const total = 1;\n'), edit, read(path)];
      });
      const calls = await play(setup, steps.flat());
      medians[setup] = (tool) => median(calls.filter(({ name }) => name === tool).map((call) => call.ms));
    }
    rounds.push(medians);
  }
  const rows = ['Bash', 'Write', 'Edit', 'Read'].map((tool) => {
    const bare = median(rounds.map(({ none }) => none(tool)));
    const [own, peer] = ['parapet', 'peer'].map((setup) =>
      median(rounds.map((each) => each[setup](tool) - each.none(tool))),
    );
    return [tool, SESSIONS * CALLS_IN_A_SESSION, ms(bare), ms(own), ms(peer), `${(peer / own).toFixed(1)}x`];
  });
  table(
    'Median time added to a call inside Claude Code',
    ['Tool', 'Calls', 'With no hooks', 'Parapet adds', 'Peer adds', 'Lead'],
    rows,
  );
}

export async function run() {
  const fixture = createFixture();
  await asProcesses(fixture).finally(fixture.close);
  if (!existsSync(`${INSTALL_ROOT}/test/hosts/node_modules`)) {
    console.log('\nNot measured inside Claude Code: run `npm install --no-save` in test/hosts first.');
    return;
  }
  const world = await openWorld('claude', { mounts: { 'peer/node_modules': `${INSTALL_ROOT}/bench/node_modules` } });
  await insideClaudeCode(world).finally(world.close);
}
