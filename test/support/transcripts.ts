// Transcripts in the shape that Claude Code 2.1 writes.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

/** A call is `{id, tool, input, time, cwd}`, with `error` for the text of a failed result, or `pending` for no result. */
export function appendCalls(path, calls) {
  const rows = calls.flatMap(({ id, tool = 'Bash', input = { command: 'ls' }, time = Date.now(), ...call }) => {
    const row = (role, part) => ({
      message: { role, content: [part] },
      type: role,
      timestamp: new Date(time).toISOString(),
      cwd: call.cwd ?? '/work',
    });
    const content = call.error ?? call.output ?? 'ok';
    const result = row('user', { tool_use_id: id, type: 'tool_result', content, is_error: 'error' in call });
    return [row('assistant', { type: 'tool_use', id, name: tool, input }), ...(call.pending ? [] : [result])];
  });
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}
