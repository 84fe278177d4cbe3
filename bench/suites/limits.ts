// Large input, input past the limits, and a large repository.
import assert from 'node:assert/strict';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { createFixture } from '../../test/support/fixture.ts';
import { HOOK, median, ms, PEER, table, timeProcess, warmEngine } from '../measure.ts';

const filled = (unit: string, size: number) => unit.repeat(Math.floor(size / unit.length));
const numbered = (unit: (index: number) => string, size: number) =>
  Array.from({ length: size / unit(99_999).length }, (_, index) => unit(index)).join('');

const SHAPES = {
  Statements: (size) => filled('echo one two three | wc -l\n', size),
  'One && chain': (size) => `${numbered((index) => `mkdir -p out/d${index} && `, size)}true`,
  Assignments: (size) => numbered((index) => `name${index}=value\n`, size),
  'Files to delete': (size) => `rm ${numbered((index) => `dist/f${index}.js `, size)}`,
  'Here-document': (size) => `cat > notes.md <<'END'\n${filled('Some words of a document.\n', size)}END`,
  'Python script': (size) => `python3 - <<'END'\n${numbered((index) => `total${index} = sum([1, 2, 3])\n`, size)}END`,
  'One word': (size) => `echo ${filled('a', size)}`,
};

const PAST_LIMITS = {
  'A 3 MB command': filled('echo a\n', 3e6),
  'A million tokens': filled('a;', 1e6),
  '10,000 nested substitutions': `${'$('.repeat(1e4)}a${')'.repeat(1e4)}`,
  'A brace expansion of 2^40 words': `echo ${'{a,b}'.repeat(40)}`,
  'A variable doubled 60 times': `a=x; ${'a=$a$a; '.repeat(60)}echo $a`,
  'Loops unrolled to 10^9 commands': `${'for a in a b c d e f g h i j; do '.repeat(9)}ls $a${'; done'.repeat(9)}`,
};

const verdictOf = ({ status, stdout }) =>
  status === 2 ? 'deny' : (/"permissionDecision":"(\w+)"/.exec(stdout)?.[1] ?? (status === 0 ? 'pass' : 'crash'));

export async function run() {
  const world = createFixture();
  await warmEngine(world);
  const send = (program, example, more = {}) =>
    timeProcess(program, {
      input: JSON.stringify(world.payloadOf(example)),
      env: world.env,
      cwd: world.project,
      timeout: 60_000,
      ...more,
    });
  const typical = (program, example, runs = 3) =>
    ms(median(Array.from({ length: runs }, () => send(program, example).time)));
  const ours = [HOOK, 'claude'];
  const peerOn = (example) => `${typical(PEER, example, 1)} (${verdictOf(send(PEER, example))})`;

  const write = (size) => ({
    tool: 'Write',
    input: { file_path: 'data.txt', content: filled('a line of text\n', size * 32) },
  });
  const sizes = [1e4, 1e5, 1e6];
  const shapes = Object.entries({ ...SHAPES, 'Write, at 32 times the size': write });
  table(
    'Large calls',
    ['Shape', '10 kB', '100 kB', '1 MB', 'Verdict', 'Peer at 1 MB'],
    shapes.map(([name, make]) => [
      name,
      ...sizes.map((size) => typical(ours, make(size))),
      verdictOf(send(ours, make(1e6))),
      peerOn(make(1e6)),
    ]),
  );

  const capped = [process.execPath, '--max-old-space-size=512', `${INSTALL_ROOT}/dist/start.cjs`, 'hook', 'claude'];
  const refusal = (name, example) => {
    const result = send(capped, example);
    assert.match(result.stdout + result.stderr, /input\/too-large/, name);
    return [name, ms(result.time), typical(ours, example, 1)];
  };
  table(
    'Past the limits, until the deny',
    ['Input', 'One-shot, 512 MB heap', 'Engine'],
    [...Object.entries(PAST_LIMITS), ['A 70 MB payload', write(2.2e6)]].map(([name, example]) =>
      refusal(name, example),
    ),
  );

  for (let index = 0; index < 100_000; index++)
    world.write(`packages/p${index % 200}/m${index % 7}/f${index}.js`, `${index}\n`);
  world.git('add', '.');
  world.git('commit', '-qm', 'Grow');
  const inLargeRepo = [
    'git status',
    'grep -rn total .',
    'rm -rf dist',
    'rm packages/p1/m1/f1.js',
    'rm README.md',
    'rm -r packages/p1',
    'git reset --hard',
    'find . -name "*.orig" -delete',
    'rm -rf packages',
    'rm -r packages',
  ];
  table(
    'In a repository of 100,000 files',
    ['Command', 'Parapet', 'Peer'],
    inLargeRepo.map((command) => [`\`${command}\``, typical(ours, command, 5), typical(PEER, command, 5)]),
  );
  world.close();
}
