// What a launcher sends once both sides have proved themselves: host, `export -p` and payload, each ended by a null.
import type { Environment } from '../event.ts';
import { decodeEscapes } from '../shell/escapes.ts';
import type { Request } from '../verdict/respond.ts';

const DECLARATION = /^(?:declare -\w+|export) (\w+)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"|\$'([^'\\]*(?:\\.[^'\\]*)*)')$/gms;
let latest: { listing: Buffer; env: Environment } | undefined;

function environmentIn(listing: Buffer): Environment {
  if (latest?.listing.equals(listing)) return latest.env;
  const env: Record<string, string> = {};
  for (const [, name = '', quoted, escaped = ''] of listing.toString('latin1').matchAll(DECLARATION)) {
    env[name] = Buffer.from(quoted?.replace(/\\(["$`\\])/g, '$1') ?? decodeEscapes(escaped), 'latin1').toString();
  }
  latest = { listing: Buffer.from(listing), env };
  return env;
}

export class Message {
  size = 0;
  private readonly chunks: Buffer[] = [];
  private nulls = 0;

  /** The request, once this chunk completes it. */
  add(chunk: Buffer): Request | undefined {
    this.chunks.push(chunk);
    this.size += chunk.length;
    for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) this.nulls++;
    if (this.nulls < 3) return undefined;
    const bytes = Buffer.concat(this.chunks.splice(0));
    const first = bytes.indexOf(0);
    const second = bytes.indexOf(0, first + 1);
    return {
      host: bytes.toString('utf8', 0, first),
      env: environmentIn(bytes.subarray(first + 1, second)),
      payload: bytes.subarray(second + 1, -1),
    };
  }
}
