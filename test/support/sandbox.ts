import { spawnSync } from 'node:child_process';

const works = (program, ...args) => spawnSync(program, args).status === 0;

/** Why tests that need the real sandbox are skipped. Never under .ci/run, where a missing tool must fail them. */
export const noSandbox =
  !process.env.TEST_EVERYTHING &&
  !(works('bwrap', '--dev-bind', '/', '/', '--unshare-net', 'true') && works('cc', '--version')) &&
  'needs a working bubblewrap and a C compiler';
