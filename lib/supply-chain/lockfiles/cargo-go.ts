// Cargo.lock, go.mod and go.sum.
import { parse } from 'smol-toml';
import * as v from 'valibot';
import { type Locked, text } from './locked.ts';

const CARGO = v.object({ package: v.array(v.object({ name: v.string(), version: v.string(), source: text })) });

export const parseCargoLock = (content: string): Locked[] =>
  v.parse(CARGO, parse(content)).package.map(({ name, version, source: resolved }) => {
    const remote = resolved?.startsWith('git+') ? 'git' : 'registry';
    return { ecosystem: 'crates.io', name, version, source: resolved ? remote : 'local', resolved };
  });

/** OSV writes Go versions without their `v`. */
function goModule(name: string | undefined, version: string | undefined, line: number): Locked {
  if (!name || !version?.startsWith('v')) throw new Error(`line ${line} does not give a module and its version`);
  return { ecosystem: 'Go', name, version: version.slice(1), source: 'registry' };
}

/** A line for `<version>/go.mod` stands for a file that was consulted, not for code that is built. */
export const parseGoSum = (content: string): Locked[] =>
  content.split('\n').flatMap((line, index) => {
    const [name, version] = line.trim().split(/\s+/);
    return !name || version?.endsWith('/go.mod') ? [] : [goModule(name, version, index + 1)];
  });

export function parseGoMod(content: string): Locked[] {
  const required: Locked[] = [];
  const replacements = new Map<string, Locked>();
  let block: string | undefined;
  let isModule = false;
  for (const [index, line] of content.split('\n').entries()) {
    const words = (line.split('//')[0] ?? '').match(/=>|[()]|[^\s()"`]+/g) ?? [];
    if (words.length === 0) continue;
    if (words.at(-1) === '(' || words.at(-1) === ')') {
      block = words.at(-1) === '(' ? words[0] : undefined;
      continue;
    }
    const [verb, ...rest] = block ? [block, ...words] : words;
    isModule ||= verb === 'module';
    if (verb === 'require') required.push(goModule(rest[0], rest[1], index + 1));
    if (verb !== 'replace') continue;
    const arrow = rest.indexOf('=>');
    const [target, version] = rest.slice(arrow + 1);
    const local = { ecosystem: 'Go', name: `${rest[0]}`, version: '', source: 'local', resolved: target } as const;
    replacements.set(rest.slice(0, arrow).join(' '), version ? goModule(target, version, index + 1) : local);
  }
  if (!isModule) throw new Error('it has no module line');
  if (block) throw new Error(`its ${block} block is not closed`);
  return required.map(
    (item) => replacements.get(`${item.name} v${item.version}`) ?? replacements.get(item.name) ?? item,
  );
}
