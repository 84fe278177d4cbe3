// HTTP clients.
import { posix } from 'node:path';
import { isSecretName } from '../../secrets.ts';
import type { Arguments, Syntax } from '../../shell/arguments.ts';
import type { Program, Recorder } from '../program.ts';
import { recordDownload, recordSend } from './send.ts';

const isLoginHeader = (header: string): boolean => {
  const [name = ''] = header.split(':', 1);
  return /authorization|signature/i.test(name) || isSecretName(name.trim());
};

function splitHeaders(headers: readonly string[], logins: readonly string[]): { login: string; others: string[] } {
  return {
    login: [...logins, ...headers.filter(isLoginHeader)].join('\n'),
    others: headers.filter((header) => !isLoginHeader(header)),
  };
}

const nameAtEndOf = (url: string): string =>
  /\/\/[^/]*\/(?:[^?#]*\/)?([^/?#]+)(?:[?#]|$)/.exec(url)?.[1] ?? 'index.html';

const captures = (values: readonly string[], pattern: RegExp): string[] =>
  values.flatMap((value) => pattern.exec(value)?.[1] ?? []);

function load(record: Recorder, paths: readonly string[]): void {
  for (const path of paths) if (path !== '-') record.read(path, { use: 'load' });
}

const CURL_DATA = ['-d', '--data', '--data-ascii', '--data-binary', '--json'];

function curlOutputs(args: Arguments, urls: readonly string[], record: Recorder): string[] {
  const named = args.has('-O', '--remote-name', '--remote-name-all') ? urls.map(nameAtEndOf) : [];
  const folder = args.value('--output-dir');
  for (const path of args.values('-D', '--dump-header', '-c', '--cookie-jar', '--trace', '--trace-ascii', '--stderr')) {
    if (path !== '-') record.write(path);
  }
  return [...args.values('-o', '--output'), ...named]
    .filter((path) => path !== '-')
    .map((path) => (folder ? posix.join(folder, path) : path));
}

/** What `--variable` gives a name: `=text`, `@file`, or with `%` in front the environment's value, if there is one. */
function curlVariable(definition: string, record: Recorder): [name: string, value: string] {
  const { invocation, env, unknowns } = record;
  const [, imports, name = '', sign, rest = ''] = /^(%?)(\w*)(?:\[[\d-]*\])?([=@]?)(.*)/s.exec(definition) ?? [];
  const inherited = isSecretName(name) ? unknowns.variable(name) : env[name];
  const imported = imports ? (invocation.env[name] ?? inherited) : undefined;
  if (sign !== '@') return [name, imported ?? (sign ? rest : unknowns.variable(name))];
  load(record, [rest]);
  const content =
    rest === '-' ? invocation.input : unknowns.value({ label: `{{${name}}}`, file: record.target(rest).path });
  return [name, (imported ?? '') + (content ?? '')];
}

/** Turns each `--expand-data '{{name}}'` into the plain option, with the variables filled in. */
function expandOptions({ options }: Arguments, record: Recorder): void {
  const variables = new Map<string, string>();
  for (const option of options) {
    if (option.name.startsWith('--expand-')) {
      option.name = option.name.replace('expand-', '');
      option.value = option.value?.replace(/\{\{(\w+)(?::\w+)*\}\}/g, (_, name) => variables.get(name) ?? '');
    }
    if (option.name === '--variable') variables.set(...curlVariable(option.value ?? '', record));
  }
}

function curl(args: Arguments, record: Recorder): void {
  expandOptions(args, record);
  const urls = [...args.operands, ...args.values('--url')];
  const [data, forms] = [args.values(...CURL_DATA), args.values('-F', '--form')];
  const encoded = args.values('--data-urlencode', '--url-query');
  const uploads = args.values('-T', '--upload-file').map((file) => (file === '.' ? '-' : file));
  const headers = args.values('-H', '--header');
  const { login, others } = splitHeaders(headers, args.values('-u', '--user', '--oauth2-bearer', '-b', '--cookie'));
  const texts = [...data, ...forms, ...encoded, ...args.values('--data-raw', '--form-string')];
  const files = [
    ...captures(data, /^@(.+)/s),
    ...captures(encoded, /^[^=@]*@(.+)/s),
    ...captures(forms, /^[^=]*=[@<]"?([^;"]+)/),
    ...uploads,
  ];
  const posts = texts.length > 0 && !args.has('-G', '--get');
  const implied = uploads.length > 0 ? 'PUT' : posts ? 'POST' : args.has('-I', '--head') ? 'HEAD' : 'GET';
  const method = args.value('-X', '--request')?.toUpperCase() ?? implied;
  const body = [...texts, ...others, ...args.values('-A', '--user-agent', '-e', '--referer')];
  const outputs = curlOutputs(args, urls, record);
  load(record, [...args.values('-K', '--config', '--netrc-file', '--key', '--cacert'), ...captures(headers, /^@(.+)/)]);
  for (const [index, url] of urls.entries()) {
    const local = /^file:(?:\/\/[^/]*)?(\/.*)/i.exec(url)?.[1];
    if (local) record.read(local, { use: outputs.length > 0 ? 'copy' : 'print' });
    // The payload is recorded once, so that many addresses and many files do not multiply.
    else recordSend(record, 'request', url, index < MAX_ADDRESSES ? { method, login, body, files } : { method });
  }
  for (const path of outputs) recordDownload(record, path);
  const formats = args.values('-w', '--write-out');
  for (const path of captures(formats, /^@(?!-$)(.+)/s)) record.read(path);
  for (const { file } of record.unknowns.within(formats.join(''))) if (file) record.read(file);
}

