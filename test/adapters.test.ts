import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { adapterFor } from '../lib/hosts/index.ts';
import { heardBy, SENDERS } from './support/host-payloads.ts';

const HOME = mkdtempSync(join(tmpdir(), 'adapters-'));
after(() => rmSync(HOME, { recursive: true }));

const PASS = { verdict: 'pass', message: '' };
const adapterOf = (sender, payload, named = sender.host) => adapterFor(named, payload, { HOME, ...sender.env });
const eventOf = (sender, payload, env) => adapterOf(sender, payload).toEvent(payload, { HOME, ...env });
const answerOf = (sender, payload, outcome) => adapterOf(sender, payload).toAnswer(outcome, payload).text;
const call = (name, tool, input) => SENDERS[name].payload('before', '/p', [tool, input]);

for (const [name, sender] of Object.entries(SENDERS)) {
  const [start, before, afterwards] = ['start', 'before', 'after'].map((when) =>
    sender.payload(when, '/p', sender.shell('ls')),
  );
  const heard = (payload, outcome) => heardBy(sender, answerOf(sender, payload, outcome));

  test(`${name}: its three events are told apart`, () => {
    const kinds = [start, before, afterwards].map((payload) => eventOf(sender, payload).kind);
    assert.deepEqual(kinds, ['session-start', 'before-tool', 'after-tool']);
    const { host, cwd, sessionId, holdsAsk } = eventOf(sender, before);
    assert.deepEqual([host, cwd, sessionId, holdsAsk], [sender.host, '/p', 'session-1', sender.holdsAsk]);
  });

  test(`${name}: the start notice, a note and a report each reach the model once`, () => {
    const note = (message) => ({ verdict: 'note', message });
    const turn = [
      [start, note('A')],
      [before, note('B')],
      [afterwards, note('C')],
      [before, PASS],
      [afterwards, PASS],
    ];
    assert.equal(
      turn
        .map((step) => heard(...step).text)
        .join('')
        .replaceAll('\n', ''),
      'ABC',
    );
  });

  test(`${name}: a rewrite replaces the command, and a deny carries none`, () => {
    assert.deepEqual(heard(before, { ...PASS, rewrite: 'x' }), { verdict: 'runs', text: '', command: 'x' });
    assert.deepEqual(heard(before, { verdict: 'deny', message: 'no' }), {
      verdict: 'deny',
      text: 'no',
      command: undefined,
    });
  });

  test(`${name}: a pass is ${sender.host === 'cursor' ? 'an allow' : 'silence'}`, () => {
    assert.equal(answerOf(sender, before, PASS), sender.host === 'cursor' ? '{"permission":"allow"}' : '');
  });

  test(`${name}: a payload that cannot be checked throws`, () => {
    const [tool] = sender.shell('');
    for (const input of [undefined, null, [], {}, { command: 5 }, { command: ['ls'] }, '{"command":"ls']) {
      assert.throws(() => eventOf(sender, sender.payload('before', '/p', [tool, input])), /cannot be checked/);
    }
    assert.throws(() => eventOf(sender, sender.payload('before', 'p', sender.shell('ls'))), /working folder/);
    assert.throws(() => eventOf(sender, {}), /cannot be checked/);
  });

  if (sender.host === 'pi' || sender.host === 'opencode') continue;
  test(`${name}: is recognised when it starts a hook that was written for Claude Code`, () => {
    assert.equal(adapterOf(sender, before, 'claude').name, sender.host);
  });
}

