// What guards are given.
import type { Disk } from './disk.ts';
import type { Effect } from './effects/effect.ts';
import type { StartEvent, ToolEvent } from './event.ts';
import type { Guard } from './guard.ts';
import type { Places } from './places.ts';
import type { LoadedPolicy } from './policy/load.ts';
import type { Policy } from './policy/settings.ts';
import type { Invocation } from './shell/invocation.ts';
import type { Unknowns } from './shell/unknowns.ts';

export interface Context {
  places: Places;
  policy: Policy;
  /** Where the policy came from, and what the repo supplied. */
  loaded: LoadedPolicy;
  guards: readonly Guard[];
  /** Nothing will run, so nothing is to be stored or fetched: a canary, `explain`, `replay`. */
  rehearsal: boolean;
}

export interface Analysis {
  invocations: readonly Invocation[];
  effects: readonly Effect[];
  unknowns: Unknowns;
  /** The files as they are now; `disk.after` has them as the call would leave them. */
  disk: Disk;
  /** What a shell command prints into the transcript. */
  printed: string;
}

export interface Call extends Context, Analysis {
  event: ToolEvent;
  memo: Map<unknown, unknown>;
}

export interface Start extends Context {
  event: StartEvent;
}
