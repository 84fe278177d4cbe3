// The command line under wrong arguments, damaged state and an awkward terminal.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { INSTALL_ROOT } from '../lib/places.ts';
import { createFixture } from './support/fixture.ts';
import { onTerminal } from './support/terminal.ts';

const PARAPET = `${INSTALL_ROOT}/bin/parapet`;

function setUp(t) {
  const world = createFixture();
  t.after(world.close);
  const expect = (args, code, pattern) => {
    const { status, stdout, stderr } = world.cli(args);
    assert.match(stdout + stderr, pattern);
    assert.equal(status, code, args.join(' '));
  };
  return {
    world,
    expect,
    terminal: (words, steps) => onTerminal(words, { cwd: world.project, env: world.env, steps }),
  };
}

test('a wrong argument is named, with a guess only when one is near', (t) => {
  const { expect } = setUp(t);
  expect(['off', 'cluade'], 2, /Did you mean claude\?/);
  expect(['off', 'all'], 2, /Give one of claude, codex/);
  expect(['log', '--guard', 'secrets'], 2, /Did you mean secrets-guard\?/);
  expect(['policy', 'explain', 'minAgeDays'], 2, /Did you mean supplyChain.minAgeDays/);
  expect(['policy', 'explain', 'zz'], 2, /lists them all/);
  expect(['integrity', 'dif'], 2, /no command "dif"\. Did you mean diff\?/);
  expect(['trees', 'forget', '.'], 2, /Give one of list, scan, ignore/);
  expect(['trees', '--json'], 0, /^\[/);
  expect(['undo', '', '--yes'], 2, /An argument is empty/);
  expect(['run', '--', 'printf', '[%s]', ''], 0, /\[\]/);
  expect(['undo', 'abc', '--list'], 2, /takes no id/);
  expect(['log', '--since', '1d', '--until', '2d'], 2, /later than --until/);
  expect(['report', '--project', 'nope'], 0, /nope is not a folder/);
  expect(['explain', '--jsno', 'ls'], 2, /no option --jsno/);
});

test('explain takes a command that was not put in quotes', (t) => {
  const { expect } = setUp(t);
  expect(['explain', 'tail', '-f', 'app.log'], 0, /foreground\/watch/);
  expect(['explain', 'sh', '-c', 'sleep 60', '--json'], 0, /"verdict": "deny"/);
  expect(['explain', 'git', 'commit', '-m', 'wait; sleep 60'], 0, /Verdict pass/);
});

test('a command claims no more than is so', (t) => {
  const { world, expect } = setUp(t);
  expect(['on'], 0, /not wired into any host/);
  world.cli(['integrity', 'accept']);
  world.write('~/.bashrc', '# changed\n');
  expect(['integrity', 'diff', 'elsewhere'], 0, /^No watched file at those paths/);
  world.write('.parapet.json', '{"holyFile": []}');
  expect(['trust'], 1, /is not a key/);
});

test('a damaged record hides no wired host, is kept, and comes with its cure', (t) => {
  const { world, expect } = setUp(t);
  world.cli(['install', 'claude']);
  const ledger = world.write('~/.parapet/wiring.json', '\0{');
  world.write('~/.parapet/trust.json', '\0{');
  expect(['status'], 0, /is on\./);
  expect(['doctor'], 1, /✗ records .*wiring\.json cannot be read: [^\0\n]* Move it away/);
  expect(['trust'], 1, /trust\.json cannot be read.* Move it away/);
  expect(['uninstall'], 1, /^Claude Code: .*Move it away[^\n]*\n$/);
  assert.equal(readFileSync(ledger, 'utf8'), '\0{');
  rmSync(ledger);
  expect(['uninstall'], 0, /Claude Code: uninstalled/);
});

test('a log that cannot be used is named by doctor, and holds up no switch', (t) => {
  const { world, expect } = setUp(t);
  mkdirSync(`${world.home}/.parapet/logs/audit.jsonl`, { recursive: true });
  expect(['log'], 1, /`parapet doctor`/);
  expect(['doctor'], 1, /audit\.jsonl cannot be written/);
  expect(['off'], 0, /is off until.*could not be logged/s);
  expect(['on', 'claude'], 0, /Claude Code: switched on/);
});

test('Ctrl-C at a question ends the command, and Ctrl-D is a no', async (t) => {
  const { world, terminal } = setUp(t);
  const settings = () => readFileSync(`${world.home}/.claude/settings.json`, 'utf8');
  assert.equal((await terminal([PARAPET, 'install', 'claude'], [['[y/N]', '\x03']])).code, 130);
  assert.equal(settings(), '{}\n');
  assert.equal((await terminal([PARAPET, 'install', 'claude'], [['[y/N]', '\x04']])).code, 0);
  assert.match(settings(), /^(?!.*"deny").*parapet-hook/s);
});

test('a terminal with no width, and a folder that is gone', async (t) => {
  const { world, terminal } = setUp(t);
  assert.match((await terminal([PARAPET, 'status'])).screen, /0 judged, 0 interrupted, 0 overridden/);
  const { code, screen } = await terminal(['sh', '-c', 'mkdir gone; cd gone; rmdir ../gone; "$0" status', PARAPET]);
  assert.ok(!existsSync(`${world.project}/gone`));
  assert.deepEqual([code, /current folder no longer exists/.test(screen)], [1, true], screen);
});
