import * as v from 'valibot';
import { Setting } from '../setting.ts';

export const foreground = {
  slow: new Setting<Record<string, Record<string, number>>>(
    'Slow commands: the program, then a glob on a whole argument, then the milliseconds that it needs.',
    v.record(v.string(), v.record(v.string(), v.number())),
    {},
  ),
};
