// Library functions that reach other programs. Each is recorded as the command that does the same.
import { quote } from '../../../shell/quote.ts';
import { isLiteral, UNKNOWN } from '../../../shell/unknowns.ts';
import type { Script } from '../script.ts';
import { type Behaviour, isSet, type Library, type Listed, optionOf, textAt, type Value, wordsOf } from '../values.ts';

const folderIn = (args: Listed): string | undefined => optionOf(args, 'cwd', 'chdir')?.text;

/** One string is shell text; a list, or several strings, is a program and its arguments. */
const runs: Behaviour = (args, script) => {
  const first = args.items[0] ?? optionOf(args, 'args');
  const given = optionOf(args, 'cmd') ?? first;
  const isPython = script.language === 'python';
  const words = wordsOf(isPython || given !== first ? [given ?? { text: '' }] : args.items);
  const inShell = (words.length === 1 && !given?.items) || isSet(optionOf(args, 'shell'));
  script.run(inShell ? words.join(' ') : words, folderIn(args));
};

/** The request is recorded only if it deletes, or if it carries a file or a variable away. */
function request(method: string, url: string, body: Value | undefined, script: Script): string {
  const { invocation, unknowns } = script.record;
  const sources = script.sources(body?.text ?? '');
  const data = sources.flatMap(({ file, variable }) =>
    file ? `@${file}` : variable ? unknowns.variable(variable) : [],
  );
  if (sources.includes(unknowns.get(script.wholeEnvironment) ?? {})) script.run(`printenv | curl -d @- ${quote(url)}`);
  else if (data.length > 0 || /^delete$/i.test(method)) {
    script.run(['curl', '-X', method.toUpperCase(), url, ...data.flatMap((part) => ['--data-binary', part])]);
  }
  const from = { ...invocation, program: 'curl', path: 'curl', args: [url], input: undefined, parent: invocation };
  return unknowns.value({ label: `$(curl ${unknowns.show(url)})`, from });
}

const requests =
  (method: string): Behaviour =>
  (args, script) => {
    const second = script.language === 'python' ? args.items[1] : undefined;
    const body = optionOf(args, 'data', 'json', 'files', 'body', 'content') ?? second;
    return request(optionOf(args, 'method')?.text ?? method, textAt(args, 0, 'url'), body, script);
  };

const database =
  (client: (place: string) => string[]): Behaviour =>
  (args) => ({ type: 'Database', text: UNKNOWN, items: client(textAt(args, 0)).map((text) => ({ text })) });

export const OUTSIDE: Library = {
  'os.system os.popen subprocess.getoutput subprocess.getstatusoutput child_process.exec': (args, script) => {
    script.run(textAt(args, 0, 'command', 'cmd'), folderIn(args));
  },
  [`subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen pty.spawn
    child_process.spawn child_process.execFile execa execa.execa Bun.spawn Deno.run system perl:exec ruby:exec
    ruby:spawn Kernel.system Process.spawn IO.popen Open3.capture2 Open3.capture2e Open3.capture3 Open3.popen3`]: runs,
  'os.execv os.execvp os.execl os.execlp': ({ items }, script) => {
    script.run([...wordsOf(items.slice(0, 1)), ...wordsOf(items.slice(1)).slice(1)]);
  },
  'Deno.Command': (args, script) => {
    script.run([textAt(args, 0), ...wordsOf(optionOf(args, 'args')?.items ?? [])], folderIn(args));
  },
  'node:$ Bun.$ bun.$ zx.$ execa.$': (args, script) => void script.run(textAt(args, 0)),
  'eval python:exec node:Function vm.runInThisContext vm.runInNewContext': (args, script) => {
    const code = script.record.unknowns.reveal(textAt(args, 0));
    if (!isLiteral(code)) script.record.invocation.unreadCode = code;
    script.evaluate(code);
  },

  'fetch requests.get httpx.get urllib.request.urlopen urllib.request.Request URI.open Net.HTTP.get': requests('GET'),
  'requests.post requests.put requests.patch httpx.post httpx.put': requests('POST'),
  'requests.delete httpx.delete axios.delete': requests('DELETE'),

  'sqlite3.connect sqlite3.Database better-sqlite3 sqlite.Database SQLite3.Database.new': database((file) => [
    'sqlite3',
    file,
  ]),
  [`psycopg.connect psycopg2.connect asyncpg.connect pymysql.connect mysql.connector.connect sqlalchemy.create_engine
    pg.Client pg.Pool mysql2.createConnection PG.connect DBI.connect`]: database(() => ['psql', '-c']),
  'Database.cursor Database.connect Database.begin sqlalchemy.text': ({ items }) => items[0],
  'Database.execute Database.executescript Database.exec Database.query Database.run Database.prepare Database.do': (
    { items: [connection, statement] },
    script,
  ) => {
    if (statement) script.run([...wordsOf(connection?.items ?? []), statement.text]);
  },
};
