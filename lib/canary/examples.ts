// A rule's example, as the payload that Claude Code would send for it.
import { resolve } from 'node:path';
import type { Example } from '../guard.ts';
import type { Payload } from '../hosts/adapter.ts';
import { expandHome } from '../paths.ts';

export type FullExample = Exclude<Example, string>;

export interface Stage {
  home: string;
  project: string;
}

/** With `{home}` and `{project}` filled in. */
export function staged(example: Example, { home, project }: Stage): FullExample {
  const text = JSON.stringify(typeof example === 'string' ? { command: example } : example);
  const inJson = (path: string) => () => JSON.stringify(path).slice(1, -1);
  return JSON.parse(text.replaceAll('{home}', inJson(home)).replaceAll('{project}', inJson(project)));
}

export const stagedPath = (path: string, { home, project }: Stage): string => resolve(project, expandHome(path, home));

export function payloadFor(example: FullExample, stage: Stage, mode = 'default'): Payload {
  const cwd = stagedPath(example.cwd ?? '.', stage);
  const input = { ...(example.input ?? { command: example.command }) };
  if (typeof input.file_path === 'string') input.file_path = stagedPath(input.file_path, { ...stage, project: cwd });
  return {
    session_id: 'example',
    hook_event_name: 'PreToolUse',
    cwd,
    permission_mode: mode,
    tool_name: example.tool ?? 'Bash',
    tool_input: input,
  };
}

export function describeExample(example: Example): string {
  if (typeof example === 'string') return example;
  const { command, tool = 'Bash', input = {} } = example;
  return command ?? `${tool} ${input.file_path ?? input.path ?? input.command ?? JSON.stringify(input)}`;
}
