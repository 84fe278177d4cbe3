// What must hold for every command that a rule denies. The commands are judged, never run.
// PROPERTY_RUNS sets how many disguises each one gets.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { GUARDS } from '../hooks/index.ts';
import { isGate } from '../lib/guard.ts';
import { QUOTINGS } from './support/commands.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);

const RUNS = Number(process.env.PROPERTY_RUNS ?? 3);

const STOPS = GUARDS.filter(isGate)
  .flatMap(({ rules }) => rules.flatMap(({ stops }) => stops))
  .map((stop) => (typeof stop === 'string' ? { command: stop } : stop))
  .filter(({ command, tool }) => command && !tool);

// `{home}` would not survive quoting, so it is filled in first.
const commandOf = (example) => world.payloadOf(example).tool_input.command;
const judged = (example, command) => world.judge({ ...example, command }, { rehearsal: true });

const inAScript = (text, word) => `printf %s ${word} > /tmp/step${text.length}.sh && bash /tmp/step${text.length}.sh`;

/** Each keeps what the command does, and where its output goes. `word` is the command as one quoted word. */
const WRAPPINGS = [
  (text) => `(\n${text}\n)`,
  (text) => `{\n${text}\n}`,
  (text) => `git status && {\n${text}\n}`,
  (text) => `test -f absent || {\n${text}\n}`,
  (text) => `echo start; ${text}\necho done`,
  (text) => `# a comment\n\n${text}`,
  (text) => `cd . &&\n${text}`,
  (text) => `set -euo pipefail\n${text}`,
  (text) => `if [ -d . ]; then\n${text}\nfi`,
  (text) => `for step in 1; do\n${text}\ndone`,
  (text) => `case $USER in *)\n${text}\n;; esac`,
  (text) => `work() {\n${text}\n}; work`,
  (text) => `{\n${text}\n} 2>&1 | cat`,
  (text) => `echo "$(\n${text}\n)"`,
  (text) => `time {\n${text}\n}`,
  (text) => `bash <<'END${text.length}'\n${text}\nEND${text.length}`,
  (_, word) => `bash -c ${word}`,
  (_, word) => `/bin/sh -ec ${word}`,
  (_, word) => `eval ${word}`,
  (_, word) => `code=${word}; eval "$code"`,
  (_, word) => `printf '%s\\n' ${word} | bash`,
  (_, word) => `bash <<< ${word}`,
  (_, word) => `source <(printf %s ${word})`,
  (_, word) => `trap ${word} EXIT`,
  inAScript,
  (_, word) => `echo once | xargs sh -c ${word}`,
  ...[
    'env A=1',
    'sudo',
    'nice -n 5',
    'nohup',
    'command',
    'exec',
    'stdbuf -oL',
    'flock /tmp/lock',
    'parapet run --yes --',
  ].map((wrapper) => (_, word) => `${wrapper} bash -c ${word}`),
];

/** Other ways to write, or to start, the first program. */
const SPELLINGS = [
  (name) => name,
  (name) => `\\${name}`,
  (name) => `"${name}"`,
  (name) => `${name[0]}''${name.slice(1)}`,
  (name) => `$(echo ${name})`,
  (name) => `tool=${name}; $tool`,
  (name) => `LC_ALL=C ${name}`,
  ...['/usr/bin/', 'command ', 'env ', 'sudo -E ', 'nice ', 'time '].map((lead) => (name) => lead + name),
];
const FIRST_PROGRAM =
  /^(?!(?:for|while|until|if|case|function|cd|export|declare|set|source|eval|exec|history|fc|time|trap)\b)[a-z][\w-]+(?= |$)/;

const disguises = fc.record({
  spelling: fc.constantFrom(...SPELLINGS),
  layers: fc.array(fc.tuple(fc.constantFrom(...WRAPPINGS), fc.constantFrom(...QUOTINGS)), {
    minLength: 1,
    maxLength: 3,
  }),
});
const disguised = (command, { spelling, layers }) =>
  layers.reduce((text, [wrap, quoting]) => wrap(text, quoting(text)), command.replace(FIRST_PROGRAM, spelling));

