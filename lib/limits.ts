// Input past a limit is refused, never judged in part. docs/engine.md states these.

export const LIMITS = {
  payloadBytes: 64 * 1024 * 1024,
  commandCharacters: 2 * 1024 * 1024,
  /** Words and operators in one command or script. */
  tokens: 400_000,
  /** Brackets, substitutions, wrappers, functions and scripts inside one another. */
  nesting: 200,
  /** From one brace expansion. */
  braceWords: 100_000,
  braceCharacters: 3_000_000,
  /** Past this, a glob is judged as a selection instead of word by word. */
  globMatches: 2000,
  /** Statements, words and effects handled for one call. */
  steps: 1_000_000,
  /** What a short command may take of those. Each character of the command and its scripts earns one more. */
  unearnedSteps: 250_000,
  /** Characters that expansions produce for one call. */
  expandedCharacters: 64 * 1024 * 1024,
} as const;

/** The call cannot be judged. The message says why, and what to do about it. */
export class Unreadable extends Error {
  constructor(
    readonly rule: string,
    message: string,
  ) {
    super(message);
  }
}

export const pastLimit = (what: string): Unreadable =>
  new Unreadable('input/too-large', `${what}, so it cannot be checked. Split it into smaller steps.`);
