// One entry of a lockfile, and what the JavaScript formats have in common.
import * as v from 'valibot';
import type { Package } from '../packages.ts';

/** `name` is the real one, behind any alias. `version` may be empty unless the source is a registry. */
export interface Locked extends Package {
  source: 'registry' | 'git' | 'url' | 'local' | 'bundled';
  /** Where it is fetched from: a tarball, an index, a repository or a path. It may hold a login. */
  resolved?: string | undefined;
  /** Absent where the format does not say. */
  hasInstallScript?: boolean | undefined;
}

export const text = v.optional(v.string());

/** Unlike `v.record`, keeps a package that is called `constructor` or `prototype`. */
export function entriesOf<Item>(table: unknown, item: v.GenericSchema<unknown, Item>): [string, Item][] {
  return Object.entries(
    v.parse(
      v.custom<object>((value) => typeof value === 'object'),
      table ?? {},
    ),
  ).map(([key, value]) => [key, v.parse(item, value)]);
}

const GIT = /^(?:git[+:@]|ssh:|github:|gitlab:|bitbucket:|gist:|https?:\/\/codeload\.)|\.git(?:#|$)|#commit=/;
const LOCAL = /^(?:(?:file|link|portal|workspace|root|exec):|[.~/])/;

/** The source that a reference names, or nothing if it is a version or a range. */
export function sourceOf(reference: string): Locked['source'] | undefined {
  if (LOCAL.test(reference) && !/^~[^/]/.test(reference)) return 'local';
  if (GIT.test(reference)) return 'git';
  return /^https?:/i.test(reference) ? 'url' : undefined;
}

function tarballIdentity(url: string): { name: string; version: string } | undefined {
  if (!URL.canParse(url)) return undefined;
  const path = new URL(url).pathname.replace(/%2f/gi, '/').replaceAll('%40', '@');
  const folder = path.lastIndexOf('/-/');
  if (folder < 0 || !path.endsWith('.tgz')) return undefined;
  const [base, scope] = path.slice(0, folder).split('/').reverse();
  const file = path.slice(path.lastIndexOf('/') + 1, -'.tgz'.length);
  if (!file.startsWith(`${base}-`)) return undefined;
  return { name: scope?.startsWith('@') ? `${scope}/${base}` : `${base}`, version: file.slice(`${base}-`.length) };
}

/** An entry that was asked for by version. Installers fetch `resolved` whatever the entry claims, so that decides. */
export function npmEntry(name: string, version: string, resolved?: string): Locked {
  const entry = { ecosystem: 'npm', name, version, resolved: resolved || undefined } as const;
  const source = resolved ? sourceOf(resolved) : undefined;
  if (!resolved || source !== 'url') return { ...entry, source: source ?? 'registry' };
  const identity = tarballIdentity(resolved);
  // Some registries lay their downloads out in a way of their own.
  const isRegistry = identity || (resolved.includes(`/${name}/`) && resolved.includes(`/${version}/`));
  return { ...entry, ...identity, source: isRegistry ? 'registry' : 'url' };
}

/** An entry that was asked for by a repository, URL or path. */
export function referencedEntry(name: string, version: string, reference: string): Locked {
  const source = sourceOf(reference) ?? (reference.includes(':') ? 'url' : 'local');
  return { ecosystem: 'npm', name, version, source, resolved: reference };
}
