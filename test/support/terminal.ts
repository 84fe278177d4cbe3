// Runs a command on a real pseudo-terminal, through script(1).
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { quoteAll } from '../../lib/shell/quote.ts';

const GIVE_UP_MS = 60_000;

/** Each step waits for some text on the screen and then types its keys. */
export async function onTerminal(words, { cwd, env, steps = [] }) {
  const args =
    process.platform === 'darwin' ? ['-q', '/dev/null', ...words] : ['-qefc', `exec ${quoteAll(words)}`, '/dev/null'];
  const child = spawn('script', args, { cwd, env: { ...env, SHELL: '/bin/sh' }, timeout: GIVE_UP_MS });
  const waiting = [...steps];
  let screen = '';
  let seen = 0;
  child.stdout.setEncoding('utf8').on('data', (text) => {
    screen += text;
    if (waiting.length === 0 || !screen.includes(waiting[0][0], seen)) return;
    seen = screen.length;
    child.stdin.write(waiting.shift()[1]);
  });
  const [code] = await once(child, 'close');
  return { code, screen: screen.replaceAll('\r\n', '\n'), unanswered: waiting.length };
}
