// The checkout as a user gets it: a git repository with no build in it, and a registry that holds its dependencies.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { GIT_URL, PACKAGES_URL } from './sources.ts';
import { CHECKOUT, type World } from './world.ts';

export const MARKETPLACE_URL = `${GIT_URL}/parapet.git`;

const run = (cwd: string, program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8', env: { PATH: process.env.PATH } });

/** Packs the installed dependencies again, so the lockfile's hashes are dropped. */
function publishDependencies(folder: string, lockfile: string): void {
  const lock = JSON.parse(fs.readFileSync(lockfile, 'utf8'));
  const versions: Record<string, Record<string, object>> = {};
  for (const [path, entry] of Object.entries<{ integrity?: string }>(lock.packages)) {
    delete entry.integrity;
    if (!path || !fs.existsSync(join(CHECKOUT, path))) continue;
    const manifest = JSON.parse(fs.readFileSync(join(CHECKOUT, path, 'package.json'), 'utf8'));
    const file = `${manifest.name.replace(/[@/]/g, '_')}-${manifest.version}.tgz`;
    const pack = ['--exclude=./node_modules', '--hard-dereference', '--transform=s,^\\.,package,', '-I', 'gzip -1'];
    run(join(CHECKOUT, path), 'tar', ...pack, '-cf', join(folder, file), '.');
    const published = { ...manifest, dist: { tarball: `${PACKAGES_URL}/${file}` } };
    versions[manifest.name] = { ...versions[manifest.name], [manifest.version]: published };
  }
  for (const [name, each] of Object.entries(versions)) {
    fs.writeFileSync(join(folder, encodeURIComponent(name)), JSON.stringify({ name, versions: each }));
  }
  fs.writeFileSync(lockfile, JSON.stringify(lock));
}

export async function serveMarketplace(world: World): Promise<void> {
  const served = join(world.root, 'tmp/served');
  const [work, packages] = [join(served, 'work'), join(served, 'packages')];
  fs.mkdirSync(packages, { recursive: true });
  const listed = run(CHECKOUT, 'git', '-c', 'safe.directory=*', 'ls-files', '-zco', '--exclude-standard').split('\0');
  for (const path of listed.filter((name) => fs.lstatSync(join(CHECKOUT, name), { throwIfNoEntry: false })?.isFile())) {
    fs.mkdirSync(dirname(join(work, path)), { recursive: true });
    fs.copyFileSync(join(CHECKOUT, path), join(work, path));
  }
  publishDependencies(packages, join(work, 'package-lock.json'));
  run(served, 'chmod', '-R', 'a+rwX', '.');
  const commit = 'git init -q --bare "$GIT_DIR" && git --work-tree=. add . && git --work-tree=. commit -qm Release';
  await world.must(['sh', '-c', commit], { cwd: work, env: { GIT_DIR: join(served, 'git/parapet.git') } });
  await world.write(join(world.home, '.npmrc'), `registry=${PACKAGES_URL}/\naudit=false\nupdate-notifier=false\n`);
  await world.serve(served);
}
