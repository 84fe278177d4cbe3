// A version can be flagged long after it was installed, so each session hears the last rescan and starts the next.
import { alertOf } from '../lib/awaited.ts';
import { statOf } from '../lib/files.ts';
import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';

const notices = () => import('../lib/supply-chain/watch/notices.ts');

export const guard: Notice = {
  name: 'supply-chain-rescan',
  summary: 'Reports the last rescan of installed dependencies, and starts the next when it is due.',
  posture: 'safe',
  onStart: async (start) => (await notices()).reportAndRescan(start),
  // The worker finishes after the start notice has gone out, and malware should not wait for another session.
  afterTool: ({ places }) => (statOf(alertOf(places.state)) ? notices().then((all) => all.answerAlert(places)) : []),
};

runAlone(guard, import.meta);
