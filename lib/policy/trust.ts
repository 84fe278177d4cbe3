// A person's word that a repository's file, as it is now, may loosen the policy or name a registry.
import * as v from 'valibot';
import { digest } from '../digest.ts';
import { readText } from '../files.ts';
import { store } from '../store.ts';

const PINS = store(1, v.object({ files: v.record(v.string(), v.string()) }));

export const trustPath = (state: string): string => `${state}/trust.json`;

/** A damaged record trusts nothing. */
export function isTrusted(state: string, path: string, text?: string): boolean {
  try {
    const pinned = PINS.read(trustPath(state))?.files[path];
    return pinned !== undefined && pinned === digest(text ?? readText(path) ?? '\0');
  } catch {
    return false;
  }
}

/** Pins each file as it is now; a file with no text is forgotten. */
export function pin(state: string, texts: ReadonlyMap<string, string | undefined>): void {
  const files = PINS.read(trustPath(state))?.files ?? {};
  for (const [path, text] of texts) {
    if (text === undefined) delete files[path];
    else files[path] = digest(text);
  }
  PINS.write(trustPath(state), { files });
}
