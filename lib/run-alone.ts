// Lets `npx tsx hooks/<guard-name>.ts < payload.json` run just that guard.
import { realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { statOf } from './files.ts';
import type { Guard } from './guard.ts';

export function runAlone(guard: Guard, { url }: { url: string }): void {
  const [, script = '', host = 'claude'] = process.argv;
  if (!url.endsWith('.ts') || !statOf(script) || realpathSync(script) !== fileURLToPath(url)) return;
  // The policy names the rules of every guard, so it is read against the whole list.
  const list = new URL('./index.ts', url).href;
  void Promise.all([import('./engine/one-shot.ts'), import(list)]).then(([{ answerOnce }, { GUARDS }]) =>
    answerOnce(host, GUARDS, [guard]),
  );
}
