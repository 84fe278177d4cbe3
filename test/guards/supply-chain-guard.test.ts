// The gate against loopback registries and feeds, with the npm that runs the tests. test/clients has the other clients.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { lock, start } from '../support/gate-samples.ts';
import type { GateWorld } from '../support/gate-world.ts';

/** Makes every cached answer an hour old. */
function age(world: GateWorld) {
  const folder = `${world.home}/.parapet/cache`;
  for (const name of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('.json'),
  )) {
    const record = JSON.parse(readFileSync(`${folder}/${name}`, 'utf8'));
    writeFileSync(`${folder}/${name}`, JSON.stringify({ ...record, at: record.at - 3_600_000 }));
  }
}

test('every install of a chain is checked, and a redirect keeps the rest of the command', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good && yarn global add alias@npm:evil', 'deny malware', /evil@1\.0\.0 \(MAL-2026-9\)/);
  const rewrite = await world.redirect('cd . && yarn add "fresh@^1" 2>&1 | tail -3 && yarn create fresh app');
  assert.equal(rewrite, 'cd . && yarn add fresh@1.0.0 2>&1 | tail -3 && yarn create fresh@1.0.0 app');
  assert.match(await world.redirect('npm i parent && npm test'), /^npm i parent --before=\S+Z && npm test$/);
});

test('a binary that an earlier install provides is not looked up as a package', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good && npx good-cli', 'pass');
  await world.expect('npx good-cli', 'deny unknown-name');
});

test('scripts, installed binaries and rehearsals use no network and store nothing', async (context) => {
  const world = await start(context);
  world.write('node_modules/.bin/evil', '');
  for (const command of ['npx evil', 'npm test', 'yarn lint', 'uv run pytest']) await world.expect(command, 'pass');
  await world.expect('npm install evil', 'pass', undefined, { rehearsal: true });
  assert.deepEqual([world.registry.requests, world.osv.requests, world.exists('~/.parapet/cache')], [[], [], false]);
});

test('what the command changes first cannot be checked', async (context) => {
  const world = await start(context);
  lock(world, { evil: {} });
  world.commit();
  const split = [
    "sed -i 's/1/2/' package.json && npm install",
    'cp ../other.json package-lock.json; npm ci',
    'echo registry=x > .npmrc && npm i good',
    'npm pkg set dependencies.a=1 && npm i',
    'npm config set registry http://127.0.0.1:1 && npm i -g good',
    'git checkout other && npm ci',
    'mkdir app && cd app && yarn create fresh@1 . && npm install',
    'git clone ../other app && cd app && npm install',
    'echo a > r.txt && pip install -r r.txt',
    'npm install "$PACKAGE"',
    'cd "$(cat where)" && npm ci',
  ];
  for (const command of split) await world.expect(command, 'deny split');
  for (const command of [
    'npm ci && echo {} > package.json',
    'git checkout -b new && npm ci',
    'echo x > notes.txt && npm ci',
  ]) {
    await world.expect(command, 'deny malware');
  }
  for (const command of [
    'rm package-lock.json && yarn',
    'mkdir app && cd app && npm init -y && yarn add good',
    'mkdir -p a/b && cd a/b && yarn add good && yarn add native',
    'echo {} > package.json && yarn dlx good',
  ]) {
    await world.expect(command, 'pass');
  }
});

test('the policy sets the floor and its exemptions', async (context) => {
  const world = await start(context);
  world.policy({ minAgeDays: 2 });
  await world.expect('yarn add create-fresh', 'pass');
  await world.expect('yarn add fresh', 'deny age', /2-day floor/);
  world.policy({ ageExempt: ['fresh', 'evil'] });
  await world.expect('yarn add parent', 'pass');
  await world.expect('yarn add evil', 'deny malware');
});

