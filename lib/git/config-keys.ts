// Which keys of git's configuration make it run something. Keys are in lower case.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(`^(?:${patterns.map(({ source }) => source).join('|')})$`);

/** It brings in hooks or more configuration, whatever its value. */
export const LOADS_MORE = /^(?:core\.hookspath|init\.templatedir|include\.path|includeif\..*\.path)$/;

/** Its value is a command if it starts with `!`. */
export const MAY_BE_A_COMMAND = /^(?:alias\..*|submodule\..*\.update)$/;

export const NAMES_A_PROGRAM = anyOf(
  /core\.(?:fsmonitor|sshcommand|gitproxy|askpass|editor|pager|alternaterefscommand)/,
  /sequence\.editor|diff\.external|interactive\.difffilter|pager\..*|uploadpack\.packobjectshook/,
  /gpg\.(?:.*\.)?(?:program|defaultkeycommand)|filter\..*\.(?:clean|smudge|process)/,
  /(?:diff|merge|hook|trailer)\..*\.(?:textconv|command|driver|cmd)/,
  /(?:difftool|mergetool|browser|man)\..*\.(?:cmd|path)/,
  /credential\.(?:.*\.)?helper|remote\..*\.(?:uploadpack|receivepack)/,
);

// Keys that redirect git, and any whose name suggests a program.
const MAY_STEER = anyOf(
  /core\.(?:worktree|attributesfile)|(?:credential|filter|hook|https?|include|includeif|protocol|url)\..*/,
  /remote\..*\.(?:url|pushurl|push|mirror|proxy|vcs)/,
  /(?!branch\.).*(?:cmd|command|driver|editor|external|difffilter|hook|\.path|program|smtpserver|templatedir|textconv)/,
);

/** Wider than the lists above: a change that is only reported need not be certain to run anything. */
export const isWorthWatching = (key: string): boolean =>
  [LOADS_MORE, MAY_BE_A_COMMAND, NAMES_A_PROGRAM, MAY_STEER].some((keys) => keys.test(key));
