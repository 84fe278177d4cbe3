// Commands that print a secret.
import type { Environment } from '../event.ts';
import { isSecretName } from '../secrets.ts';
import { parseArguments, readingsOf } from '../shell/arguments.ts';
import type { Invocation } from '../shell/invocation.ts';
import { entryFor } from '../shell/names.ts';
import { shown } from '../text.ts';
import type { Secret } from './secret.ts';

/** `words` is a regular expression for whole arguments in a row; `unless` likewise. */
type Row = [programs: string, words: string, unless?: string];

const ALWAYS = '';
const SECRET_SETTING = String.raw`\S*(?:[tT]oken|secret\w*|password|_auth)`;

const ROWS: Partial<Record<Secret['kind'], Row[]>> = {
  'env-file': [['dotenv dotenvx', '^(?:get|list)']],
  credentials: [
    ['gh glab', `auth (?:token|git-credential get|status .*(?:-a?ta?|--show-token))|config get .*${SECRET_SETTING}`],
    ['git', String.raw`credential fill|credential-\S+ .*get`],
    ['gcloud', 'print-(?:access|identity|refresh)-token|secrets versions access|config config-helper'],
    [
      'aws',
      `configure (?:export-credentials|get ${SECRET_SETTING})|get-(?:login-password|authorization-token)|eks get-token|sts (?:get-(?:session|federation)-token|assume-role)|get-role-credentials|(?:batch-)?get-secret-value|--with-decryption|create-access-key`,
      String.raw`--query[ =]\S*(?:Name|ARN|Arn|Expiration|VersionId)`,
    ],
    ['az', 'get-access-token|keyvault secret show|acr credential show|keys list|show-connection-string'],
    [
      'kubectl oc',
      String.raw`config view .*--(?:raw|flatten)(?:=true)?|create token|whoami (?:-t|--show-token)|^(?=(?:.* )?get (?:.* )?(?<!-n |--namespace )(?:\S+,)?secrets?(?:[/,]\S+)?(?: |$))(?:.* )?(?:-[Aw]*o ?=?|--output[ =])(?:yaml|json|(?:jsonpath|go-template)\S*data\S*)`,
      String.raw`\S*\{\.(?:items\S{0,4}\.)?metadata\S*`,
    ],
    [
      'docker-credential-desktop docker-credential-osxkeychain docker-credential-secretservice docker-credential-pass docker-credential-ecr-login docker-credential-gcloud git-credential-osxkeychain git-credential-manager git-credential-libsecret',
      'get',
    ],
    ['npm pnpm yarn', `(?:config )?get ${SECRET_SETTING}|token create`],
    ['heroku', 'auth:token|^config(?::get [A-Z_]*(?:KEY|SECRET|TOKEN|PASSWORD|DATABASE_URL)[A-Z_]*)?'],
    ['fly flyctl', 'auth token|tokens create'],
    ['vault bao', '^(?:kv get|read|print token)', 'sys/\\S+'],
    ['doppler', '^secrets(?:$| get| download| -\\S+)|configure get token', '--only-names'],
    ['sops', '-d|--decrypt|^decrypt', '-i|--in-place|--output(?:=\\S+)?'],
  ],
  keychains: [
    ['security', 'find-(?:generic|internet)-password (?:.* )?-[a-z]*[wg][a-z]*|dump-keychain|^export'],
    ['secret-tool', '^(?:lookup|search)'],
    ['keyring', '^get'],
    ['kwallet-query', '-r|--read-password'],
    ['gpg gpg2', '--export-secret-(?:sub)?keys?|--export-secret-ssh-key'],
  ],
  'password-managers': [
    ['op', '^(?:read|(?:item|document) get|get (?:item|document|totp))|inject', '(?:-o|--out-file) \\S*\\.env\\S*'],
    ['bw rbw', '^(?:get|export|list items|unlock)', 'template'],
    ['bws', 'secret (?:get|list)'],
    ['lpass', '^(?:show|export)'],
    ['keepassxc-cli', '^(?:show|export|clip|attachment-export)'],
    [
      'pass gopass passage',
      '^[^- ]\\S*|^(?:-c|--clip)',
      '^(?:ls|list|find|search|init|insert|add|edit|generate|rm|mv|cp|git|sync|help|version)',
    ],
  ],
  'system-data': [
    ['getent', 'g?shadow'],
    ['dscl', 'ShadowHashData'],
    ['gcore', ALWAYS],
  ],
  'shell-history': [
    ['history', '^$|^\\d+'],
    ['fc', '-[a-z]*l[a-z]*'],
    ['atuin', '^(?:search|history (?:list|last))'],
  ],
  clipboard: [
    ['pbpaste wl-paste', ALWAYS],
    ['xclip', '-o|-out|-output'],
    ['xsel', ALWAYS, '-[a-z]*[iacd][a-z]*|--(?:input|append|clear|delete)'],
    ['copyq cliphist', '^(?:clipboard|read|list|decode)'],
    ['osascript', '\\S*the_clipboard\\S*', '\\S*set_the_clipboard\\S*'],
    ['powershell pwsh', '\\S*[gG]et-[cC]lipboard\\S*'],
  ],
};

