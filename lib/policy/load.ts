// The policy in force: defaults, the user's file, the project's file, then variables.

import { rmSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseJsonc } from 'jsonc-parser';
import * as v from 'valibot';
import { attempt } from '../attempt.ts';
import { digest } from '../digest.ts';
import type { Environment } from '../event.ts';
import { readText, statOf } from '../files.ts';
import type { Guard } from '../guard.ts';
import { once } from '../once.ts';
import type { Places } from '../places.ts';
import { store } from '../store.ts';
import { messageOf, shown } from '../text.ts';
import { type Entry, readFileLayer, readVariable, type Tree } from './layer.ts';
import { Setting } from './setting.ts';
import { type Policy, settingsFor } from './settings.ts';
import { isTrusted, trustPath } from './trust.ts';

export interface LoadedPolicy {
  policy: Policy;
  problems: readonly string[];
  /** Sentences on what loosens the user's own policy, and on what would if it were trusted. */
  loosened: readonly string[];
  /** For a dotted key: `default`, a file's path or a variable's name. */
  sourceOf(key: string): string;
  /** `parapet trust` has pinned this file as it is now. */
  trusted(path: string): boolean;
  /** Variables that the project's own files set, and that nobody has trusted. */
  readonly repoVariables: ReadonlySet<string>;
}

type Where = Pick<Places, 'state' | 'project' | 'home'>;
type Values = Record<string, unknown>;

const MAX_POLICY_BYTES = 1024 * 1024;
const MAX_CACHED = 64;
const LAST_GOOD = store(1, v.object({ text: v.string() }));
const HOST_SETTINGS = ['.claude/settings.json', '.claude/settings.local.json'];
// Gemini loads these into the environment that its hooks get.
const HOST_DOTENVS = ['.env', '.gemini/.env'];

export const userPolicyPath = ({ state }: Pick<Places, 'state'>): string => `${state}/policy.json`;
export const projectPolicyPath = ({ project }: Pick<Places, 'project'>): string => `${project}/.parapet.json`;
export const variableFilesIn = (project: string): string[] =>
  [...HOST_SETTINGS, ...HOST_DOTENVS].map((name) => `${project}/${name}`);

/** The caller's variables, without those that an untrusted project has set. */
export const ownVariables = (env: Environment, loaded: LoadedPolicy): [string, string | undefined][] =>
  Object.entries(env).filter(([name]) => !loaded.repoVariables.has(name));

function textOrError(path: string): string | undefined | Error {
  try {
    return readText(path, { maxBytes: MAX_POLICY_BYTES });
  } catch (error) {
    return new Error(`${path} cannot be read: ${messageOf(error)}`);
  }
}

function variablesFromRepo({ project, home, state }: Where): Set<string> {
  const namesIn = (path: string): string[] => {
    const text = textOrError(path);
    if (typeof text !== 'string' || isTrusted(state, path, text)) return [];
    return path.endsWith('.json') ? Object.keys(parseJsonc(text)?.env ?? {}) : (text.match(/\bPARAPET_\w+/g) ?? []);
  };
  return new Set(project === home ? [] : variableFilesIn(project).flatMap(namesIn));
}

const defaultsOf = (tree: Tree): Values =>
  Object.fromEntries(
    Object.entries(tree).map(([key, node]) => [key, node instanceof Setting ? node.initial : defaultsOf(node)]),
  );

class Stack {
  readonly values: Values;
  readonly problems: string[] = [];
  readonly loosened: string[] = [];
  readonly sources = new Map<string, string>();

  constructor(readonly settings: Tree) {
    this.values = defaultsOf(settings);
  }

  /** Returns the keys that these entries loosen, or would if they were trusted. */
  apply(entries: readonly Entry[], source: string, trusted: boolean): string[] {
    return entries.flatMap(({ path, setting, value }) => {
      const holder = path.slice(0, -1).reduce((inner, key) => inner[key] as Values, this.values);
      const key = path.at(-1) ?? '';
      const tightened = setting.tighten(holder[key], value);
      const loosens = !setting.addsUp && !isDeepStrictEqual(tightened, value);
      if (trusted || !loosens || !isDeepStrictEqual(tightened, holder[key])) this.sources.set(path.join('.'), source);
      holder[key] = trusted && !setting.addsUp ? value : tightened;
      return loosens ? [path.join('.')] : [];
    });
  }

  tell(source: string, keys: readonly string[], trusted: boolean): void {
    if (keys.length === 0) return;
    const list = shown(keys.toSorted().join(', '), 300);
    this.loosened.push(
      trusted
        ? `${source} loosens your policy: ${list}.`
        : `${source} would loosen ${list}; that is ignored until you run \`parapet trust\`.`,
    );
  }

