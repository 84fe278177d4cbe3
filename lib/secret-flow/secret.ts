import type { SecretCategory } from '../secret-places.ts';

/** Something secret that a call touches. */
export interface Secret {
  kind: SecretCategory | 'env-file' | 'variable' | 'environment';
  /** A noun phrase for messages, safe to show. */
  label: string;
  /** No command has a reason to read it. Any other secret may go to a program that needs it. */
  sealed: boolean;
  /** The command names a folder or a search, and this only happens to be in it. */
  incidental?: boolean;
  /** It travels inside a whole folder that is copied or packed, and keeps its name there. */
  packed?: boolean;
  /** For a file, where it is. */
  path?: string;
  /** For a variable, its name. */
  name?: string;
  /** For a list of `NAME=value` settings, its lines: a filter may leave only harmless ones. */
  lines?: () => readonly string[];
}
