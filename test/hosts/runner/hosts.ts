// What the real-host tests share.
import type { TestContext } from 'node:test';
import type { RecipeName } from './recipes.ts';
import { openWorld, type World, type WorldOptions } from './world.ts';

export async function worldFor(t: TestContext, name: RecipeName, options: WorldOptions = {}): Promise<World> {
  const world = await openWorld(name, options);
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
