// A loopback HTTP server with a request log and faults on demand.
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';

export interface Logged {
  method: string;
  /** Decoded, without the query. */
  path: string;
  headers: Record<string, string | string[] | undefined>;
  // biome-ignore lint/suspicious/noExplicitAny: whatever JSON the client sent
  body: any;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A string or a buffer is sent as it is, anything else as JSON. */
  body?: unknown;
}

/** A status to answer with; `timeout` never answers; `garbage` is a 200 that is not JSON; `reset` drops the socket. */
export type Fault = number | 'timeout' | 'garbage' | 'reset' | undefined;

export interface Loopback {
  /** With no slash at the end. */
  url: string;
  requests: Logged[];
  /** For every request, or chosen for each. */
  fault: Fault | ((request: Logged) => Fault);
  close(): Promise<void>;
}

const usedPorts = new Set<number>();

/** Never the same port twice in a process, whose clients may remember a connection or an answer by its address. */
async function listenAnew(server: Server): Promise<number> {
  for (;;) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address() as AddressInfo;
    if (!usedPorts.has(port)) {
      usedPorts.add(port);
      return port;
    }
    await once(server.close(), 'close');
  }
}

export async function startLoopback(answer: (request: Logged) => Reply): Promise<Loopback> {
  const server = createServer(async (incoming, response) => {
    const raw = await buffer(incoming).catch(() => Buffer.alloc(0));
    const text = String(incoming.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw);
    const path = decodeURIComponent(new URL(incoming.url ?? '', loopback.url).pathname);
    const request = { method: incoming.method ?? '', path, headers: incoming.headers, body: text && JSON.parse(text) };
    loopback.requests.push(request);
    const fault = typeof loopback.fault === 'function' ? loopback.fault(request) : loopback.fault;
    if (fault === 'timeout') return;
    if (fault === 'reset') return void incoming.socket.destroy();
    const faulty = fault === 'garbage' ? { body: '<html>Sign in</html>' } : { status: fault, body: { error: 'fault' } };
    const { status = 200, headers, body = '' }: Reply = fault ? faulty : answer(request);
    response.writeHead(status, { 'content-type': 'application/json', ...headers });
    response.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  });
  // Closing an idle connection could cross with the client's next request on it.
  server.keepAliveTimeout = 0;
  const port = await listenAnew(server);
  server.unref();
  const loopback: Loopback = {
    url: `http://127.0.0.1:${port}`,
    requests: [],
    fault: undefined,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
  return loopback;
}
