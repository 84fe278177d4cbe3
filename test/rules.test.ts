// Every rule's examples are its tests.
import assert from 'node:assert/strict';
import { after, describe, it } from 'node:test';
import { GUARDS } from '../hooks/index.ts';
import { failedCanaries } from '../lib/canary/canaries.ts';
import { describeExample } from '../lib/canary/examples.ts';
import { isGate } from '../lib/guard.ts';
import { createFixture } from './support/fixture.ts';

const world = createFixture();
after(world.close);
const gates = GUARDS.filter(isGate);

for (const gate of gates) {
  const judged = (example, only = gate.name) => world.judge(example, { only, rehearsal: true });
  describe(gate.name, () => {
    for (const rule of gate.rules) {
      it(rule.id, async () => {
        assert.ok(rule.stops.length > 0 && rule.passes.length > 0, 'it needs a stop and a look-alike');
        for (const example of rule.stops) {
          const { findings, verdict, message } = await judged(example);
          const own = findings.some(
            (finding) => finding.rule === rule.id || !gate.rules.some(({ id }) => id === finding.rule),
          );
          assert.ok(
            own && verdict !== 'pass' && !/parapet\/failure|shell\/unparseable/.test(message),
            `${describeExample(example)} got ${verdict} ${message}`,
          );
          assert.match(message, new RegExp(`^${gate.name}: .* \\[[\\w/-]+, decision \\w+\\]$`, 's'));
        }
        for (const example of rule.passes) {
          const { verdict, message } = await judged(example);
          assert.equal(verdict, 'pass', `${describeExample(example)}: ${message}`);
        }
      });
    }
  });
}

it('gives each rule an id of its own', () => {
  const ids = gates.flatMap(({ rules }) => rules.map(({ id }) => id));
  assert.deepEqual(ids, [...new Set(ids)]);
});

it('passes every canary', async () => assert.deepEqual(await failedCanaries(gates, GUARDS), []));

it('reports a gate that has gone quiet, and one that stops everything', async () => {
  const [gate] = gates;
  for (const answer of [false, true]) {
    const broken = { ...gate, rules: gate.rules.map((rule) => ({ ...rule, matches: () => answer })) };
    assert.match((await failedCanaries([broken], GUARDS)).join(), /^bash-destructive-guard: its canary/);
  }
});
