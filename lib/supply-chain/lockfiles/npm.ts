// package-lock.json and npm-shrinkwrap.json, versions 1 to 3, and bun.lock.
import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import * as v from 'valibot';
import { splitSpec } from '../packages.ts';
import { entriesOf, type Locked, npmEntry, referencedEntry, sourceOf, text } from './locked.ts';

const flag = v.optional(v.boolean());
const specs = v.fallback(v.record(v.string(), v.string()), {});

const FLAT = v.object({
  name: text,
  version: text,
  resolved: v.fallback(text, undefined),
  link: flag,
  inBundle: flag,
  hasInstallScript: flag,
  dependencies: specs,
  devDependencies: specs,
  optionalDependencies: specs,
  peerDependencies: specs,
});
const NESTED = v.object({
  version: v.optional(v.string(), ''),
  resolved: v.fallback(text, undefined),
  bundled: flag,
  dependencies: v.optional(v.unknown()),
});
const LOCK = v.object({ packages: v.optional(v.unknown()), dependencies: v.optional(v.unknown()) });

function flatEntries(table: unknown): Locked[] {
  const entries = entriesOf(table, FLAT);
  const asked = new Set(
    entries.flatMap(([, { dependencies, devDependencies, optionalDependencies, peerDependencies }]) =>
      [dependencies, devDependencies, optionalDependencies, peerDependencies].flatMap(Object.values),
    ),
  );
  return entries.flatMap(([path, { name: realName, version = '', resolved, link, inBundle, hasInstallScript }]) => {
    if (path === '' || link) return [];
    const folder = `/${path}`.lastIndexOf('/node_modules/');
    const name = realName ?? (folder < 0 ? path.slice(path.lastIndexOf('/') + 1) : path.slice(folder + 13));
    const reference = resolved ?? (sourceOf(version) && version);
    let entry = npmEntry(name, version, reference);
    if (folder < 0) entry = { ...entry, source: 'local', resolved: path };
    else if (inBundle && !resolved) entry.source = 'bundled';
    else if (reference && asked.has(reference)) entry = referencedEntry(name, version, reference);
    return [{ ...entry, hasInstallScript: hasInstallScript ?? false }];
  });
}

function nestedEntries(table: unknown): Locked[] {
  return entriesOf(table, NESTED).flatMap(([key, { version: written, resolved, bundled, dependencies }]) => {
    const [name, version] = written.startsWith('npm:') ? splitSpec(written.slice(4)) : [key, written];
    const entry = sourceOf(version) ? referencedEntry(name, '', version) : npmEntry(name, version, resolved);
    return [bundled && !resolved ? { ...entry, source: 'bundled' } : entry, ...nestedEntries(dependencies)];
  });
}

export function parseNpmLock(content: string): Locked[] {
  const json = JSON.parse(content);
  const { packages, dependencies } = v.parse(LOCK, json);
  if (!packages && !dependencies && !json.lockfileVersion) throw new Error('it has no lockfileVersion');
  return packages ? flatEntries(packages) : nestedEntries(dependencies);
}

const BUN_LOCK = v.object({ lockfileVersion: v.number(), packages: v.optional(v.unknown()) });
const BUN_ENTRY = v.tupleWithRest([v.string()], v.unknown());

/** bun allows comments and trailing commas, in a package.json too. */
export function parseBunJson(content: string): unknown {
  const errors: ParseError[] = [];
  const json = parse(content, errors, { allowTrailingComma: true });
  if (errors[0]) throw new Error(`${printParseErrorCode(errors[0].error)} at character ${errors[0].offset}`);
  return json;
}

export function parseBunLock(content: string): Locked[] {
  const { packages } = v.parse(BUN_LOCK, parseBunJson(content));
  return entriesOf(packages, BUN_ENTRY).map(([, [spec, tarball, details]]) => {
    const [name, version] = splitSpec(spec);
    if (typeof tarball !== 'string') return referencedEntry(name, '', version);
    const entry = npmEntry(name, version, tarball);
    return v.is(v.object({ bundled: v.literal(true) }), details) ? { ...entry, source: 'bundled' } : entry;
  });
}