test('the bypass takes only the version that fixes a real advisory, and only past the age floor', async (context) => {
  const world = await start(context);
  world.osv.flaws.push(
    { id: 'GHSA-fix', name: 'fresh', fixed: '1.0.1' },
    { id: 'GHSA-other', name: 'good', fixed: '1.0.1' },
    { id: 'GHSA-early', name: 'fresh', versions: ['0.1.0'], fixed: '1.0.0' },
    { id: 'GHSA-gone', name: 'fresh', fixed: '1.0.1', withdrawn: true },
  );
  const { findings } = await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh@1.0.1', 'pass');
  assert.match(findings[0]?.what ?? '', /bypassed for fresh@1\.0\.1, which fixes GHSA-fix/);
  for (const id of ['GHSA-other', 'GHSA-early', 'GHSA-gone', 'GHSA-none', '1']) {
    await world.expect(`PARAPET_ADVISORY=${id} yarn add fresh@1.0.1`, 'deny age', /PARAPET_ADVISORY does not apply/);
  }
  await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh create-fresh', 'deny age', /create-fresh@2/);
  await world.expect('PARAPET_ADVISORY=GHSA-fix yarn add fresh evil', 'deny malware');
  world.env.PARAPET_ADVISORY = 'GHSA-fix';
  await world.expect('yarn add fresh@1.0.1', 'deny age');
});

test('a failed scan asks, and is a note only for a lockfile that was clean before', async (context) => {
  const world = await start(context);
  lock(world, { good: {} });
  world.commit();
  await world.expect('yarn add undated', 'ask not-scanned', /no publish time/);
  world.policy({ timeoutSeconds: 1 });
  for (const fault of [429, 403, 500, 'garbage', 'reset', 'timeout'] as const) {
    world.osv.fault = fault;
    await world.expect('npm ci', 'ask not-scanned');
  }
  world.policy();
  Object.assign(world.osv, { fault: undefined, unfinished: true });
  await world.expect('npm ci', 'ask not-scanned', /unfinished/);
  world.osv.unfinished = false;
  await world.expect('npm ci', 'pass');
  age(world);
  world.osv.fault = 503;
  await world.expect('npm ci', 'note partly-checked', /unchanged since it was scanned clean/);
  lock(world, { good: {}, fresh: {} });
  await world.expect('npm ci', 'ask not-scanned');
  world.write('package-lock.json', '<<<<<<< HEAD\n');
  await world.expect('npm ci', 'ask not-scanned', /merge conflict/);
});

test('a registry that never answers ends at the deadline, and known malware is still denied', async (context) => {
  const world = await start(context);
  world.registry.fault = 500;
  await world.expect('npm i evil@1.0.0', 'deny malware');
  world.policy({ timeoutSeconds: 1 });
  world.registry.fault = 'timeout';
  await world.expect('npm i good', 'ask not-scanned', /in time/);
});

test('answers are reused for minutes, not for ever', async (context) => {
  const world = await start(context);
  await world.expect('yarn add good', 'pass');
  world.registry.requests.length = world.osv.requests.length = 0;
  await world.expect('yarn add good', 'pass');
  assert.deepEqual([world.registry.requests, world.osv.requests], [[], []]);
  age(world);
  world.osv.flaws.push({ id: 'MAL-2026-8', name: 'good' });
  await world.expect('yarn add good', 'deny malware');
  world.osv.flaws.pop();
  world.registry.publish({ name: 'good', version: '1.0.1', ageDays: 0 });
  age(world);
  await world.expect('yarn add good', 'deny age', /0 minutes ago/);
});

test('a large lockfile takes batched requests', async (context) => {
  const world = await start(context);
  lock(world, Object.fromEntries(Array.from({ length: 2000 }, (_, number) => [`package-${number}`, {}])));
  world.commit();
  await world.expect('npm ci', 'pass');
  assert.deepEqual([world.osv.requests.length, world.osv.asked().length, world.registry.requests.length], [2, 2000, 0]);
});

test('the built hook denies with a redirect, and logs a bypass', async (context) => {
  const world = await start(context);
  world.osv.flaws.push({ id: 'GHSA-fix', name: 'fresh', fixed: '1.0.1' });
  const { hookSpecificOutput: answer } = JSON.parse(await world.hook('npm install parent'));
  assert.equal(answer.permissionDecision, 'deny');
  assert.match(answer.permissionDecisionReason, /below your 14-day floor.*`npm install parent --before=/);
  assert.equal(await world.hook('PARAPET_ADVISORY=GHSA-fix yarn add parent'), '');
  assert.match(await world.run('grep -rh bypass ~/.parapet --include=*.jsonl'), /fresh@1\.0\.1, which fixes GHSA-fix/);
});