const shell = (command, background, timeoutMs) => ({ type: 'shell', command, background, timeoutMs });
const listing = (path, glob) => ({ type: 'search', paths: [path], glob, showsContent: false });
const OTHER = { type: 'other' };
const ACTIONS = [
  ['claude', 'Bash', { command: 'a', timeout: 9, run_in_background: true }, shell('a', true, 9)],
  ['claude', 'Monitor', { command: 'a' }, shell('a', true)],
  ['claude', 'Monitor', { ws: { url: 'ws://a' } }, OTHER],
  ['claude', 'PowerShell', { command: 'a' }, { type: 'powershell', command: 'a' }],
  ['claude', 'Grep', { pattern: 'a', glob: '*.ts' }, listing('.', '*.ts')],
  ['claude', 'Glob', { pattern: '**/*.ts', path: 'src' }, listing('src', '**/*.ts')],
  ['claude', 'Glob', { pattern: '/etc/ssh/*/key', path: 'src' }, listing('/etc/ssh', '*/key')],
  ['claude', 'Glob', { pattern: '../../*', path: 'src' }, listing('src/../..', '*')],
  ['claude', 'NotebookEdit', { notebook_path: '/n' }, { type: 'edit', path: '/n' }],
  [
    'claude',
    'MultiEdit',
    { file_path: '/f', edits: [{ old_string: 'a', new_string: '', replace_all: true }] },
    { type: 'edit', path: '/f', edits: [{ from: 'a', to: '', everywhere: true }] },
  ],
  ['claude', 'Agent', { prompt: 'a' }, OTHER],
  ['claude', 'constructor', {}, OTHER],
  ['claude', 'mcp__fs__read_text_file', { path: '/f' }, { type: 'read', paths: ['/f'] }],
  ['claude', 'mcp__fs__write_file', { path: '/f', content: 'a' }, { type: 'write', path: '/f', content: 'a' }],
  ['claude', 'mcp__desktop__start_process', { command: 'a' }, shell('a', true)],
  ['claude', 'mcp__github__delete_file', { repo: 'r', path: 'f' }, OTHER],
  ['gemini', 'mcp_fs_delete_file', { path: '/f' }, { type: 'delete', path: '/f' }],
  ['gemini', 'read_many_files', { include: ['a', 'b'] }, { type: 'read', paths: ['a', 'b'] }],
  ['gemini', 'read_many_files', { include: ['a/*.ts'] }, { ...listing('a', '*.ts'), showsContent: true }],
  ['copilot', 'bash', '{"command":"a","mode":"async"}', shell('a', true)],
  ['copilot, through the plugin', 'Edit', '*** Begin Patch', { type: 'patch', text: '*** Begin Patch' }],
  ['grok', 'monitor', { command: 'a' }, shell('a', true)],
  ['pi', 'bash', { command: 'a', timeout: 2 }, shell('a', false, 2000)],
  ['pi', 'read', { path: '@.env' }, { type: 'read', paths: ['.env', '@.env'] }],
  ['opencode', 'apply_patch', { patchText: 'a' }, { type: 'patch', text: 'a' }],
  ['cursor', 'Delete', { file_path: '/f' }, { type: 'delete', path: '/f' }],
];
for (const [name, tool, input, action] of ACTIONS) {
  test(`${name}: ${tool} ${JSON.stringify(input)}`, () => {
    assert.deepEqual(eventOf(SENDERS[name], call(name, tool, input)).action, action);
  });
}

for (const [name, key] of [
  ['gemini', 'dir_path'],
  ['opencode', 'workdir'],
  ['cursor', 'working_directory'],
]) {
  test(`${name}: ${key} moves the call, and not the project`, () => {
    const payload = call(name, SENDERS[name].shell('')[0], { command: 'ls', [key]: '../other' });
    const { cwd, projectDir } = eventOf(SENDERS[name], payload);
    assert.deepEqual([cwd, projectDir], ['/other', '/p']);
  });
}

test('codex: the project is where the session started, wherever a call works', () => {
  const { codex } = SENDERS;
  eventOf(codex, codex.payload('start', '/p'));
  assert.equal(eventOf(codex, codex.payload('before', '/other', codex.shell('ls'))).projectDir, '/p');
});

test('claude: modes and headless runs in which nobody should be interrupted', () => {
  const unattended = (permission_mode, env) =>
    eventOf(SENDERS.claude, { ...call('claude', 'Agent', {}), permission_mode }, env).unattended;
  const modes = ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'];
  assert.deepEqual(
    modes.filter((mode) => unattended(mode)),
    modes.slice(3),
  );
  assert.equal(unattended('default', { CLAUDE_CODE_SESSION_ATTENDED: '0' }), true);
});

test('claude: is not taken for the agent that started it', () => {
  assert.equal(adapterFor('claude', call('claude', 'Agent', {}), { COPILOT_CLI: '1' }).name, 'claude');
});

test('grok: holds no ask with its approvals off, and a cut-off input is not checkable', () => {
  const payload = call('grok', 'monitor', { command: 'ls' });
  assert.equal(eventOf(SENDERS.grok, { ...payload, permissionMode: 'bypassPermissions' }).holdsAsk, false);
  assert.throws(() => eventOf(SENDERS.grok, { ...payload, toolInputTruncated: true }), /cut off/);
});

test('copilot: both payloads of one call get one id, and another call gets another', () => {
  const idOf = (name, command) =>
    eventOf(SENDERS[name], SENDERS[name].payload('before', '/p', SENDERS[name].shell(command))).callId;
  assert.equal(idOf('copilot', 'a'), idOf('copilot, through the plugin', 'a'));
  assert.notEqual(idOf('copilot', 'a'), idOf('copilot', 'b'));
});

test('an unknown host is named, with the known ones', () => {
  assert.throws(() => adapterFor('toString', {}, {}), /"toString" is not a host.*codex/);
});

test('grok: a reason that it would cut keeps its ids, and follows in full', () => {
  const message = `guard: ${'Words. '.repeat(60)}Do this instead. [a/b 1234]`;
  const heard = (outcome) => heardBy(SENDERS.grok, answerOf(SENDERS.grok, call('grok', 'monitor', {}), outcome)).text;
  assert.match(heard({ verdict: 'deny', message }), /^(?=.{200,256}$)guard: .*\[a\/b 1234\]$/);
  assert.ok(heard(PASS).endsWith(message));
});
