// A scratch home, project and copy of Parapet for the watchers, which need no parser and no engine.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { Disk } from '../../lib/disk.ts';
import { expandHome } from '../../lib/paths.ts';
import { placesOf } from '../../lib/places.ts';

export function watchedWorld(t) {
  const root = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/parapet-watched-`));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const [home, project] = [`${root}/home`, `${root}/home/project`];
  const at = (path) => resolve(project, expandHome(path, home));
  const write = (path, content, mode) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), typeof content === 'string' ? content : JSON.stringify(content), { mode });
  };
  write('.git/config', '[core]\n\tbare = false\n');
  write('~/parapet/package.json', { version: '1.0.0' });
  const env = { HOME: home, PATH: `${home}/bin:${process.env.PATH}` };
  // Stands in for the real one, which would read the table of whoever runs the tests.
  write('~/bin/crontab', '#!/bin/sh\ncat "$HOME/table"\n', 0o755);
  const context = {
    places: placesOf({ cwd: project, projectDir: project, env }, new Disk()),
    policy: {
      guards: {},
      integrity: { watch: [], ignore: ['/etc', '/var', '/root/.ssh', '/Library'] },
      freshness: { quietDays: 3, hooks: {} },
    },
    loaded: { repoVariables: new Set() },
    rehearsal: false,
  };
  return { home, project, state: context.places.state, env, context, at, write };
}
