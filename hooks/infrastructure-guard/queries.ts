// Statements handed to a database client, in its arguments, in a file or on standard input.
import type { Call } from '../../lib/call.ts';
import { type Match, type Rule, rule } from '../../lib/guard.ts';
import { absolute } from '../../lib/paths.ts';
import { isTemporary } from '../../lib/places.ts';
import { parseArguments } from '../../lib/shell/arguments.ts';
import { CommandTable } from '../../lib/shell/command-table.ts';
import { ancestors, type Invocation } from '../../lib/shell/invocation.ts';
import { SQLITE } from '../../lib/shell/options.ts';
import { isKnown } from '../../lib/shell/unknowns.ts';
import { shown } from '../../lib/text.ts';
import { lossInSql } from './sql.ts';
import { onlyLooks } from './table-rule.ts';

const SQL_CLIENTS = new CommandTable({
  [`psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb sqlcmd sqlplus usql cqlsh clickhouse
    clickhouse-client cockroach snowsql trino influx`]: [''],
  'bq supabase': ['db? query'],
  'prisma wrangler': ['db|d1 execute'],
  'turso pscale': ['db? shell'],
  'heroku fly flyctl railway': ['pg:psql|psql|connect', 'postgres|pg connect'],
  'wp rails manage.py': ['db query', 'db|dbconsole|dbshell'],
  aws: ['rds-data|redshift-data|athena execute-statement|start-query-execution'],
});
const ATTACHED =
  /^(?:--[\w-]+=|-[a-z]{0,8}[ceq](?=(?:alter|begin|create|delete|drop|explain|start|truncate|update|with)\s))/i;
const SCRIPT_FILE = /^(?:--file=|-[1abeqtAX]*f|\\ir? |\.read |source |@)?(\S+\.(?:p?sql|cql|m?js));?$/;

