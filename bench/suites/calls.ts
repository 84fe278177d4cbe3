// One hook call as a whole process, beside the peer. BENCH_COMMANDS names a JSON Lines file of {"command"} to use instead.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createFixture } from '../../test/support/fixture.ts';
import { HOOK, ms, PEER, quantile, table, timeEach, timeEachFromNode, warmEngine } from '../measure.ts';

const CALLS = Number(process.env.BENCH_CALLS ?? 400);
const BLOCK = 10;

/** Evenly spaced. The engine remembers what it has parsed, so each timer gets commands of its own, by `shift`. */
function commands(shift: number): string[] {
  const file = process.env.BENCH_COMMANDS;
  const lines = readFileSync(file ?? new URL('../commands.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const all = file ? lines.map((line) => JSON.parse(line).command) : lines;
  return Array.from(
    { length: CALLS },
    (_, index) => all[Math.floor((index * Math.max(all.length, CALLS)) / CALLS + shift) % all.length],
  );
}

export async function run() {
  const world = createFixture();
  await warmEngine(world);
  const way =
    (timer, words, env = {}) =>
    (inputs) =>
      timer(words, inputs, { env: { ...world.env, ...env }, cwd: world.project });
  const empty = [world.write('~/empty', '#!/bin/bash -p\n', 0o755)];
  const ways = {
    engine: way(timeEach, [HOOK, 'claude']),
    peer: way(timeEach, PEER),
    oneShot: way(timeEach, [HOOK, 'claude'], { PARAPET_ENGINE: 'off' }),
    empty: way(timeEach, empty),
    engineFromNode: way(timeEachFromNode, [HOOK, 'claude']),
    peerFromNode: way(timeEachFromNode, PEER),
    emptyFromNode: way(timeEachFromNode, empty),
  };
  const withoutId = ({ status, stdout, stderr }) => `${status} ${stdout} ${stderr}`.replace(/\b[\da-f]{8}\b/g, '');
  const compare = (name: string, examples: unknown[], others = examples) => {
    const [inputs, otherInputs] = [examples, others].map((all) =>
      all.map((one) => JSON.stringify(world.payloadOf(one))),
    );
    const runs = Object.fromEntries(Object.keys(ways).map((key) => [key, []]));
    // Blocks take turns, so that a change in the machine's load falls on all of them.
    for (let start = 0; start < inputs.length; start += BLOCK) {
      for (const [key, call] of Object.entries(ways))
        runs[key].push(...call((key.endsWith('FromNode') ? otherInputs : inputs).slice(start, start + BLOCK)));
    }
    assert.deepEqual(
      runs.engine.map(withoutId),
      runs.oneShot.map(withoutId),
      'the engine and the one-shot path must agree',
    );
    const at = (key: string, share = 0.5) =>
      quantile(
        runs[key].map(({ time }) => time),
        share,
      );
    const lead = (suffix: string, share: number) =>
      `${(at(`peer${suffix}`, share) / at(`engine${suffix}`, share)).toFixed(1)}x`;
    const row = (suffix: string) => [
      name,
      inputs.length,
      ...[`engine${suffix}`, `peer${suffix}`].flatMap((key) => [ms(at(key)), ms(at(key, 0.99))]),
      lead(suffix, 0.5),
      lead(suffix, 0.99),
      ms(at(`empty${suffix}`)),
    ];
    return { alone: [...row(''), ms(at('oneShot'))], fromNode: row('FromNode') };
  };
  const tool = (name: string, input: object) => compare(name, Array(CALLS / 4).fill({ tool: name, input }));
  const rows = [
    compare('Bash', commands(0), commands(1)),
    tool('Read', { file_path: 'src/index.js' }),
    tool('Edit', { file_path: 'src/index.js', old_string: '1', new_string: '2' }),
    tool('Write', { file_path: 'src/cart.js', content: 'export const total = 0;\n'.repeat(80) }),
    tool('Grep', { pattern: 'total', path: 'src', output_mode: 'content' }),
    tool('mcp__tracker__search', { query: 'cart' }),
  ];
  const header = [
    'Tool',
    'Calls',
    'Median',
    'p99',
    'Peer median',
    'Peer p99',
    'Lead at median',
    'Lead at p99',
    'Empty bash script',
  ];
  table(
    'One call, as a whole process',
    [...header, 'One-shot'],
    rows.map(({ alone }) => alone),
  );
  table(
    'The same, with the time that Node takes to start it',
    header,
    rows.map(({ fromNode }) => fromNode),
  );
  world.close();
}
