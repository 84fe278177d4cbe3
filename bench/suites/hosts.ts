// Each host's hook beside the peer.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { HOST_NAMES } from '../../lib/hosts/files.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { SENDERS } from '../../test/support/host-payloads.ts';
import { HOOK, median, ms, PEER, quantile, table, timeEach, warmEngine } from '../measure.ts';

const ROUNDS = 4;
const CALLS = Number(process.env.BENCH_CALLS ?? 400) / 2 / ROUNDS;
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

export async function run() {
  const fixture = createFixture();
  await asProcesses(fixture).finally(fixture.close);
}
