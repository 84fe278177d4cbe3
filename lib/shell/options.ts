// The options that take a value, for programs whose words are read in more than one place.
// A value that is taken for an operand would stand in for the host, the destination or the pattern.
import type { Syntax } from './arguments.ts';

/** Those that ssh, scp and sftp share. */
export const SSH_FAMILY = '-c -D -F -i -J -l -o -S';

export const SSH: Syntax = { valued: `${SSH_FAMILY} -b -B -E -e -I -L -m -O -p -P -Q -R -W -w`, stopAtOperand: true };

export const RSYNC: Syntax = {
  valued: `-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --rsync-path --port
    -B -T -M --temp-dir --link-dest --copy-dest --compare-dest --backup-dir --suffix --chmod --chown --bwlimit
    --timeout --max-size --min-size --max-delete --log-file --out-format --password-file --partial-dir --info`,
};

const SEARCH = `-e --regexp -f --file -m --max-count -A -B -C --context --after-context --before-context --include
  --exclude --exclude-dir`;

export const GREP: Syntax = {
  valued: `${SEARCH} -d --directories -D --devices --binary-files --exclude-from --group-separator --label`,
};

export const RIPGREP: Syntax = {
  valued: `${SEARCH} -g --glob --iglob -t --type -T --type-not --type-add --type-clear -r --replace -j --threads -M
    --max-columns -d --max-depth --maxdepth --max-filesize --sort --sortr --color --colors -E --encoding --engine
    --ignore-file --pre --pre-glob --path-separator --context-separator --field-context-separator
    --field-match-separator --dfa-size-limit --regex-size-limit --hyperlink-format`,
};

/** ag and ack, to which `--color` and `-r` are plain switches. */
export const AG: Syntax = { valued: `${SEARCH} -g -G --type --ignore --ignore-dir --depth` };
