// Commands that let another machine, or text that nobody has read, decide what runs here.
import type { Call } from '../../lib/call.ts';
import type { Send } from '../../lib/effects/sends.ts';
import { type Match, perCall } from '../../lib/guard.ts';
import { ancestors, type Invocation } from '../../lib/shell/invocation.ts';
import { isKnown } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';

const SHELL = /^(?:ba|da|z|k|a|c|tc|fi)?sh$/;
const NAMES_A_SHELL = /(?:^|[\s/"'])(?:(?:ba|da|z|k|a|c|tc|fi)?sh|cmd\.exe|powershell|python[\d.]*)(?:$|[\s,"'])/;
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|php|lua|g?awk)$/;
const OPENS_SOCKET = /\bsocket\b|fsockopen|TCPSocket|IO::Socket|["'](?:node:)?net["']|\/inet\/tcp\//;
const HANDS_IT_OVER =
  /\bdup2\(|pty\.spawn|IO\.popen\(\w+[,)]|[<>]&\s*(?:S\b|3|%d)|\bfdopen\(|\bstdin\s*=\s*\w+\.fileno|\.pipe\(\w+\.stdin\)|\|& *getline/;
const STARTS_SHELL = /\/bin\/\w*sh\b|["'](?:ba|z)?sh["' ]|\bsystem\b|IO\.popen|\|& *getline/;

const RUNS_DECODED =
  /\b(?:exec|eval)\s?\(.{0,60}?(?:b64decode|atob|decode64|decode_base64|base64_decode|fromhex|["']base64["'])/;

const inlineCodeOf = ({ program, args, input = '' }: Invocation): string =>
  INTERPRETER.test(program) ? [...args, input].join('\n') : '';

const sendsOf = perCall(({ effects }) => {
  const sends = new Map<Invocation, Send>();
  for (const effect of effects)
    if (effect.kind === 'send' && effect.channel !== 'copy') sends.set(effect.invocation, effect);
  return sends;
});

export const destinationOf = ({ host, destination }: Send, { unknowns }: Call): string =>
  shown(unknowns.show(host || destination), 80);

const isShell = ({ program, args }: Invocation): boolean =>
  SHELL.test(program) && args.every((word) => /^-[ils]+$|^--/.test(word));

const runnersOf = perCall(({ invocations, unknowns }) => {
  const unread = invocations.map(({ unreadCode = '' }) => unreadCode).join('');
  const shells = invocations.filter(isShell);
  return {
    /** A wrapper hands its redirections on to the shell that it starts. */
    shellStarters: new Set(shells.flatMap((shell) => [shell, ...ancestors(shell)])),
    hasPipedShell: shells.some(({ outputGoesTo }) => outputGoesTo === 'pipe'),
    runsAnything: shells.length > 0 || unread !== '' || invocations.some(({ path }) => unknowns.get(path)),
    /** The invocations whose output is run as code. */
    suppliers: new Set(unknowns.behind(unread).map(({ from }) => from)),
  };
});

function isWiredToShell(send: Send, call: Call): boolean {
  const { invocation, runs } = send;
  if (runs !== undefined) return NAMES_A_SHELL.test(runs) || call.unknowns.within(runs).length > 0;
  if (runnersOf(call).shellStarters.has(invocation)) return true;
  // What a shell prints goes into the connection, and what comes back goes into the pipe that the shell reads.
  const loopsBack = invocation.outputGoesTo === 'file' && invocation.input !== undefined;
  // `exec 5<>/dev/tcp/…` only opens the connection; something later runs what comes from it.
  const staysOpen = invocation.program === 'exec' || invocation.program === '';
  const { hasPipedShell, runsAnything, suppliers } = runnersOf(call);
  return (loopsBack && hasPipedShell) || (staysOpen && runsAnything) || suppliers.has(invocation);
}

export function opensReverseShell(call: Call): Match {
  for (const send of sendsOf(call).values()) {
    if (send.channel === 'socket' && isWiredToShell(send, call)) {
      return `This hands a shell on this machine to whoever is at ${destinationOf(send, call)}.`;
    }
  }
  return call.invocations.some((invocation) => {
    const code = inlineCodeOf(invocation);
    return OPENS_SOCKET.test(code) && HANDS_IT_OVER.test(code) && STARTS_SHELL.test(code);
  });
}

function isDecoder({ program, args }: Invocation): boolean {
  if (program === 'xxd') return args.some((word) => /^-\w*r/.test(word));
  if (/^(?:base64|base32|basenc|openssl|gpg)$/.test(program))
    return args.some((word) => /^-[a-z]?[dD][a-z]?$|^--de[cs]/.test(word));
  return /^(?:rev|uudecode|gunzip|zcat)$/.test(program);
}

export function runsUnreadCode(invocation: Invocation, call: Call): Match {
  const { unreadCode, path } = invocation;
  const code = unreadCode ?? (isKnown(path) || path.includes('/') ? '' : path);
  for (const { from } of code ? call.unknowns.behind(code + call.unknowns.reveal(code)) : []) {
    const send = from && sendsOf(call).get(from);
    if (send) return `This runs code from ${destinationOf(send, call)} that nobody has read.`;
    // A script's own download is not an effect, and has only this trace.
    if (from?.program === 'curl') return true;
    if (from && isDecoder(from)) return `This runs whatever \`${shown(from.program)}\` decodes, which nobody has read.`;
  }
  return RUNS_DECODED.test(inlineCodeOf(invocation));
}
