// Asks the configured feed about a tree's packages, and about each package once in a run.
import type { Context } from '../../call.ts';
import type { Environment } from '../../event.ts';
import { messageOf } from '../../text.ts';
import { type NpmConfig, npmNetwork } from '../npm-config.ts';
import { scanWithOsv } from '../osv.ts';
import { keyOf, type Package, type Scan } from '../packages.ts';
import { scanWithSocket, socketCost, socketQuota } from '../socket.ts';
import { spending } from './records.ts';

const TREE_MS = 120_000;

export type Feed = (packages: readonly Package[], context: Context) => Promise<Scan>;

const refused = (packages: readonly Package[], failure: string): Scan => ({
  found: new Map(),
  unscanned: [...packages],
  failure,
});

async function askSocket(packages: Package[], { places, policy }: Context, env: Environment): Promise<Scan> {
  const socket = { env, deadline: Date.now() + TREE_MS };
  const day = new Date().toISOString().slice(0, 10);
  const last = spending.read(places.state, 'socket');
  const cost = socketCost(packages.length);
  const units = (last?.day === day ? last.units : 0) + cost;
  if (units > policy.supplyChain.rescan.socketUnitsPerDay) {
    return refused(packages, 'it would pass supplyChain.rescan.socketUnitsPerDay');
  }
  try {
    if ((await socketQuota(socket)) < cost) return refused(packages, 'the Socket account has too little quota left');
  } catch (error) {
    return refused(packages, messageOf(error));
  }
  // Before the scan, so that a worker that is killed has still paid.
  spending.write(places.state, 'socket', { day, units });
  return scanWithSocket(packages, socket);
}

export function openFeed(env: Environment, npm: NpmConfig): Feed {
  const answers = new Map<string, string[]>();
  return async (packages, context) => {
    const { osvUrl, rescan } = context.policy.supplyChain;
    const slotOf = (item: Package): string => `${rescan.feed} ${osvUrl} ${keyOf(item)}`;
    const fresh = packages.filter((item) => !answers.has(slotOf(item)));
    const scan =
      rescan.feed === 'socket' && fresh.length > 0
        ? await askSocket(fresh, context, env)
        : await scanWithOsv(fresh, { url: osvUrl, network: npmNetwork(npm, env), deadline: Date.now() + TREE_MS });
    const unscanned = new Set(scan.unscanned.map(keyOf));
    for (const item of packages) {
      const ids = answers.get(slotOf(item)) ?? scan.found.get(keyOf(item)) ?? [];
      if (ids.length > 0) scan.found.set(keyOf(item), ids);
      if (!unscanned.has(keyOf(item))) answers.set(slotOf(item), ids);
    }
    return scan;
  };
}
