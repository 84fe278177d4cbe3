/** The host name under which `parapet run` is judged and logged. */
export const RUN_HOST = 'run';
