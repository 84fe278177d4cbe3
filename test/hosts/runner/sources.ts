// Stands in for a git server and a package registry, from a folder that holds `git/` and `packages/`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

const PORT = 4200;
export const GIT_URL = `http://127.0.0.1:${PORT}/git`;
export const PACKAGES_URL = `http://127.0.0.1:${PORT}/packages`;

// Plain files would not do: hosts make shallow clones.
async function answerGit(folder: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { pathname, search } = new URL(request.url ?? '', GIT_URL);
  const backend = spawn('git', ['-c', 'safe.directory=*', 'http-backend'], {
    stdio: ['pipe', 'pipe', 'ignore'],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    },
  });
  request.pipe(backend.stdin).on('error', () => {});
  const output = await buffer(backend.stdout);
  const split = output.indexOf('\r\n\r\n');
  const headers = output.subarray(0, split).toString().split('\r\n');
  response.writeHead(200, Object.fromEntries(headers.map((header) => header.split(': '))));
  response.end(output.subarray(split + 4));
}

export async function serveSources(folder: string): Promise<void> {
  const server = createServer((request, response) => {
    if (request.url?.startsWith('/git/')) return answerGit(folder, request, response);
    const name = decodeURIComponent(request.url ?? '').replace('/packages/', '');
    readFile(`${folder}/packages/${encodeURIComponent(name)}`).then(
      (content) => response.writeHead(200, { 'content-type': 'application/json' }).end(content),
      () => response.writeHead(404).end('{}'),
    );
  });
  await once(server.listen(PORT, '127.0.0.1'), 'listening');
}
