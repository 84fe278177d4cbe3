// parapet replay
import { basename } from 'node:path';
import type { Command } from 'commander';
import { statOf } from '../files.ts';
import { type Replay, type Replayed, replay } from '../history/replay.ts';
import { findTranscripts, type Transcript, transcriptsFolder } from '../hosts/transcript.ts';
import { counted, shown } from '../text.ts';
import { STRICTNESS } from '../verdict/outcome.ts';
import { contextHere } from './context.ts';
import { figure, hanging, share, table } from './layout.ts';
import { moment, projectFolder, realPath } from './options.ts';
import { CommandError, EXIT, examples, paint, print, printJson, progress, VERDICT_COLOURS } from './output.ts';

interface Options {
  since?: number;
  project?: string;
  all?: boolean;
  json?: boolean;
}

const EXAMPLES_FOR_A_RULE = 3;

function transcriptAt(name: string): Transcript {
  const stats = statOf(name);
  if (!stats?.isFile()) throw new CommandError(`${shown(name)} is not a file.`, EXIT.usage);
  return { path: realPath(name), sessionId: basename(name, '.jsonl'), modified: stats.mtimeMs };
}

function groupLines(group: Replayed[], all: boolean): string[] {
  const [{ verdict, rule }] = group as [Replayed];
  const distinct = [...new Map(group.map((finding) => [finding.call, finding])).values()];
  const listed = all ? group : distinct.slice(-EXAMPLES_FOR_A_RULE);
  const rows = listed.map(({ time, call, tool }) => [
    paint('dim', `  ${time.slice(0, 10)}`),
    shown(tool === 'Bash' ? call : `${tool} ${call}`, 200),
  ]);
  return [
    '',
    `${paint(VERDICT_COLOURS[verdict], verdict)} ${paint('bold', shown(rule))}, ${counted(group.length, 'call')}`,
    ...table(rows, { cut: true }),
  ];
}

function show({ sessions, calls, unreadable, findings }: Replay, all: boolean): void {
  const groups = Map.groupBy(findings, ({ verdict, rule }) => `${verdict} ${rule}`);
  const weight = ([first]: Replayed[]): number => STRICTNESS[first?.verdict ?? 'pass'];
  const sorted = [...groups.values()].sort((a, b) => weight(b) - weight(a) || b.length - a.length);
  const [deny = 0, ask = 0, note = 0] = ['deny', 'ask', 'note'].map(
    (word) => findings.filter(({ verdict }) => verdict === word).length,
  );
  print(
    hanging(
      '',
      `Of ${figure(calls)} ${calls === 1 ? 'call' : 'calls'} in ${counted(sessions, 'session')}, Parapet would have denied ${figure(deny)}, asked about ${figure(ask)} and noted ${figure(note)}. It would have interrupted ${share(deny + ask, calls)}.`,
    ),
  );
  for (const group of sorted) print(groupLines(group, all).join('\n'));
  const skipped = unreadable > 0 ? ` ${counted(unreadable, 'call')} could not be read.` : '';
  print(
    '',
    paint(
      'dim',
      hanging(
        '',
        `Nothing was run. Calls were judged against today's files and policy, and no registry was asked.${skipped}`,
      ),
    ),
  );
}

async function run(files: string[], { since, project, all = false, json }: Options): Promise<void> {
  const { places, guards } = contextHere();
  const folder = transcriptsFolder(places.home, process.env);
  const transcripts = files.length > 0 ? files.map(transcriptAt) : findTranscripts(folder, since);
  const onProgress = (calls: number, done: number): void =>
    progress(`Transcript ${done + 1} of ${transcripts.length}, ${figure(calls)} calls so far`);
  const result = await replay(transcripts, { guards, env: process.env, since, project, onProgress });
  progress('');
  if (json) printJson(result);
  else if (result.calls > 0) show(result, all);
  else
    print(
      `No Claude Code tool calls${since || project ? ' that fit' : ''} were found in ${shown(files.join(', ') || folder, 300)}.`,
    );
}

export function register(program: Command): void {
  program
    .command('replay')
    .description('show what Parapet would have stopped in past Claude Code sessions')
    .argument('[transcript...]', 'these files only')
    .option('--since <when>', 'from a period ago (2h, 7d) or a date on', moment)
    .option('--project <path>', 'only calls made at or under this folder', projectFolder)
    .option('--all', 'list every call, not just a few for each rule')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('parapet replay', 'parapet replay --since 14d --project . --all'))
    .action(run);
}