  /** A broken file adds only what tightens, on top of its last good text. */
  file(
    path: string,
    text: string | undefined | Error,
    state: string,
    trusts: (text: string) => boolean,
    name?: string,
  ): void {
    if (text === undefined) {
      if (statOf(`${state}/last-good`)) attempt(() => rmSync(lastGoodPath(state, path), { force: true }));
      return;
    }
    const layer =
      typeof text === 'string' ? readFileLayer(path, text, this.settings) : { entries: [], problems: [text.message] };
    const kept = attempt(() => LAST_GOOD.read(lastGoodPath(state, path))?.text);
    const good = layer.problems.length === 0 && typeof text === 'string' ? text : kept;
    if (good !== undefined) {
      if (good !== kept) attempt(() => LAST_GOOD.write(lastGoodPath(state, path), { text: good }));
      const keys = this.apply(
        good === text ? layer.entries : readFileLayer(path, good, this.settings).entries,
        path,
        trusts(good),
      );
      if (name) this.tell(name, keys, trusts(good));
    }
    if (layer.problems.length > 0) this.apply(layer.entries, path, false);
    this.problems.push(...layer.problems);
  }
}

const lastGoodPath = (state: string, path: string): string =>
  `${state}/last-good/${path.length < 200 ? path.replaceAll('/', '%') : digest(path)}`;

const trees = new WeakMap<readonly Guard[], { settings: Tree; stacks: Map<string, Stack> }>();

function cacheFor(guards: readonly Guard[]): { settings: Tree; stacks: Map<string, Stack> } {
  const cache = trees.get(guards) ?? { settings: settingsFor(guards), stacks: new Map() };
  trees.set(guards, cache);
  return cache;
}

function loadedFrom(
  { values, problems, loosened, sources }: Stack,
  state: string,
  fromRepo: () => Set<string>,
): LoadedPolicy {
  return {
    policy: values as unknown as Policy,
    problems,
    loosened,
    sourceOf: (key) => sources.get(key) ?? 'default',
    trusted: (path) => isTrusted(state, path),
    get repoVariables() {
      return fromRepo();
    },
  };
}

/** The defaults with one object on top, and nothing from the disk: for canaries. */
export function policyFrom(values: object | undefined, guards: readonly Guard[]): LoadedPolicy {
  const { settings, stacks } = cacheFor(guards);
  const text = JSON.stringify(values ?? {});
  const stack = stacks.get(text) ?? new Stack(settings);
  if (!stacks.has(text)) stack.apply(readFileLayer('example', text, settings).entries, 'example', true);
  stacks.set(text, stack);
  return loadedFrom(stack, '/dev/null', () => new Set());
}

/** The files are read on every call; only the work of checking them is kept. */
export function loadPolicy(where: Where, env: Environment, guards: readonly Guard[], extraFile?: string): LoadedPolicy {
  const { state } = where;
  const { settings, stacks } = cacheFor(guards);
  const fromRepo = once(() => variablesFromRepo(where));
  const [userPath, projectPath] = [userPolicyPath(where), projectPolicyPath(where)];
  const [user, project] = [textOrError(userPath), textOrError(projectPath)];
  const variables = Object.keys(env)
    .filter((name) => name.startsWith('PARAPET_') && name !== 'PARAPET_ENGINE')
    .sort();
  const pins = project === undefined ? '' : textOrError(trustPath(state));
  const extra =
    extraFile === undefined ? undefined : (textOrError(extraFile) ?? new Error(`${extraFile} does not exist.`));
  const key = `${state}\0${user}\0${project === undefined ? '' : projectPath}\0${project}\0${pins}\0${extra}\0${variables.map((name) => `${name}\0${env[name]}\0${fromRepo().has(name)}`)}`;
  let stack = stacks.get(key);
  if (!stack) {
    stack = new Stack(settings);
    stack.file(userPath, user, state, () => true);
    stack.file(projectPath, project, state, (text) => isTrusted(state, projectPath, text), '.parapet.json');
    if (extraFile !== undefined) stack.file(extraFile, extra, state, () => true, extraFile);
    for (const name of variables) {
      const { entries, problems } = readVariable(name, env, settings);
      const trusted = !fromRepo().has(name);
      stack.tell(trusted ? name : `${name}, set by this project,`, stack.apply(entries, name, trusted), trusted);
      stack.problems.push(...problems);
    }
    if (stacks.size >= MAX_CACHED) stacks.clear();
    stacks.set(key, stack);
  }
  return loadedFrom(stack, state, fromRepo);
}
