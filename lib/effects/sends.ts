// Programs that talk to other machines.
import type { Invocation } from '../shell/invocation.ts';
import type { Target } from './effect.ts';
import type { Program } from './program.ts';
import { COPIERS } from './sends/copies.ts';
import { REQUESTERS } from './sends/requests.ts';
import { SOCKET_TOOLS } from './sends/sockets.ts';
import { UPLOADERS } from './sends/uploads.ts';

export { recordSocketRedirections } from './sends/sockets.ts';

/** Any text here may hold unknowns. */
export interface Send {
  kind: 'send';
  invocation: Invocation;
  /**
   * `request`: HTTP and its kin. `socket`: a raw connection. `copy`: files go to another machine, as with scp.
   * `upload`: files go to a storage or paste service.
   */
  channel: 'request' | 'socket' | 'copy' | 'upload';
  /** As written: a URL, `host:path`, a bucket. */
  destination: string;
  /** In lower case, without user or port. Empty for a listener. */
  host: string;
  /** The host is this machine. */
  loopback: boolean;
  /** For a request, in capitals. */
  method?: string | undefined;
  /** The text that is sent, besides the destination: bodies, fields, other headers and standard input. */
  body: string;
  /** Logins and authorization headers, where a token is expected. */
  login?: string | undefined;
  /** The files that are sent. Each is also a `read` effect. */
  files: readonly Target[];
  /** The other end is wired to this command: `nc -e`. */
  runs?: string | undefined;
}

export const SENDERS: Program[] = [...REQUESTERS, ...SOCKET_TOOLS, ...COPIERS, ...UPLOADERS];
