// The options that take a value, for programs that have many or whose words are read in more than one place.
// A value that is taken for an operand would stand in for the host, the destination or the pattern.
import type { Syntax } from './arguments.ts';
import { entryFor } from './names.ts';

const VALUED_LETTERS = new Map(
  Object.entries({
    cargo: 'CFjpZ',
    dmesg: 'fFlns',
    'gradle gradlew sbt': 'bcDgIpPx',
    gsutil: 'ahjoxyz',
    journalctl: 'bcDFgMnopStuU',
    make: 'CfIjloOW',
    pg_restore: 'dfFhIjLnNpPStTU',
    rclone: 'f',
    s3cmd: 'cDm',
    'semantic-release': 'beprt',
    tail: 'bcns',
  }).flatMap(([names, letters]) => names.split(' ').map((name) => [name, letters])),
);

/** For a program in a table of subcommands, the short options that take a value, or those that usually do. */
export const valuedLettersOf = (program: string): string => entryFor(VALUED_LETTERS, program) ?? 'clnou';

/** Those that ssh, scp and sftp share. */
export const SSH_FAMILY = '-c -D -F -i -J -l -o -S';

export const SSH: Syntax = { valued: `${SSH_FAMILY} -b -B -E -e -I -L -m -O -p -P -Q -R -W -w`, stopAtOperand: true };

export const RSYNC: Syntax = {
  valued: `-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --rsync-path --port
    -B -T -M --temp-dir --link-dest --copy-dest --compare-dest --backup-dir --suffix --chmod --chown --bwlimit
    --timeout --max-size --min-size --max-delete --log-file --out-format --password-file --partial-dir --info
    --debug --stderr --block-size --checksum-choice --cc --checksum-seed --compress-choice --zc --compress-level --zl
    --compress-threads --zt --skip-compress --max-alloc --usermap --groupmap --copy-as --contimeout -@ --modify-window
    --address --sockopts --outbuf --remote-option --log-file-format --log-format --early-input --stop-after --stop-at
    --time-limit --write-batch --only-write-batch --read-batch --protocol --iconv --confine-root`,
};

const SEARCH = '-e --regexp -f --file -m --max-count -A -B --after-context --before-context';

export const GREP: Syntax = {
  valued: `${SEARCH} -d --directories -D --devices --binary-files --include --include-dir --exclude --exclude-dir
    --exclude-from --group-separator --label`,
  counted: '-C --context',
  switches: `--recursive --dereference-recursive --binary --invert-match --ignore-case --only-matching --quiet --silent
    --count --files-with-matches --files-without-match`,
};

export const RIPGREP: Syntax = {
  valued: `${SEARCH} -C --context -g --glob --iglob -t --type -T --type-not --type-add --type-clear -r --replace -j --threads -M
    --max-columns -d --max-depth --maxdepth --max-filesize --sort --sortr --color --colors -E --encoding --engine
    --ignore-file --pre --pre-glob --path-separator --context-separator --field-context-separator
    --field-match-separator --dfa-size-limit --regex-size-limit --hyperlink-format --hostname-bin`,
};

/** ag and ack, to which `--color`, `-f` and `-r` are plain switches. */
export const AG: Syntax = {
  valued: `-m --max-count -g -G --file-search-regex --type --type-add --type-set --ignore --ignore-dir --ignore-file
    --depth -p --path-to-ignore --pager --workers -W --width --output`,
  counted: '-A -B -C --after --before --context --after-context --before-context',
};

export const SQLITE: Syntax = {
  singleDash: true,
  // Each may also be written with two dashes.
  valued: '-cmd -init -separator -newline -nullvalue -vfs -mmap -maxsize -nonce -c -s -f'.replace(/-\w\w+/g, '$& -$&'),
};

export const PYTHON: Syntax = { valued: '-c -m -W -X --check-hash-based-pycs', stopAtOperand: true };

/** Those that pip and uv share. */
export const PIP_FAMILY = `--index-url -i --extra-index-url --find-links -f --requirement -r --constraint -c --target
  --prefix --python --python-version --cache-dir --group --only-binary --trusted-host --config-settings -C
  --keyring-provider`;

export const UV_VALUED = `${PIP_FAMILY} --requirements --constraints --overrides --override --index --default-index -p
  --directory --project --package --extra --no-extra --only-group --no-group --optional --with -w --with-editable
  --with-requirements --from --upgrade-package -P --reinstall-package --refresh-package --exclude-newer --resolution
  --exclude-newer-package --prerelease --index-strategy --link-mode --config-file --config-setting --color --env-file
  --python-platform --output-file -o --format --marker --rev --tag --branch --bounds --no-install-package --depth
  --no-binary-package --no-build-package --no-build-isolation-package --allow-insecure-host --build-constraints -b
  --no-emit-package --prune --torch-backend --fork-strategy --python-preference --out-dir
  --annotation-style --config-setting-package --config-settings-package --custom-compile-command --excludes
  --no-editable-package --no-sources-package --output-format --prerelease-package --upgrade-group
  --with-executables-from`;

const BATCHES =
  '-I -J -n -P -L -d -E -s -a -S --max-args --max-procs --max-chars --delimiter --arg-file --process-slot-var';

export const XARGS: Syntax = {
  valued: `${BATCHES} -R`,
  attached: '-i -e -l',
  switches: '--null --replace',
  stopAtOperand: true,
};

export const PARALLEL: Syntax = {
  valued: `${BATCHES} -j --jobs -N -C --colsep --nice --header --workdir --wd --halt --joblog --delay --timeout --retries
    --results --tmpdir --env --load --memfree --block --tagstring --sshlogin --sshloginfile --slf --ssh --jl --res
    --halt-on-error --max-replace-args --block-size --recstart --recend --return --basefile --bf --transferfile --trim
    --limit --id`,
  attached: '-i',
  counted: '-l --max-lines',
  stopAtOperand: true,
};
