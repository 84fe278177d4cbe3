// Commands that run until someone stops them, and how to take one look instead.
import { CommandTable } from '../../lib/shell/command-table.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { quoteAll } from '../../lib/shell/quote.ts';

const WATCHERS = new CommandTable({
  gh: ['run watch', 'pr checks --watch', 'codespace|cs logs -f|--follow'],
  glab: ['ci status --live|--wait', 'ci trace'],
  'kubectl oc': [
    'logs -f|--follow',
    'get|events -w|--watch|--watch-only',
    'rollout status -w|--watch',
    'start-build -F|--follow',
  ],
  'docker podman nerdctl': [
    'container|compose|service|pod? logs -f|--follow',
    'system|compose? events !--until|--stream',
    'container|compose? stats !--no-stream',
    'compose watch',
  ],
  'docker-compose podman-compose': ['logs -f|--follow'],
  journalctl: ['-f|--follow'],
  dmesg: ['-w|-W|--follow|--follow-new'],
  tail: ['-f|-F|--follow'],
  'watch tailf multitail watchexec nodemon entr': ['!--version|-v'],
  'stern kubetail': ['* !--no-follow'],
  inotifywait: ['-m|--monitor !-t|--timeout|-d'],
  aws: ['logs tail --follow', 'logs start-live-tail'],
  gcloud: ['... tail'],
  az: ['... log tail', '... logs --follow'],
  'heroku vercel': ['logs -t|--tail|-f|--follow'],
  'fly flyctl': ['logs !-n|--no-tail'],
  wrangler: ['tail'],
  pm2: ['logs|log !--nostream'],
  'argocd argo flux nomad': ['app|alloc? logs -f|--follow'],
  'npm pnpm yarn bun': ['run? watch|*:watch|watch:*', 'test|t|run --watch|--watchAll'],
  node: ['--watch --test'],
  cargo: ['watch'],
  dotnet: ['watch'],
  vitest: ['watch', '--watch|-w !--run'],
  'tsc webpack rollup sass mocha': ['--watch|-w'],
  'jest vite esbuild tailwindcss': ['--watch|--watchAll'],
});

/** npm hands what follows `--` to the script, so its options count too. */
export const watching = ({ program, args }: Pick<Invocation, 'program' | 'args'>): number | undefined =>
  WATCHERS.match({ program, args: /^p?npm$/.test(program) ? args.filter((arg) => arg !== '--') : args });

const LONG_FOLLOW = /^--(?:follow|watch(?:All)?|live)\b(?!-new)/;

/** The same command without its follow mode, if there is such a form. `from` is where its own options begin. */
export function oneLook({ program, args }: Invocation, from: number): string | undefined {
  if (program === 'gh' && args[from - 1] === 'watch') {
    const id = args.slice(from).find((arg) => /^\d{3,}$/.test(arg));
    const repo = args.findIndex((arg) => arg === '-R' || arg === '--repo');
    return id && quoteAll(['gh', 'run', 'view', id, ...(repo < 0 ? [] : args.slice(repo, repo + 2))]);
  }
  if (args[from - 1] === 'stats') return quoteAll([program, ...args, '--no-stream']);
  const letter =
    /^(?:get|events|status)$/.test(args[from - 1] ?? '') || (from === 0 && !/tail|journalctl/.test(program))
      ? 'wW'
      : 'fF';
  const flag = new RegExp(`^(-[^-ncoul]*?)[${letter}]`);
  const own = args
    .slice(from)
    .filter((arg) => !LONG_FOLLOW.test(arg) && !/^--(?:fail-fast|retry|pid=)/.test(arg))
    .map((arg) => arg.replace(flag, '$1'))
    .filter((arg) => arg !== '-');
  const once = { program, args: [...args.slice(0, from), ...own] };
  const needsFollowing = program === 'gh' && own.some((arg) => /^(?:-i|--interval)/.test(arg));
  return watching(once) === undefined && !needsFollowing ? quoteAll([program, ...once.args]) : undefined;
}
