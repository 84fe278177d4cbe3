// Programs that start another program.
import type { Syntax } from './arguments.ts';
import { SSH, UV_VALUED } from './options.ts';

export interface Wrapper extends Syntax {
  /** Separated by commas; each is a program and any subcommands. */
  names: string;
  /** How many operands stand before the command. */
  skips?: number;
  /** The first of those names another machine or a container. */
  remote?: boolean;
  /** The command is whatever follows `--`. With `skips`, the dashes may be left out. */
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
  /** The row holds only with one of these options. Without, an earlier row of the same name does. */
  needs?: string;
  /** Options and subcommands that mean no command is run. */
  inert?: string;
  /** The command is a package, which may carry a version. */
  package?: boolean;
  /** With no command it starts a shell, which reads standard input. */
  shell?: boolean;
  repeats?: boolean;
  detaches?: boolean;
}

// Every short option with a value must be listed. A long one that is not is read both ways (see `syntaxesFor`).
const CONTAINER_OPTIONS = `-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net
  --mount --entrypoint --platform -l --label -m --memory --cpus --add-host --cap-add --cap-drop --device --gpus --restart
  --pull -h --hostname --index -f --file --project-name --project-directory --profile -c --context -H --host -a
  --shm-size --security-opt --ulimit --tmpfs --volumes-from --ipc --pid --link --dns`;
const POD_OPTIONS = '-n --namespace -c --container --context --kubeconfig -s -v -f';
const NODE_RUNNER_OPTIONS = '--package -c --call --prefix --registry --cache --userconfig -C --dir -F --filter --cwd';
const NODE_RUNNER = { text: '-c --call', folder: '-C --dir --cwd', package: true };

