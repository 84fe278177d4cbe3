import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFixture } from '../support/fixture.ts';

const world = createFixture();
after(world.close);

const start = () => {
  const { stdout } = world.hook(
    { hook_event_name: 'SessionStart', source: 'startup' },
    { env: { PARAPET_ENGINE: 'off' } },
  );
  const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
  assert.equal(hookSpecificOutput.additionalContext, systemMessage);
  return systemMessage;
};

test('a change reaches the user and the agent, can be read with secrets masked, and ends when accepted', () => {
  world.setPolicy({ guards: { 'supply-chain-rescan': 'off' } });
  assert.match(start(), /integrity-check: Took the first baseline/);
  world.write('~/.zshrc', '# made up\nexport API_TOKEN=hunter2\necho \x1b[2Jhidden\n');
  world.write('.vscode/tasks.json', '{"tasks":[]}\n');
  assert.match(
    start(),
    /integrity-check: 1 file changed since the last baseline: ~\/\.zshrc\. 1 file added .*: \.vscode\/tasks\.json\./,
  );

  const { stdout } = world.cli(['integrity', 'diff']);
  assert.match(stdout, /^\+export API_TOKEN=\*\*\*\n\+echo +\[2Jhidden$/m);
  assert.match(world.cli(['integrity', 'accept', '~/.zshrc']).stdout, /Accepted 1 change/);
  const check = world.cli(['integrity', '--json']);
  assert.equal(check.status, 1);
  assert.deepEqual(JSON.parse(check.stdout).changes, [
    { path: `${world.project}/.vscode/tasks.json`, change: 'added' },
  ]);

  world.cli(['integrity', 'accept']);
  assert.match(start(), /^integrity-check: \d+ files unchanged\.$/m);
  assert.equal(world.cli(['integrity']).status, 0);
});
