// One hook call as a whole process, beside the peer. BENCH_COMMANDS names a JSON Lines file of {"command"} to use instead.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { createFixture } from '../../test/support/fixture.ts';
import { HOOK, median, ms, PEER, quantile, table, timeEach, warmEngine } from '../measure.ts';

const CALLS = Number(process.env.BENCH_CALLS ?? 400);
const BLOCK = 50;

function commands(): string[] {
  const file = process.env.BENCH_COMMANDS;
  const lines = readFileSync(file ?? new URL('../commands.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const all = file ? lines.map((line) => JSON.parse(line).command) : lines;
  return Array.from(
    { length: CALLS },
    (_, index) => all[Math.floor((index * Math.max(all.length, CALLS)) / CALLS) % all.length],
  );
}

export async function run() {
  const world = createFixture();
  await warmEngine(world);
  const way =
    (words, env = {}) =>
    (inputs) =>
      timeEach(words, inputs, { env: { ...world.env, ...env }, cwd: world.project });
  const ways = {
    engine: way([HOOK, 'claude']),
    oneShot: way([HOOK, 'claude'], { PARAPET_ENGINE: 'off' }),
    peer: way(PEER),
    emptyBash: way([world.write('~/empty', '#!/bin/bash -p\n', 0o755)]),
  };
  const withoutId = ({ status, stdout, stderr }) => `${status} ${stdout} ${stderr}`.replace(/\b[\da-f]{8}\b/g, '');
  const compare = (name: string, examples: unknown[]) => {
    const inputs = examples.map((example) => JSON.stringify(world.payloadOf(example)));
    const runs = { engine: [], oneShot: [], peer: [], emptyBash: [] };
    // Blocks take turns, so that a change in the machine's load falls on all of them.
    for (let start = 0; start < inputs.length; start += BLOCK) {
      for (const [way, call] of Object.entries(ways)) runs[way].push(...call(inputs.slice(start, start + BLOCK)));
    }
    assert.deepEqual(
      runs.engine.map(withoutId),
      runs.oneShot.map(withoutId),
      'the engine and the one-shot path must agree',
    );
    const [engine, oneShot, peer, emptyBash] = Object.values(runs).map((results) => results.map(({ time }) => time));
    const ratio = (share: number) => `${(quantile(peer, share) / quantile(engine, share)).toFixed(1)}x`;
    return [
      name,
      inputs.length,
      ms(median(engine)),
      ms(quantile(engine, 0.99)),
      ms(median(oneShot)),
      ms(median(peer)),
      ms(quantile(peer, 0.99)),
      ratio(0.5),
      ratio(0.99),
      ms(median(emptyBash)),
    ];
  };
  const tool = (name: string, input: object) => compare(name, Array(CALLS / 4).fill({ tool: name, input }));
  const rows = [
    compare('Bash', commands()),
    tool('Read', { file_path: 'src/index.js' }),
    tool('Edit', { file_path: 'src/index.js', old_string: '1', new_string: '2' }),
    tool('Write', { file_path: 'src/cart.js', content: 'export const total = 0;\n'.repeat(80) }),
    tool('Grep', { pattern: 'total', path: 'src', output_mode: 'content' }),
    tool('mcp__tracker__search', { query: 'cart' }),
  ];
  table(
    'One call, as a whole process',
    [
      'Tool',
      'Calls',
      'Median',
      'p99',
      'One-shot',
      'Peer median',
      'Peer p99',
      'Lead at median',
      'Lead at p99',
      'Empty bash script',
    ],
    rows,
  );
  world.close();
}
