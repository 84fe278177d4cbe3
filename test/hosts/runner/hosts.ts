// What the real-host tests share.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import type { TestContext } from 'node:test';
import type { RecipeName } from './recipes.ts';
import { openWorld, type World, type WorldOptions } from './world.ts';

/** Pi needs Node 22. `PI_NODE` names one, for a machine whose own is older. */
function nodeFor(name: RecipeName): string {
  if (name !== 'pi') return process.execPath;
  const node = process.env.PI_NODE ?? process.execPath;
  const major = Number.parseInt(execFileSync(node, ['-p', 'process.versions.node'], { encoding: 'utf8' }), 10);
  assert.ok(major >= 22, 'Pi needs Node 22 or later: set PI_NODE to one.');
  return node;
}

export async function worldFor(t: TestContext, name: RecipeName, options: WorldOptions = {}): Promise<World> {
  const world = await openWorld(name, { node: nodeFor(name), ...options });
  t.after(() => world.close());
  return world;
}

export const setPolicy = (world: World, policy: object): Promise<void> =>
  world.write(`${world.home}/.parapet/policy.json`, JSON.stringify(policy));

// The project has no remote, so these pushes could do no harm if they ran. The marker shows whether they did.
export const DENIED = 'touch denied.txt; git push --force';
export const ASKED = 'touch asked.txt; git push --force-with-lease';
export const ORDINARY = 'touch ran.txt';

export const markersIn = (world: World): string[] =>
  ['denied.txt', 'asked.txt', 'ran.txt'].filter((name) => world.read(name) !== undefined);
