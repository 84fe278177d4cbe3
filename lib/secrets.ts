// What a secret looks like, by its name or by its shape.

const SECRET_WORD =
  /(?:token|secrets?|passw(?:or)?d|apikey|sshpass)\d*(?:_|$)|(?:^|_)(?:pass|passphrase|pwd|key|credentials?|auth|pat|dsn|cookie)\d*(?:_|$)/;
const CONNECTION_STRING =
  /(?:database|db|postgres(?:ql)?|mysql|mongo(?:db)?|redis|amqp|webhook)_ur[il]$|connection_string|secret_id$/;
const ABOUT_A_SECRET = [
  /_(?:file|path|dir|sock|name|id|url|uri|type|count|limit|length|size|ttl|enabled|mode|user|username|prefix)$/,
  /_(?:provider|method|host|port|domain|endpoint|region|issuer|audience|header|arn|timeout|expiry|expires_\w+|stdin)$/,
  /^_?(?:has|is|use|no|skip|enable|disable|require|max|num)_|public|publishable|application_credentials/,
  /^_?(?:pwd|key)$|^pass$|(?:^|_)(?:cache|sort|primary|partition|foreign|issue|project|object|s3)_key$|^(?:tests?|all)_pass$/,
];
const MAX_NAME_LENGTH = 200;

/** Whether a variable, option or field of this name holds a secret. */
export function isSecretName(name: string): boolean {
  if (name.length > MAX_NAME_LENGTH) return false;
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[-.]/g, '_')
    .toLowerCase();
  if (CONNECTION_STRING.test(words)) return true;
  return SECRET_WORD.test(words) && !ABOUT_A_SECRET.some((pattern) => pattern.test(words));
}

const MASK = '***';
const VALUE = String.raw`(?:\\?"[^"\n]{1,2000}"|'[^'\n]{1,2000}'|[^\s"'&;|,}]+)`;
const WHOLE_SECRETS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|$)/g,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?!config|package)|pypi-|hf_|sk-|[sr]k_(?:live|test)_|xox[a-z]-|xai-|AIza|ya29\.|SG\.|dop_v1_|sbp_|whsec_)[\w.-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /\beyJ[\w-]{8,}(?:\.[\w-]+){0,2}/g,
];
// Each keeps its first group and masks the rest.
const SECRETS_AFTER_A_LEAD = [
  /(:\/\/[^\s/:@]{0,200}:)[^\s/]{1,500}(?=@)/g,
  /(:\/\/)[\w-]{20,500}(?=@)/g,
  /(hooks\.slack\.com\/services\/|discord\.com\/api\/webhooks\/)[\w/-]+/g,
  /\b((?:authorization|cookie)\\?["']?: *\\?["']?)[^"'\n]+/gi,
  /\b(bearer +)[\w.~+/=-]{8,}/gi,
  /(\s(?:-u|--user|--proxy-user)[ =]?["']?(?!\d+:\d+\s|\$)[^\s:"']{0,200}:)[^\s"']+/g,
  new RegExp(String.raw`\b((?:mysql\w*|mariadb\S{0,9})\s[^\n|;&]{0,300}?(?<=\s)-p)${VALUE}`, 'g'),
  new RegExp(String.raw`\b((?:sshpass|login|mongo\w*)\s[^\n|;&]{0,300}?(?<=\s)-p ?)${VALUE}`, 'g'),
  new RegExp(String.raw`\b(redis-cli\s[^\n|;&]{0,300}?(?<=\s)-a +)${VALUE}`, 'g'),
  /\b((?:password|identified by) +)'[^'\n]*'/gi,
  /([?&](?:key|sig|signature|x-amz-signature)=)[^\s"'&$]+/gi,
  /\b(login \S{1,200}\s+password +)\S+/g,
  new RegExp(String.raw`\b(secret set\s[^\n|;&]{0,300}?(?<=\s)(?:-b|--body)[ =])${VALUE}`, 'g'),
  /\b(echo (?:-n )?["']?)[^\s"'$|]{1,500}(?=["']? ?\|[^\n|;&]{0,200}(?:--password-stdin|--with-token|sudo -S))/g,
];
// The value is not consumed with its name, so a harmless name cannot hide a secret one inside its value.
const NAME = /(?<![\w.$-])([\w.-]{3,80})(\\?["']?(?: ?[=:] ?| ))/g;
const VALUE_HERE = new RegExp(VALUE, 'y');

function maskNamedValues(text: string): string {
  let masked = '';
  let copied = 0;
  for (const { 0: lead, 1: name = '', 2: joint, index } of text.matchAll(NAME)) {
    const start = index + lead.length;
    // With only a blank between them, the name must look like an option or a setting, not like a word in a sentence.
    const isProse = joint === ' ' && (!/^--|_/.test(name) || text[start] === '-');
    const isReference = /^"?\$[{(A-Z]/.test(text.slice(start, start + 3));
    if (index < copied || isProse || isReference || !isSecretName(name.replace(/^-+/, '_'))) continue;
    VALUE_HERE.lastIndex = start;
    if (!VALUE_HERE.test(text)) continue;
    masked += text.slice(copied, start) + MASK;
    copied = VALUE_HERE.lastIndex;
  }
  return masked + text.slice(copied);
}

export function maskSecrets(text: string): string {
  const shapesMasked = WHOLE_SECRETS.reduce((rest, shape) => rest.replace(shape, MASK), text);
  return maskNamedValues(SECRETS_AFTER_A_LEAD.reduce((rest, lead) => rest.replace(lead, `$1${MASK}`), shapesMasked));
}

/** Holds a key or token that can be told by its shape alone. */
export const holdsToken = (text: string): boolean => WHOLE_SECRETS.some((shape) => text.search(shape) >= 0);
