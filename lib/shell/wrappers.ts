// Programs that start another program.
import type { Syntax } from './arguments.ts';
import { SSH } from './options.ts';

export interface Wrapper extends Syntax {
  /** Separated by commas; each is a program and any subcommands. */
  names: string;
  /** How many operands stand before the command. */
  skips?: number;
  /** The first of those names another machine or a container. */
  remote?: boolean;
  /** The command is whatever follows `--`. */
  afterDashes?: boolean;
  /** `NAME=value` words may stand before the command. */
  assigns?: boolean;
  /** Takes variables away with `-i` and `-u`. */
  clears?: boolean;
  /** Options whose value is the folder to run in. */
  folder?: string;
  /** Options whose value is shell text to run. */
  text?: string;
  /** The command's words are joined and given to a shell. */
  joins?: boolean;
  /** Options that mean no command is run. */
  inert?: string;
  /** The command is a package, which may carry a version. */
  package?: boolean;
  /** With no command it starts a shell, which reads standard input. */
  shell?: boolean;
  repeats?: boolean;
  detaches?: boolean;
}

const CONTAINER_OPTIONS =
  '-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net --mount --entrypoint --platform -l --label -m --memory --cpus --add-host --cap-add --device --gpus --restart --pull -h --hostname --index -f --file --project-name --profile --context';
const NODE_RUNNER_OPTIONS =
  '-p --package -c --call -w --workspace --prefix --registry --cache --userconfig -C --dir -F --filter --cwd';
const UV_OPTIONS =
  '--with -w --with-requirements --with-editable --from -p --python --project --directory --package --extra --group --env-file --index --index-url --default-index --extra-index-url --spec --exclude-newer';

export const WRAPPERS: readonly Wrapper[] = [
  {
    names: 'sudo, doas',
    valued: '-u --user -g --group -p --prompt -C -D --chdir -R -T -U -h --host -r -t',
    assigns: true,
    folder: '-D --chdir',
    inert: '-l --list -e --edit -v -V -K',
    shell: true,
  },
  {
    names: 'su, runuser',
    valued: '-c --command -s --shell -g -u',
    text: '-c --command',
    afterDashes: true,
    shell: true,
  },
  {
    names: 'env',
    clears: true,
    valued: '-u --unset -C --chdir -S --split-string -P',
    assigns: true,
    folder: '-C --chdir',
    text: '-S --split-string',
  },
  { names: 'cross-env', assigns: true },
  { names: 'exec', valued: '-a' },
  { names: 'command', inert: '-v -V' },
  {
    names:
      'nohup, busybox, unbuffer, chronic, noglob, nocorrect, pkexec, fakeroot, eatmydata, torsocks, proxychains, proxychains4, arch, sfw, safe-chain, socket, corepack, rtk, rtk proxy',
  },
  { names: 'setsid, daemonize', detaches: true },
  { names: 'time', valued: '-f --format -o --output' },
  { names: 'nice, ionice', valued: '-n --adjustment -c --class' },
  { names: 'stdbuf, caffeinate', valued: '-i -o -e -t -w' },
  { names: 'strace, ltrace', valued: '-e -o -p -s -u -E -P' },
  { names: 'xvfb-run', valued: '-s --server-args -n -f -e' },
  { names: 'timeout, gtimeout', valued: '-s --signal -k --kill-after', skips: 1 },
  { names: 'taskset, chrt, gosu, su-exec, direnv exec', skips: 1 },
  { names: 'flock', valued: '-w --timeout -E -c --command', skips: 1, text: '-c --command' },
  { names: 'script', valued: '-c --command', skips: 1, text: '-c --command' },
  { names: 'watch', valued: '-n --interval', joins: true, repeats: true },
  { names: 'nix-shell', valued: '--run --command', text: '--run --command', afterDashes: true },
  {
    names: 'tmux new, tmux new-session, tmux new-window, tmux split-window',
    valued: '-s -n -c -t -x -y -e -L -S',
    joins: true,
    detaches: true,
  },
  {
    names: 'ssh',
    ...SSH,
    skips: 1,
    remote: true,
    joins: true,
    shell: true,
  },
  { names: 'sshpass', valued: '-p -f -d -P' },
  { names: 'chroot', skips: 1, remote: true },
  {
    names:
      'docker exec, docker run, docker container exec, docker container run, docker compose exec, docker compose run, docker-compose exec, docker-compose run, podman exec, podman run, nerdctl exec, nerdctl run',
    valued: CONTAINER_OPTIONS,
    skips: 1,
    remote: true,
  },
  {
    names: 'kubectl exec, oc exec',
    valued: '-n --namespace -c --container --context --kubeconfig',
    afterDashes: true,
    remote: true,
  },
  {
    names: 'npx, pnpx, bunx, npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx, bun x',
    valued: NODE_RUNNER_OPTIONS,
    text: '-c --call',
    folder: '-C --dir --cwd',
    package: true,
  },
  { names: 'uv run, uvx, uv tool run, pipx run', valued: UV_OPTIONS, folder: '--directory', package: true },
  {
    names:
      'poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, bundle exec, asdf exec, rbenv exec, pyenv exec',
    valued: '-C --directory',
  },
  { names: 'conda run, mamba run, micromamba run', valued: '-n --name -p --prefix --cwd', folder: '--cwd' },
  { names: 'doppler run, op run, infisical run, aws-vault exec, mise exec, mise x, devbox run', afterDashes: true },
  { names: 'dotenv, dotenv run, dotenvx run, env-cmd', valued: '-e -f -v --env-file' },
  { names: 'heroku run', valued: '-a --app -r --remote', remote: true, joins: true },
  { names: 'fly ssh console, flyctl ssh console', valued: '-a --app -C --command', text: '-C --command', remote: true },
  { names: 'railway run', valued: '-s --service -e --environment' },
  { names: 'bwrap', afterDashes: true },
  { names: 'sandbox-exec', valued: '-p -f -n -D' },
  { names: 'parapet run', valued: '--policy --break-glass-reason' },
];
