// The audit reads what each real client leaves behind.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { startNpmRegistry } from '../support/npm-registry.ts';
import { watchedWorld } from '../support/rescans.ts';
import { CLIENTS } from './clients.ts';

for (const [name, { programs, tool, add }] of Object.entries(CLIENTS)) {
  test(`after ${name} installs, the new flaw and the skipped script are reported once`, async (t) => {
    const { world } = await watchedWorld(t, [{ id: 'GHSA-1', name: 'leaf' }]);
    const marker = `${world.home}/script-ran`;
    const registry = await startNpmRegistry([
      { name: 'top', version: '1.0.0', dependencies: { leaf: '1' } },
      { name: 'leaf', version: '1.0.0', marker },
    ]);
    t.after(registry.close);
    registry.audit = [{ id: 'GHSA-1', name: 'leaf', range: '*' }];
    mkdirSync(`${world.home}/bin`);
    symlinkSync(programs[tool], `${world.home}/bin/${tool}`);
    // pnpm, bun and yarn 4 hold scripts back by themselves.
    const scriptsOff = tool === 'npm' ? 'ignore-scripts=true\n' : '';
    world.write('~/.npmrc', `registry=${registry.url}\nupdate-notifier=false\n${scriptsOff}`);
    world.write('~/.yarnrc', `registry "${registry.url}"\ndisable-self-update-check true\nignore-scripts true\n`);
    world.write(
      '~/.yarnrc.yml',
      `npmRegistryServer: ${registry.url}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
    );
    // Without this, pnpm 12 ends with an error after it has held a script back.
    world.write('~/.config/pnpm/config.yaml', 'strictDepBuilds: false\nupdateNotifier: false\n');
    const env = { ...world.env, PATH: `${world.home}/bin:${world.env.PATH}`, npm_config_registry: registry.url };
    await promisify(execFile)(tool, [...add.split(' ').slice(1), 'top'], { cwd: world.project, env });
    const report = async () => (await world.afterTool(`${add} top`, { only: 'npm-audit-on-install', env })).message;
    const first = await report();
    assert.match(first, tool === 'npm' ? /leaf@1.0.0 \(high, GHSA-1\)/ : /leaf@1.0.0 \(GHSA-1\)/);
    // Yarn 4 keeps no record of them that can be read.
    if (name !== 'yarn 4') assert.match(first, /install scripts were skipped for leaf@1.0.0\./);
    assert.deepEqual([await report(), existsSync(marker)], ['', false]);
  });
}
