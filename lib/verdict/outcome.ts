export type Verdict = 'deny' | 'ask' | 'note' | 'pass';

export const STRICTNESS: Readonly<Record<Verdict, number>> = { pass: 0, note: 1, ask: 2, deny: 3 };

export const isStop = (verdict: string): verdict is 'deny' | 'ask' => verdict === 'deny' || verdict === 'ask';

/** Parapet's answer to one event. */
export interface Outcome {
  verdict: Verdict;
  /** For a deny or an ask, the reason. For a note, the text that both the user and the agent get. */
  message: string;
  /** A shell command to run in place of the one that was judged. */
  rewrite?: string | undefined;
}

export const PASS: Outcome = { verdict: 'pass', message: '' };
