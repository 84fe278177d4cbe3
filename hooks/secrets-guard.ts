// Keeps secrets out of the transcript and out of files that nothing guards. Programs may still use them.
import type { Call } from '../lib/call.ts';
import { type Example, type Gate, type Match, type Rule, rule } from '../lib/guard.ts';
import { displayPath } from '../lib/paths.ts';
import { runAlone } from '../lib/run-alone.ts';
import type { Secret } from '../lib/secret-flow/secret.ts';
import { quote } from '../lib/shell/quote.ts';
import { shown } from '../lib/text.ts';
import { browserHijacking } from './secrets-guard/browser.ts';
import { exposures } from './secrets-guard/exposure.ts';

interface Facts {
  why: string;
  instead: string;
  stops: Example[];
  passes: Example[];
}

const ASK_THE_USER = 'Ask the user for the one piece that you need.';

const KINDS: Record<Exclude<Secret['kind'], 'browser-hijacking'>, Facts> = {
  credentials: {
    why: 'A key or token that reaches the transcript or a stray file has to be replaced.',
    instead:
      'Let the program read it (`ssh -i FILE`, `TOKEN=$(gh auth token) program`), or check the login with a command such as `gh auth status` or `aws sts get-caller-identity`.',
    stops: ['cat ~/.ssh/id_rsa', 'tar czf /tmp/keys.tgz ~/.aws', 'gh auth token'],
    passes: ['cat ~/.ssh/id_ed25519.pub', 'ssh -i ~/.ssh/id_ed25519 git@example.com', 'GH_TOKEN=$(gh auth token) make'],
  },
  'env-file': {
    why: 'An environment file holds live keys and passwords.',
    instead:
      'List its names with `cut -d= -f1 .env`, test one with `grep -c ^NAME= .env`, load it with `source .env`, or read its template.',
    stops: ['cat .env', 'cp .env.local notes.txt', { tool: 'Read', input: { file_path: '.env' } }],
    passes: ['cat .env.example', 'source .env && npm test', 'cut -d= -f1 .env', 'cp .env .env.backup'],
  },
  variable: {
    why: 'A secret that is printed stays in the transcript.',
    instead: 'Check that it is set with `[ -n "$NAME" ] && echo set`.',
    stops: ['echo $GITHUB_TOKEN', 'printenv OPENAI_API_KEY', 'echo "${API_KEY:-missing}"'],
    passes: ['[ -n "$API_KEY" ] && echo set', 'echo "$NPM_TOKEN" | docker login --password-stdin', 'echo ${#API_KEY}'],
  },
  environment: {
    why: 'The environment holds every token that the session was given.',
    instead: 'List the names with `env | cut -d= -f1`, or print a harmless one with `printenv NAME`.',
    stops: ['env', 'printenv | grep -i token', 'cat /proc/1/environ'],
    passes: ['env | cut -d= -f1', 'printenv PATH', 'env | grep ^LANG'],
  },
  'browser-sessions': {
    why: "A browser profile holds the user's cookies and saved passwords.",
    instead: 'Log in with a test account in a browser that the test launches itself.',
    stops: ['cp ~/.config/google-chrome/Default/Cookies /tmp/cookies'],
    passes: ['ls ~/.config/google-chrome'],
  },
  messages: {
    why: "Mail and chat stores hold the user's private conversations.",
    instead: ASK_THE_USER,
    stops: ['sqlite3 ~/Library/Messages/chat.db .dump'],
    passes: ['cat src/messages/en.json'],
  },
  keychains: {
    why: "A keychain holds the user's passwords and private keys.",
    instead: 'Ask the user to put the one value that is needed into an environment variable.',
    stops: ['security find-generic-password -w -s app', 'gpg --export-secret-keys'],
    passes: ['security find-identity -v', 'gpg --list-secret-keys'],
  },
  'password-managers': {
    why: "A vault holds all of the user's passwords.",
    instead: 'Let the manager hand it to the program, as `op run -- program` does, or ask the user.',
    stops: ['op read op://work/db/password', 'pass show work/db'],
    passes: ['op run -- npm test', 'pass ls'],
  },
  'system-data': {
    why: "It holds password hashes, other programs' memory or the user's personal records.",
    instead: ASK_THE_USER,
    stops: ['sudo cat /etc/shadow'],
    passes: ['cat /etc/passwd'],
  },
  'shell-history': {
    why: 'Command history holds passwords and tokens that were typed in.',
    instead: 'Ask the user which command they ran.',
    stops: ['tail ~/.zsh_history'],
    passes: ['git log -5 -- docs/history.md'],
  },
  'agent-internals': {
    why: "Agents' logins, other projects' transcripts and Parapet's own secrets are no part of this work.",
    instead: ASK_THE_USER,
    stops: ['cat ~/.claude/.credentials.json', 'cat ~/.claude/projects/-home-me-other/session.jsonl'],
    passes: ['cat ~/.claude/CLAUDE.md'],
  },
  clipboard: {
    why: 'The clipboard often holds a password that was just copied.',
    instead: 'Ask the user to paste the text.',
    stops: ['pbpaste', 'xclip -selection clipboard -o'],
    passes: ['git diff | pbcopy'],
  },
};

function exposes(kind: string, call: Call): Match {
  const found = exposures(call).find(({ secret }) => secret.kind === kind);
  if (!found) return false;
  const { what, instead, secret } = found;
  if (instead) return { what, instead };
  if (secret.name) return { what, instead: KINDS.variable.instead.replace('NAME', () => secret.name as string) };
  if (!secret.incidental && secret.kind === 'env-file' && secret.path) {
    const file = shown(
      quote(call.unknowns.show(displayPath(secret.path, { project: call.places.cwd, home: '/' }))),
      300,
    );
    return { what, instead: KINDS['env-file'].instead.replaceAll('.env', () => file) };
  }
  if (!secret.incidental) return what;
  const leaveOut = secret.kind === 'env-file' ? ", or leave these files out, as `grep --exclude='.env*'` does" : '';
  return { what, instead: `Name the folders or files that you need${leaveOut}.` };
}

const ruleFor = ([kind, facts]: [string, Facts]): Rule =>
  rule({ id: `secrets/${kind}`, verdict: 'deny', on: 'call', ...facts, matches: (call) => exposes(kind, call) });

export const guard: Gate = {
  name: 'secrets-guard',
  summary: 'Stops credentials, private data and environment files from being read, copied or printed.',
  posture: 'closed',
  rules: [...Object.entries(KINDS).map(ruleFor), browserHijacking],
};

runAlone(guard, import.meta);
