import type { Invocation } from '../../shell/invocation.ts';
import type { Program } from '../program.ts';

export interface Install {
  kind: 'install';
  invocation: Invocation;
}

export const INSTALLERS: Program[] = [];
