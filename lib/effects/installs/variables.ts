// The variables that pip and uv read in place of options. Those that choose an index or a floor are read by the gate.
import type { Arguments } from '../../shell/arguments.ts';
import { ancestors, type Invocation } from '../../shell/invocation.ts';
import type { Recorder } from '../program.ts';

/** `list` is split at blanks; `more` is too, and adds to the command's own values where the others yield to them. */
type Row = readonly [
  variable: string,
  kind: 'switch' | 'value' | 'list' | 'more',
  option: string,
  ...aliases: string[],
];

const ofPip = (kind: Row[1], names: string): Row[] =>
  names.split(' ').map((name) => [`PIP_${name.toUpperCase().replaceAll('-', '_')}`, kind, `--${name}`]);

export const PIP_VARIABLES = [
  ...ofPip('more', 'requirement constraint build-constraint editable group requirements-from-script'),
  ...ofPip('switch', 'upgrade pre no-deps force-reinstall ignore-installed'),
  ...ofPip('value', 'upgrade-strategy target python python-version'),
];
export const UV_VARIABLES: Row[] = [
  ['UV_WORKING_DIR', 'value', '--directory'],
  ['UV_PYTHON', 'value', '--python', '-p'],
  ['UV_INDEX_STRATEGY', 'value', '--index-strategy'],
  ['UV_RESOLUTION', 'value', '--resolution'],
  ['UV_PRERELEASE', 'value', '--prerelease'],
  ['UV_BUILD_CONSTRAINT', 'list', '--build-constraints', '--build-constraint', '-b'],
];
export const UV_PROJECT_VARIABLES: Row[] = [
  ...UV_VARIABLES,
  ['UV_PROJECT', 'value', '--project'],
  ['UV_FROZEN', 'switch', '--frozen', '--no-frozen'],
  ['UV_LOCKED', 'switch', '--locked', '--no-locked'],
];
export const UV_CONSTRAINT: Row = ['UV_CONSTRAINT', 'list', '--constraints', '--constraint', '-c'];
export const UV_OVERRIDE: Row = ['UV_OVERRIDE', 'list', '--overrides', '--override'];

const dropsVariables = ({ program, args }: Invocation): boolean =>
  /^(?:sudo|doas)$/.test(program) && !args.some((word) => /^(?:-[A-Z]*E[A-Z]*|--preserve-env)$/.test(word));

/** The caller's variable as the program gets it. It is exported already, so a plain assignment changes it too. */
function inherited(variable: string, { invocation, env }: Recorder): string | undefined {
  if (env[variable] === undefined || ancestors(invocation).some(dropsVariables)) return undefined;
  return (invocation.assigned.get(variable) ?? [env[variable]])[0];
}

/** Adds what a variable, or a setting of the same meaning, stands for. */
export function addSetting([, kind, name, ...aliases]: Row, text: string | undefined, options: Arguments): void {
  if (!text || (kind !== 'more' && options.has(name, ...aliases))) return;
  if (kind === 'switch' && /^(?:1|y|yes|t|true|on)$/i.test(text)) options.options.unshift({ name });
  const values = kind === 'switch' ? [] : kind === 'value' ? [text] : text.split(/\s+/);
  options.options.unshift(
    ...values.filter((value) => value && value !== '/dev/null').map((value) => ({ name, value })),
  );
}

export function addVariables(rows: readonly Row[], options: Arguments, record: Recorder): void {
  const { env, remote } = record.invocation;
  for (const row of remote ? [] : rows)
    addSetting(row, Object.hasOwn(env, row[0]) ? env[row[0]] : inherited(row[0], record), options);
}
