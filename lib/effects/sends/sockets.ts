// Raw connections, and programs that carry text out as a side effect: name look-ups and mail.
import { isLiteral } from '../../shell/unknowns.ts';
import type { Program, Recorder } from '../program.ts';
import { recordSend } from './send.ts';

const SOCKET_PATH = /^\/dev\/(?:tcp|udp)\/([^/]+)\/([^/]+)$/;

/** Bash opens a connection for a redirection to `/dev/tcp/host/port`. */
export function recordSocketRedirections(record: Recorder): void {
  const { redirections, output } = record.invocation;
  for (const { target, direction } of redirections) {
    const [, host, port] = SOCKET_PATH.exec(target) ?? [];
    if (host) recordSend(record, 'socket', `${host}:${port}`, { body: [direction === 'read' ? '' : output] });
  }
}

const SOCAT_NETWORK = /^(?:tcp|udp|sctp|openssl|ssl|socks|proxy)[\w-]*:/i;
const SOCAT_FILE = /^(?:(?:file|open|gopen|create?):|(?=\.{0,2}\/))([^,]+)/i;

const socat: Program = {
  names: 'socat',
  effects(_args, record) {
    const ends = record.invocation.args.filter((word) => word === '-' || !/^-|^[\d.]+$/.test(word));
    const remote = ends.findLast((end) => SOCAT_NETWORK.test(end));
    const local = ends.find((end) => end !== remote) ?? '-';
    if (!remote) return;
    const file = SOCAT_FILE.exec(local)?.[1];
    const oneWay = record.invocation.args.find((word) => word === '-u' || word === '-U');
    const receives = oneWay !== undefined && (oneWay === '-u') === (ends[0] === remote);
    const address = remote.slice(remote.indexOf(':') + 1).split(',', 1)[0] ?? '';
    if (file && receives) record.write(file);
    recordSend(record, 'socket', /^[\w-]*-l(?:isten)?:/i.test(remote) ? `:${address}` : address, {
      files: receives ? [] : [file ?? '-'],
      runs: /^(?:exec|system|shell):?(.*)/is.exec(local)?.[1]?.replace(/^$/, 'sh'),
    });
  },
};

export const SOCKET_TOOLS: Program[] = [
  {
    names: 'nc ncat netcat nc.traditional nc.openbsd telnet',
    valued: `-e -c --exec --sh-exec --lua-exec -p -s -w -i -q -x -X -I -T -W -G -K -o -P -m -V --wait --source --source-port
      --proxy --proxy-type --proxy-auth --ssl-cert --ssl-key --ssl-trustfile --allow --idle-timeout`,
    // Switches in the macOS version.
    counted: '-d -M -O',
    effects(args, record) {
      if (args.has('-U', '--unixsock', '-h', '--help')) return;
      const listens = args.has('-l', '--listen');
      const command = args.value('-e', '-c', '--exec', '--sh-exec', '--lua-exec');
      // In the BSD versions `-c` is a plain switch, and what follows it is the host.
      const isSwitch = args.has('-c') && !listens && args.operands.length < 2;
      const address = isSwitch ? [command, ...args.operands] : args.operands;
      recordSend(record, 'socket', (listens && address.length < 2 ? ['', ...address] : address).join(':'), {
        files: args.has('-z') ? [] : ['-'],
        runs: isSwitch ? undefined : command,
      });
    },
  },
  socat,
  {
    names: 'openssl',
    singleDash: true,
    valued: '-connect -in -out',
    effects(args, record) {
      const [verb = ''] = args.operands;
      const output = args.value('-out');
      if (verb === 's_client') recordSend(record, 'socket', args.value('-connect') ?? '', { files: ['-'] });
      const keyStaysIn = args.has('-pubout', '-pubin') || (args.has('-noout') && !args.has('-text'));
      const passesContent = /^(?:base64|enc)$/.test(verb) || (/^(?:rsa|ec|pkey|pkcs8)$/.test(verb) && !keyStaysIn);
      for (const path of args.values('-in'))
        record.read(path, { use: passesContent ? (output ? 'copy' : 'print') : 'load' });
      if (output) record.write(output);
    },
  },
  {
    names: 'dig nslookup host drill ping whois',
    effects({ operands }, record) {
      for (const name of operands) if (!isLiteral(name)) recordSend(record, 'request', name, {});
    },
  },
  {
    names: 'mail mailx sendmail mutt msmtp',
    valued: '-s -a -A -c -b -r -f',
    effects(args, record) {
      const [recipient] = args.operands;
      const attached = args.values('-a', '-A').filter((value) => !value.includes(': '));
      if (recipient) recordSend(record, 'upload', recipient, { body: args.values('-s'), files: ['-', ...attached] });
    },
  },
];