const MAX_WORDS = 40;
const LEADING_OPTIONS = { disputed: '-a -c -f -p', stopAtOperand: true };
const wholeWords = (words: string): RegExp => new RegExp(words && `(?:^| )(?:${words})(?= |$)`);

const BY_PROGRAM = new Map(
  Object.entries(ROWS).flatMap(([category, rows]) =>
    rows.flatMap(([programs, words, unless]) => {
      const row = {
        category: category as Secret['kind'],
        words: wholeWords(words),
        unless: unless ? wholeWords(unless) : undefined,
      };
      return programs.split(' ').map((program) => [program, row] as const);
    }),
  ),
);

const isFlag = (word: string): boolean => word.startsWith('-');

/** The variables that a command prints: all of them, or those named. */
function variablesPrinted({ program, args }: Invocation): 'all' | readonly string[] | undefined {
  switch (program) {
    case 'printenv':
      return args.every(isFlag) ? 'all' : args;
    case 'env': {
      const { options, operands } = parseArguments(args, { valued: '-u --unset -C --chdir' });
      const keepsAll = options.every(({ name }) => /^-[0Cuv]$|^--(?:null|unset|chdir)$/.test(name));
      return keepsAll && operands.every((word) => /^\w+=/.test(word)) ? 'all' : undefined;
    }
    case 'set':
      return args.length === 0 ? 'all' : undefined;
    case 'export':
    case 'declare':
    case 'typeset':
      if (args.every((word) => /^-[px]+$/.test(word))) return 'all';
      return /^-x?px?$/.test(args[0] ?? '') && program !== 'export' ? args : undefined;
    case 'ps': {
      const own = parseArguments(args, { valued: '-C -g -G -o -O -p -q -t -u -U' });
      return own.has('-E') || own.operands.some((word) => /^[afuxw]*e[afuxw]*[op]?$/.test(word)) ? 'all' : undefined;
    }
    case 'launchctl':
      return args[0] === 'getenv' ? args.slice(1) : undefined;
    case 'systemctl':
    case 'tmux':
      return args.includes('show-environment') ? 'all' : undefined;
    default:
      return undefined;
  }
}

export const secretVariable = (name: string): Secret => ({
  kind: 'variable',
  label: `the value of $${shown(name, 60)}`,
  sealed: false,
  name,
});

export const environmentSecret = (env: Environment): Secret => ({
  kind: 'environment',
  label: 'the environment, with every token in it',
  sealed: false,
  lines: () => Object.entries(env).map(([name, value]) => `${name}=${value}`),
});

export function secretPrintedBy(invocation: Invocation, env: Environment): Secret | undefined {
  const { program, args, input, parent } = invocation;
  const variables = variablesPrinted(invocation);
  if (variables === 'all') {
    const startsEmpty = parent?.program === 'env' && /^(?:-i?|--ignore-environment)$/.test(parent.args[0] ?? '');
    return startsEmpty ? undefined : environmentSecret(env);
  }
  const name = variables?.find((word) => !isFlag(word) && isSecretName(word));
  if (name) return secretVariable(name);
  const row = entryFor(BY_PROGRAM, program);
  if (!row || args.includes('--help') || args.includes('--version')) return undefined;
  // With nothing to say which way, xsel writes when it is fed.
  if (program === 'xsel' && input !== undefined && !args.some((word) => /^-[a-z]*o|^--output/.test(word)))
    return undefined;
  // An argument with blanks in it stays one word, so prose cannot pass for a subcommand.
  const words = args.slice(0, MAX_WORDS).map((word) => word.slice(0, 200).replace(/\s/g, '_'));
  // Options may stand before the subcommand: `op --account work read`, `dotenv -f .env list`.
  const after = /^--|^-[acfp]$/.test(words[0] ?? '') ? readingsOf(words, LEADING_OPTIONS) : [];
  const lines = [words, ...after.map(({ operands }) => operands).filter(({ length }) => length > 0)].map((each) =>
    each.join(' '),
  );
  if (!lines.some((line) => row.words.test(line)) || lines.some((line) => row.unless?.test(line))) return undefined;
  const label = `the secret that \`${shown([program, ...words.slice(0, 3)].join(' '), 60)}\` prints`;
  return {
    kind: row.category,
    label:
      row.category === 'clipboard' ? 'the clipboard' : row.category === 'shell-history' ? 'command history' : label,
    sealed: row.category !== 'credentials' && row.category !== 'env-file',
    ...(row.category === 'env-file' && { path: `${invocation.cwd}/.env` }),
  };
}
