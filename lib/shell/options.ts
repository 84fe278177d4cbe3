// The options that take a value, for programs that have many or whose words are read in more than one place.
// A value that is taken for an operand would stand in for the host, the destination or the pattern.
import type { Syntax } from './arguments.ts';
import { entryFor } from './names.ts';

const TABLED = new Map(
  Object.entries<Syntax>({
    cargo: { valued: '-C -F -j -p -Z --config --color' },
    dmesg: { valued: '-f -F -l -n -s' },
    // Gradle 9 dropped `-b` and `-c`. The last two are options of tasks.
    'gradle gradlew': {
      valued: `-b --build-file -c --settings-file -D --system-prop -F --dependency-verification -g --gradle-user-home -I
        --init-script -M --write-verification-metadata -p --project-dir -P --project-prop -x --exclude-task
        --include-build --project-cache-dir --task --tests`,
    },
    gsutil: { valued: '-a -h -j -o -x -y -z' },
    journalctl: { valued: '-c -D -F -g -M -o -p -S -t -u -U', attached: '-b -n' },
    just: { valued: '-d --working-directory -E --dotenv-path -f --justfile --group --shell --tempdir' },
    make: {
      valued: `-C --directory -E --eval -f --file --makefile -I --include-dir -o --old-file --assume-old -W --new-file
        --assume-new`,
      attached: '-j -l -O',
    },
    'mvn mvnw': {
      valued: `-b --builder -D --define -f --file -gs --global-settings -gt --global-toolchains -l --log-file -P
        --activate-profiles -pl --projects -rf --resume-from -s --settings -t --toolchains -T --threads`,
      singleDash: true,
    },
    pg_restore: { valued: '-d -f -F -h -I -j -L -n -N -p -P -S -t -T -U' },
    rake: {
      valued: '-C --directory -e -E -f --rakefile -I --libdir -j --jobs -p -r --require -R --rakelibdir --rakelib',
      attached: '-t',
    },
    rclone: {
      valued: `-f --filter --filter-from --exclude --exclude-from --include --include-from --files-from --config
        --log-file --backup-dir --suffix --cache-dir --temp-dir`,
    },
    s3cmd: { valued: '-c --config -D -m' },
    sbt: { valued: '--sbt-dir --sbt-boot --sbt-cache --sbt-jar --ivy --java-home', singleDash: true },
    'semantic-release': { valued: '-b -e -p -r -t' },
    tail: { valued: '-b -c -n -s' },
  }).flatMap(([names, syntax]) => names.split(' ').map((name) => [name, syntax] as const)),
);

/** For a program in a table of subcommands: its short options with a value, and the long ones whose value is any word. */
export const syntaxOf = (program: string): Syntax | undefined => entryFor(TABLED, program);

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
