// The parts from which each adapter builds its table of tools.
import { resolve } from 'node:path';
import type { Action, TextEdit } from '../event.ts';
import { isTable } from '../fields.ts';
import type { Payload } from './adapter.ts';
import { optionalText, record, text, texts } from './payload.ts';

export type Tool = (input: Payload) => Action;
export type Tools = Readonly<Record<string, Tool>>;

export const OTHER: Action = { type: 'other' };
const WILDCARD = /[*?[{]/;

export function shell(input: Payload, background: unknown = false, timeoutMs?: unknown): Action {
  return {
    type: 'shell',
    command: text(input, 'command'),
    background: background === true,
    timeoutMs: typeof timeoutMs === 'number' ? timeoutMs : undefined,
  };
}

export const powershell: Tool = (input) => ({ type: 'powershell', command: text(input, 'command') });

export const read =
  (path: string): Tool =>
  (input) => ({ type: 'read', paths: [text(input, path)] });

export const write =
  (path: string, content: string): Tool =>
  (input) => ({ type: 'write', path: text(input, path), content: text(input, content) });

export const patch =
  (key: string): Tool =>
  (input) => ({ type: 'patch', text: text(input, key) });

/** One replacement, or a list of them under `edits`. */
export const edit =
  (path: string, from: string, to: string, everywhere = 'replace_all'): Tool =>
  (input) => {
    const editOf = (fields: Payload): TextEdit => ({
      from: text(fields, from),
      to: text(fields, to),
      everywhere: fields[everywhere] === true,
    });
    const edits = Array.isArray(input.edits) ? input.edits : [input];
    return { type: 'edit', path: text(input, path), edits: edits.map((each) => editOf(record(each, 'an edit'))) };
  };

const foldersOf = (input: Payload, key: string): string[] => {
  const given = texts(input, key);
  return given.length > 0 ? given : ['.'];
};

export const grep =
  (path: string, glob: string, showsContent: (input: Payload) => boolean = () => true): Tool =>
  (input) => ({
    type: 'search',
    paths: foldersOf(input, path),
    glob: optionalText(input, glob),
    showsContent: showsContent(input),
  });

export const list =
  (path: string): Tool =>
  (input) => ({ type: 'search', paths: foldersOf(input, path), showsContent: false });

/** A pattern's leading folders say where it looks: `/etc/*` and `../*` leave the folder that the tool was given. */
export function splitPattern(pattern: string, folder: string): { path: string; glob: string } {
  const wildcard = pattern.search(WILDCARD);
  const cut = pattern.lastIndexOf('/', wildcard < 0 ? pattern.length : wildcard);
  if (cut < 0) return { path: folder, glob: pattern };
  const base = pattern.slice(0, cut) || '/';
  return { path: /^[/~]/.test(base) || folder === '.' ? base : `${folder}/${base}`, glob: pattern.slice(cut + 1) };
}

export const glob =
  (path: string): Tool =>
  (input) => {
    const parts = foldersOf(input, path).map((folder) => splitPattern(text(input, 'pattern'), folder));
    return { type: 'search', paths: parts.map((part) => part.path), glob: parts[0]?.glob, showsContent: false };
  };

const has = (input: Payload, ...keys: string[]): boolean => keys.every((key) => typeof input[key] === 'string');

// An MCP server names its own tools. These are the names and fields of the common file and terminal servers.
const MCP_TOOLS: [name: RegExp, fits: (input: Payload) => boolean, tool: Tool][] = [
  [
    /[_-](?:(?:run|execute)_(?:shell_|terminal_)?command|start_process|bash|shell)$/i,
    (input) => has(input, 'command'),
    (input) => shell(input, true),
  ],
  [/[_-]read_(?:text_|media_)?file$/, (input) => has(input, 'path') && !input.isUrl, read('path')],
  [
    /[_-]read_multiple_files$/,
    (input) => Array.isArray(input.paths),
    (input) => ({ type: 'read', paths: texts(input, 'paths') }),
  ],
  [/[_-](?:write|create)_file$/, (input) => has(input, 'path', 'content'), write('path', 'content')],
  [
    /[_-]edit_file$/,
    (input) => has(input, 'path') && !input.dryRun,
    (input) =>
      Array.isArray(input.edits) && input.edits.every((each) => isTable(each) && has(each, 'oldText', 'newText'))
        ? edit('path', 'oldText', 'newText')(input)
        : { type: 'edit', path: text(input, 'path') },
  ],
  [
    /[_-]edit_block$/,
    (input) => has(input, 'file_path', 'old_string', 'new_string'),
    edit('file_path', 'old_string', 'new_string'),
  ],
  [/[_-]delete_file$/, (input) => has(input, 'path'), (input) => ({ type: 'delete', path: text(input, 'path') })],
  [/[_-](?:list_directory(?:_with_sizes)?|directory_tree|search_files)$/, (input) => has(input, 'path'), list('path')],
];
const ELSEWHERE = ['repo', 'repository', 'project_id', 'bucket', 'host', 'container', 'sandbox_id'];

function mcpAction(name: string, input: unknown): Action {
  if (!isTable(input) || ELSEWHERE.some((key) => key in input)) return OTHER;
  return MCP_TOOLS.find(([pattern, fits]) => pattern.test(name) && fits(input))?.[2](input) ?? OTHER;
}

/** A tool that the host's table does not have is taken for an MCP server's. */
export function actionOf(tools: Tools, name: string, input: unknown): Action {
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  return tool ? tool(record(input, "the tool's input")) : mcpAction(name, input);
}

/** Some shell tools name their folder in the input, and the payload's own folder stays the project's. */
export function workingFolder(base: string, input: unknown, ...keys: string[]): string {
  const named = isTable(input) ? keys.map((key) => optionalText(input, key)).find(Boolean) : undefined;
  return named ? resolve(base, named) : base;
}
