import type { Environment, Event } from '../event.ts';
import type { Outcome } from '../verdict/outcome.ts';

export type Payload = Readonly<Record<string, unknown>>;

/** What the hook process does. Exit 2 sends `text` to standard error, and blocks on every host; exit 0 prints it. */
export interface Answer {
  exit: 0 | 2;
  text: string;
}

export interface Adapter {
  name: string;
  /** Returns nothing for an event that Parapet has no use for, and throws for a payload that cannot be checked. */
  toEvent(payload: Payload, env: Environment): Event | undefined;
  toAnswer(outcome: Outcome, payload: Payload): Answer;
}

export const SILENCE: Answer = { exit: 0, text: '' };

export const json = (answer: object): Answer => ({ exit: 0, text: JSON.stringify(answer) });
