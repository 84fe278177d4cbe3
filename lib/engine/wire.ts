// What a launcher sends: its host, its environment and the payload, each ended by a null.
import type { Environment } from '../event.ts';
import { decodeEscapes } from '../shell/escapes.ts';
import type { Request } from '../verdict/respond.ts';

export type Fields = [host: string, environment: string, payload: Buffer];

/** The way back to one caller. */
export type Send = (text: string) => void;
export type Attend = (request: Request, send: Send) => void;

/** An empty reply: the engine is still at work. */
export const STILL_HERE = '\0';
/** Exit 0, with no output. */
export const PASSED = '0\0';
/** Neither an answer nor a deny, so the launcher has the call judged in a one-shot process. */
export const NOT_HERE = '1\0';

const DECLARATION = /^declare -\w+ (\w+)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"|\$'([^'\\]*(?:\\.[^'\\]*)*)')$/gms;

/** A host starts all its hooks with much the same environment. */
function keepingLatest(parse: (listing: string) => Environment): (listing: string) => Environment {
  let latest: { listing: string; env: Environment } | undefined;
  return (listing) => {
    if (latest?.listing !== listing) latest = { listing, env: parse(listing) };
    return latest.env;
  };
}

/** As bash's `export -p` lists it. */
export const exportedIn = keepingLatest((listing) => {
  const env: Record<string, string> = {};
  for (const [, name = '', quoted, escaped = ''] of listing.matchAll(DECLARATION)) {
    env[name] = Buffer.from(quoted?.replace(/\\(["$`\\])/g, '$1') ?? decodeEscapes(escaped), 'latin1').toString();
  }
  return env;
});

/** As Linux lists it in /proc. */
export const environIn = keepingLatest((listing) =>
  Object.fromEntries([...listing.matchAll(/([^\0=]*)=?([^\0]*)\0/g)].map(([, name, value]) => [name, value])),
);

export class Messages {
  /** Of the message under way. */
  size = 0;
  private chunks: Buffer[] = [];
  private nulls = 0;

  /** The message, once this chunk completes it. */
  add(chunk: Buffer): Fields | undefined {
    this.chunks.push(chunk);
    this.size += chunk.length;
    for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) this.nulls++;
    if (this.nulls < 3) return undefined;
    const bytes = this.chunks.length > 1 ? Buffer.concat(this.chunks) : chunk;
    this.chunks = [];
    this.size = this.nulls = 0;
    const first = bytes.indexOf(0);
    const second = bytes.indexOf(0, first + 1);
    return [
      bytes.toString('utf8', 0, first),
      bytes.toString('latin1', first + 1, second),
      bytes.subarray(second + 1, -1),
    ];
  }
}
