// What the six guards on files add to one call, in process.
import { GUARDS } from '../../hooks/index.ts';
import { findingsOf } from '../../lib/verdict/findings.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { median, table, timeRuns } from '../measure.ts';

const FILE_GUARDS = GUARDS.filter(({ name }) => /scope|holy|persistence|self-protection/.test(name));
const CALLS = [
  ['git status && npm test', 2000],
  ['echo a > src/a.js', 2000],
  ['rm -rf dist', 2000],
  ['find . -name "*.orig" -delete', 200],
  ['touch src/f{1..10000}.js', 5],
] as const;

export async function run() {
  const world = createFixture();
  const rows = [];
  for (const [command, runs] of CALLS) {
    const times = [];
    for (let run = 0; run < runs; run++) {
      const call = await world.analyse(command);
      times.push(...(await timeRuns(1, () => findingsOf(call, FILE_GUARDS))));
    }
    rows.push([`\`${command}\``, Math.round(median(times) * 1000)]);
  }
  world.close();
  table('The file guards', ['Call', 'Median, microseconds'], rows);
}