export const WRAPPERS: readonly Wrapper[] = [
  {
    names: 'sudo, doas',
    valued: `-u --user -g --group -p --prompt -C --close-from -D --chdir -R --chroot -T --command-timeout -U --other-user
      -h --host -r --role -t --type -a -c`,
    switches: '--list --edit',
    assigns: true,
    folder: '-D --chdir',
    inert: '-l --list -e --edit -v -V -K',
    shell: true,
  },
  {
    names: 'su, runuser',
    valued: '-c --command --session-command -s --shell -g --group -G --supp-group -u --user -w',
    switches: '--login',
    text: '-c --command --session-command',
    afterDashes: true,
    shell: true,
  },
  { names: 'runuser', valued: '-u --user -g --group -G --supp-group -w', needs: '-u --user' },
  {
    names: 'env',
    clears: true,
    valued: '-u --unset -C --chdir -S --split-string -P -a --argv0 -L -U',
    switches: '--ignore-environment',
    assigns: true,
    folder: '-C --chdir',
    text: '-S --split-string',
  },
  { names: 'cross-env', assigns: true },
  { names: 'exec', valued: '-a' },
  { names: 'command', inert: '-v -V' },
  {
    names:
      'nohup, busybox, unbuffer, chronic, noglob, nocorrect, eatmydata, sfw, safe-chain, socket, corepack, rtk, rtk proxy',
  },
  { names: 'pkexec, torsocks', valued: '-u --user -p -a -P' },
  { names: 'proxychains', valued: '-f' },
  { names: 'fakeroot', valued: '-l -i -s -b' },
  { names: 'arch', valued: '-arch -d -e', singleDash: true },
  { names: 'setsid', switches: '--fork', detaches: true },
  { names: 'daemonize', valued: '-c -e -E -o -p -l -u', folder: '-c', detaches: true },
  { names: 'time', valued: '-f --format -o --output', switches: '--portability' },
  { names: 'nice, ionice', valued: '-n --adjustment -c --class --classdata', switches: '--ignore' },
  { names: 'stdbuf', valued: '-i -o -e' },
  { names: 'caffeinate', valued: '-t -w' },
  { names: 'strace', valued: '-e -o -p -s -u -a -E -P -b -I -O -S -U -X' },
  { names: 'ltrace', valued: '-e -o -p -s -u -a -A -D -F -l -n -w -x' },
  {
    names: 'xvfb-run',
    valued: '-s --server-args -n --server-num -f --auth-file -e --error-file -p -w --wait',
    switches: '',
  },
  { names: 'timeout', valued: '-s --signal -k --kill-after', switches: '--foreground', skips: 1 },
  { names: 'taskset, gosu, su-exec, direnv exec', switches: '', skips: 1 },
  { names: 'chrt', valued: '-T -P -D', skips: 1 },
  {
    names: 'flock',
    valued: '-w --wait --timeout -E --conflict-exit-code -c --command',
    switches: '--close',
    skips: 1,
    text: '-c --command',
  },
  { names: 'script', valued: '-c --command -E -B -I -O -T -m -o', counted: '-t', skips: 1, text: '-c --command' },
  { names: 'watch', valued: '-n --interval -q --equexit', switches: '--exec', joins: true, repeats: true },
  { names: 'nix-shell', valued: '--run --command', text: '--run --command', afterDashes: true },
  {
    names: 'tmux new, tmux new-session, tmux new-window, tmux split-window',
    valued: '-s -n -c -t -x -y -e -f -F -l -p -L -S -T',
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
  { names: 'chroot', valued: '-u -g -G', skips: 1, remote: true },
  {
    names:
      'docker exec, docker run, docker container exec, docker container run, docker compose exec, docker compose run, docker-compose exec, docker-compose run, podman exec, podman run, nerdctl exec, nerdctl run',
    valued: CONTAINER_OPTIONS,
    skips: 1,
    remote: true,
  },
  { names: 'podman exec', valued: '-e --env -u --user -w --workdir', needs: '-l --latest', remote: true },
  // Current versions refuse a command without the dashes, and older ones run it.
  { names: 'kubectl exec, oc exec', valued: POD_OPTIONS, skips: 1, afterDashes: true, remote: true },
  { names: 'oc rsh', valued: POD_OPTIONS, skips: 1, remote: true, shell: true },
  {
    names: 'npx, bunx, npm exec, npm x, yarn exec, yarn dlx, bun x',
    valued: `${NODE_RUNNER_OPTIONS} -p -w --workspace`,
    ...NODE_RUNNER,
  },
  // To pnpm, `-w` is the workspace's root.
  { names: 'pnpx, pnpm exec, pnpm dlx', valued: NODE_RUNNER_OPTIONS, ...NODE_RUNNER },
  {
    names: 'pnpx, pnpm exec, pnpm dlx',
    valued: '--package -C --dir -F --filter',
    folder: '-C --dir',
    needs: '-c --shell-mode',
    joins: true,
  },
  { names: 'uv run, uvx, uv tool run, pipx run', valued: `${UV_VALUED} --spec`, folder: '--directory', package: true },
  {
    names:
      'poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, bundle exec, asdf exec, rbenv exec, pyenv exec',
    valued: '-C --directory -P -p --project -e --environment',
  },
  { names: 'conda run, mamba run, micromamba run', valued: '-n --name -p --prefix -r -e --cwd', folder: '--cwd' },
  { names: 'op run, aws-vault exec, devbox run', afterDashes: true },
  { names: 'doppler run', valued: '-p -c -t --command', text: '--command', afterDashes: true },
  { names: 'infisical run, mise exec, mise x', valued: '-C -E -c --command', text: '-c --command', afterDashes: true },
  {
    names: 'dotenv, dotenv run, dotenvx run, env-cmd',
    valued: '-e -f -fk -fv -l -v -c -r --env-file --file --quote --export',
    singleDash: true,
    inert: 'get list set unset',
  },
  { names: 'heroku run', valued: '-a --app -r --remote -s -e', remote: true, joins: true },
  {
    names: 'fly ssh console, flyctl ssh console',
    valued: '-a --app -C --command -A -c -g -o -r -t -u',
    text: '-C --command',
    remote: true,
  },
  { names: 'railway run', valued: '-s --service -e --environment -p' },
  { names: 'bwrap', afterDashes: true },
  { names: 'sandbox-exec', valued: '-p -f -n -D' },
  { names: 'parapet run', valued: '--policy --break-glass-reason' },
];
