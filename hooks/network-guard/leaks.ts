// Secrets on their way to another machine. A token may go where tokens go: to log in, and to its own service.
import type { Call } from '../../lib/call.ts';
import type { Send } from '../../lib/effects/sends.ts';
import { type Match, perCall } from '../../lib/guard.ts';
import { secretReads, secretsIn } from '../../lib/secret-flow/index.ts';
import type { Secret } from '../../lib/secret-flow/secret.ts';
import { isSecretName } from '../../lib/secrets.ts';
import { EVERY_UNKNOWN, isLiteral } from '../../lib/shell/unknowns.ts';
import { destinationOf } from './shells.ts';

/** Tokens that are good for one service only, and how its hosts are known. */
const SERVICES: [variable: RegExp, host: RegExp][] = [
  [/^AWS_/, /(?:^|\.)amazonaws\.com$/],
  [/^(?:GH|GITHUB)_(?:TOKEN|PAT)$/, /github|^ghcr\.io$/],
  [/^(?:NPM|NODE_AUTH)_TOKEN$/, /npm/],
  [/^(?:ANTHROPIC|CLAUDE)_/, /(?:^|\.)(?:anthropic|claude)\.(?:com|ai)$/],
  [/^OPENAI_/, /openai/],
  [/^STRIPE_/, /(?:^|\.)stripe\.com$/],
  [/^(?:DATABASE|POSTGRES|MYSQL|MONGO(?:DB)?|REDIS)_UR[IL]$/, /^$/],
];

const FIELD_BEFORE = /([\w.-]{1,60})\\?["']?\s?[=:]\s?\\?["']?$/;
const NAME_LOOKBACK = 80;

/** The text without the values that fill a login field, as in `client_secret=…` or `?key=…`. */
function withoutLoginFields(text: string, onField: (value: string) => void): string {
  return text.replace(EVERY_UNKNOWN, (value, at: number) => {
    const field = FIELD_BEFORE.exec(text.slice(Math.max(0, at - NAME_LOOKBACK), at))?.[1] ?? '';
    if (!isSecretName(field) && !/^(?:key|appid|pass|code|jwt|assertion)$/i.test(field)) return value;
    onField(value);
    return '';
  });
}

const serviceOf = ({ name = '' }: Secret): RegExp | undefined =>
  SERVICES.find(([variable]) => variable.test(name))?.[1];

/** `TELEGRAM_BOT_TOKEN` belongs with api.telegram.org. */
function belongsWith(secret: Secret, host: string): boolean {
  const owner = secret.name?.toLowerCase().split('_', 1)[0] ?? '';
  const domain = host.split('.').slice(-3).join('.');
  return (
    serviceOf(secret)?.test(host) ??
    (owner.length > 2 && !/^(?:api|app|secret|token|auth)$/.test(owner) && domain.includes(owner))
  );
}

/** More than one token: a whole file of them, or the whole environment. */
const isBulk = ({ kind, sealed }: Secret): boolean => sealed || kind === 'environment';

const secretsReadBy = perCall((call) => Map.groupBy(secretReads(call), ([read]) => read.invocation));

function leakedBy(send: Send, call: Call): Secret | undefined {
  const { invocation, destination, host, body, login = '', channel } = send;
  // A copy of a whole folder to another machine is asked about instead.
  const file = secretsReadBy(call)
    .get(invocation)
    ?.find(([{ use }, { sealed, incidental }]) => use === 'copy' && (sealed || !incidental || channel !== 'copy'));
  if (file) return file[1];
  const [, address = ''] = /^(?:\w+:\/\/)?(?:[^/@]*@)?(.*)/s.exec(destination) ?? [];
  const isAddress = (secret: Secret): boolean => /_ur[il]$|webhook/i.test(secret.name ?? '') && !serviceOf(secret);
  let fields = '';
  const rest = withoutLoginFields(`${address}\n${body}`, (value) => {
    fields += value;
  });
  // A host that is a variable cannot be judged, unless the secret itself is part of its name.
  const isKnownHost = isLiteral(host) || secretsIn(host, call).length > 0;
  const isStray = (secret: Secret): boolean =>
    secret.name === undefined ||
    (channel !== 'copy' && isKnownHost && !belongsWith(secret, host) && !isAddress(secret));
  return (
    secretsIn(rest, call).find((secret) => isStray(secret) && !(secret.packed && channel === 'copy')) ??
    secretsIn(fields, call).find((secret) => isBulk(secret) || (serviceOf(secret) && isStray(secret))) ??
    secretsIn(login, call).find(isBulk)
  );
}

export function sendsSecret(send: Send, call: Call): Match {
  const secret = send.loopback ? undefined : leakedBy(send, call);
  return secret && `This sends ${secret.label} to ${destinationOf(send, call)}.`;
}
