// pip, uv, poetry, pipx and build.
import { resolve } from 'node:path';
import { type Arguments, parseArguments, type Syntax } from '../../shell/arguments.ts';
import { PIP_FAMILY, UV_VALUED } from '../../shell/options.ts';
import type { Program, Recorder } from '../program.ts';
import { anywhere, type Client, folderOf, type InstallDetails, leading, recordInstall, verbTable } from './install.ts';
import {
  addVariables,
  PIP_VARIABLES,
  UV_CONSTRAINT,
  UV_OVERRIDE,
  UV_PROJECT_VARIABLES,
  UV_VARIABLES,
} from './variables.ts';

export const PIP_SYNTAX: Syntax = {
  switches: `--upgrade --pre --no-deps --no-index --dry-run --user --force-reinstall --ignore-installed --isolated
    --require-hashes --help --quiet --verbose --no-cache-dir --no-build-isolation --prefer-binary --compile`,
  valued: `${PIP_FAMILY} --pypi-url --editable -e -t --no-binary --root --src --dest -d --wheel-dir -w --platform --abi
    --implementation --upgrade-strategy --report --progress-bar --root-user-action --log --proxy --retries --timeout
    --default-timeout --exists-action --cert --client-cert --use-feature --use-deprecated --uploaded-prior-to --hash
    --requirements-from-script --build-constraint --global-option --output -o --resume-retries
    --all-releases --only-final`,
};
const POETRY_VALUED = `--directory -C --project -P --group -G --extras -E --source --python --with --without --only
  --optional --platform --markers --format -f --output -o --local-version -l --config-settings -c`;
const BUILD_VALUED = `--outdir -o --config-setting -C --config-json --installer --dependency-constraints-txt --env-dir
  --report --sdist-extract-dir`;
const PIPX_VALUED =
  '--spec --python --index-url -i --pip-args --suffix --preinstall --cooldown --requirement -r --with';

const UV_VERBS = verbTable({ install: 'add sync lock', remove: 'remove', implicit: 'export tree version check' });
const POETRY_VERBS = verbTable({ install: 'add install sync lock', update: 'update', remove: 'remove' });
const PIPX_VERBS = verbTable({ install: 'install upgrade reinstall', inject: 'inject', run: 'run', runpip: 'runpip' });

export const requirementFiles = (options: Arguments): string[] =>
  options.values('--requirement', '--requirements', '-r', '--requirements-from-script', '--with-requirements');

/** After `-e`, a bare word is a folder and not a package's name. */
export const editables = (options: Arguments): string[] =>
  options.values('--editable', '-e').map((spec) => (/^\w[\w.-]*(?:\[.*\])?$/.test(spec) ? `./${spec}` : spec));

function build(client: Client, options: Arguments, source: string | undefined, record: Recorder): void {
  const folder = resolve(folderOf(client, options, record.invocation), source ?? '');
  recordInstall(client, options, { action: 'build', into: 'temporary', folder }, record);
}

/** `python -m build`, whose short options mean other things than pip's. */
function pyprojectBuild(words: readonly string[], record: Recorder): void {
  const { program, path, parent } = record.invocation;
  const given = parseArguments(words, { valued: BUILD_VALUED });
  const isOwnScript = program === 'build' && (path !== program || !/^(?:py|uvx?$|pipx$)/.test(parent?.program ?? ''));
  if (isOwnScript || given.has('--no-isolation', '-n', '--version', '-V', '--help', '-h')) return;
  const options = parseArguments(
    given.values('--dependency-constraints-txt').map((file) => `--build-constraint=${file}`),
  );
  build(given.value('--installer') === 'uv' ? 'uv' : 'pip', options, given.operands[0], record);
}

