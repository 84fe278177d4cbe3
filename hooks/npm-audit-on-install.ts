// A full audit after every install is noise that nobody reads. This one tells only what the install changed.
import type { Call } from '../lib/call.ts';
import type { Effect } from '../lib/effects/effect.ts';
import type { Install } from '../lib/effects/installs/index.ts';
import type { Notice } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { isKnown } from '../lib/shell/unknowns.ts';

const changesATree = (effect: Effect): effect is Install =>
  effect.kind === 'install' &&
  effect.into === 'project' &&
  effect.action !== 'scripts' &&
  !effect.invocation.remote &&
  isKnown(effect.folder);

async function audit(installs: Install[], call: Call): Promise<string[]> {
  const { auditAfter } = await import('../lib/supply-chain/watch/audit.ts');
  return (await auditAfter(installs, call)).map((line) => `${guard.name}: ${line}`);
}

export const guard: Notice = {
  name: 'npm-audit-on-install',
  summary: 'After an install, reports what is newly vulnerable and whose install scripts were skipped.',
  posture: 'safe',
  // By the time that a script runs, it may hold an install that it lacks now, as after a clone or a pull.
  awaits: ({ effects, disk }) => disk.after.hasReadText || effects.some(({ kind }) => kind === 'install'),
  afterTool(call) {
    const installs = call.effects.filter(changesATree);
    return installs.length > 0 && !call.rehearsal ? audit(installs, call) : [];
  },
};

runAlone(guard, import.meta);
