// What a wheel's METADATA says.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { shown } from '../../../text.ts';
import { NotScanned } from '../../not-scanned.ts';
import { isChosen } from './pyproject.ts';
import { parseRequirement, type Requirement } from './requirements.ts';
import { unzipOne } from './zip.ts';

const EXTRA = /\bextra\s*==\s*["']([^"']*)["']/g;

export function metadataIn(filename: string, bytes: () => Buffer): string | undefined {
  try {
    return unzipOne(bytes(), /^[^/]+\.dist-info\/METADATA$/);
  } catch {
    throw new NotScanned(`${shown(filename)} is not a readable wheel`);
  }
}

export const headersIn = (metadata = ''): string[] =>
  metadata
    .replaceAll('\r', '')
    .split('\n\n')[0]
    ?.replace(/\n[ \t]/g, ' ')
    .split('\n') ?? [];

export const requirementIn = (header: string): Requirement | undefined =>
  /^requires-dist:/i.test(header) ? parseRequirement(header.slice('requires-dist:'.length)) : undefined;

export const extrasNamedIn = (marker: string): string[] => [...marker.matchAll(EXTRA)].map(([, name = '']) => name);

/** What a wheel on this machine needs with these extras. */
export function wheelRequirements(path: string, extras: readonly string[]): Requirement[] {
  const applies = (alternative: string): boolean => {
    const named = extrasNamedIn(alternative);
    return named.length === 0 || named.some((extra) => isChosen(extra, extras));
  };
  // Outside a package `extra` has no value, so a test that is always or never true takes its place.
  const settled = (marker: string): string =>
    marker.replace(EXTRA, (_, extra) => `python_version ${isChosen(extra, extras) ? '>' : '<'} "1"`);
  return headersIn(metadataIn(basename(path), () => readFileSync(path)))
    .flatMap((header) => requirementIn(header) ?? [])
    .filter(({ marker }) => marker.split(/ or (?![^(]*\))/).some(applies))
    .map((item) => ({ ...item, marker: settled(item.marker) }));
}
