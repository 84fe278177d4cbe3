import type { Invocation } from '../shell/invocation.ts';
import type { Program } from './program.ts';

export interface Send {
  kind: 'send';
  invocation: Invocation;
}

export const SENDERS: Program[] = [];
