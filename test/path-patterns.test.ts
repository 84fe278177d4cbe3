import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { minimatch } from 'minimatch';
import { matchesPath, PathTable, pathPatterns } from '../lib/path-patterns.ts';

const anchors = { home: '/home/dev', project: '/home/dev/app' };

const CASES = [
  ['~/.ssh', ['/home/dev/.ssh', '/home/dev/.ssh/a/b'], ['/home/dev/.sshd', '/home/dev/app/.ssh', '/home/devil/.ssh']],
  ['/etc/cron.d/', ['/etc/cron.d/job'], ['/etc/cron.daily', '/etc']],
  ['migrations/**', ['/home/dev/app/migrations', '/home/dev/app/migrations/.a/b'], ['/home/dev/app/x/migrations/a']],
  ['./Makefile', ['/home/dev/app/Makefile'], ['/home/dev/app/lib/Makefile']],
  ['*.lock', ['/home/dev/app/a.lock', '/home/dev/app/x/y/.b.lock'], ['/home/dev/a.lock', '/home/dev/app/a.locks']],
  ['out/', ['/home/dev/app/x/out/a'], ['/home/dev/out']],
  ['**/.git/hooks', ['/srv/x/.git/hooks/pre-push'], ['/srv/x/.git/config', '/srv/x/hooks']],
  ['src/**/*.{sql,prisma}', ['/home/dev/app/src/a.sql', '/home/dev/app/src/a/b.prisma'], ['/home/dev/app/src/a.ts']],
  ['{a,b/c}/d', ['/home/dev/app/b/c/d'], ['/home/dev/app/b/d']],
  ['app/[id]/page.tsx', ['/home/dev/app/app/[id]/page.tsx', '/home/dev/app/app/i/page.tsx'], ['/home/dev/app/app/x']],
  ['~/.ssh/*', ['/home/dev/.ssh/key'], ['/home/dev/.ssh']],
];

for (const [pattern, covered, spared] of CASES) {
  test(`pattern ${pattern}`, () => {
    for (const path of covered) assert.equal(matchesPath([pattern], path, anchors), true, path);
    for (const path of spared) assert.equal(matchesPath([pattern], path, anchors), false, path);
  });
}

test('the last pattern that matches decides', () => {
  const patterns = ['~/.ssh', '!~/.ssh/*.pub', '~/.ssh/secret.pub'];
  const verdicts = ['id', 'id.pub', 'secret.pub'].map((name) =>
    matchesPath(patterns, `/home/dev/.ssh/${name}`, anchors),
  );
  assert.deepEqual(verdicts, [true, false, true]);
});

test('a target matches by its name when a link leads elsewhere', () => {
  const target = { path: '/home/dev/dotfiles/ssh/id', named: '/home/dev/.ssh/id' };
  assert.equal(pathPatterns(['~/.ssh']).findTarget(target, anchors), true);
});

test('under lists what a folder holds', () => {
  const table = new PathTable([
    ['~/.aws/credentials', 1],
    ['/etc/shadow', 2],
    ['db/*.sql', 3],
  ]);
  assert.deepEqual(table.under('/home/dev/.aws', anchors), [['/home/dev/.aws/credentials', 1]]);
  assert.deepEqual(table.under('/home/dev/app', anchors), [['/home/dev/app/db/*.sql', 3]]);
  assert.equal(table.under('/', anchors).length, 3);
  assert.deepEqual(table.under('/home/dev/app/src', anchors), []);
});

test('the index agrees with minimatch on a path or a folder above it', async () => {
  const names = fc.array(fc.constantFrom('a', 'b', '.a', 'ab', 'a.b'), { minLength: 1, maxLength: 5 });
  const globs = fc.array(fc.constantFrom('a', 'b', '*', '**', 'a*', '*.b', '?b', '{a,b}'), { maxLength: 3 });
  const agrees = (parts, glob, last) => {
    const pattern = `/${[...glob, last].join('/')}`;
    const expected = parts.some((_, end) => minimatch(`/${parts.slice(0, end + 1).join('/')}`, pattern, { dot: true }));
    return matchesPath([pattern], `/${parts.join('/')}`, anchors) === expected;
  };
  await fc.assert(fc.property(names, globs, fc.constantFrom('a', '*', '*.b'), agrees), { seed: 1, numRuns: 1000 });
});
