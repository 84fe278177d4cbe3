// What the bundle does for each way that it is started.
import type { Guard } from '../guard.ts';
import { homeOf, stateOf } from '../places.ts';
import { startEngine } from './address.ts';
import { answerOnce } from './one-shot.ts';
import { compileTheUsualPath } from './warm-up.ts';

async function hook(host: string, launcher: string | undefined, guards: readonly Guard[]): Promise<void> {
  await answerOnce(host, guards);
  try {
    if (launcher) startEngine(stateOf(process.env), homeOf(process.env), launcher);
  } catch {
    // Without an engine, each call is judged like this one.
  }
}

export async function enter(args: readonly string[], guards: readonly Guard[]): Promise<void> {
  const [mode, host = '', launcher] = args;
  if (mode === 'hook') await hook(host, launcher, guards);
  else if (mode === 'rehearse') await compileTheUsualPath(guards, args[1] !== 'files');
  else if (mode === 'serve') (await import('./server.ts')).serve(stateOf(process.env), guards);
  else await (await import('../cli/main.ts')).runCommandLine(args, guards);
}
