/** A file that exists while the worker has found malware that no session has been told of. */
export const alertOf = (state: string): string => `${state}/rescan/alert`;
