// The install gate through the real launcher, against a loopback registry and feed, beside npm's own lock-only resolve.
import { createGateWorld } from '../../test/support/gate-world.ts';
import { median, ms, pause, table, timeRuns } from '../measure.ts';

const RUNS = 3;
const REPEATS = 30;
const VERSIONS = 20;

/** A tree of `size` packages below `p0`, each with four children. */
const releasesOf = (size: number, versions: number) =>
  Array.from({ length: size * versions }, (_, index) => {
    const number = index % size;
    const children = [1, 2, 3, 4].map((child) => number * 4 + child).filter((child) => child < size);
    const dependencies = Object.fromEntries(children.map((child) => [`p${child}`, '^1.0.0']));
    return { name: `p${number}`, version: `1.0.${Math.floor(index / size)}`, dependencies };
  });

async function measure(size: number, versions: number) {
  const world = await createGateWorld({ npm: releasesOf(size, versions) });
  const passes = async (command: string) => {
    const answer = await world.hook(command);
    if (answer !== '') throw new Error(`${command} did not pass: ${answer}`);
  };
  try {
    await passes('npm install -g p5');
    await pause(4000);
    const manifest = world.read('package.json');
    const [gate, own] = [[] as number[], [] as number[]];
    for (let run = 0; run < (size > 1000 ? 1 : RUNS); run++) {
      for (const path of ['~/.parapet/cache', '~/.npm', 'package-lock.json']) world.remove(path);
      world.write('package.json', manifest);
      gate.push(...(await timeRuns(1, () => passes('npm install p0'))));
      own.push(...(await timeRuns(1, () => world.run('npm install p0 --package-lock-only --ignore-scripts'))));
    }
    world.commit();
    world.remove('~/.parapet/cache');
    world.registry.requests.length = world.osv.requests.length = 0;
    const first = median(await timeRuns(1, () => passes('npm ci')));
    const requests = world.registry.requests.length + world.osv.requests.length;
    await passes('npm install');
    const repeated = median(await timeRuns(REPEATS, () => passes('npm install')));
    const ratio = (median(gate) / median(own)).toFixed(2);
    return [size, ms(median(gate)), ms(median(own)), ratio, ms(repeated), ms(first), requests];
  } finally {
    await world.close();
  }
}

export async function run() {
  const header = ['packages', 'new install', "npm's lock-only", 'ratio', 'repeated', 'first npm ci', 'its requests'];
  table('The install gate (ms)', header, [
    await measure(10, VERSIONS),
    await measure(300, VERSIONS),
    await measure(2000, 1),
  ]);
}
