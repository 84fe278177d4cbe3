// A fixture with a loopback OSV, for the tests of what happens after an install.
import { execFile } from 'node:child_process';
import { INSTALL_ROOT } from '../../lib/places.ts';
import { createFixture } from './fixture.ts';
import { startOsv } from './osv-server.ts';

/** A package-lock.json for these `name@version`s. */
export function npmLock(...specs) {
  const entries = specs.map((spec) => {
    const at = spec.lastIndexOf('@');
    return [`node_modules/${spec.slice(0, at)}`, { version: spec.slice(at + 1) }];
  });
  return JSON.stringify({ lockfileVersion: 3, packages: Object.fromEntries(entries) });
}

export async function watchedWorld(t, flaws = []) {
  const [world, osv] = [createFixture(), await startOsv(flaws)];
  t.after(async () => {
    await osv.close();
    world.close();
  });
  const configure = (supplyChain = {}, more = {}) =>
    world.setPolicy({ ...more, supplyChain: { osvUrl: osv.url, ...supplyChain } });
  configure();
  /** Unlike `world.cli`, it leaves this process free to answer as OSV. */
  function parapet(args, env = {}) {
    const { promise, resolve } = deferred();
    const options = { cwd: world.project, env: { ...world.env, ...env } };
    const child = execFile(`${INSTALL_ROOT}/bin/parapet`, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    return Object.assign(promise, { child });
  }
  return { world, osv, configure, parapet };
}

export function deferred() {
  const parts = {};
  parts.promise = new Promise((resolve) => Object.assign(parts, { resolve }));
  return parts;
}
