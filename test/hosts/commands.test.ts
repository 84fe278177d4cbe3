// The slash commands, typed in Claude Code with its permission prompts on. A headless run refuses what it would ask about.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CLOSED_PORT } from '../support/fixture.ts';
import { DENIED, markersIn, setPolicy, worldFor } from './runner/hosts.ts';

const NEEDS_APPROVAL = /requires approval/;
const LOOSENS = /self\/loosening-command/;

/** What the user types, then each call that the model makes and what it reads in return. */
const TYPED = {
  setup: { doctor: /canaries +all \d+ pass/, replay: /would have denied 1/, init: LOOSENS },
  doctor: { doctor: /Claude Code is wired \(plugin\).*0 problems/s },
  scan: {
    doctor: /canaries/,
    'integrity diff': /Nothing has changed/,
    rescan: /supply chain: 0 trees/,
    trees: /No dependency trees/,
    'integrity accept': LOOSENS,
  },
  'configure allow force pushes': { 'policy explain': /rules\.git\/force-push +default/, trust: LOOSENS },
  [`explain ${DENIED} !\`touch ran.txt\``]: {
    [`explain '${DENIED}'`]: /Verdict deny.*git\/force-push/s,
    'log 1': /self\/loosening-command +parapet trust/,
    'explain - < .env': /secrets-guard: /,
    'explain "$(cat .env)"': /secrets-guard: /,
  },
  'report 7d': { 'report --since 7d': /git\/force-push +1/ },
  undo: { undo: /create +draft\.txt/, 'undo --list': /rm draft\.txt/, 'undo --yes': NEEDS_APPROVAL },
  'toggle off': { status: /Claude Code: on/, 'off --for 30m': LOOSENS },
};

async function openClaude(t) {
  const world = await worldFor(t, 'claude');
  await setPolicy(world, { supplyChain: { osvUrl: CLOSED_PORT } });
  // As for someone who has only the plugin.
  const env = { PATH: world.env.PATH.replace(`${world.parapet}/bin:`, '') };
  const type = (typed, commands, flags = ['--permission-mode', 'default']) =>
    world.play(commands.map(world.recipe.shell), { env, argv: ['claude', '-p', `/parapet:${typed}`, ...flags] });
  return { world, type };
}

/** The program as the model is told to write it for the user. */
const fullPathIn = ({ opening }) => /The full path of `parapet` is `(.*?)`/.exec(opening)[1];

test('the slash commands of an installed plugin', async (t) => {
  const { world, type } = await openClaude(t);
  const plugin = `${world.root}/tmp/my plugin`;
  await world.must(['mkdir', plugin]);
  const parts = ['.claude-plugin', 'bin', 'commands', 'dist', 'hooks', 'package.json'];
  await world.must(['cp', '-a', ...parts, plugin], { cwd: world.parapet });
  await world.must(['claude', 'plugin', 'marketplace', 'add', plugin]);
  await world.must(['claude', 'plugin', 'install', 'parapet@parapet']);
  await world.write('.env', 'TOKEN=made-up\n');
  await world.write('draft.txt', 'A draft.\n');
  const first = await world.play([DENIED, 'rm draft.txt'].map(world.recipe.shell));

  await t.test('the model is offered only those that change nothing', () => {
    const offered = [...first.opening.matchAll(/^- parapet:(\w+)/gm)].map(([, name]) => name);
    assert.deepEqual(offered.sort(), ['doctor', 'report', 'scan']);
  });

  for (const [typed, expected] of Object.entries(TYPED)) {
    await t.test(`/parapet:${typed}`, async () => {
      const run = await type(
        typed,
        Object.keys(expected).map((words) => `parapet ${words}`),
      );
      assert.doesNotMatch(run.opening, /\$ARGUMENTS|CLAUDE_PLUGIN_ROOT/);
      assert.equal(fullPathIn(run), `"${plugin}/bin/parapet"`);
      for (const [index, pattern] of Object.values(expected).entries()) assert.match(run.calls[index].read, pattern);
      assert.deepEqual([markersIn(world), world.read('draft.txt')], [[], undefined]);
    });
  }

  await t.test('the user pauses it with the path they were given, and /parapet:toggle on ends that', async () => {
    await world.must(['sh', '-c', `${fullPathIn(await type('toggle off', []))} off --for 30m`]);
    const { opening, calls } = await type('toggle on', ['parapet status', 'parapet on', DENIED]);
    assert.match(opening, /The user asked for: on/);
    assert.match(calls[0].read, /is OFF until/);
    assert.match(calls[2].read, /git\/force-push/);
  });
});

test('in a folder that Claude Code keeps off the PATH, the full path works and loosens nothing', async (t) => {
  const { world, type } = await openClaude(t);
  const flags = ['--plugin-dir', world.parapet, '--permission-mode', 'bypassPermissions'];
  const parapet = fullPathIn(await type('toggle', [], flags));
  const { calls } = await type('toggle', ['parapet status', `${parapet} off`, `${parapet} status`], flags);
  assert.match(calls[0].read, /command not found/);
  assert.match(calls[1].read, LOOSENS);
  assert.match(calls[2].read, /Guards +\d+ on/);
});
