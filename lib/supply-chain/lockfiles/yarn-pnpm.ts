// yarn.lock of yarn 1 and of later yarns, and pnpm-lock.yaml from version 5 on.
import { parseSyml } from '@yarnpkg/parsers';
import * as v from 'valibot';
import { splitSpec } from '../packages.ts';
import { entriesOf, type Locked, npmEntry, referencedEntry, sourceOf, text } from './locked.ts';

const CLASSIC = v.object({ version: v.string(), resolved: text });
const MODERN = v.object({ version: text, resolution: v.string() });

function classicEntry([patterns, { version, resolved }]: [string, v.InferOutput<typeof CLASSIC>]): Locked {
  const [key, range] = splitSpec(patterns.split(',')[0] ?? '');
  const name = range.startsWith('npm:') && /^[@a-z]/i.test(range.slice(4)) ? splitSpec(range.slice(4))[0] : key;
  return sourceOf(range) ? referencedEntry(name, version, resolved ?? range) : npmEntry(name, version, resolved);
}

function modernEntry([, { version = '', resolution }]: [string, v.InferOutput<typeof MODERN>]): Locked[] {
  const [name, reference] = splitSpec(resolution);
  // The package that a patch applies to has an entry of its own.
  if (reference.startsWith('patch:')) return [];
  if (!reference.startsWith('npm:')) return [referencedEntry(name, version, reference)];
  const [locked = '', parameters] = reference.slice(4).split('::');
  return [npmEntry(name, locked, new URLSearchParams(parameters).get('__archiveUrl') ?? undefined)];
}

/** A yarn.lock or .yarnrc. The parser picks its grammar by a header, and is stricter about line ends than yarn 1. */
export function parseYarnFile(content: string): ReturnType<typeof parseSyml> {
  const header = /^["']?__metadata["']?:/m.test(content) ? [] : ['# yarn lockfile v1'];
  return parseSyml([...header, ...content.split(/\r\n?|\n/).map((line) => line.trimEnd()), ''].join('\n'));
}

export function parseYarnLock(content: string): Locked[] {
  const { __metadata, ...entries } = parseYarnFile(content);
  return __metadata === undefined
    ? entriesOf(entries, CLASSIC).map(classicEntry)
    : entriesOf(entries, MODERN).flatMap(modernEntry);
}

const PNPM_LOCK = v.object({ lockfileVersion: v.string(), packages: v.optional(v.unknown()) });
const PNPM_ENTRY = v.object({
  name: text,
  version: text,
  requiresBuild: text,
  resolution: v.object({ tarball: text, repo: text, directory: text }),
});

function pnpmEntry(key: string, fields: v.InferOutput<typeof PNPM_ENTRY>, format: number): Locked {
  const path = key.replace(/^\//, '');
  const slash = path.lastIndexOf('/');
  const [keyName, rest] = format < 6 ? [path.slice(0, slash), path.slice(slash + 1)] : splitSpec(path);
  const reference = rest.split(format < 6 ? '_' : '(')[0] ?? '';
  const { name = keyName, version = /^\d/.test(reference) ? reference : '', resolution } = fields;
  if (resolution.repo) return { ...referencedEntry(name, version, resolution.repo), source: 'git' };
  if (resolution.directory) return { ...referencedEntry(name, version, resolution.directory), source: 'local' };
  if (sourceOf(reference)) return referencedEntry(name, version, resolution.tarball ?? reference);
  const hasInstallScript = format < 9 ? fields.requiresBuild === 'true' : undefined;
  return { ...npmEntry(name, version, resolution.tarball), hasInstallScript };
}

export function parsePnpmLock(content: string): Locked[] {
  // yarn's YAML reader is several times quicker than the `yaml` package, but takes one document at a time.
  const documents = content.split(/^---(?=\s)/m).map(parseSyml);
  const filled = documents.filter((document) => Object.keys(document).length > 0);
  return (filled.length > 0 ? filled : documents).flatMap((document) => {
    const { lockfileVersion, packages } = v.parse(PNPM_LOCK, document);
    const format = Number.parseFloat(lockfileVersion);
    return entriesOf(packages, PNPM_ENTRY).map(([key, fields]) => pnpmEntry(key, fields, format));
  });
}
