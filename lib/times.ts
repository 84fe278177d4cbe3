export const DAY_MS = 86_400_000;

/** Milliseconds since 1970 as the clock on the wall counts them. */
export const localTime = (time: number): number => time - new Date(time).getTimezoneOffset() * 60_000;

/** `2027-01-04 11:02`, in local time. */
export const minuteOf = (time: number): string =>
  new Date(localTime(time)).toISOString().slice(0, 16).replace('T', ' ');
