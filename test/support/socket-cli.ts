// A stand-in for the Socket CLI, which needs an account and the internet. It follows the CLI's documented JSON.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

export interface SocketState {
  /** Alert types by purl. Any other package is clean. */
  alerts?: Record<string, string[]>;
  /** Purls that it leaves out of its answer. */
  unknown?: string[];
  quota?: number;
  /** Every scan fails with this HTTP status. */
  refuses?: number;
}

const PROGRAM = `#!${process.execPath}
const fs = process.getBuiltinModule('node:fs');
const args = process.argv.slice(2);
const { alerts = {}, unknown = [], quota = 10000, refuses } = JSON.parse(fs.readFileSync(process.argv[1] + '.json'));
fs.appendFileSync(process.argv[1] + '.log', args.join(' ') + '\\n');
const row = (purl) => {
  const [, type, namespace, name, version] = /^pkg:(\\w+)\\/(?:(.+)\\/)?([^/]+)@([^@]+)$/.exec(purl);
  return { type, namespace, name, version, alerts: (alerts[purl] ?? []).map((type) => ({ type, action: 'warn' })) };
};
const rows = () => args.filter((word) => word.startsWith('pkg:') && !unknown.includes(word)).map(row);
const failure = { ok: false, message: 'Socket API error', cause: 'Rate limit exceeded', data: { code: refuses } };
const answer = args[0] === 'organization' ? { ok: true, data: { quota } } : refuses ? failure : { ok: true, data: rows() };
console.log(JSON.stringify(answer));
process.exitCode = answer.ok ? 0 : 1;
`;

/** Put `folder` on PATH. */
export function installSocket(folder: string, state: SocketState = {}) {
  const set = (next: SocketState) => writeFileSync(`${folder}/socket.json`, JSON.stringify(next));
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/socket`, PROGRAM, { mode: 0o755 });
  writeFileSync(`${folder}/socket.log`, '');
  set(state);
  return { set, calls: () => readFileSync(`${folder}/socket.log`, 'utf8').split('\n').filter(Boolean) };
}
