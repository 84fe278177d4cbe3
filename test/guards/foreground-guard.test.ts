import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFixture, verdictTable } from '../support/fixture.ts';

const under = (foreground, command, input = {}) => ({
  tool: 'Bash',
  input: { command, ...input },
  policy: { foreground },
});
const slow = { make: { 'e2e*': 300_000 }, 'npm run': { 'test:*': 900_000 }, './ci.sh': { '*': 200_000 } };
const asking = { command: 'tail -f app.log', policy: { rules: { 'foreground/watch': 'ask' } } };

verdictTable('foreground-guard', {
  deny: [
    'oc -n shop logs --follow=true api',
    'docker compose -f dev.yml logs -tf api | grep ready',
    'sudo journalctl -xefu nginx',
    'ssh web tail -F /var/log/app.log',
    'timeout 0 tail -f app.log',
    'tail -f a.log & tail -f b.log',
    'sleep 300 & wait',
    'sleep 0.5m',
    'npm test -- --watch',
    'pnpm test:watch',
    'sleep infinity',
    'for i in 1 2 3; do curl localhost; sleep 1; done',
    'while sleep 1; do ls; done',
    'curl -s localhost | jq .a; sleep 3; curl -s localhost | jq .b',
    'FOREGROUND_GUARD_OVERRIDE= tail -f app.log',
    'echo FOREGROUND_GUARD_OVERRIDE=x; tail -f app.log',
    under({ sleepFloorSeconds: 3 }, 'sleep 3'),
    under({ slow }, 'make e2e', { timeout: 299_999 }),
    under({ slow }, 'make e2e-a && make e2e-b', { timeout: 300_000 }),
    under({ slow }, 'npm run test:all'),
    under({ slow }, './ci.sh'),
  ],
  ask: [asking],
  pass: [
    'kubectl logs api --follow=false',
    'kubectl logs -cfluentd api',
    'journalctl -ufoo',
    'docker stats --no-stream',
    'gh run watch --help',
    'sleep 9.9',
    'npm test -- --watchAll=false',
    'npm install watch',
    '(while true; do sleep 5; done) &',
    'docker run -d alpine sleep 3600',
    'tail -f app.log & npm test; kill %1; wait',
    'docker ps; docker restart api; sleep 3; docker ps',
    'FOREGROUND_GUARD_OVERRIDE="user asked"; until curl localhost; do sleep 1; done',
    { command: 'bash wait.sh', files: { 'wait.sh': 'while true; do sleep 60; done\n' } },
    { tool: 'Bash', input: { command: 'sleep 600', run_in_background: true } },
    under({ exempt: ['tail -f build/*.log'] }, 'tail -f build/a/b.log'),
    under({ watch: ['mytool await'] }, 'mytool awaiting'),
    under({ slow }, 'make NOTE=e2e'),
    under({ slow }, 'make e2e &'),
  ],
});

const world = createFixture();
after(() => world.close());
const judged = (example, options = {}) => world.judge(example, { only: 'foreground-guard', ...options });

for (const [command, look] of [
  ['gh run watch 456 --exit-status -R acme/app', 'gh run view 456 -R acme/app'],
  ['gh pr checks 12 --watch --fail-fast', 'gh pr checks 12'],
  ['tail -fn50 app.log', 'tail -n50 app.log'],
  ['kubectl get pods -Aw', 'kubectl get pods -A'],
  ['docker compose -f dev.yml logs -f api', 'docker compose -f dev.yml logs api'],
]) {
  test(`${command} is offered a form that passes`, async () => {
    assert.ok((await judged(command)).message.includes(`\`${look}\``));
    assert.equal((await judged(look)).verdict, 'pass');
  });
}

test('the reason names the timeout to set, and ends with the hint', async () => {
  const { message } = await judged(under({ slow, hint: 'CI is slow.' }, 'make e2e'));
  assert.match(message, /timeout of the call to 300000 ms.*CI is slow\./);
});

test("the host's default timeout counts", async () => {
  const { verdict } = await judged(under({ slow }, 'make e2e'), { env: { BASH_DEFAULT_TIMEOUT_MS: '300000' } });
  assert.equal(verdict, 'pass');
});

test('an ask is a deny when unattended', async () => {
  assert.equal((await judged(asking, { mode: 'bypassPermissions' })).verdict, 'deny');
});

test('an override leaves a finding with its reason, for the log', async () => {
  const { verdict, findings } = await judged('FOREGROUND_GUARD_OVERRIDE=demo tail -f app.log');
  assert.equal(verdict, 'pass');
  assert.match(JSON.stringify(findings), /FOREGROUND_GUARD_OVERRIDE: demo/);
});

test('a subagent is told to wait before it answers, in a way that passes', () => {
  const said = (command, more) => {
    const payload = { ...world.payloadOf(under({ slow }, command)), ...more };
    return world.hook(payload).stdout;
  };
  const subagent = { agent_id: 'a1', agent_type: 'Explore' };
  for (const command of ['tail -f a.log', 'sleep 30', 'while :; do sleep 1; done', 'ls; sleep 1; ls', 'make e2e']) {
    assert.match(said(command, subagent), /"deny".*answer.*timeout 100 bash -c/, command);
    assert.doesNotMatch(said(command, subagent), /run_in_background|Monitor/, command);
    // A main thread that was started with --agent has a type too.
    assert.match(said(command, { agent_type: 'Explore' }), /^(?!.*timeout 100).*"deny".*background/, command);
  }
  assert.equal(said(`timeout 100 bash -c 'until test -f done; do sleep 2; done'`, subagent), '');
});
