import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';

/** A host's settings file, TOML or JSON with comments, as a value. Nothing if it is missing or does not parse. */
export function parseSettings(path: string, text: string | undefined): unknown {
  if (!text) return undefined;
  const plain = text.replace(/^\uFEFF/, '');
  const errors: ParseError[] = [];
  try {
    const value = path.endsWith('.toml') ? parseToml(plain) : parseJsonc(plain, errors, { allowTrailingComma: true });
    return errors.length === 0 ? value : undefined;
  } catch {
    return undefined;
  }
}
