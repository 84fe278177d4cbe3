// npm and npx, with every alias and abbreviation that npm accepts.
import { type Arguments, parseArguments, type Syntax } from '../../shell/arguments.ts';
import type { Program, Recorder } from '../program.ts';
import { recordInstall, verbTable } from './install.ts';
import { initializer, recordRunner } from './runners.ts';

const VERBS = verbTable({
  install: 'i..install ad add isnt..isntall it install-t..install-test',
  tidy: 'pru..prune dd ddp ded..dedupe',
  frozen: `ci ic clean-install install-cl..install-clean isntall-..isntall-clean cit si sit install-ci..install-ci-test
    clean-install-..clean-install-test`,
  update: 'u..update upg..upgrade ud..udpate',
  remove: 'r rm un..uninstall unl..unlink rem..remove',
  exec: 'x exe exec',
  init: 'ini init cr..create inn..innit',
  link: 'ln lin link',
  rebuild: 'rb reb..rebuild',
  audit: 'aud..audit',
  approve: 'app..approve-scripts',
  scripts: 'install-s..install-scripts',
  pack: 'pa..pack pu..publish cac..cache dif diff',
});

const SWITCHES = `--save --save-dev --save-prod --save-optional --save-peer --save-exact --save-bundle --global --force
  --workspaces --include-workspace-root --ignore-scripts --no-ignore-scripts --dangerously-allow-all-scripts --dry-run
  --legacy-peer-deps --strict-peer-deps --package-lock --no-package-lock --package-lock-only --prefer-dedupe --audit
  --fund --no --no-install --yes --no-yes --strict-ssl --no-strict-ssl --offline --prefer-offline --prefer-online
  --production --dev --optional --json --help --local --long --all --install-links --foreground-scripts --progress`;
const VALUED = `--registry --prefix -C --workspace -w --before --enjoy-by --min-release-age --min-release-age-exclude
  --tag --omit --include --only --also --cache --userconfig --globalconfig --location -L --loglevel --install-strategy
  --save-prefix --package --call -c --scope --otp --cpu --os --libc --proxy --https-proxy --noproxy --cafile --ca --git
  --script-shell --shell --node-options --depth --audit-level --allow-git --allow-remote --allow-file --allow-directory
  --allow-scripts --lockfile-version --maxsockets --fetch-retries --fetch-timeout --fetch-retry-mintimeout
  --fetch-retry-maxtimeout --fetch-retry-factor --replace-registry-host --logs-dir --logs-max --user-agent --python
  --node-gyp --cert --key --local-address --umask --auth-type --access --cache-min --cache-max --init-author-name
  --init-author-email --init-author-url --init-license --init-module --init-type --init-version
  --pack-destination --diff`;
const NPM_SYNTAX: Syntax = { switches: SWITCHES, valued: VALUED };
const NPX_SYNTAX: Syntax = { switches: SWITCHES, valued: `${VALUED} -p`, stopAtOperand: true };

/** As npm's parser reads them: `-registry` is `--registry`, and a switch takes a `true` or `false` that follows. */
export function joinedWords(args: readonly string[]): string[] {
  const words: string[] = [];
  for (const word of args) {
    const last = words.at(-1) ?? '';
    const isValue = /^--[^=]+$/.test(last) && (word === 'true' || word === 'false' || last.endsWith(':registry'));
    if (isValue) words[words.length - 1] = `${last}=${word}`;
    else words.push(word === '-ws' ? '--workspaces' : word.replace(/^-(?=reg|[a-z-]{5})(?!-)/, '--'));
  }
  return words;
}

export const isGlobal = (options: Arguments): boolean =>
  (options.has('-g', '--global') && options.value('--global') !== 'false') ||
  options.value('--location', '-L') === 'global';

function npm(record: Recorder): void {
  const options = parseArguments(joinedWords(record.invocation.args), NPM_SYNTAX);
  const [verb = '', ...specs] = options.operands;
  const meaning = VERBS.get(verb.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  const into = isGlobal(options) ? 'global' : 'project';
  const install = (details: Parameters<typeof recordInstall>[2]): void =>
    recordInstall('npm', options, { into, ...details }, record);
  if (meaning === 'exec') recordRunner('npm', options, specs[0], record);
  else if (meaning === 'init') recordRunner('npm', options, specs[0] && initializer(specs[0]), record);
  else if (meaning === 'pack') pack(options, record);
  else if (meaning === 'tidy') install({ action: 'install' });
  else if (meaning === 'link') install({ action: 'install', specs: specs.filter((spec) => !isLinkable(spec, record)) });
  else if (meaning === 'rebuild' || meaning === 'approve') install({ action: 'scripts', specs });
  else if (meaning === 'scripts') specs[0] === 'approve' && install({ action: 'scripts', specs: specs.slice(1) });
  else if (meaning === 'audit') specs[0] === 'fix' && install({ action: 'update' });
  else if (meaning) install({ action: meaning, specs: meaning === 'frozen' ? [] : specs });
}

/** To make a tarball of a repository, npm installs its dependencies and runs its `prepare`. */
function pack(options: Arguments, record: Recorder): void {
  const [verb = '', ...words] = options.operands;
  const named = verb.startsWith('di')
    ? options.values('--diff')
    : !verb.startsWith('c') || words[0] === 'add'
      ? words
      : [];
  const specs = named.filter((spec) => /^(?![./~])(?:@[^/]+\/|(?!@)).*[:/]/.test(spec));
  for (const spec of specs)
    recordInstall('npm', options, { action: 'build', into: 'temporary', specs: [spec] }, record);
}

/** `npm link name` fetches the name unless it is installed globally. */
function isLinkable(name: string, { env, disk }: Recorder): boolean {
  const prefixes = (env.PATH ?? '').split(':').filter((folder) => folder.endsWith('/bin'));
  return prefixes.some((bin) => disk.kindOf(`${bin.slice(0, -'/bin'.length)}/lib/node_modules/${name}`));
}

function npx(record: Recorder): void {
  const options = parseArguments(joinedWords(record.invocation.args), NPX_SYNTAX);
  recordRunner('npm', options, options.operands[0], record);
}

export const NPM: Program[] = [
  { names: 'npm', effects: (_, record) => npm(record) },
  { names: 'npx', effects: (_, record) => npx(record) },
];
