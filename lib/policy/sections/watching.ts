import * as v from 'valibot';
import { exemptions, nonEmptyText, protections, Setting } from '../setting.ts';

const days = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(365));

export const watching = {
  integrity: {
    watch: protections('More files or folders to fingerprint: absolute, under `~/`, or in the project.', nonEmptyText),
    ignore: exemptions('Path patterns that integrity-check leaves out.'),
  },
  freshness: {
    quietDays: new Setting<number>('Days of use after which a guard that has not fired is named.', days, 3, Math.min),
    hooks: new Setting<Record<string, number>>(
      'Your other hooks: the name that each gives to `parapet fired`, then the days of use that it may stay quiet.',
      v.record(v.string(), days),
      {},
    ),
  },
};
