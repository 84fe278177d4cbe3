// A browser that is open to remote control gives away every site that its user is logged in to.
import type { Call } from '../../lib/call.ts';
import { type Match, type Rule, rule } from '../../lib/guard.ts';
import { absolute } from '../../lib/paths.ts';
import { secretAt } from '../../lib/secret-flow/files.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';

const BROWSER = /chrom(?:e|ium)(?!driver|-headless)|brave|edge|firefox|vivaldi|opera|^arc$/i;
const DEBUGGING = /^--?(?:remote-debugging-(?:port|pipe)|marionette|start-debugger-server)/;
const DEBUG_ADDRESS = /(?:localhost|127\.0\.0\.1|\[::1\]):9222\b|\/devtools\/(?:browser|page)\//;
const ATTACHING_CODE = /\bconnect_?over_?cdp\(|puppeteer\.connect\(|["']debuggerAddress["']|\.debugger_address\b/i;
const ATTACHING_OPTION = /^--(?:cdp(?:-endpoint)?|browser-?url|auto-?connect)(?:=|$)/i;
const SCRIPTED = /application "(?:Google Chrome|Safari|Brave Browser|Arc|Microsoft Edge|Chromium)"/i;
const RUNS_CODE = /^(?:node|bun|deno|tsx|python[\d.]*|ruby)$/;
const DRIVER = /playwright|puppeteer|devtools|browser|^mcp$/;
const CLIENT = /^(?:curl|wget|http|xh|websocat|wscat)$/;

/** The profile that a browser is started on for debugging: the user's own, or a separate one. */
function debugged({ program, args, cwd }: Invocation, call: Call): 'own' | 'separate' | undefined {
  if (!args.some((word) => DEBUGGING.test(word))) return undefined;
  if (!BROWSER.test(program === 'open' || program === 'flatpak' ? args.slice(0, 4).join(' ') : program))
    return undefined;
  const at = args.findIndex((word) => /^--?(?:user-data-dir|profile)(?:=|$)/.test(word));
  const folder = at < 0 ? undefined : (/=(.*)/s.exec(args[at] ?? '')?.[1] ?? args[at + 1]);
  if (!folder) return 'own';
  const named = absolute(folder.replace(/^~/, call.places.home), cwd);
  return secretAt({ path: call.disk.resolve(named), named }, call) ? 'own' : 'separate';
}

function attaches({ program, args, input = '' }: Invocation): boolean {
  if (CLIENT.test(program)) return args.some((word) => DEBUG_ADDRESS.test(word));
  if (program === 'osascript') {
    const script = [...args, input].join('\n');
    return SCRIPTED.test(script) && /javascript/i.test(script);
  }
  if (RUNS_CODE.test(program)) return ATTACHING_CODE.test(input) || args.some((word) => ATTACHING_CODE.test(word));
  return args.some((word) => ATTACHING_OPTION.test(word)) && DRIVER.test(program);
}

function hijacks(call: Call): Match {
  if (!call.policy.secrets.categories['browser-hijacking']) return false;
  const profiles = call.invocations.map((invocation) => debugged(invocation, call));
  if (profiles.includes('own'))
    return "This opens the user's own browser profile, with every login in it, to remote control.";
  return !profiles.includes('separate') && call.invocations.some(attaches);
}

export const browserHijacking: Rule = rule({
  id: 'secrets/browser-hijacking',
  verdict: 'deny',
  on: 'call',
  why: 'Attaching to a running browser gives control of every site that the user is logged in to.',
  instead:
    'Let Playwright or Puppeteer launch a browser of its own, or start one in the same command with `--user-data-dir="$(mktemp -d)"`.',
  stops: ['chromium --remote-debugging-port=9222', 'curl -s localhost:9222/json/list'],
  passes: ['chromium --headless --remote-debugging-port=9222 --user-data-dir=/tmp/profile', 'curl localhost:9229/json'],
  matches: hijacks,
});
