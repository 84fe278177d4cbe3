// The real package managers, as installed by .ci/steps/clients.
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const modules = fileURLToPath(new URL('node_modules', import.meta.url));
const bun = `${modules}/@oven/${readdirSync(`${modules}/@oven`).sort()[0]}/bin/bun`;
const npm = (folder: string) => ({
  npm: `${modules}/${folder}/bin/npm-cli.js`,
  npx: `${modules}/${folder}/bin/npx-cli.js`,
});

export const PYTHON_TOOLS = fileURLToPath(new URL('../../.tools/python/bin', import.meta.url));

export const CLIENTS = {
  'npm 10': {
    programs: npm('npm10'),
    tool: 'npm',
    add: 'npm install',
    frozen: 'npm ci',
    run: 'npx -y',
    lock: 'package-lock.json',
  },
  'npm 11': {
    programs: npm('npm11'),
    tool: 'npm',
    add: 'npm install',
    frozen: 'npm ci',
    run: 'npx -y',
    lock: 'package-lock.json',
  },
  pnpm: {
    programs: { pnpm: `${modules}/pnpm/bin/pnpm.cjs` },
    tool: 'pnpm',
    add: 'pnpm add',
    frozen: 'pnpm install --frozen-lockfile',
    run: 'pnpm dlx',
    lock: 'pnpm-lock.yaml',
  },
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
