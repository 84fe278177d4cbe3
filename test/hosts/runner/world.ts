// A place to run a real host: an ordinary user, an empty environment, a scratch home and project, and only loopback.
// The rest of the disk is not hidden, and a call that no hook stops really runs: use harmless markers.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import type { Command, Finished, Operations } from './inside.ts';
import type { Step, Transcript } from './model.ts';
import { RECIPES, type Recipe, type RecipeName } from './recipes.ts';

export const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
// With a blank and a quote, since each host reads a hook's command in its own way.
const PACKAGE = "dev's parapet";
const NOBODY = 65534;
const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

// As root: $1 and $2 are the user and group, then come pairs to mount, `--`, and the command.
const ENTER = `set -e
ip link set lo up
user=$1 group=$2; shift 2
while [ "$1" != -- ]; do mount --bind -o ro "$1" "$2"; shift 2; done; shift
exec setpriv --reuid "$user" --regid "$group" --clear-groups env -i PATH=${SYSTEM_PATH} "$@"`;

export interface WorldOptions {
  /** More folders to show inside, each as `<root>/<name>`. */
  mounts?: Record<string, string>;
}

type RunOptions = Partial<Omit<Command, 'argv'>>;

export interface World {
  root: string;
  home: string;
  /** A git repository with one commit, where commands start. */
  project: string;
  /** A copy of the built package. Its `bin` is on the PATH. */
  parapet: string;
  recipe: Recipe;
  env: Record<string, string>;
  run(argv: string[], options?: RunOptions): Promise<Finished>;
  /** Like `run`, but throws unless the command succeeds, and gives its output. */
  must(argv: string[], options?: RunOptions): Promise<string>;
  /** One headless turn of the host, or of `argv`, in which the model makes these calls. */
  play(steps: Step[], options?: Partial<Command>): Promise<Finished & Transcript>;
  /** Paths are relative to the project. */
  write(path: string, content: string, mode?: number): Promise<void>;
  read(path: string): string | undefined;
  /** Serves a folder's `git/` and `packages/` on loopback. */
  serve(folder: string): Promise<void>;
  /** Ends every process inside, and deletes the folder. */
  close(): Promise<void>;
}

/** Mounts get round closed parent folders, but installed packages can be closed themselves. */
function opened(folder: string): string {
  const real = fs.realpathSync(folder);
  // The folder itself comes last, since test files that run alongside take it to mean that all inside is open.
  if (process.getuid?.() === 0 && !(fs.statSync(real).mode & 0o004))
    execFileSync('find', [real, '-depth', '!', '-type', 'l', '-exec', 'chmod', 'a+rX', '{}', '+']);
  return real;
}

function layOut(root: string, recipe: Recipe, node: string): void {
  for (const folder of ['home', 'project', 'tmp', 'bin', PACKAGE]) fs.mkdirSync(join(root, folder));
  const shipped = JSON.parse(fs.readFileSync(join(CHECKOUT, 'package.json'), 'utf8')).files as string[];
  for (const name of ['package.json', ...shipped].filter((name) => fs.existsSync(join(CHECKOUT, name))))
    fs.cpSync(join(CHECKOUT, name), join(root, PACKAGE, name), { recursive: true, preserveTimestamps: true });
  fs.symlinkSync(join(root, 'hosts/node_modules', recipe.program), join(root, 'bin', recipe.host));
  fs.symlinkSync(join(root, 'node/bin', basename(node)), join(root, 'bin/node'));
  fs.symlinkSync(join(root, 'node/bin/npm'), join(root, 'bin/npm'));
  const entryPoints = [fileURLToPath(new URL('inside.ts', import.meta.url))];
  buildSync({ entryPoints, outfile: join(root, 'inside.mjs'), bundle: true, platform: 'node', format: 'esm' });
}

export async function openWorld(name: RecipeName, options: WorldOptions = {}): Promise<World> {
  const recipe: Recipe = RECIPES[name];
  const node = fs.realpathSync(process.execPath);
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'world-')));
  const [home, project, parapet] = [join(root, 'home'), join(root, 'project'), join(root, PACKAGE)];
  layOut(root, recipe, node);
  const mounts = Object.entries({
    node: dirname(dirname(node)),
    'hosts/node_modules': join(CHECKOUT, 'test/hosts/node_modules'),
    [`${PACKAGE}/node_modules`]: join(CHECKOUT, 'node_modules'),
    ...options.mounts,
  }).flatMap(([inside, source]) => {
    fs.mkdirSync(join(root, inside), { recursive: true });
    return [opened(source), join(root, inside)];
  });

  const isRoot = process.getuid?.() === 0;
  const ids = (isRoot ? [NOBODY, NOBODY] : [process.getuid?.(), process.getgid?.()]).map(String);
  if (isRoot) execFileSync('chown', ['-hR', ids.join(':'), root]);
  const unshare = ['unshare', '--net', '--mount', '--pid', '--mount-proc', '--kill-child'];
  // The shell stays as the first process, to reap orphans. When it ends, so does everything inside.
  const first = ['sh', '-c', '"$@"; exit', 'sh', join(root, 'bin/node'), join(root, 'inside.mjs')];
  const words = [...(isRoot ? [] : ['sudo', '-n']), ...unshare, 'sh', '-c', ENTER, 'sh', ...ids, ...mounts, '--'];
  const child = spawn('env', [...words, ...first], {
    cwd: root,
    env: { PATH: SYSTEM_PATH },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  async function ask<Name extends keyof Operations>(
    ...request: [Name, ...Parameters<Operations[Name]>]
  ): Promise<Awaited<ReturnType<Operations[Name]>>> {
    child.stdin.write(`${JSON.stringify(request.filter((part) => part !== undefined))}\n`);
    const line = await answers.next();
    if (line.done) throw new Error('The world ended. It needs Linux, unshare, ip, setpriv, and root or sudo.');
    const { value, error } = JSON.parse(line.value);
    if (error) throw new Error(error);
    return value;
  }

  const PATH = `${root}/bin:${parapet}/bin:/usr/bin:/bin`;
  const env = { PATH, HOME: home, TMPDIR: join(root, 'tmp'), SHELL: '/bin/bash', ...recipe.env };
  const command = (argv: string[], more: Partial<Command> = {}): Command => ({
    ...{ argv, cwd: project, timeoutMs: 240_000, ...more },
    env: { ...env, ...more.env },
  });
  const world: World = {
    ...{ root, home, project, parapet, recipe, env },
    run: (argv, more) => ask('run', command(argv, more)),
    async must(argv, more) {
      const { code, stdout, stderr } = await world.run(argv, more);
      if (code !== 0) throw new Error(`${argv.join(' ')} exited with ${code}:\n${stdout}${stderr}`);
      return stdout;
    },
    play: (steps, more) => ask('play', command([recipe.host, ...recipe.args], more), steps),
    write: (path, content, mode) => ask('write', resolve(project, path), content, mode),
    read: (path) =>
      fs.existsSync(resolve(project, path)) ? fs.readFileSync(resolve(project, path), 'utf8') : undefined,
    serve: (folder) => ask('serve', folder),
    async close() {
      child.stdin.end();
      await closed;
      fs.rmSync(root, { recursive: true, force: true });
    },
  };

  const identity = '[user]\n\tname = Test\n\temail = test@example.com\n[init]\n\tdefaultBranch = main\n';
  for (const [path, content] of Object.entries({ '.gitconfig': identity, ...recipe.files }))
    await world.write(join(home, path), content);
  await world.write('README.md', 'A project.\n');
  await world.must(['sh', '-c', 'git init -q && git add . && git commit -qm Start']);
  return world;
}