function pip(words: readonly string[], record: Recorder): void {
  const options = parseArguments(words, PIP_SYNTAX);
  const [verb = '', ...named] = options.operands;
  if (!['install', 'download', 'wheel', 'lock'].includes(verb)) return;
  if (!options.has('--isolated')) addVariables(PIP_VARIABLES, options, record);
  const specs = [...named, ...editables(options)];
  const into = verb === 'install' ? 'environment' : 'temporary';
  recordInstall('pip', options, { action: 'install', into, specs, files: requirementFiles(options) }, record);
}

const extraSpecs = (options: Arguments): string[] =>
  options
    .values('--with', '-w', '--with-editable', '--with-executables-from')
    .flatMap((list) => list.split(/,(?![^[]*\])(?=\s*[a-z])/i));

function uvTool([verb, ...rest]: readonly string[], options: Arguments, record: Recorder): void {
  if (verb !== 'run' && verb !== 'install' && verb !== 'upgrade') return;
  const operands = verb === 'run' ? leading(rest, UV_VALUED, options).slice(0, 1) : anywhere(rest, UV_VALUED, options);
  addVariables([...UV_VARIABLES, ...(verb === 'upgrade' ? [] : [UV_CONSTRAINT, UV_OVERRIDE])], options, record);
  const tools = options.has('--from')
    ? options.values('--from')
    : operands.filter((name) => !/^python\b(?!-)/.test(name));
  const specs = [...tools, ...extraSpecs(options)];
  const into = verb === 'run' ? 'temporary' : 'global';
  const action = verb === 'upgrade' ? 'update' : 'install';
  recordInstall('uv', options, { action, into, specs, files: requirementFiles(options) }, record);
}

export const INLINE_METADATA = /^# \/\/\/ script\r?\n((?:#.*\r?\n)*?)# \/\/\/\s*$/m;

