export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };

/** Milliseconds since 1970 as the clock on the wall counts them. */
const localTime = (time: number): number => time - new Date(time).getTimezoneOffset() * 60_000;

/** `2027-01-04 11:02`, in local time. */
export const minuteOf = (time: number): string =>
  new Date(localTime(time)).toISOString().slice(0, 16).replace('T', ' ');

/** Days since 1970, in local time. */
export const dayOf = (time: number): number => Math.floor(localTime(time) / DAY_MS);

/** For JSON output, where a time that is not set is `null`. */
export const isoOf = (time: number | undefined): string | null => (time ? new Date(time).toISOString() : null);
