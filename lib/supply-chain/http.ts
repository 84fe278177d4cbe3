// Requests on the caller's behalf. Whatever goes wrong is a `NotScanned` that names the host and the cause.
import type { Dispatcher } from 'undici';
import type { Environment } from '../event.ts';
import { readText } from '../files.ts';
import { messageOf, shown } from '../text.ts';
import { NotScanned } from './not-scanned.ts';

const MAX_BYTES = 128 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const CONNECTIONS = 16;
const MAX_DISPATCHERS = 16;
const REFUSALS: Record<number, string> = {
  401: 'wants a valid token',
  403: 'refused the request',
  407: 'is behind a proxy that wants a login',
  429: 'is over its quota or rate limit',
};

export interface Network {
  httpProxy?: string | undefined;
  httpsProxy?: string | undefined;
  noProxy?: string | undefined;
  /** PEM certificates to trust besides Node's own. */
  ca?: string | undefined;
  /** The user's npm configuration has `strict-ssl=false`. */
  lax?: boolean | undefined;
}

export interface Connection {
  network: Network;
  /** When to give up, as `Date.now()` counts. */
  deadline: number;
}

export interface Request extends Connection {
  headers?: Record<string, string>;
  /** Sent to the origin of the first URL only. */
  authorization?: string | undefined;
  /** Makes it a POST. */
  json?: unknown;
  maxBytes?: number;
  /** Statuses to return rather than fail on, besides 200. */
  accept?: readonly number[];
}

export interface Answer {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  bytes: Buffer;
  readonly text: string;
  /** Where the answer came from, after redirects. */
  url: string;
}

export function networkOf(env: Environment): Network {
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()] || undefined;
  const files = [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE];
  return {
    httpProxy: variable('http_proxy'),
    httpsProxy: variable('https_proxy') ?? variable('http_proxy'),
    noProxy: variable('no_proxy'),
    ca: files.flatMap((file) => (file && readText(file)) || []).join('\n') || undefined,
  };
}

function proxyFor({ protocol, hostname, port }: URL, network: Network): string | undefined {
  const secure = protocol === 'https:';
  const names = [`.${hostname}`, `.${hostname}:${port || (secure ? 443 : 80)}`];
  const exempts = (entry: string): boolean =>
    entry === '*' || (entry !== '' && names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, '')}`)));
  if (network.noProxy?.toLowerCase().split(/[\s,]/).some(exempts)) return undefined;
  const proxy = secure ? network.httpsProxy : network.httpProxy;
  return proxy && !proxy.includes('://') ? `http://${proxy}` : proxy;
}

const dispatchers = new Map<string, Dispatcher>();

async function dispatcherFor(url: URL, network: Network): Promise<Dispatcher> {
  const [{ Agent, ProxyAgent }, { createSecureContext, rootCertificates }] = await Promise.all([
    import('undici'),
    import('node:tls'),
  ]);
  const uri = proxyFor(url, network);
  const key = `${uri} ${network.lax} ${network.ca}`;
  const known = dispatchers.get(key);
  if (known) return known;
  // Given as `ca`, the certificates would be parsed again for each connection, which blocks the engine.
  const trusted = network.ca && { secureContext: createSecureContext({ ca: [...rootCertificates, network.ca] }) };
  const tls = { rejectUnauthorized: !network.lax, ...trusted };
  const dispatcher = uri
    ? new ProxyAgent({ uri, proxyTunnel: false, requestTls: tls, proxyTls: tls, connections: CONNECTIONS })
    : new Agent({ connect: tls, connections: CONNECTIONS });
  // A forgotten dispatcher closes its sockets as they fall idle.
  if (dispatchers.size >= MAX_DISPATCHERS) dispatchers.clear();
  dispatchers.set(key, dispatcher);
  return dispatcher;
}

async function bytesOf({ body, headers }: Dispatcher.ResponseData, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`its answer is larger than ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  const bytes = Buffer.concat(chunks);
  if (headers['content-encoding'] !== 'gzip' || size === 0) return bytes;
  const [{ gunzip }, { promisify }] = await Promise.all([import('node:zlib'), import('node:util')]);
  return promisify(gunzip)(bytes, { maxOutputLength: maxBytes });
}

function basicLogin({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
}

async function follow(first: URL, options: Request, signal: AbortSignal): Promise<Answer> {
  const authorization = options.authorization ?? basicLogin(first);
  const body = options.json === undefined ? undefined : JSON.stringify(options.json);
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await (await dispatcherFor(url, options.network)).request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        'user-agent': 'parapet',
        'accept-encoding': 'gzip',
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...options.headers,
        ...(authorization && url.origin === first.origin && { authorization }),
      },
      body,
      signal,
    });
    const { statusCode: status, headers } = response;
    const bytes = await bytesOf(response, options.maxBytes ?? MAX_BYTES);
    if (!REDIRECTS.includes(status) || !headers.location) {
      return {
        status,
        headers,
        bytes,
        url: url.origin + url.pathname + url.search,
        get text() {
          return new TextDecoder().decode(bytes);
        },
      };
    }
    const next = new URL(String(headers.location), url);
    if (url.protocol === 'https:' && next.protocol !== 'https:') throw new Error('it redirects away from https');
    url = next;
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

export async function request(address: string, options: Request): Promise<Answer> {
  if (!URL.canParse(address)) throw new NotScanned(`${shown(address)} is not a URL`);
  const url = new URL(address);
  const host = shown(url.host);
  const late = new NotScanned(`${host} did not answer in time`);
  const left = Math.ceil(options.deadline - Date.now());
  if (left <= 0) throw late;
  const abort = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  // The signal alone would not end a request that is still waiting for its connection.
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(late), left);
  });
  try {
    const answer = await Promise.race([follow(url, options, abort.signal), deadline]);
    if (answer.status === 200 || options.accept?.includes(answer.status)) return answer;
    throw new NotScanned(`${host} ${REFUSALS[answer.status] ?? 'failed'} (HTTP ${answer.status})`);
  } catch (error) {
    abort.abort();
    if (error instanceof NotScanned) throw error;
    const cause = messageOf(error) || String((error as NodeJS.ErrnoException).code);
    throw new NotScanned(`the request to ${host} failed: ${shown(cause)}`);
  } finally {
    clearTimeout(timer);
  }
}

/** The answer as `read` makes it out; `read` throws on a shape that it does not know. */
export function jsonOf<Value>({ text, url }: Answer, read: (json: unknown) => Value): Value {
  try {
    return read(JSON.parse(text));
  } catch {
    throw new NotScanned(`${shown(new URL(url).host)} gave an answer that cannot be understood`);
  }
}
