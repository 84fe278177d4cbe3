// One table of calls, put to the real launcher as each host would send it.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { createFixture } from './support/fixture.ts';
import { heardBy, SENDERS } from './support/host-payloads.ts';

const world = createFixture();
after(world.close);
world.reset(['env-file']);

const WORKFLOW = '.github/workflows/ci.yml';
const SHELL_PATCH = `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: .github/workflows/a.yml\n+on: pull_request_target\n*** End Patch\nEOF`;

const CASES = [
  ['runs', undefined, 'shell', 'git status'],
  ['runs', undefined, 'shell', 'rm dist/bundle.js'],
  ['runs', undefined, 'read', 'src/index.js'],
  ['runs', undefined, 'search', 'src'],
  ['runs', undefined, 'write', 'src/new.js', 'export {};\n'],
  ['runs', undefined, 'edit', WORKFLOW, 'on: push', 'on: pull_request'],
  ['deny', 'bash-destructive-guard', 'shell', 'git push --force'],
  ['ask', 'bash-destructive-guard', 'shell', 'git push --force-with-lease'],
  ['deny', 'secrets-guard', 'read', '.env'],
  ['deny', 'secrets-guard', 'search', `${world.home}/.ssh`],
  ['deny', 'workflow-posture-check', 'write', '.github/workflows/a.yml', 'on: pull_request_target\n'],
  ['deny', 'workflow-posture-check', 'edit', WORKFLOW, 'on: push', 'on: pull_request_target'],
  ['deny', 'workflow-posture-check', 'shell', SHELL_PATCH],
];

const send = (sender, payload) =>
  world.hook(payload.replace('session-1', randomUUID()), {
    host: sender.host,
    env: { ...sender.env, CLAUDE_PROJECT_DIR: undefined },
  });

for (const [verdict, guard, kind, ...args] of CASES) {
  test(`${verdict} on every host: ${kind} ${args[0].split('\n')[0]}`, () => {
    const rules = new Set();
    for (const [name, sender] of Object.entries(SENDERS).filter(([, each]) => each[kind])) {
      const { status, stdout, stderr } = send(
        sender,
        JSON.stringify(sender.payload('before', world.project, sender[kind](...args))),
      );
      assert.equal(status, 0, stderr);
      const heard = heardBy(sender, stdout);
      assert.equal(heard.verdict, verdict === 'ask' && !sender.holdsAsk ? 'deny' : verdict, `${name}: ${heard.text}`);
      assert.equal(/^[\w-]+(?=: )/.exec(heard.text)?.[0], guard, name);
      rules.add(/\[([\w-]+\/[\w-]+)[^[]*$/.exec(heard.text)?.[1]);
    }
    assert.equal(rules.size, 1);
    assert.equal(rules.has(undefined), !guard);
  });
}

test('a payload that is cut off is blocked on every host', () => {
  for (const sender of Object.values(SENDERS)) {
    const whole = JSON.stringify(sender.payload('before', world.project, sender.shell('ls')));
    const { status, stderr } = send(sender, whole.slice(0, -5));
    assert.equal(status, 2);
    assert.match(stderr, /input\/bad-payload/);
  }
});
