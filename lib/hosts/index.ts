import type { Environment } from '../event.ts';
import { shown } from '../text.ts';
import type { Adapter, Payload } from './adapter.ts';
import { claude } from './claude.ts';
import { HOST_NAMES } from './files.ts';

export function adapterFor(hostName: string, _payload: Payload, _env: Environment): Adapter {
  if (hostName === 'claude') return claude;
  throw new Error(`"${shown(hostName)}" is not a host. The hosts are ${HOST_NAMES.join(', ')}.`);
}
