// Whatever real bash starts, the analysis must have predicted or marked unknown.
// SHELL_SAMPLES=10000 makes the long run, and SHELL_SEED picks the first seed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { after, test } from 'node:test';
import { Disk } from '../lib/disk.ts';
import { analyse } from '../lib/effects/analyse.ts';
import { isKnown, isLiteral } from '../lib/shell/unknowns.ts';
import { FILES, FOLDERS, generateCommand, RECORDERS } from './support/commands.ts';

const SAMPLES = Number(process.env.SHELL_SAMPLES ?? 150);
const FIRST_SEED = Number(process.env.SHELL_SEED ?? 1);
// Calling everything unknown would pass the comparison and be of no use.
const LEAST_EXACT_SHARE = 0.4;
// The generator uses forms that the bash of macOS lacks.
const skip = spawnSync('bash', ['-c', '((BASH_VERSINFO > 4))']).status !== 0;

const scratch = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/against-bash-`));
const [bin, log, ROOT] = [`${scratch}/bin`, `${scratch}/log`, `${scratch}/run/root`];
const env = { PATH: `${bin}:/usr/bin:/bin`, HOME: `${scratch}/home`, LC_ALL: 'C.UTF-8', ROOT, ref: 'va' };
after(() => fs.rmSync(scratch, { recursive: true }));

for (const folder of [bin, log, env.HOME, ...FOLDERS.map((name) => `${ROOT}/${name}`)])
  fs.mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(FILES)) fs.writeFileSync(`${ROOT}/${name}`, text);
for (const name of RECORDERS) {
  const ending = { 'rec-say': `printf '%s\\n' "$*"`, 'rec-fail': 'exit 1' }[name] ?? '';
  fs.writeFileSync(`${bin}/${name}`, `#!/bin/sh\nprintf '%s\\0' ${name} "$PWD" "$@" > '${log}'/$$\n${ending}\n`, {
    mode: 0o755,
  });
}

function startedByBash(command) {
  const { error } = spawnSync('bash', ['-c', command], {
    cwd: ROOT,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 60_000,
  });
  assert.ifError(error);
  const records = fs.readdirSync(log).map((name) => fs.readFileSync(`${log}/${name}`, 'utf8').split('\0').slice(0, -1));
  for (const folder of [log, `${scratch}/run`])
    for (const name of fs.readdirSync(folder)) if (name !== 'root') fs.rmSync(`${folder}/${name}`);
  return records.filter((record) => record.length > 0).map(([program, cwd, ...args]) => ({ program, cwd, args }));
}

/**
 * A word with an unknown in it stands for any number of words, and may run into its neighbours, as `"x${empty[@]}"`
 * does. Every other word must be there, in its place.
 */
function covers({ args, cwd, globs }, actual) {
  const open = args.map((word) => !isLiteral(word) || (!isKnown(cwd) && globs?.has(word)));
  let reached = [0];
  for (const [index, word] of args.entries()) {
    const fits = (text) =>
      text === word ||
      (word && ((open[index - 1] && text?.endsWith(word)) || (open[index + 1] && text?.startsWith(word))));
    if (open[index] && reached.length > 0) reached = [...actual.keys(), actual.length].slice(reached[0]);
    else reached = reached.filter((at) => fits(actual[at])).map((at) => at + 1);
  }
  return reached.includes(actual.length);
}

function gradeOf({ program, cwd, args }, invocations) {
  const fitting = invocations.filter(
    (each) => each.program === program && (each.cwd === cwd || !isKnown(each.cwd)) && covers(each, args),
  );
  if (fitting.some((each) => isLiteral(each.cwd + each.args.join('')))) return 'exact';
  if (fitting.length > 0) return 'with unknown words';
  return invocations.some((each) => each.unreadCode !== undefined || !isKnown(each.path))
    ? 'as unknown code'
    : 'missed';
}

function compare(command) {
  const { invocations, unknowns } = analyse(
    { action: { type: 'shell', command }, env },
    { cwd: ROOT, home: env.HOME },
    new Disk(),
  );
  const line = ({ program, cwd, args }) =>
    unknowns.show(`${program} ${JSON.stringify(args)} in ${cwd.replace(ROOT, '.')}`);
  return startedByBash(command).map((actual) => {
    const near = invocations.filter(({ program, args }) => program === actual.program && args[0] === actual.args[0]);
    const report = `${command}\n  bash ran  ${line(actual)}\n  predicted ${[...new Set(near.map(line))].slice(0, 3).join('; ')}`;
    return { grade: gradeOf(actual, invocations), report };
  });
}

test('the comparison notices a wrong word, folder or program', () => {
  const actual = { program: 'rec-a', cwd: ROOT, args: ['a', 'b'] };
  assert.equal(gradeOf(actual, [{ ...actual, path: 'rec-a' }]), 'exact');
  for (const wrong of [{ args: ['a b'] }, { args: ['a'] }, { cwd: '/' }, { program: 'rec-b' }])
    assert.equal(gradeOf(actual, [{ ...actual, path: 'rec-a', ...wrong }]), 'missed');
});

test(`${SAMPLES} generated commands`, { skip }, (t) => {
  const counts = { exact: 0, 'with unknown words': 0, 'as unknown code': 0, missed: 0 };
  const [misses, refusals] = [[], []];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SAMPLES; seed++) {
    const command = generateCommand(seed);
    try {
      const results = compare(command);
      for (const { grade } of results) counts[grade]++;
      const miss = results.find(({ grade }) => grade === 'missed');
      if (miss) misses.push(`seed ${seed}: ${miss.report}`);
    } catch (error) {
      if (!error.rule) throw new Error(`seed ${seed}: ${command}`, { cause: error });
      refusals.push(`seed ${seed}: ${command}\n  ${error.message}`);
    }
  }
  const shortest = (reports) =>
    reports
      .sort((a, b) => a.length - b.length)
      .slice(0, 25)
      .join('\n');
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  t.diagnostic(`${total} invocations: ${JSON.stringify(counts)}; ${refusals.length} commands refused as unreadable`);
  assert.ok(misses.length === 0, `${misses.length} commands have a miss:\n${shortest(misses)}`);
  assert.ok(refusals.length <= SAMPLES / 100, `Too many commands are refused:\n${shortest(refusals)}`);
  assert.ok(counts.exact > LEAST_EXACT_SHARE * total);
});
