// What the words of a command say about registries and scanners, and how to change those words.
import type { Install } from '../../effects/installs/index.ts';
import { initializer } from '../../effects/installs/runners.ts';
import { findProgram } from '../../programs.ts';
import { Arguments, beforeDashes } from '../../shell/arguments.ts';
import { ancestors, type Invocation } from '../../shell/invocation.ts';
import { quote, quoteAll } from '../../shell/quote.ts';
import { isLiteral } from '../../shell/unknowns.ts';
import { splitSpec } from '../packages.ts';
import type { Job, Redirect } from './plan.ts';

const SWITCH_OPTIONS = {
  npm: /^--(?:config\.)?(?:(?:@.+:)?registry|userconfig|globalconfig|use-yarnrc|config)$/,
  PyPI: /^(?:-i|-f|--(?:(?:extra-)?index-url|(?:default-)?index|pypi-url|find-links|config-file))$/,
};
export const SWITCH_VARIABLES = {
  npm: /^(?:(?:p?npm|bun)_config_(?:(?:@.+:)?registry|userconfig|globalconfig)|yarn_(?:registry|npm_registry_server|rc_filename))$/i,
  PyPI: /^(?:PIP|UV)_(?:(?:EXTRA_|DEFAULT_)?INDEX(?:_URL)?|PYPI_URL|FIND_LINKS|CONFIG_FILE)$/,
};
// A longer command is not repeated in a message.
const MAX_REPEATED = 2000;
const SOCKET_FIREWALL_CLIENTS = ['npm', 'pnpm', 'yarn', 'pip', 'uv'];
const SAFE_CHAIN_PROGRAMS = /^(?:npm|npx|yarn|pnpm|pnpx|bunx?|uvx?|pip3?|python3?|poetry|pipx)$/;

/** Options and variables of the command that choose where packages come from. A folder of wheels is no registry. */
export function registrySwitches({ options, invocation, ecosystem }: Install): [key: string, value: string][] {
  const given = [
    ...options.options
      .filter(({ name }) => SWITCH_OPTIONS[ecosystem].test(name))
      .map(({ name, value }) => [name, value]),
    ...Object.entries(invocation.env).filter(([name]) => SWITCH_VARIABLES[ecosystem].test(name)),
  ];
  const isFolder = (key: string, value: string): boolean =>
    /^-f$|find.links/i.test(key) && isLiteral(value) && !/https?:/i.test(value);
  return given.flatMap(([key = '', value]) => (value && !isFolder(key, value) ? [[key, value]] : []));
}

/** The program as the agent wrote it: `python3` for `python3 -m pip`. */
function launcherOf(invocation: Invocation): Invocation {
  const { parent } = invocation;
  const launches = parent && /^(?:python|aikido-|safe-chain$|corepack$)/.test(parent.program);
  return launches && parent.site.text === invocation.site.text ? launcherOf(parent) : invocation;
}

/** The scanners that the policy wants this install to run under, and that the command lacks. */
export function missingScanners({ install: { invocation, client, implicit }, call, env }: Job): string[] {
  if (invocation.remote || (implicit && client !== 'uv')) return [];
  const { scannerPrefix, safeChain } = call.policy.supplyChain;
  const around = ancestors(invocation).map(({ program }) => program);
  const wantsFirewall = scannerPrefix === 'sfw' || (scannerPrefix === 'auto' && findProgram('sfw', env));
  const lacksFirewall = wantsFirewall && SOCKET_FIREWALL_CLIENTS.includes(client) && !around.includes('sfw');
  const lacksChain =
    safeChain &&
    SAFE_CHAIN_PROGRAMS.test(launcherOf(invocation).path) &&
    !around.some((name) => /^(?:aikido-|safe-chain$)/.test(name));
  return [...(lacksFirewall ? ['sfw'] : []), ...(lacksChain ? ['safe-chain'] : [])];
}

/** The install that the changed command would be. */
export function redirected(original: Install, { pins, specs = [], option = [], env, repair }: Redirect): Install {
  const isOther = repair && !repair.writes;
  const install = isOther ? { ...original, specs: [], files: [], implicit: false, ...repair.install } : original;
  const options = new Arguments();
  options.options.push(
    ...(isOther ? [] : install.options.options),
    ...option.map(([name, value]) => ({ name, value })),
  );
  options.operands.push(...(isOther ? [] : install.options.operands));
  const invocation = { ...install.invocation, env: { ...install.invocation.env, ...env } };
  return {
    ...install,
    options,
    invocation,
    specs: [...install.specs.map((spec) => pins?.get(spec) ?? spec), ...specs],
  };
}

