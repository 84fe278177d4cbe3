// What a dependency's spec refers to.
import npa from 'npm-package-arg';
import { attempt } from '../../../attempt.ts';
import { isLiteral } from '../../../shell/unknowns.ts';
import { sourceOf } from '../../lockfiles/locked.ts';
import { splitSpec } from '../../packages.ts';

export const DEPENDENCY_FIELDS = ['dependencies', 'optionalDependencies', 'peerDependencies'];

/** `workspace` also stands for a catalog's entry; `other` is a protocol that only one client knows, such as `jsr:`. */
export type Origin = 'registry' | 'workspace' | 'local' | 'git' | 'url' | 'other';

export const ARCHIVE = /\.(?:tgz|tar|tar\.gz)$/;

export function originOf(range: string): Origin {
  if (!/[:/]|\.t/.test(range) && !range.startsWith('.')) return 'registry';
  if (range.startsWith('npm:')) return /^npm:(?:@[^/:]+\/)?[^/:]*$/.test(range) ? 'registry' : 'url';
  if (/^(?:workspace|catalog):/.test(range)) return 'workspace';
  if (range.startsWith('patch:')) return originOf(unpatched(range));
  if (range.startsWith('exec:')) return 'other';
  const source = sourceOf(range);
  if (source) return source === 'git' || source === 'url' ? source : 'local';
  if (/^[\w.-]+@[\w.-]+:/.test(range)) return 'git';
  if (/^[a-z][\w+]*:/i.test(range)) return range.includes('://') ? 'url' : 'other';
  if (ARCHIVE.test(range) || range.replace(/#.*/, '').split('/').length > 2 || range.endsWith('/')) return 'local';
  return range.includes('/') ? 'git' : 'registry';
}

/** yarn's `patch:name@npm%3A1.0.0#file` as `npm:1.0.0`. */
export const unpatched = (range: string): string =>
  range.startsWith('patch:')
    ? splitSpec(range.slice('patch:'.length).replace(/#.*/, '').replace(/%3A/gi, ':'))[1]
    : range;

/** The real name and range behind an alias. */
export function unaliased(name: string, written: string): [name: string, range: string] {
  const range = unpatched(written);
  if (!range.startsWith('npm:')) return [name, range];
  const rest = range.slice('npm:'.length);
  return /^(?:[\d^~<>=*]|latest$)/.test(rest) && !rest.includes('@') ? [name, rest] : splitSpec(rest);
}

export interface Spec {
  text: string;
  /** Empty for a bare path or address. */
  name: string;
  range: string;
  origin: Origin;
}

/** A word of the command line. */
export function parseSpec(text: string): Spec {
  const [head, tail] = splitSpec(text);
  const isNamed =
    /^(?:@[^/:]+\/)?[^/:.][^/:]*$/.test(head) && !ARCHIVE.test(head) && !/^git@[\w-]+\.[\w.-]+:/.test(text);
  const [name, range] = isNamed ? [head, tail] : ['', text];
  if (!isLiteral(text) && !sourceOf(range)) return { text, name, range, origin: 'other' };
  return { text, name, range, origin: remoteOrigin(text) ?? originOf(range) };
}

/** npm's own reading has the last word on what it would fetch from elsewhere. It throws on other clients' protocols. */
function remoteOrigin(text: string): Origin | undefined {
  const type = attempt(() => npa(text).type);
  return type === 'git' ? type : type === 'remote' ? 'url' : undefined;
}