function uvRun(rest: readonly string[], options: Arguments, record: Recorder): void {
  const [command = ''] = leading(rest, UV_VALUED, options);
  const install = (details: InstallDetails): void => recordInstall('uv', options, details, record);
  addVariables(UV_PROJECT_VARIABLES, options, record);
  const path = resolve(folderOf('uv', options, record.invocation), command);
  const isScript = /\.pyw?$/.test(command) || options.has('--script', '-s');
  const piped = command === '-' ? record.unknowns.reveal(record.invocation.input ?? '') : '';
  const script = INLINE_METADATA.exec(piped)?.[0];
  const isInline = isScript && INLINE_METADATA.test(record.disk.text(path) ?? '');
  const files = [...requirementFiles(options), ...(isInline ? [command] : [])];
  // uv downloads a script that is given by its address, and runs it.
  const specs = [...(/^https?:\/\//i.test(command) ? [command] : []), ...extraSpecs(options)];
  if (script || specs.length + files.length > 0)
    install({ action: 'install', into: 'temporary', specs, files, script });
  if (isInline || script || options.has('--no-project', '--no-sync')) return;
  install({ action: options.has('--frozen', '--locked') ? 'frozen' : 'install', implicit: true });
}

function uv(words: readonly string[], record: Recorder): void {
  const options = parseArguments([]);
  const [verb = '', ...rest] = leading(words, UV_VALUED, options);
  const meaning = UV_VERBS.get(verb);
  const install = (details: InstallDetails): void => recordInstall('uv', options, details, record);
  if (verb === 'tool') uvTool(leading(rest, UV_VALUED, options), options, record);
  else if (verb === 'run') uvRun(rest, options, record);
  else if (verb === 'build') {
    const [source] = anywhere(rest, UV_VALUED, options);
    addVariables(UV_VARIABLES, options, record);
    build('uv', options, source, record);
  } else if (verb === 'pip') {
    const [action, ...named] = anywhere(rest, `${UV_VALUED} --editable -e --no-binary -t --cert`, options);
    addVariables([...UV_VARIABLES, UV_CONSTRAINT, ...(action === 'sync' ? [] : [UV_OVERRIDE])], options, record);
    const specs = [...named, ...editables(options)];
    if (action === 'install') install({ action, into: 'environment', specs, files: requirementFiles(options) });
    if (action === 'sync') options.options.push({ name: '--no-deps' });
    if (action === 'sync') install({ action: 'install', into: 'environment', files: named });
    if (action === 'compile') install({ action: 'install', into: 'temporary', files: named });
  } else if (meaning) {
    const named = anywhere(rest, `${UV_VALUED} --script -m`, options);
    addVariables([...UV_PROJECT_VARIABLES, ...(verb === 'add' ? [UV_CONSTRAINT] : [])], options, record);
    const specs = verb === 'add' || verb === 'remove' ? named : [];
    const files = [...requirementFiles(options), ...options.values('--script')];
    const action = meaning === 'remove' ? meaning : 'install';
    if (options.has('--script')) install({ action, into: 'temporary', specs, files });
    else if (options.has('--frozen', '--locked', '--check') && !specs[0])
      verb === 'sync' && install({ action: 'frozen' });
    else if (verb !== 'version' || named[0] || options.has('--bump')) {
      install({ action, specs, files, implicit: meaning === 'implicit' });
    }
  }
}

function poetry(words: readonly string[], record: Recorder): void {
  const options = parseArguments(words, { valued: POETRY_VALUED });
  const isSelf = options.operands[0] === 'self';
  const [verb = '', ...named] = options.operands.slice(isSelf ? 1 : 0);
  const action = POETRY_VERBS.get(verb);
  const specs = isSelf && action === 'update' ? ['poetry'] : named;
  if (verb === 'build' || (verb === 'publish' && options.has('--build'))) build('poetry', options, undefined, record);
  if (action) recordInstall('poetry', options, { action, into: isSelf ? 'global' : 'project', specs }, record);
}

function pipx(words: readonly string[], record: Recorder): void {
  const options = parseArguments([]);
  const [verb = '', ...rest] = leading(words, PIPX_VALUED, options);
  const meaning = PIPX_VERBS.get(verb);
  if (meaning === 'runpip') pip(rest.slice(1), record);
  else if (meaning || /^(?:(?:re)?install-all|upgrade-all|manifest)$/.test(verb)) {
    const named =
      meaning === 'run' ? leading(rest, PIPX_VALUED, options).slice(0, 1) : anywhere(rest, PIPX_VALUED, options);
    const passedOn = parseArguments(options.value('--pip-args')?.match(/\S+/g) ?? [], PIP_SYNTAX);
    options.options.push(...passedOn.options);
    if (!options.has('--isolated'))
      addVariables(
        PIP_VARIABLES.filter(([, kind]) => kind !== 'value'),
        options,
        record,
      );
    const tools = options.has('--spec') ? options.values('--spec') : named.slice(meaning === 'inject' ? 1 : 0);
    const scripts = tools.filter((name) => name.endsWith('.py') && !name.includes('://'));
    const specs = meaning
      ? [
          ...tools.filter((name) => !scripts.includes(name)),
          ...options.values('--preinstall', '--with'),
          ...passedOn.operands,
        ]
      : [];
    const files = [...scripts, ...requirementFiles(options)];
    const into = meaning === 'run' ? 'temporary' : 'global';
    recordInstall('pipx', options, { action: meaning ? 'install' : 'update', into, specs, files }, record);
  }
}

export const PYTHON: Program[] = [
  { names: 'pip', effects: (_, record) => pip(record.invocation.args, record) },
  { names: 'uv', effects: (_, record) => uv(record.invocation.args, record) },
  { names: 'uvx', effects: (_, record) => uv(['tool', 'run', ...record.invocation.args], record) },
  { names: 'build pyproject-build', effects: (_, record) => pyprojectBuild(record.invocation.args, record) },
  { names: 'poetry', effects: (_, record) => poetry(record.invocation.args, record) },
  { names: 'pipx', effects: (_, record) => pipx(record.invocation.args, record) },
];