const wordsOf = ([name, value]: readonly [string, string | undefined]): string[] =>
  value === undefined ? [name] : name.startsWith('--') ? [`${name}=${value}`] : [name, value];

export const placeOfSpec = (spec: string, words: readonly string[]): number =>
  words.findIndex((word) => word === spec || word.endsWith(`=${spec}`));

function changedArguments(install: Install, { pins = new Map(), specs = [], option = [], repair }: Redirect): string[] {
  const added = [...specs, ...option.flatMap(wordsOf)];
  if (repair) return [...repair.verb, ...added];
  const words = [...install.invocation.args];
  for (const [spec, pinned] of pins) {
    const at = placeOfSpec(spec, words);
    const created = words.findIndex((word) => initializer(word) === spec);
    if (at >= 0) words[at] = `${words[at]?.slice(0, -spec.length)}${pinned}`;
    else if (created >= 0) words[created] = `${splitSpec(words[created] ?? '')[0]}@${splitSpec(pinned)[1]}`;
  }
  // Whatever follows the name of a program to run belongs to that program.
  const runs = install.implicit || (install.into === 'temporary' && install.client !== 'pip');
  const verb =
    install.client === 'npm' || install.invocation.program === 'uvx'
      ? -1
      : words.findIndex((word) => /^(?:run|x|compile|export|tree|add|sync|lock)$/.test(word));
  const end = beforeDashes(words).length;
  words.splice(runs ? (install.client === 'pnpm' ? 0 : verb + 1) : end, 0, ...added);
  return words;
}

const escaped = (word: string): string => word.replace(/[^\w\s]/g, '\\$&');
const asWritten = (words: readonly string[]): RegExp =>
  new RegExp(
    `(?<![^\\s(;&|])${words.map((word) => `['"]?${escaped(word).replaceAll('=', `=['"]?`)}['"]?`).join('(?:\\s|\\\\\\n)+')}(?![^\\s);&|<>])`,
  );

export interface Change {
  install: Install;
  redirect?: Redirect | undefined;
  scanners: readonly string[];
}

function changedStatement({ install, redirect = {}, scanners }: Change): { from: RegExp; to: string; whole: string[] } {
  const { invocation } = install;
  const launcher = launcherOf(invocation);
  const other = redirect.repair?.program;
  const lead = other ? [] : launcher.args.slice(0, launcher.args.length - invocation.args.length);
  const program = `${scanners.includes('safe-chain') ? 'aikido-' : ''}${other ?? launcher.path}`;
  const whole = [
    ...scanners.filter((name) => name === 'sfw'),
    program,
    ...lead,
    ...changedArguments(install, redirect),
  ];
  const variables = Object.entries(redirect.env ?? {}).map(([name, value]) => `${name}=${quote(value ?? '')} `);
  const assigns = variables.length > 0 && launcher.parent ? 'env ' : '';
  return {
    from: asWritten([launcher.path, ...launcher.args]),
    to: assigns + variables.join('') + quoteAll(whole),
    whole,
  };
}

/** The command with these installs changed and all else as it was; failing that, the changed installs alone. */
export function rewrite(command: string, changes: readonly Change[], cwd: string): string | undefined {
  let done = '';
  let rest = command;
  const alone: string[] = [];
  let isComplete = command.length <= MAX_REPEATED && !changes.some(({ redirect }) => redirect?.repair);
  for (const change of changes) {
    const { from, to, whole } = changedStatement(change);
    const { invocation } = change.install;
    const repair = change.redirect?.repair;
    const folder = repair ? (repair.install.folder ?? change.install.folder) : invocation.cwd;
    if (!whole.every(isLiteral) || !isLiteral(folder)) return undefined;
    alone.push(folder === cwd ? to : `(cd ${quote(folder)} && ${to})`);
    const statement = invocation.script ? -1 : rest.indexOf(invocation.site.text);
    const match = statement < 0 ? null : from.exec(rest.slice(statement, statement + invocation.site.text.length));
    // Inside `sh -c '…'`, new quotes would end the old ones.
    const isNested = ancestors(invocation).some(({ site }) => site.text !== invocation.site.text);
    isComplete &&= match !== null && !(isNested && to.includes("'"));
    if (!match) continue;
    done += rest.slice(0, statement + match.index) + to;
    rest = rest.slice(statement + match.index + match[0].length);
  }
  return isComplete ? done + rest : alone.join(' && ');
}