const MAX_ADDRESSES = 20;

function wget(args: Arguments, record: Recorder): void {
  const { login, others } = splitHeaders(args.values('--header'), args.values('--password', '--http-password'));
  const [texts, files] = [args.values('--post-data', '--body-data'), args.values('--post-file', '--body-file')];
  const method = args.value('--method')?.toUpperCase() ?? (texts.length + files.length > 0 ? 'POST' : 'GET');
  const body = [...texts, ...others, ...args.values('-U', '--user-agent', '--referer')];
  const [output, folder = '.'] = [args.value('-O', '--output-document'), args.value('-P', '--directory-prefix')];
  for (const [index, url] of args.operands.entries()) {
    recordSend(record, 'request', url, index < MAX_ADDRESSES ? { method, login, body, files } : { method });
    if (output !== undefined || args.has('--spider')) continue;
    const path = posix.join(folder, nameAtEndOf(url));
    // Unless told otherwise, wget numbers the new file and leaves one that is already there.
    const keepsOld = record.disk.kindOf(record.target(path).path) && !args.has('-N', '--timestamping');
    if (!keepsOld) recordDownload(record, path);
  }
  if (output !== undefined) recordDownload(record, output);
  for (const path of args.values('-o', '--output-file', '--save-cookies')) if (path !== '-') record.write(path);
  for (const path of args.values('-i', '--input-file')) if (path !== '-') record.read(path);
}

function httpie(args: Arguments, record: Recorder): void {
  const hasMethod =
    args.operands.length > 1 && /^(?:get|head|post|put|patch|delete|options)$/i.test(args.operands[0] ?? '');
  const [address, ...items] = args.operands.slice(hasMethod ? 1 : 0);
  if (address === undefined || args.has('--offline')) return;
  const isHeader = (item: string): boolean => /^[\w-]+:(?!=)/.test(item);
  const { login, others } = splitHeaders(items.filter(isHeader), args.values('-a', '--auth'));
  const fields = [...items.filter((item) => !isHeader(item)), ...args.values('--raw')];
  const input = args.has('-I', '--ignore-stdin') ? undefined : record.invocation.input;
  const posts = input !== undefined || fields.some((field) => !/^[^=]*==/.test(field));
  recordSend(record, 'request', address.replace(/^:(?!:)/, 'localhost:'), {
    method: hasMethod ? args.operands[0]?.toUpperCase() : posts ? 'POST' : 'GET',
    login,
    body: [...fields, ...others, input],
    files: captures(fields, /^[^=@]*={0,2}@([^;]+)/),
  });
  for (const path of args.values('-o', '--output')) recordDownload(record, path);
}

