import type { Program } from '../program.ts';
import { BUN } from './bun.ts';
import { NPM } from './npm.ts';
import { PNPM_AND_YARN } from './pnpm-yarn.ts';
import { PYTHON } from './python.ts';

export type { Client, Install, InstallAction } from './install.ts';

const SAFE_CHAIN: Program = {
  names: 'npm npx yarn pnpm pnpx bun bunx uv uvx pip pip3 python python3 poetry pipx'.replace(/\S+/g, 'aikido-$&'),
  effects: (_, record) => record.run([record.invocation.program.slice('aikido-'.length), ...record.invocation.args]),
};

export const INSTALLERS: Program[] = [...NPM, ...PNPM_AND_YARN, ...BUN, ...PYTHON, SAFE_CHAIN];
