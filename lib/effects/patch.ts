import type { Program, Recorder } from './program.ts';

export function recordPatch(_text: string, _record: Pick<Recorder, 'write' | 'delete' | 'disk' | 'target'>): void {}

export const PATCHERS: Program[] = [];