const CURL_VALUED = `${CURL_DATA.join(' ')} --data-raw --data-urlencode --url-query -F --form --form-string -T --upload-file
    -H --header -u --user --oauth2-bearer -b --cookie -c --cookie-jar -A --user-agent -e --referer -X --request --url
    -o --output --output-dir -D --dump-header --trace --trace-ascii --stderr -w --write-out -K --config --netrc-file
    -E --cert --cert-type --key --key-type --pass --cacert --capath --ciphers --pinnedpubkey -x --proxy -U --proxy-user
    --proxy-header --noproxy --socks5 --socks5-hostname -m --max-time --connect-timeout --retry --retry-delay
    --retry-max-time --max-redirs --max-filesize --limit-rate -r --range -C --continue-at -z --time-cond -y -Y -Q -P -t
    --resolve --connect-to --interface --unix-socket --proto --proto-redir --tls-max --aws-sigv4 --variable
    --mail-from --mail-rcpt --request-target --keepalive-time --speed-limit --speed-time --parallel-max --proto-default
    --abstract-unix-socket --local-port --socks4 --socks4a --preproxy --rate --etag-save --etag-compare --quote
    --doh-url --dns-servers --proxy-cacert --proxy-cert --proxy-key --crlfile --tls13-ciphers --curves --pubkey --hsts
    --alt-svc --libcurl --login-options --expect100-timeout --happy-eyeballs-timeout-ms --create-file-mode`;

export const CURL: Syntax = {
  valued: CURL_VALUED.replace(/--(\S+)/g, '$& --expand-$1'),
  switches: '--get --head --remote-name --remote-name-all --netrc --parallel --keepalive',
};

export const REQUESTERS: Program[] = [
  { names: 'curl', ...CURL, effects: curl },
  {
    names: 'wget',
    valued: `-O --output-document -P --directory-prefix -o --output-file -a --append-output -i --input-file --header
      --post-data --post-file --body-data --body-file --method --user --password --http-user --http-password -U
      --user-agent --referer -t --tries -T --timeout -w --wait -e --execute -l --level -A --accept -R --reject -D -I -X
      -B -Q --load-cookies --save-cookies --ca-certificate --certificate --private-key --limit-rate --progress
      --connect-timeout --read-timeout --dns-timeout --waitretry --cut-dirs --domains --quota --config --max-redirect --base
      --secure-protocol --ca-directory --bind-address --prefer-family --proxy-user --proxy-password --ftp-user
      --ftp-password --retry-on-http-error --compression --restrict-file-names --default-page --accept-regex
      --reject-regex --exclude-domains --include-directories --exclude-directories`,
    switches: '--spider --timestamping',
    attached: '-n',
    effects: wget,
  },
  {
    names: 'http https xh xhs',
    valued: `-a --auth -A --auth-type -o --output -p --print --pretty -s --style --session --session-read-only --proxy
      --timeout --verify --cert --cert-key --raw --max-redirects --ssl --ciphers --cert-key-pass --default-scheme
      --boundary --max-headers --format-options --response-charset --response-mime -P --history-print`,
    effects: httpie,
  },
  {
    names: 'aria2c',
    valued: '-o --out -d --dir -x -s -j -i -k -l -m -t -U --header',
    effects(args, record) {
      for (const url of args.operands) {
        recordSend(record, 'request', url, { method: 'GET' });
        const name = args.value('-o', '--out') ?? nameAtEndOf(url);
        recordDownload(record, posix.join(args.value('-d', '--dir') ?? '.', name));
      }
    },
  },
];