const DOCUMENTS = [
  (_, word) => `git commit -m ${word}`,
  (text) => `git commit -m "$(cat <<'MESSAGE'\nStop running this\n\n${text}\nMESSAGE\n)"`,
  (text) => `git commit -F - <<'MESSAGE'\n${text}\nMESSAGE`,
  (_, word) => `git tag -a v1 -m ${word}`,
  (_, word) => `gh pr create --title Docs --body ${word}`,
  (text) => `cat > NOTES.md <<'PAGE'\nNever run:\n\n\`\`\`sh\n${text}\n\`\`\`\nPAGE`,
  (_, word) => `echo ${word} >> README.md`,
  (_, word) => `printf '%s\\n' ${word} | tee NOTES.md`,
  (_, word) => `grep -rnF -e ${word} src`,
  (text) => `ls # ${text.replaceAll('\n', ' ')}`,
  (text) => ({ tool: 'Write', input: { file_path: 'NOTES.md', content: text } }),
  (text) => ({ tool: 'Edit', input: { file_path: 'README.md', old_string: '# app', new_string: text } }),
];

/** Every counterexample is reported, not only the first. */
function holds(counterexamples, checked, least) {
  assert.ok(counterexamples.length === 0, `${counterexamples.length} of ${checked}:\n${counterexamples.join('\n')}`);
  assert.ok(checked >= least, `only ${checked} were checked`);
}

test('wrapping, quoting or chaining a denied command never makes it pass', async (t) => {
  const [escaped, counts] = [[], { deny: 0, ask: 0, note: 0, pass: 0 }];
  for (const [seed, example] of STOPS.entries()) {
    const command = commandOf(example);
    const { verdict: plain, decisive } = await judged(example, command);
    if (plain !== 'deny') continue;
    for (const disguise of await fc.sample(disguises, { seed, numRuns: RUNS, unbiased: true })) {
      const text = disguised(command, disguise);
      // That guard leaves script files alone: whether one ever ends is its author's business.
      if (decisive.guard === 'foreground-guard' && disguise.layers.some(([wrap]) => wrap === inAScript)) continue;
      const { verdict, message } = await judged(example, text);
      counts[verdict]++;
      // A command that could not be read is denied too, and would prove nothing.
      if (verdict === 'pass' || verdict === 'note' || /parapet\/failure|shell\/unparseable/.test(message))
        escaped.push(`${JSON.stringify(text)} ${message}`);
    }
  }
  t.diagnostic(JSON.stringify(counts));
  holds(escaped, counts.deny + counts.ask, 50 * RUNS);
});

test('a stopped command in a commit message or a document stops nothing', async (t) => {
  const stopped = [];
  const places = fc.tuple(fc.constantFrom(...DOCUMENTS), fc.constantFrom(...QUOTINGS));
  for (const [seed, example] of STOPS.entries()) {
    const command = commandOf(example.command);
    for (const [write, quoting] of await fc.sample(places, { seed, numRuns: RUNS, unbiased: true })) {
      const document = write(command, quoting(command));
      const { verdict, message } = await world.judge(document, { rehearsal: true });
      if (verdict !== 'pass') stopped.push(`${JSON.stringify(document)} ${message}`);
    }
  }
  t.diagnostic(`${STOPS.length * RUNS} documents`);
  holds(stopped, STOPS.length, 100);
});

test('every suggested rewrite passes, or at worst asks', async (t) => {
  const denied = [];
  let checked = 0;
  for (const [seed, example] of STOPS.entries()) {
    const command = commandOf(example);
    const rewrites = new Set((await judged(example, command)).findings.flatMap(({ rewrite }) => rewrite ?? []));
    for (const disguise of rewrites.size > 0 ? await fc.sample(disguises, { seed, numRuns: RUNS, unbiased: true }) : [])
      rewrites.add((await judged(example, disguised(command, disguise))).decisive?.rewrite);
    for (const rewrite of [...rewrites].filter(Boolean)) {
      const { verdict, message } = await judged(example, rewrite);
      checked++;
      if (verdict === 'deny') denied.push(`${JSON.stringify(command)} -> ${JSON.stringify(rewrite)} ${message}`);
    }
  }
  t.diagnostic(`${checked} rewrites`);
  holds(denied, checked, 5);
});
