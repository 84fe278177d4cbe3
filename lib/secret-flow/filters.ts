// Whether a secret that goes into a program comes out of it again.
import { isSecretName, maskSecrets } from '../secrets.ts';
import { type Arguments, parseArguments } from '../shell/arguments.ts';
import type { Invocation } from '../shell/invocation.ts';
import { unversioned } from '../shell/names.ts';
import { AG, GREP, RIPGREP } from '../shell/options.ts';
import { isLiteral } from '../shell/unknowns.ts';
import type { Secret } from './secret.ts';

// Any other program is taken to use what it is given, as `docker login --password-stdin` does.
const FILTERS = new Set(
  `cat tac nl head tail less more bat batcat tee echo printf grep egrep fgrep rg ag sed awk mawk nawk cut tr
  sort uniq rev fold fmt column paste join comm diff strings xxd od hexdump base64 base32 basenc jq yq envsubst iconv
  dos2unix expand pr dd gzip bzip2 xz zstd tar zip openssl gpg`.split(/\s+/),
);
const INTERPRETER = /^(?:python|node|perl|ruby)$/;
const SEARCHERS = new Map(Object.entries({ grep: GREP, egrep: GREP, fgrep: GREP, rg: RIPGREP, ag: AG }));

/** A prefix this short tells which key is set, and is of no use to anyone. */
const HARMLESS_PREFIX = 10;

// Looking for one of these is looking for a secret, whether or not this process can see one.
const ASKS_FOR_A_SECRET =
  /token|secret|passw|^pass$|key|cred|auth|api|private|aws|azure|github|^gh_?$|openai|anthropic|stripe|slack|database|^db_?$|dsn/i;

export function isFilter({ program, args, input }: Invocation): boolean {
  if (program === 'xargs') return args.every((word) => /^-|^\d+$|^\W+$/.test(word));
  if (program === 'parapet') return args[0] === 'explain';
  if (program === 'openssl') return /^(?:base64|enc|rsa|ec|pkey|pkcs8)$/.test(args[0] ?? '');
  if (INTERPRETER.test(unversioned(program))) {
    return input !== undefined && args.every(isLiteral) && args.some((word) => /^-\w*[cemp]$/.test(word));
  }
  return FILTERS.has(program);
}

export function holdsSecret(line: string): boolean {
  const [, name = '', value = ''] = /^[#\s]*(?:export +)?([\w.-]+) *= *["']?(.?)/.exec(line) ?? [];
  return (isSecretName(name) && /[^"'\s]/.test(value)) || maskSecrets(line) !== line;
}

/** For each alternative in a search, the runs of plain text that a matching line must hold. */
const needlesOf = (patterns: readonly string[]): string[][] =>
  patterns
    .flatMap((pattern) => pattern.split(/\\?\||\n/))
    .map(
      (alternative) =>
        alternative.replace(/\\[a-zA-Z]|\[[^\]]{0,80}\]+|\{[\d,]*\}|\w(?=[*?])/g, ' ').match(/\w+/g) ?? [],
    );

export function searchOf({ program, args }: Invocation): { parsed: Arguments; patterns: string[] } | undefined {
  if (!SEARCHERS.has(program)) return undefined;
  const parsed = parseArguments(args, SEARCHERS.get(program));
  const given = parsed.values('-e', '--regexp');
  return { parsed, patterns: given.length > 0 ? given : parsed.operands.slice(0, 1) };
}

function searchHides(invocation: Invocation, { lines, incidental }: Secret): boolean {
  const search = searchOf(invocation);
  if (!search) return false;
  const { parsed, patterns } = search;
  if (parsed.has('-q', '-c', '-l', '--quiet', '--count', '--files-with-matches')) return true;
  // To rg, `-L` follows links.
  if (parsed.has('-L') && invocation.program !== 'rg') return true;
  const has = (option: RegExp): boolean => parsed.options.some(({ name }) => option.test(name));
  if (!lines || has(/^-[vf]$|^--(?:invert|file$)/) || (!incidental && has(/^-[ABC\d]$|context$/))) return false;
  // With `-o`, a pattern that stops at the equals sign and cannot run past one prints only names.
  const staysInName = (pattern: string): boolean =>
    /^\^|=\)?$/.test(pattern) && !/\.|\\S|\[\^[^=]|=[^\])]|:(?:print|graph):/.test(pattern);
  if (parsed.has('-o', '--only-matching') && patterns.every(staysInName)) return true;
  const needles = needlesOf(patterns);
  const isProbing = (runs: string[]): boolean => runs.length === 0 || runs.some((run) => ASKS_FOR_A_SECRET.test(run));
  if (!incidental && needles.some(isProbing)) return false;
  const fold = (text: string): string => (parsed.has('-i', '--ignore-case', '-S') ? text.toLowerCase() : text);
  const mayMatch = (line: string): boolean => needles.some((runs) => runs.every((run) => line.includes(fold(run))));
  return !lines().some((line) => mayMatch(fold(line)) && holdsSecret(line));
}

/** `s/=.*` and its kin: everything after the first equals sign, but for a few characters, is replaced. */
function replacesValues(script: string): boolean {
  return script.split(/;\s*(?=s\W)/).some((command) => {
    const [, , pattern = '', replacement = ''] = /^s(\W)(.{1,200}?)\1(.{0,200}?)\1[gp]*$/.exec(command) ?? [];
    const plain = pattern.replace(/\[[^\]]*\]|\\./g, '');
    return /=.*\.[*+]\$?$/.test(pattern) && !/[a-z]/i.test(plain) && !replacement.includes('&');
  });
}

/** The program prints only names, counts, or lines that hold no secret. */
export function hides(invocation: Invocation, secret: Secret): boolean {
  const { program, args } = invocation;
  const line = args.slice(0, 20).join(' ');
  switch (program) {
    case 'head':
    case 'cut': {
      const own = parseArguments(args, { valued: '-b --bytes -c --characters -d --delimiter -f --fields -n' });
      // `head -c -5` prints all but the end, and `cut -c -5` the start.
      const start = program === 'cut' ? /^(?:1?-)?(\d+)$/ : /^(\d+)$/;
      const prefix = start.exec(own.value('-b', '--bytes', '-c', '--characters') ?? '')?.[1];
      const isName = own.value('-d', '--delimiter') === '=' && own.value('-f', '--fields') === '1';
      return !own.has('--complement', '-n') && (Number(prefix) <= HARMLESS_PREFIX || isName);
    }
    case 'awk':
      return (
        /-F ?=|FS ?= ?"?=/.test(line) &&
        /print[^$]{0,40}(?:\$1\b|length\(\$\d\))/.test(line) &&
        !/\$(?!1\b)|print *[;}]/.test(line.replace(/length\(\$\d\)|\$2 *[=!]= *""|\$2 *\?/g, '0'))
      );
    case 'sed':
      return args.some((word) => /^-[a-zA-Z]*i|^--in-place/.test(word) || replacesValues(word));
    case 'jq':
    case 'yq':
      return args.some((word) => /(?:^|\| *)(?:keys(?:_unsorted)?(?:\[\])?|length|type|has\([^)]{0,80}\))$/.test(word));
    default:
      return searchHides(invocation, secret);
  }
}
