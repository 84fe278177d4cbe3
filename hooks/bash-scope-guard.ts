// Keeps shell commands inside the project and the allowed prefixes.
import { ASK_FOR_THE_FOLDER, isInScope, leavesScope } from '../lib/allowed-prefixes.ts';
import type { Call } from '../lib/call.ts';
import { describePath } from '../lib/changes.ts';
import { type Gate, rule } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import type { Invocation } from '../lib/shell/invocation.ts';
import { isLiteral } from '../lib/shell/unknowns.ts';
import { startsAnother } from '../lib/verdict/read-only.ts';

const policy = { allowedPrefixes: ['~/code/lib'] };

const writeOutside = rule({
  id: 'scope/write-outside',
  on: ['write', 'delete', 'discard', 'install'],
  verdict: 'ask',
  why: 'Changes a file outside the project, where its git history is no help.',
  instead: ASK_FOR_THE_FOLDER,
  stops: ['echo a > /srv/site/index.html', 'cp README.md ../code/site/', 'cd ~/notes && sed -i s/a/b/ a.md'],
  passes: ['echo a > /tmp/out.txt', 'cat ~/code/site/index.html', 'cp ~/notes/a.md .', 'npm test 2>/dev/null'],
  matches: (effect, call) => !!effect.invocation && !call.policy.allowedPrefixes && leavesScope(effect, call),
});

const outsidePrefixes = rule({
  id: 'scope/outside-prefixes',
  on: ['read', 'write', 'delete', 'discard', 'install'],
  verdict: 'deny',
  why: 'Reaches outside the project and `allowedPrefixes`.',
  instead: ASK_FOR_THE_FOLDER,
  stops: ['cat ~/code/lib/../site/index.html', 'cd .. && ls Documents'].map((command) => ({ command, policy })),
  passes: ['echo a > ~/code/lib/a.js', "sed -n '/home/p' README.md", 'ls /usr/bin'].map((command) => ({
    command,
    policy,
  })),
  matches: (effect, call) => !!effect.invocation && !!call.policy.allowedPrefixes && leavesScope(effect, call),
});

// Their words are text, or their effects already say which words are files.
const TOUCHES_NO_OTHER_PATH = new Set(
  `cd pushd popd pwd echo printf true false : exit return test [ [[ export set unset local declare read sleep date which
  type basename dirname realpath readlink expr tr grep egrep fgrep rg sed awk jq cut sort uniq head tail wc cat ls find
  cp mv rm mkdir touch tee df`.split(/\s+/),
);
const LEAVES_FOLDER = /^(?:--?[\w-]+=)?(\/[^/].*|(?:.*\/)?\.\.(?:\/.*)?)$/;
const TAKES_TEXT = /^(?:-[a-z]*m|-[SGe]|--(?:message|grep|title|body|regexp))(?:=|$)/;

/** What an unfamiliar program does with a word is not known, so only one that names something on disk is a path. */
function pathsGivenTo({ path, args, cwd }: Invocation, { disk }: Call): string[] {
  const words = args.filter((word, index) => !TAKES_TEXT.test(word) && !TAKES_TEXT.test(args[index - 1] ?? ''));
  return [cwd, ...words, ...(path.includes('..') ? [path] : [])].filter(isLiteral).flatMap((word) => {
    const given = LEAVES_FOLDER.exec(word)?.[1];
    const real = given && disk.resolve(given[0] === '/' ? given : `${cwd}/${given}`);
    return real && disk.kindOf(real) ? [real] : [];
  });
}

const programOutside = rule({
  id: 'scope/program-outside-prefixes',
  on: 'call',
  verdict: 'deny',
  why: 'Starts a program in, or on a path in, a folder outside the project and `allowedPrefixes`.',
  instead: ASK_FOR_THE_FOLDER,
  stops: ['cd ~/notes && make', 'git -C ~/notes log', 'pandoc ../notes/a.md'].map((command) => ({
    command,
    policy,
  })),
  passes: ['git log main..topic', 'curl https://example.com/home/a', 'gh api /user/repos', 'echo ~/notes'].map(
    (command) => ({ command, policy }),
  ),
  matches(call) {
    if (!call.policy.allowedPrefixes) return false;
    const outside = call.invocations
      .filter(
        (each) =>
          each.program && !each.remote && !startsAnother(each, call) && !TOUCHES_NO_OTHER_PATH.has(each.program),
      )
      .flatMap((invocation) => pathsGivenTo(invocation, call))
      .find((path) => !isInScope(path, 'read', call));
    return (
      outside && `This works on ${describePath(outside, call)}, which is outside the project and \`allowedPrefixes\`.`
    );
  },
});

export const guard: Gate = {
  name: 'bash-scope-guard',
  summary: 'Keeps shell commands inside the project and the allowed prefixes.',
  posture: 'closed',
  rules: [writeOutside, outsidePrefixes, programOutside],
};

runAlone(guard, import.meta);
