// Reading a host's JSON. Every call passes through here, so it uses no schema library.
import { isTable } from '../fields.ts';
import { Unreadable } from '../limits.ts';
import type { Payload } from './adapter.ts';

export const badPayload = (fault: string): Unreadable =>
  new Unreadable('input/bad-payload', `The host's payload ${fault}, so the call cannot be checked. Try it again.`);

/** Nothing for a field that is absent, null or empty. Any other value that is not text is an error. */
export function optionalText(fields: Payload, key: string): string | undefined {
  const value = fields[key] ?? '';
  if (typeof value !== 'string') throw badPayload(`has no text in "${key}"`);
  return value || undefined;
}

export function text(fields: Payload, key: string): string {
  const value = fields[key];
  if (typeof value !== 'string') throw badPayload(`has no text in "${key}"`);
  return value;
}

/** A field that holds one text or a list of them. */
export function texts(fields: Payload, key: string): string[] {
  const values: unknown[] = [fields[key] ?? []].flat();
  if (!values.every((value) => typeof value === 'string')) throw badPayload(`has no text in "${key}"`);
  return values.filter(Boolean);
}

export function record(value: unknown, what: string): Payload {
  if (!isTable(value)) throw badPayload(`has no object for ${what}`);
  return value;
}

export function folder(path: string | undefined): string {
  if (!path?.startsWith('/')) throw badPayload('names no absolute working folder');
  return path;
}
