// A guard that no longer fires looks exactly like one that has nothing to say.

import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { aFewOf, counted } from '../lib/text.ts';
import { minuteOf } from '../lib/times.ts';
import { auditFreshness, type Quiet, registryOf } from '../lib/watching/freshness.ts';

const NAMED_AT_MOST = 5;

/** Guards that fell silent together share a sentence. */
function sentencesFor(quiet: Quiet[]): string[] {
  const silenceOf = ({ quietDays, lastFired }: Quiet): string =>
    `${counted(quietDays, 'day')} of use (${lastFired ? `last at ${minuteOf(lastFired)}` : 'never seen'})`;
  return [...new Set(quiet.map(silenceOf))].map((silence) => {
    const names = quiet.filter((hook) => silenceOf(hook) === silence).map(({ name }) => name);
    return `${aFewOf(names, NAMED_AT_MOST)} ${names.length === 1 ? 'has' : 'have'} not fired in ${silence}.`;
  });
}

export const guard: Notice = {
  name: 'hook-freshness-audit',
  summary: 'Names guards, and your other hooks, that have gone quiet.',
  posture: 'safe',
  onStart(start) {
    const registry = registryOf(start);
    const quiet = auditFreshness(start, registry);
    if (quiet.length === 0) return [`${guard.name}: none of ${counted(registry.length, 'hook')} has gone quiet.`];
    return [`${guard.name}: ${sentencesFor(quiet).join(' ')} See \`parapet doctor\`.`];
  },
};

runAlone(guard, import.meta);
