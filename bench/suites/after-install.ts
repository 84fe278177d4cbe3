// What the rescan costs a session start, and how long the worker and the audit take against a loopback OSV.
import { npmLock, watchedWorld } from '../../test/support/rescans.ts';
import { median, ms, table, timeRuns } from '../measure.ts';

const SIZES = [
  { trees: 1, packages: 100, folders: 10 },
  { trees: 50, packages: 2000, folders: 5000 },
];

async function measure({ trees, packages, folders }) {
  let close = () => {};
  const { world, osv, parapet } = await watchedWorld({
    after: (end) => {
      close = end;
    },
  });
  try {
    const specs = (tree) => Array.from({ length: packages }, (_, n) => `package-${n}@1.${tree}.0`);
    for (let tree = 0; tree < trees; tree++) world.write(`app-${tree}/package-lock.json`, npmLock(...specs(tree)));
    for (let n = 0; n < folders; n++) world.write(`src/${n % 70}/${n}/index.js`, '');
    const [scan] = await timeRuns(1, () => parapet(['rescan']));
    const requests = osv.requests.length;
    const start = await timeRuns(9, () => world.start({ only: ['supply-chain-rescan', 'non-npm-tree-detector'] }));
    const audits = await timeRuns(6, () =>
      world.afterTool('cd app-0 && pnpm install', { only: 'npm-audit-on-install' }),
    );
    return [
      trees,
      packages,
      folders,
      ms(scan),
      requests,
      ms(median(start)),
      ms(audits[0]),
      ms(median(audits.slice(1))),
    ];
  } finally {
    await close();
  }
}

export async function run() {
  const rows = [];
  for (const size of SIZES) rows.push(await measure(size));
  const header = [
    'trees',
    'packages in each',
    'folders',
    'rescan, ms',
    'requests',
    'start notices, ms',
    'first audit, ms',
    'unchanged audit, ms',
  ];
  table('After an install', header, rows);
}
