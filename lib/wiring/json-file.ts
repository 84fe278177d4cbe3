// Lists inside a JSON settings file, such as one event's hooks. What was made to hold an entry goes with the entry.
import { getNodeValue } from 'jsonc-parser';
import type { Draft } from './draft.ts';
import { appended, type JSONPath, nodeAt, removed, replaced, textOf, treeOf } from './json-text.ts';

const isBlank = (text: string): boolean => text.trim() === '';
const placeOf = (file: string, path: JSONPath | 'file'): string => JSON.stringify([file, path]);

export function valueAt(draft: Draft, file: string, path: JSONPath): unknown {
  let value: unknown;
  draft.edit(file, (text) => {
    const node = text && !isBlank(text) ? nodeAt(text, path) : undefined;
    // Through JSON, so that its objects are ordinary ones.
    value = node && JSON.parse(JSON.stringify(getNodeValue(node)));
    return text;
  });
  return value;
}

/** Sets a key that is absent, or with a path that ends in -1 adds to a list. */
export function add(draft: Draft, file: string, path: JSONPath, value: unknown): void {
  draft.edit(file, (given) => {
    const fresh = given === undefined || isBlank(given);
    if (fresh && given !== undefined) draft.ledger.wasEmpty[placeOf(file, 'file')] = given;
    const text = fresh ? '{}\n' : given;
    const depth = path.findIndex((step, index) => step === -1 || !nodeAt(text, path.slice(0, index + 1)));
    const parent = nodeAt(text, path.slice(0, depth)) ?? treeOf(text);
    const [step, ...rest] = path.slice(depth);
    const wanted = step === -1 ? 'array' : 'object';
    if (parent.type !== wanted) throw new Error(`"${path.slice(0, depth).join('.')}" is not an ${wanted}`);
    const keys = parent.children?.map((member) => member.children?.[0]?.value) ?? [];
    const twice = [treeOf(text).children?.map((member) => member.children?.[0]?.value) ?? [], keys]
      .flatMap((names) => names.filter((name, index) => path.includes(name) && names.indexOf(name) !== index))
      .at(0);
    if (twice) throw new Error(`it has the key "${twice}" twice`);
    if (!fresh && keys.length === 0) draft.ledger.wasEmpty[placeOf(file, path.slice(0, depth))] = textOf(text, parent);
    const nested = rest.reduceRight((inner, key) => (key === -1 ? [inner] : { [key]: inner }), value);
    return appended(text, parent, step === -1 ? undefined : String(step), nested);
  });
}

export function remove(draft: Draft, file: string, path: JSONPath): void {
  const recall = (place: JSONPath | 'file'): string | undefined => {
    const was = draft.ledger.wasEmpty[placeOf(file, place)];
    delete draft.ledger.wasEmpty[placeOf(file, place)];
    return was;
  };
  const prune = (given: string, at: JSONPath): string | undefined => {
    const node = nodeAt(given, at);
    if (!node) return given;
    const text = removed(given, node);
    const above = at.slice(0, -1);
    const parent = nodeAt(text, above) ?? treeOf(text);
    if (parent.children?.length) return text;
    const was = recall(above);
    const bare = (written: string): string => written.replace(/\s/g, '');
    if (was !== undefined) return bare(was) === bare(textOf(text, parent)) ? replaced(text, parent, was) : text;
    if (!isBlank(textOf(text, parent).slice(1, -1))) return text;
    if (above.length > 0) return prune(text, above);
    return bare(text) === '{}' ? recall('file') : text;
  };
  draft.edit(file, (text) => (text === undefined ? text : prune(text, path)));
}

export function set(draft: Draft, file: string, path: JSONPath, value: unknown): void {
  draft.edit(file, (text = '{}') => {
    const node = nodeAt(text, path);
    return node ? replaced(text, node, JSON.stringify(value)) : text;
  });
}

export function listAt(draft: Draft, file: string, path: JSONPath): unknown[] {
  const value = valueAt(draft, file, path);
  return Array.isArray(value) ? value : [];
}
