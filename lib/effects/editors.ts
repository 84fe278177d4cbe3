import type { Program } from './program.ts';

export const EDITORS: Program[] = [];
