// The sandbox's rewrite, in each real host.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setPolicy, worldFor } from './runner/hosts.ts';

const RULES = {
  claude: ['.claude/settings.json', '{"permissions": {"deny": ["Bash(mkdir ruled:*)"]}}'],
  codex: ['.codex/rules/default.rules', 'prefix_rule(pattern=["mkdir", "ruled"], decision="forbidden")\n'],
  gemini: [
    '.gemini/policies/mine.toml',
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir ruled"\ndecision = "deny"\npriority = 100\n',
  ],
};

for (const host of ['claude', 'codex', 'gemini', 'copilot', 'grok', 'pi', 'opencode']) {
  test(`${host} runs its commands in the sandbox`, async (t) => {
    const world = await worldFor(t, host);
    const { shell } = world.recipe;
    await world.write('kept/file', '');
    await world.write('sub/file', '');
    if (RULES[host]) await world.write(`${world.home}/${RULES[host][0]}`, RULES[host][1]);
    await world.must(['parapet', 'install', host, ...(host === 'claude' ? ['--no-deny-rules'] : [])]);
    await world.play([shell('cd sub && true'), shell('touch plain.txt')]);
    await setPolicy(world, { network: { mode: 'sandbox' }, sandbox: { denyWrite: ['kept'] } });
    const { calls } = await world.play([
      shell(`echo "it's  here" > ran.txt; touch kept/new; exit 37`),
      shell('mkdir ruled'),
      shell('cd sub && touch moved.txt'),
      shell('touch after.txt'),
    ]);
    assert.deepEqual([world.read('ran.txt'), world.read('kept/new')], ["it's  here\n", undefined], calls[0].read);
    assert.match(calls[0].read, /Read-only file system/);
    if (host !== 'opencode') assert.match(calls[0].read, /\b37\b/);
    if (RULES[host]) assert.match(calls[1].read, /sandbox: Your rule/);
    assert.equal(world.read('sub/moved.txt'), '', calls[2].read);
    assert.equal(world.read('sub/after.txt'), world.read('sub/plain.txt'), 'cd lasts where it does with no sandbox');
  });
}
