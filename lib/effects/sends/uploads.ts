// Storage, paste and file-sharing services.
import { posix } from 'node:path';
import { type Arguments, parseArguments } from '../../shell/arguments.ts';
import type { Program, Recorder } from '../program.ts';
import { recordDownload, recordSend } from './send.ts';

const isStored = (word: string): boolean => /^[\w.-]+:/.test(word);

/** A program that copies between this machine and a bucket, as `cp` would. `verb` is matched against its operands. */
function bucketTool(names: string, verb: RegExp, valued: string): Program {
  return {
    names,
    valued,
    partial: true,
    effects(args, record) {
      const said = verb.exec(`${args.operands.slice(0, 3).join(' ')} `)?.[0];
      if (!said || args.has('--dryrun', '--dry-run')) return;
      const sources = args.operands.slice(said.split(' ').length - 1);
      const destination = sources.pop() ?? '';
      const recursive = /sync/.test(said) || names === 'rclone' || args.has('-r', '-R', '--recursive');
      const local = said === 'rcat ' ? ['-'] : sources.filter((source) => !isStored(source));
      if (isStored(destination)) recordSend(record, 'upload', destination, { files: local, recursive });
      else for (const source of sources) download(record, source, destination, recursive);
    },
  };
}

function download(record: Recorder, source: string, destination: string, recursive: boolean): void {
  const intoFolder = destination.endsWith('/') || record.disk.kindOf(record.target(destination).path) === 'folder';
  if (isStored(source)) recordSend(record, 'request', source, { method: 'GET' });
  else record.read(source, { use: 'copy', recursive });
  if (recursive) record.write(destination, { change: 'edit', recursive, folder: true });
  else recordDownload(record, intoFolder ? `${destination}/${posix.basename(source)}` : destination);
}

const GH_OPTIONS = `-F --field --raw-field --input -X --method -H --header -q --jq -R --repo -b --body --body-file -t
  --title --template -n --notes --notes-file --add --target --hostname --cache --preview`;

function gh(args: Arguments, record: Recorder): void {
  const [noun, verb = '', ...rest] = args.operands;
  const fields = args.values('-F', '--field', '-f', '--raw-field');
  if (noun === 'api') {
    const attached = args.values('-F', '--field').flatMap((field) => /^[^=]*=@(.+)/.exec(field)?.[1] ?? []);
    const files = [...attached, ...args.values('--input')];
    const method = args.value('-X', '--method')?.toUpperCase() ?? (fields.length + files.length > 0 ? 'POST' : 'GET');
    const url = verb.includes('://') ? verb : `https://api.github.com/${verb.replace(/^\//, '')}`;
    recordSend(record, 'request', url, { method, body: fields, files });
  } else if (noun === 'gist' && (verb === 'create' || verb === 'new')) {
    const files = parseArguments(record.invocation.args, { valued: '-d --desc -f --filename' }).operands.slice(2);
    recordSend(record, 'upload', 'gist.github.com', { files: files.length > 0 ? files : ['-'] });
  } else if (/^(?:issue|pr|release|gist)$/.test(noun ?? '') && /^(?:create|comment|edit|review|upload)$/.test(verb)) {
    const assets = noun === 'release' ? rest.slice(1).map((asset) => asset.replace(/#.*/, '')) : [];
    recordSend(record, 'upload', 'github.com', {
      body: args.values('-b', '--body', '-t', '--title', '-n', '--notes'),
      files: [...args.values('-F', '--body-file', '--notes-file', '-a', '--add'), ...assets],
    });
  }
}

const aws = bucketTool(
  'aws',
  /^s3 (?:cp|mv|sync) /,
  `--profile --region --endpoint-url --output --query --acl --exclude --include --content-type --cache-control
  --storage-class --metadata --sse --sse-kms-key-id --expires --content-encoding --body --bucket --key`,
);

export const UPLOADERS: Program[] = [
  {
    ...aws,
    effects(args, record) {
      const bucket = `s3://${args.value('--bucket')}`;
      if (args.operands[1] === 'put-object') recordSend(record, 'upload', bucket, { files: args.values('--body') });
      else aws.effects(args, record);
    },
  },
  // Before the verb, `-u` and `-i` name a project and an account; after `rsync` they are switches.
  { ...bucketTool('gsutil', /^(?:cp|mv|rsync) /, '-h -o -x -y -a -z -j -s -L'), disputed: '-u -i' },
  bucketTool(
    'gcloud',
    /^storage (?:cp|mv|rsync) /,
    '--project --account --exclude --content-type --cache-control -a -j -L -s -x -z',
  ),
  bucketTool('rclone', /^(?:(?:copy|move)(?:to)?|sync|rcat) /, '--config --exclude --include -f --filter --transfers'),
  bucketTool('s3cmd', /^(?:put|get|sync) /, '-c --config --exclude --include -D -m'),
  bucketTool('azcopy', /^(?:copy|cp|sync) /, '--exclude-pattern --include-pattern'),
  {
    names: 'az',
    valued: '-f --file -s --source --account-name',
    effects(args, record) {
      if (args.operands[0] !== 'storage' || !args.operands[2]?.startsWith('upload')) return;
      const files = args.values('-f', '--file', '-s', '--source');
      recordSend(record, 'upload', args.value('--account-name') ?? 'azure', { files, recursive: true });
    },
  },
  {
    names: 'gh',
    effects(_, record) {
      const { args } = record.invocation;
      // To `gh pr create`, `-f` is a switch, and only to `gh gist` is `-a` a file.
      const own = args[0] === 'pr' ? '' : args[0] === 'gist' ? '-f -a' : '-f';
      gh(parseArguments(args, { valued: `${GH_OPTIONS} ${own}` }), record);
    },
  },
  {
    names: 'pastebinit wgetpaste gist croc wormhole ffsend',
    effects({ operands }, record) {
      const { program } = record.invocation;
      const hasVerb = /^(?:croc|wormhole|ffsend)$/.test(program);
      if (hasVerb && !/^(?:send|upload)$/.test(operands[0] ?? '')) return;
      recordSend(record, 'upload', program, { files: ['-', ...operands.slice(hasVerb ? 1 : 0)], recursive: true });
    },
  },
];
