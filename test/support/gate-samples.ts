// The packages that the gate's tests install.
import type { TestContext } from 'node:test';
import { createGateWorld, type GateWorld, HOURS_4 } from './gate-world.ts';

export const RELEASES = [
  { name: 'good', version: '1.0.0', bin: { 'good-cli': 'index.js' } },
  { name: 'evil', version: '1.0.0' },
  { name: 'fresh', version: '1.0.0' },
  { name: 'fresh', version: '1.0.1', ageDays: HOURS_4 },
  { name: 'create-fresh', version: '1.0.0' },
  { name: 'create-fresh', version: '2.0.0', ageDays: 3 },
  { name: 'parent', version: '1.0.0', dependencies: { fresh: '^1' } },
  { name: 'native', version: '1.0.0', scripts: { install: 'exit 1' } },
  { name: 'undated', version: '1.0.0', ageDays: null },
];

export async function start(context: TestContext) {
  const world = await createGateWorld({ npm: RELEASES, flaws: [{ id: 'MAL-2026-9', name: 'evil' }] });
  context.after(() => world.close());
  return world;
}

export function lock(world: GateWorld, entries: Record<string, object>, dependencies = {}) {
  const packages = Object.entries(entries).map(([name, entry]) => [
    `node_modules/${name}`,
    { version: '1.0.0', ...entry },
  ]);
  world.write('package.json', { dependencies });
  world.write('package-lock.json', {
    lockfileVersion: 3,
    packages: { '': { dependencies }, ...Object.fromEntries(packages) },
  });
}
