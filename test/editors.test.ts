import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { applyEdits, edited } from '../lib/effects/edited.ts';
import { applySed, parseSed } from '../lib/effects/editors/sed.ts';
import { assertReadOrRefused, summary } from './support/effects.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(() => world.close());
const files = { f: 'one\ntwo\nthree\n' };
const DIFF = '--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n';
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch`;

for (const [command, expected] of [
  ['sed -n 1p f', 'print f'],
  [`sed -n '/home/p' f`, 'print f'],
  ['sed -i.bak -e 1d f', 'load f; replace f.bak; edit f'],
  [`sed -i '' 1d f`, 'load f; edit f'],
  [`sed --in-pl -e '/w x/d' f`, 'load f; edit f'],
  [`sed 's/a/b/w out' f`, 'replace out; print f'],
  [`sed '1e git status' f`, 'print f; run git status'],
  [`awk -F: -v x=1 '{ print $1 }' y=2 f`, 'print f'],
  [`gawk -i inplace '{ print }' f`, 'load f; edit f'],
  [`jq -r --arg a b '.a' f`, 'print f'],
  ['./make-diff | patch -d src -p1', 'edit src/…'],
  ['./make-diff | git -C src apply', 'edit src/…'],
  ['jq -n env', 'run printenv'],
  ['jq .env f', 'print f'],
  [`yq e -i '.a = 1' f`, 'load f; edit f'],
  [`printf '1d\\nw\\nq\\n' | ed -s f`, 'load f; edit f'],
  [`printf 'a\\nw\\n.\\n,p\\nQ\\n' | ed -s f`, 'print f'],
  [`vim -c '%s/a/b/' -c wq f`, 'load f; edit f'],
  [`git apply <<'E'\n${DIFF}E`, 'edit f'],
  [`git apply --check <<'E'\n${DIFF}E`, ''],
  [`patch -p1 --dry-run <<'E'\n${DIFF}E`, ''],
  [`git apply <<'E'\n--- a/f\n+++ /dev/null\n@@ -1,3 +0,0 @@\n-one\n-two\n-three\nE`, 'delete f'],
  [
    `cd src && apply_patch <<'E'\n${patch('*** Add File: a\n+x\n*** Delete File: index.js')}\nE`,
    'replace src/a; delete src/index.js',
  ],
  [`apply_patch '${patch('*** Update File: f\n*** Move to: g\n@@\n-one\n+1')}'`, 'replace g; move f'],
]) {
  test(`effects of ${JSON.stringify(command)}`, async () => {
    assert.equal(summary(await world.analyse({ command, files }), world), expected);
  });
}

for (const [command, expected] of [
  [`sed -i 's/t\\(.\\)/<\\1&>/' f`, 'one\n<wtw>o\n<hth>ree\n'],
  [`sed -i -e 1d f && sed -Ei 's,e+$,E,' f`, 'two\nthrE\n'],
  [`sed -i '/two/a\\  more' f`, 'one\ntwo\n  more\nthree\n'],
  [`sed -i 'N;s/a/b/' f`, undefined],
  [`sed -i "s/one/$X/" f`, undefined],
  [`perl -pi -e 's/(o)$/$1!/; s|one|1|g' f`, '1\ntwo!\nthree\n'],
  [`perl -0777 -i -pe 's/one\\ntwo/x/' f`, 'x\nthree\n'],
  ['echo four >> f', 'one\ntwo\nthree\nfour\n'],
  ['sed 2d f | sponge f', 'one\nthree\n'],
  ['sd "t(.)" \'$1\' f', 'one\nwo\nhree\n'],
  [`python3 -c "s = open('f').read(); open('f', 'w').write(s.replace('o', '0') + 'end')"`, '0ne\ntw0\nthree\nend'],
  [`node -e "fs.writeFileSync('f', fs.readFileSync('f', 'utf8').replace(/e/g, 'E'))"`, 'onE\ntwo\nthrEE\n'],
  [`patch -p1 <<'E'\n${DIFF}E`, 'one\n2\nthree\n'],
  [`cat > p.diff <<'E'\n${DIFF}E\ngit apply p.diff`, 'one\n2\nthree\n'],
  [`apply_patch <<'E'\n${patch('*** Update File: f\n@@ one\n-two\n+2')}\nE`, 'one\n2\nthree\n'],
]) {
  test(`the file after ${JSON.stringify(command)}`, async () => {
    const { effects } = await world.analyse({ command, files });
    assert.equal(effects.findLast(({ kind }) => kind === 'write').content(), expected);
  });
}

test('an edit that is kept waiting, as on a busy machine, is still worked out', () => {
  const slowly = (text) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700) && text.toUpperCase();
  assert.equal(edited(() => 'one', slowly)(), 'ONE');
});

test('an edit that would compute for ever is given up', async () => {
  const { effects } = await world.analyse({ command: `sed -Ei 's/(a+)+b//' f`, files: { f: 'a'.repeat(80) } });
  assert.equal(effects.at(-1).content(), undefined);
});

test('a malformed patch is refused with the cause', async () => {
  assert.match((await world.judge(`apply_patch '${patch('*** Rename File: f')}'`)).message, /line 2 is out of place/);
});

test('any mixture of patch lines is read, or refused as unreadable', async () => {
  const lines = `${DIFF}${patch('*** Update File: f\n*** Move to: g\n@@ one\n*** Add File: h\n*** End of File')}\ndiff --git a/f b/g\nrename from f\nrename to g\n--- /dev/null\n`;
  const text = fc.array(fc.constantFrom(...lines.split('\n')));
  const program = fc.constantFrom('apply_patch', 'patch -p1', 'git apply', 'git apply -R --recount');
  const property = fc.property(program, text, async (command, parts) => {
    const body = command === 'apply_patch' ? patch(parts.join('\n')) : parts.join('\n');
    await assertReadOrRefused(world, `${command} <<'E'\n${body}\nE`);
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});

test('sed programs give what GNU sed gives', { skip: process.platform !== 'linux' }, async () => {
  const address = fc.constantFrom('', '2', '$', '/o/', '1,2', '/two/,$', '/one/,/t/', '2,+1', '/e$/!', '\\,[/t],');
  const action = fc.constantFrom(
    ...[
      'd',
      'p',
      'a\\\n x',
      'i y',
      '{s/o/0/;p}',
      's/e/[&]/2',
      's/E/\\n/gI',
      's|^\\(.\\)\\+|\\1|',
      's/[[:space:]]*$/;/',
      's/(/\\//',
    ],
  );
  const program = fc.array(fc.tuple(address, action), { minLength: 1, maxLength: 3 });
  const property = fc.property(program, fc.boolean(), (commands, quiet) => {
    const text = commands.map((command) => command.join('')).join('\n');
    const input = 'one\ntwo (\nthree \nfour\n';
    const real = execFileSync('sed', [...(quiet ? ['-n'] : []), '-e', text], { input, encoding: 'utf8' });
    assert.equal(applySed(parseSed(text), input, quiet, false), real);
  });
  await fc.assert(property, { seed: 7, numRuns: 150 });
});

test('edits by a file tool', () => {
  assert.equal(applyEdits('a a', [{ from: 'a', to: '$&b' }]), '$&b a');
  assert.equal(
    applyEdits('a a', [
      { from: 'a', to: 'b', everywhere: true },
      { from: 'b b', to: 'c' },
    ]),
    'c',
  );
  assert.equal(applyEdits('a\r\nb\r\n', [{ from: 'a\nb', to: 'c\nd' }]), 'c\r\nd\r\n');
  assert.equal(applyEdits('say “hi”', [{ from: '"hi"', to: 'bye' }]), 'say bye');
  assert.equal(applyEdits('', [{ from: '', to: 'new' }]), 'new');
  assert.equal(applyEdits('a', [{ from: 'b', to: 'c' }]), undefined);
});
