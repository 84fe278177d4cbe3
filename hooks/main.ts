// The bundle's entry: the library, given the list of guards.
import { enter } from '../lib/engine/entry.ts';
import { GUARDS } from './index.ts';

export const main = (args: readonly string[]): Promise<void> => enter(args, GUARDS);
