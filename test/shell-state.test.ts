// What the analysis predicts where the shell's state is easy to get wrong.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { displayPath } from '../lib/paths.ts';
import { createFixture } from './support/fixture.ts';
import { noSandbox } from './support/sandbox.ts';

const world = createFixture();
after(world.close);

/** Each way in which `show` may be started. `?` is a word with an unknown in it. */
const EXPECTED = {
  'IFS=:; a=x::y; show $a': ['x||y'],
  'set -- a b; IFS=,; show "$*" $*': ['a,b|a|b'],
  'IFS=: read -r a b <<< x:y:z; show "$a" "$b"': ['x|y:z'],
  'show "$1" "$@" end': ['|end'],
  'a=(x y); a=z; show "${a[@]}"': ['z|y'],
  'f() { show "$2"; }; f "$UNSET" b': ['b'],
  'f() { show "$2"; }; f $UNSET b': ['?'],
  'f() { shift; show "$1"; }; f "$UNSET" b': ['b'],
  'a=1 b=1; while work; do show "$a"; a=$b; b=x; done': ['1', '?'],
  'a=; while read -r line; do show "$a"; a=x; done < README.md': ['', '?'],
  'export a=x; env -u a bash -c \'show "$a/"\'': ['/'],
  'export a=x; env -i bash -c \'show "$a/"\'': ['/'],
  'a=x; trap \'show "$a"\' EXIT; a=y; exit': ['y'],
  'trap "trap \'show a\' EXIT" INT': ['a'],
  'again() { show a; trap again INT; }; trap again INT': ['a'],
  'for a in "$UNSET" x; do work && break; done; show "$a"': ['?', 'x'],
  'cd "$UNSET" && show "$(echo *.md)"': ['?'],
  'set -f; show *.md': ['*.md'],
  'shopt -s nullglob; show a *.absent': ['a'],
  'shopt -s dotglob; show *ignore': ['.gitignore'],
  'echo \'"a b" c\\ d\' | xargs show': ['a b|c d'],
  "printf 'a\\nb\\0c\\0' | xargs -0 show": ['a\nb|c'],
  'bwrap --bind / / --unshare-net -- bash -c "show a"': ['a'],
};

for (const [command, expected] of Object.entries(EXPECTED)) {
  test(command, async () => {
    const { invocations, unknowns } = await world.analyse(command);
    const written = (word) => (unknowns.within(word).length > 0 ? '?' : word);
    const lines = invocations
      .filter(({ program }) => program === 'show')
      .map(({ args }) => args.map(written).join('|'));
    assert.deepEqual([...new Set(lines)], expected);
  });
}

test('find -execdir runs somewhere under where it starts', async () => {
  const { invocations, unknowns, places } = await world.analyse('find src -execdir show \\;');
  assert.equal(unknowns.show(displayPath(invocations.at(-1).cwd, places)), 'src/…');
});

test("the hooks still see a command behind the sandbox's rewrite", { skip: noSandbox }, async () => {
  for (const command of ['show a', 'cd src && show a']) {
    const { rewrite } = await world.judge(command, { env: { PARAPET_NETWORK_MODE: 'sandbox' } });
    const { invocations } = await world.analyse(rewrite);
    assert.deepEqual(invocations.find(({ program }) => program === 'show')?.args, ['a']);
  }
});
