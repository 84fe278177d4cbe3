// The real package managers, as installed by .ci/steps/clients.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const modules = fileURLToPath(new URL('node_modules', import.meta.url));
const bun = `${modules}/@oven/${readdirSync(`${modules}/@oven`).sort()[0]}/bin/bun`;
const nativePnpm = `${modules}/@pnpm/exe.${process.platform}-${process.arch}/pnpm`;
const npm = (folder: string) => ({
  programs: { npm: `${modules}/${folder}/bin/npm-cli.js`, npx: `${modules}/${folder}/bin/npx-cli.js` },
  tool: 'npm',
  add: 'npm install',
  frozen: 'npm ci',
  run: 'npx -y',
  lock: 'package-lock.json',
});
const pnpm = (program: string) => ({
  programs: { pnpm: program },
  tool: 'pnpm',
  add: 'pnpm add',
  frozen: 'pnpm install --frozen-lockfile',
  run: 'pnpm dlx',
  lock: 'pnpm-lock.yaml',
});

export const PYTHON_TOOLS = fileURLToPath(new URL('../../.tools/python/bin', import.meta.url));

export const CLIENTS = {
  'npm 10': npm('npm10'),
  'npm 11': npm('npm11'),
  'npm 12': npm('npm12'),
  'pnpm 10': pnpm(`${modules}/pnpm10/bin/pnpm.cjs`),
  'pnpm 12': pnpm(nativePnpm),
  'yarn 1': {
    programs: { yarn: `${modules}/yarn/bin/yarn.js` },
    tool: 'yarn',
    add: 'yarn add',
    frozen: 'yarn --frozen-lockfile',
    run: undefined,
    lock: 'yarn.lock',
  },
  'yarn 4': {
    programs: { yarn: `${modules}/@yarnpkg/cli-dist/bin/yarn.js` },
    tool: 'yarn',
    add: 'yarn add',
    frozen: 'yarn install --immutable',
    run: 'yarn dlx',
    lock: 'yarn.lock',
  },
  bun: { programs: { bun, bunx: bun }, tool: 'bun', add: 'bun add', frozen: 'bun ci', run: 'bunx', lock: 'bun.lock' },
};
