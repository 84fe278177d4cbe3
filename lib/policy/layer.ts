// Reads one layer of policy, a file or the variables, into checked entries.
import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import * as v from 'valibot';
import type { Environment } from '../event.ts';
import { slipFor, suggestion } from '../spelling.ts';
import { shown } from '../text.ts';
import { Setting } from './setting.ts';

export type Tree = { readonly [key: string]: Tree | Setting };

export interface Entry {
  path: readonly string[];
  setting: Setting;
  value: unknown;
}

export interface Layer {
  entries: Entry[];
  problems: string[];
}

export const POLICY_VERSION = 1;
export const SEE_KEYS = '`parapet policy explain` lists them all.';
const PREFIX = 'PARAPET_';

export function leavesOf(tree: Tree, path: readonly string[] = []): Omit<Entry, 'value'>[] {
  return Object.entries(tree).flatMap(([key, node]) =>
    node instanceof Setting ? [{ path: [...path, key], setting: node }] : leavesOf(node, [...path, key]),
  );
}

export const variableFor = (path: readonly string[]): string =>
  `${PREFIX}${path
    .join('_')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/\W/g, '_')
    .toUpperCase()}`;

function complaint({ expected, received, input, message, kind, type }: v.BaseIssue<unknown>): string {
  const choices = [...(expected ?? '').matchAll(/"([^"]+)"/g)].map(([, choice = '']) => choice);
  if (kind !== 'schema' || !expected || type.endsWith('object')) return `is wrong: ${shown(message, 200)}.`;
  const guess = typeof input === 'string' && choices.length > 1 ? suggestion(input, choices, '') : '';
  return `must be ${expected}, not ${shown(received)}. ${guess}`.trim();
}

export function readFileLayer(file: string, text: string, settings: Tree): Layer {
  const layer: Layer = { entries: [], problems: [] };
  const report = ({ offset }: { offset: number }, problem: string): void => {
    layer.problems.push(`${file}:${text.slice(0, offset).split('\n').length}: ${problem}`);
  };
  const visit = (node: Node, tree: Tree | Setting, path: readonly string[]): void => {
    const name = path.length > 0 ? `"${path.join('.')}"` : 'The policy';
    if (tree instanceof Setting) {
      const { success, output, issues } = v.safeParse(tree.schema, getNodeValue(node));
      const inner = issues?.[0].path?.map(({ key }) => key as string | number) ?? [];
      if (success) layer.entries.push({ path, setting: tree, value: output });
      else report(findNodeAtLocation(node, inner) ?? node, `${name} ${complaint(issues[0])}`);
    } else if (node.type !== 'object') report(node, `${name} must be an object.`);
    else {
      for (const [key, value] of node.children?.map(({ children = [] }) => children) ?? []) {
        if (!key || !value || (path.length === 0 && key.value === '$schema')) continue;
        if (Object.hasOwn(tree, key.value)) visit(value, tree[key.value] as Tree, [...path, key.value]);
        else if (path.length > 0 || key.value !== 'version')
          report(
            key,
            `"${shown([...path, key.value].join('.'))}" is not a key. ${suggestion(key.value, Object.keys(tree), SEE_KEYS)}`,
          );
        else if (value.value !== POLICY_VERSION)
          report(value, `This release reads policy version ${POLICY_VERSION} only.`);
      }
    }
  };
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error)
    report(
      error,
      `This is not valid JSON: ${printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase()}.`,
    );
  const syntaxProblems = layer.problems.length;
  if (root) visit(root, settings, []);
  // A save that was cut short leaves this, and must not pass for a policy with nothing set.
  else if (text.trim() === '') report({ offset: 0 }, 'The file is empty. For a policy with nothing set, write {}.');
  // After a syntax error, what else looks wrong is mostly its echo.
  if (error) layer.problems.length = syntaxProblems;
  return layer;
}

/** A variable holds a plain word, JSON, or a list with colons between the entries. */
function readingsOf(text: string): unknown[] {
  const errors: ParseError[] = [];
  const json = parseTree(text, errors);
  return [text, ...(json && errors.length === 0 ? [getNodeValue(json)] : []), text.split(':').filter(Boolean)];
}

export function readVariable(name: string, env: Environment, settings: Tree): Layer {
  const leaves = new Map(leavesOf(settings).map((leaf) => [variableFor(leaf.path), leaf]));
  const leaf = leaves.get(name);
  if (!leaf) {
    // Other programs may have variables with this prefix, so only a slip is reported.
    const names = [...leaves.keys()];
    const isSlip = slipFor(
      name.slice(PREFIX.length),
      names.map((each) => each.slice(PREFIX.length)),
    );
    return {
      entries: [],
      problems: isSlip ? [`${shown(name)} is not a policy variable. ${suggestion(name, names)}`] : [],
    };
  }
  const results = readingsOf(env[name] ?? '').map((reading) => v.safeParse(leaf.setting.schema, reading));
  const valid = results.find(({ success }) => success);
  const issue = results[0]?.issues?.[0];
  return valid || !issue
    ? { entries: [{ ...leaf, value: valid?.output }], problems: [] }
    : { entries: [], problems: [`${name} ${complaint(issue)}`] };
}
