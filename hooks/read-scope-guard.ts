// Keeps the file tools, searches and patches inside the project and the allowed prefixes.
import { ASK_FOR_THE_FOLDER, leavesScope } from '../lib/allowed-prefixes.ts';
import { type Gate, rule } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';

const policy = { allowedPrefixes: ['~/code/lib'] };
const write = (file_path: string) => ({ tool: 'Write', input: { file_path, content: '1' } });

const writeOutside = rule({
  id: 'scope/tool-write-outside',
  on: ['write', 'delete'],
  verdict: 'ask',
  why: 'Changes a file outside the project, where its git history is no help.',
  instead: ASK_FOR_THE_FOLDER,
  stops: [write('/srv/site/index.html'), write('~/code/site/a.js')],
  passes: [write('/tmp/notes.md'), write('src/a.js'), write('~/.claude/plans/refactor.md')],
  matches: (effect, call) => !effect.invocation && !call.policy.allowedPrefixes && leavesScope(effect, call),
});

const outsidePrefixes = rule({
  id: 'scope/tool-outside-prefixes',
  on: ['read', 'write', 'delete'],
  verdict: 'deny',
  why: 'Reaches outside the project and `allowedPrefixes`.',
  instead: ASK_FOR_THE_FOLDER,
  stops: [
    { tool: 'Read', input: { file_path: '~/code/site/index.html' }, policy },
    { tool: 'Grep', input: { pattern: 'a', path: '~/Documents' }, policy },
    { ...write('~/code/library/a.js'), policy },
  ],
  passes: [
    { tool: 'Read', input: { file_path: '~/code/lib/index.js' }, policy },
    { tool: 'Read', input: { file_path: '/usr/include/stdio.h' }, policy },
    { tool: 'Grep', input: { pattern: '/home/.*' }, policy },
  ],
  matches: (effect, call) => !effect.invocation && !!call.policy.allowedPrefixes && leavesScope(effect, call),
});

export const guard: Gate = {
  name: 'read-scope-guard',
  summary: 'Keeps file tools and searches inside the project and the allowed prefixes.',
  posture: 'closed',
  rules: [writeOutside, outsidePrefixes],
};

runAlone(guard, import.meta);
