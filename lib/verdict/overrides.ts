// What a person has let through: one exact call, or everything for a while.
import { rmSync, unlinkSync } from 'node:fs';
import * as v from 'valibot';
import { STORED_TIME, store } from '../store.ts';

const SWITCH = store(1, v.object({ until: v.optional(STORED_TIME) }));
const ALLOWANCE = store(1, v.object({ until: STORED_TIME, once: v.boolean(), callId: v.optional(v.string()) }));
const UNUSED_ALLOWANCE_MS = 24 * 3600_000;
const SECOND_FIRING_MS = 10_000;

const switchPath = (state: string): string => `${state}/off.json`;
const allowancePath = (state: string, fingerprint: string): string =>
  `${state}/allowances/${fingerprint.replace(/\W/g, '')}.json`;

/** Times are milliseconds since 1970. */
export const switchOff = (state: string, until?: number): void => SWITCH.write(switchPath(state), { until });

export const switchOn = (state: string): void => rmSync(switchPath(state), { force: true });

/** Nothing while Parapet is on. A damaged record switches nothing off. */
export function offState(state: string): { until?: number | undefined } | undefined {
  try {
    const off = SWITCH.read(switchPath(state));
    return off && (off.until ?? Number.POSITIVE_INFINITY) > Date.now() ? off : undefined;
  } catch {
    return undefined;
  }
}

/** With no `until`, it holds for one use within a day. */
export function allow(state: string, fingerprint: string, until?: number): void {
  ALLOWANCE.write(allowancePath(state, fingerprint), {
    until: until ?? Date.now() + UNUSED_ALLOWANCE_MS,
    once: until === undefined,
  });
}

export function takeAllowance(state: string, fingerprint: string, callId: string | undefined): boolean {
  const path = allowancePath(state, fingerprint);
  try {
    const allowance = ALLOWANCE.read(path);
    if (!allowance || allowance.until < Date.now() || (allowance.callId ?? callId) !== callId) return false;
    if (!allowance.once) return true;
    // Of two callers, only one can remove the file. A host may then fire the same call a second time.
    unlinkSync(path);
    if (callId) ALLOWANCE.write(path, { until: Date.now() + SECOND_FIRING_MS, once: false, callId });
    return true;
  } catch {
    return false;
  }
}
