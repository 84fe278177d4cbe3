// Past a limit a call is denied; just below it, the end of the call is still judged.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);

const ruleFor = async (command) => (await world.judge(command, { rehearsal: true })).decisive?.rule;
const SHAPES = {
  'nested subshells': [(count) => `${'( '.repeat(count)}git push -f${' )'.repeat(count)}`, 50, 20_000],
  'nested substitutions': [(count) => `${'echo $('.repeat(count)}git push -f${')'.repeat(count)}`, 50, 500],
  'nested defaults': [(count) => `echo ${'${a:-'.repeat(count)}$(git push -f)${'}'.repeat(count)}`, 50, 20_000],
  wrappers: [(count) => `${'env '.repeat(count)}git push -f`, 50, 500],
  braces: [(count) => `echo ${'{a,b}'.repeat(count)}; git push -f`, 12, 40],
  doubling: [(count) => `a=x; ${'a=$a$a; '.repeat(count)}git push -f`, 15, 60],
  loops: [
    (count) => `${'for a in a b c d e f g h i j; do '.repeat(count)}ls${'; done'.repeat(count)}; git push -f`,
    3,
    9,
  ],
  characters: [(count) => `echo ${'a'.repeat(count)}; git push -f`, 1e6, 3e6],
  tokens: [(count) => `${'a;'.repeat(count)}git push -f`, 1e4, 9e5],
};

for (const [name, [make, below, past]] of Object.entries(SHAPES)) {
  it(`bounds ${name}`, async () =>
    assert.deepEqual([await ruleFor(make(past)), await ruleFor(make(below))], ['input/too-large', 'git/force-push']));
}

it('names the position of a syntax error, and parses again afterwards', async () => {
  assert.match((await world.judge('ls\necho é "open')).message, /line 2, column \d+: reached EOF.*plain bash/);
  assert.equal(await ruleFor('ls'), undefined);
});

it('judges a glob that matches more than can be listed word by word', async () => {
  for (let index = 0; index < 2100; index++)
    for (const folder of ['dist', 'src']) world.write(`${folder}/${index}.txt`, '');
  assert.deepEqual([await ruleFor('rm dist/*.txt'), await ruleFor('rm src/*.txt')], [undefined, 'delete/files']);
});
