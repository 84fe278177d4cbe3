// `parapet pre-push`: what the git hook runs.
import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { recordDecision } from '../audit-log.ts';
import type { Context } from '../call.ts';
import { digest } from '../digest.ts';
import { describeForeign, foreignCommits } from '../pre-push/check.ts';
import { messageOf, shown } from '../text.ts';
import { offState } from '../verdict/overrides.ts';
import { contextHere } from './context.ts';
import { CommandError, EXIT, examples } from './output.ts';

const GUARD = 'pre-push';
const RULE = 'push/foreign-author';

function log({ places }: Context, entry: { id: string; call: string; reason: string }, observed: boolean): void {
  try {
    recordDecision(places.state, {
      ...entry,
      verdict: observed ? 'pass' : 'deny',
      guard: GUARD,
      rule: RULE,
      override: observed ? 'observe' : '',
      project: places.project,
      host: 'git',
      sessionId: 'git',
      cwd: places.cwd,
      repo: places.repository?.root,
      tool: 'git push',
      // `parapet allow` lifts only a tool call.
      hard: true,
      fingerprint: '',
    });
  } catch (error) {
    process.stderr.write(`${GUARD}: the decision was not logged: ${messageOf(error)}\n`);
  }
}

async function check(remote: string, url: string = remote): Promise<void> {
  if (process.stdin.isTTY) throw new CommandError('git runs this command; `parapet init` sets that up.', EXIT.usage);
  const updates = await text(process.stdin);
  const context = contextHere();
  const { authors, guards } = context.policy;
  if (guards[GUARD] === 'off' || offState(context.places.state)) return;
  const commits = await foreignCommits({ cwd: process.cwd(), env: process.env, url, updates }, authors);
  if (commits.length === 0) return;
  const id = digest(`${Date.now()} ${updates}`).slice(0, 8);
  const reason = `${GUARD}: ${describeForeign(commits, authors)} [${RULE}, decision ${id}]`;
  log(context, { id, call: `git push ${shown(remote)}`, reason }, guards[GUARD] === 'observe');
  if (guards[GUARD] === 'observe') return;
  process.stderr.write(`${reason}\n`);
  process.exitCode = EXIT.problem;
}

export function register(program: Command): void {
  program
    .command('pre-push')
    .description("git's pre-push hook: reject commits by unknown authors")
    .argument('<remote>', "the remote's name")
    .argument('[url]', 'its address')
    .addHelpText(
      'after',
      examples('parapet init            # installs the hook', 'parapet pre-push "$@"   # in a hook of your own'),
    )
    .action((remote: string, url?: string) => check(remote, url));
}