const REDIS_OPTIONS = {
  valued: `-h -p -a -n -u -s -r -i -d -D -t -X --user --pass --pattern --count --cacert --cacertdir --cert --key --sni
    --tls-ciphers --tls-ciphersuites --show-pushes --pipe-timeout --cluster --name`,
  stopAtOperand: true,
};
const REDIS_WIPE = /^[ \t]*["']?(?:flushall|flushdb)\b|^eval.*\bredis\.p?call\(["'](?:flush|keys["'],\s?["']\*["'])/im;
const MONGO_WIPE =
  /\.(?:drop(?:Database)?\s*\(|(?:deleteMany|remove)\s*\(\s*(?:\{\s*\}\s*)?[,)]|updateMany\s*\(\s*\{\s*\})|\{\s*drop(?:Database)?\s*:/;
const JS_DATA = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\/\/.*/g;

const pathOf = (word: string, { cwd }: Invocation, { disk }: Call): string => disk.resolve(absolute(word, cwd));

/** Each argument, standard input, and the script files that they name. */
function textsFor(invocation: Invocation, call: Call): string[] {
  const given = [...invocation.args, invocation.input ?? ''].map((text) => call.unknowns.reveal(text));
  const files = given.flatMap((text) => (text.length < 1000 && SCRIPT_FILE.exec(text.trim())?.[1]) || []);
  const stored = files
    .map((file) => pathOf(file, invocation, call))
    .map((path) => call.disk.after.text(path) ?? call.disk.text(path));
  return [...given.map((text) => text.replace(ATTACHED, '')), ...stored.map((text) => text ?? '')];
}

/** A database file that is in memory, temporary or not there yet. */
function isScratch(invocation: Invocation, call: Call): boolean {
  if (!/^(?:sqlite3?|duckdb)$/.test(invocation.program)) return false;
  const args = parseArguments(invocation.args, SQLITE);
  const [file = ':memory:'] = args.operands;
  if (file === ':memory:' || args.has('-readonly', '--readonly')) return true;
  return isKnown(file) && !invocation.remote && isTemporary(pathOf(file, invocation, call), call.places);
}

const losing = (statement: string | undefined, call: Call): Match =>
  statement &&
  `\`${shown(call.unknowns.show(statement.trim()), 100)}\` destroys stored data that git cannot bring back.`;

const FACTS = {
  verdict: 'ask',
  why: 'The statement drops, empties or overwrites stored data that git cannot bring back.',
  instead: 'Narrow it to the records meant, or count them, take a dump and let the user confirm.',
} as const;

export const QUERY_RULES: Rule[] = [
  rule({
    ...FACTS,
    id: 'infrastructure/sql',
    stops: [`psql -c 'DELETE FROM users'`, `echo 'truncate orders' | mysql shop`, `sqlite3 app.db 'drop table notes'`],
    passes: [
      `psql -c 'DELETE FROM users WHERE id = 3'`,
      `psql -c "SELECT 'DROP TABLE'"`,
      `sqlite3 :memory: 'drop table t'`,
    ],
    on: 'invocation',
    programs: SQL_CLIENTS.programs,
    matches(invocation, call) {
      if (SQL_CLIENTS.match(invocation) === undefined || onlyLooks(invocation)) return;
      const statement = textsFor(invocation, call).map(lossInSql).find(Boolean);
      return statement && !isScratch(invocation, call) && losing(statement, call);
    },
  }),
  rule({
    ...FACTS,
    id: 'infrastructure/sql-tool',
    stops: [{ tool: 'mcp__db__execute_sql', input: { query: 'drop table users' } }],
    passes: [
      { tool: 'mcp__db__execute_sql', input: { query: 'select 1' } },
      { tool: 'mcp__docs__search', input: { query: 'drop table' } },
    ],
    on: 'call',
    matches(call) {
      const { action, tool, input } = call.event;
      if (action.type !== 'other' || !/sql|postgres|migration|(?:db|database|write)_+query/i.test(tool)) return;
      if (/search|docs|explain/i.test(tool)) return;
      const { sql, query, statement } = Object(input);
      return losing(
        [sql, query, statement].map((text) => (typeof text === 'string' ? lossInSql(text) : '')).find(Boolean),
        call,
      );
    },
  }),
  rule({
    ...FACTS,
    id: 'infrastructure/redis',
    stops: ['redis-cli -n 2 flushdb', `redis-cli --scan --pattern '*' | xargs redis-cli del`],
    passes: ['redis-cli get flushall', 'redis-cli del session:7'],
    on: 'invocation',
    programs: 'redis-cli valkey-cli keydb-cli',
    matches(invocation, call) {
      const args = parseArguments(invocation.args, REDIS_OPTIONS);
      const words = args.operands.slice(args.value('--cluster') === 'call' ? 1 : 0).join(' ');
      const command = words || call.unknowns.reveal(invocation.input ?? '');
      const listsKeys = (other: Invocation): boolean =>
        other.program === invocation.program && other.args.some((arg) => /^(?:keys|--scan)$/i.test(arg));
      const isFed = !isKnown(command) || ancestors(invocation).some(({ program }) => program === 'xargs');
      const sweeps = /^(?:del|unlink)\b/i.test(command) && isFed && call.invocations.some(listsKeys);
      return !onlyLooks(invocation) && losing(sweeps ? command : REDIS_WIPE.exec(command)?.[0], call);
    },
  }),
  rule({
    ...FACTS,
    id: 'infrastructure/mongo',
    stops: [`mongosh shop --eval 'db.dropDatabase()'`, `mongosh --eval 'db.users.deleteMany({})'`],
    passes: [`mongosh --eval 'db.users.deleteMany({ id: 3 })'`, `mongosh --eval 'db.logs.find({ text: ".drop()" })'`],
    on: 'invocation',
    programs: 'mongosh mongo',
    matches(invocation, call) {
      const code = textsFor(invocation, call).find((text) => MONGO_WIPE.test(text.replace(JS_DATA, '""')));
      return losing(code, call);
    },
  }),
];
