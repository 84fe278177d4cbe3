// Pi and OpenCode load code instead of starting hooks. The modules in modules/ send the payload that is read here.
import type { Action } from '../event.ts';
import { type Adapter, json, SILENCE } from './adapter.ts';
import { claudeShapedEvent, kindOf, sessionFields } from './claude.ts';
import { optionalText, text } from './payload.ts';
import {
  edit,
  glob,
  grep,
  list,
  patch,
  powershell,
  read,
  shell,
  type Tool,
  type Tools,
  workingFolder,
  write,
} from './tools.ts';

/** Earlier releases of Pi drop a leading `@` from a path after the hook has seen it; later ones keep it. */
const withoutMention =
  (tool: Tool): Tool =>
  (input) =>
    tool({ ...input, path: optionalText(input, 'path')?.replace(/^@/, '') });

const piRead: Tool = (input): Action => {
  const path = text(input, 'path');
  return { type: 'read', paths: path.startsWith('@') ? [path.slice(1), path] : [path] };
};

const PI_TOOLS: Tools = {
  bash: (input) => shell(input, false, typeof input.timeout === 'number' ? input.timeout * 1000 : undefined),
  powershell,
  read: piRead,
  write: withoutMention(write('path', 'content')),
  edit: withoutMention(edit('path', 'oldText', 'newText')),
  grep: withoutMention(grep('path', 'glob')),
  find: withoutMention(glob('path')),
  ls: withoutMention(list('path')),
};

const OPENCODE_TOOLS: Tools = {
  bash: (input) => shell(input, false, input.timeout),
  read: read('filePath'),
  write: write('filePath', 'content'),
  edit: edit('filePath', 'oldString', 'newString', 'replaceAll'),
  multiedit: edit('filePath', 'oldString', 'newString', 'replaceAll'),
  apply_patch: patch('patchText'),
  patch: patch('patchText'),
  grep: grep('path', 'include'),
  glob: glob('path'),
  list: list('path'),
};

const bridged = (host: string, tools: Tools, ...folderKeys: string[]): Adapter => ({
  name: host,
  toEvent(payload, env) {
    const kind = kindOf(payload);
    if (!kind) return undefined;
    const fields = sessionFields(payload);
    const inShell = payload.tool_name === 'bash';
    const cwd = inShell ? workingFolder(fields.cwd, payload.tool_input, ...folderKeys) : fields.cwd;
    const holdsAsk = payload.can_ask === true;
    const session = { ...fields, cwd, host, projectDir: fields.cwd, env, unattended: !holdsAsk, holdsAsk };
    return claudeShapedEvent(kind, session, payload, tools);
  },
  toAnswer: ({ verdict, message, rewrite }) =>
    verdict === 'pass' && rewrite === undefined ? SILENCE : json({ verdict, message, rewrite }),
});

export const pi: Adapter = bridged('pi', PI_TOOLS);
export const opencode: Adapter = bridged('opencode', OPENCODE_TOOLS, 'workdir');
