// Scripts, edits, workflows and SQL, judged in process by every guard. Ten times the input should cost ten times as much.
import { createFixture } from '../../test/support/fixture.ts';
import { median, ms, table, timeRuns } from '../measure.ts';

const SIZES = [100, 10_000, 100_000, 1_000_000];
const WORKFLOW = '.github/workflows/ci.yml';

const filled = (size: number, line: (index: number) => string): string =>
  Array.from({ length: Math.ceil(size / line(0).length) }, (_, index) => line(index)).join('');
const fed = (command: string, text: string): string => `${command} <<'END'\n${text}END`;
const jobs = (size: number): string =>
  `on: push\njobs:\n${filled(size, (index) => `  job${index}:\n    steps:\n      - run: echo pull_request_target\n`)}`;

const INPUTS: Record<string, (size: number) => unknown> = {
  'Python here-document': (size) =>
    fed(
      'python3 -',
      filled(size, (index) => `print(len(str(rows[${index}])), "rows")\n`),
    ),
  'Node here-document': (size) =>
    fed(
      'node',
      filled(size, (index) => `console.log({ row: rows.at(${index}) });\n`),
    ),
  'SQL here-document': (size) =>
    fed(
      'psql',
      filled(size, (index) => `delete from users where id = ${index};\n`),
    ),
  apply_patch: (size) =>
    fed('apply_patch', `*** Begin Patch\n*** Add File: a.txt\n${filled(size, () => '+a line\n')}*** End Patch\n`),
  'sed -i on a workflow': (size) => ({
    command: `sed -i 's/echo/printf/' ${WORKFLOW}`,
    files: { [WORKFLOW]: jobs(size) },
  }),
};

export async function run() {
  const world = createFixture();
  const rows = [];
  for (const [name, exampleOf] of Object.entries(INPUTS)) {
    const times = [];
    for (const size of SIZES) {
      const example = exampleOf(size);
      times.push(median(await timeRuns(size < 1000 ? 1000 : 5, () => world.judge(example, { rehearsal: true }))));
    }
    rows.push([name, ...times.map(ms)]);
  }
  table('Scripts and edits, median in process', ['Input', ...SIZES.map((size) => `${size} B`)], rows);
  world.close();
}
