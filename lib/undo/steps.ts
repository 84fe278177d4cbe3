// Disk work that is done at once when it is small, and lets the engine serve other calls when it is not.
import type { Maybe } from '../guard.ts';

/** Yields wherever it may be paused. */
export type Steps<Result> = Generator<void, Result>;

const TURN_MS = 3;

export function runSteps<Result>(steps: Steps<Result>): Maybe<Result> {
  const until = performance.now() + TURN_MS;
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    if (performance.now() > until) return new Promise((resume) => setImmediate(resume)).then(() => runSteps(steps));
  }
}
