// The rules that a user or a project writes in the policy. They only ever add a finding.
import type { Call, Start } from '../lib/call.ts';
import { describeExample, payloadFor, staged } from '../lib/canary/examples.ts';
import { Disk } from '../lib/disk.ts';
import type { ToolEvent } from '../lib/event.ts';
import { type Example, type Gate, type Hit, type Match, type Maybe, rule } from '../lib/guard.ts';
import { claude } from '../lib/hosts/claude.ts';
import { runJq } from '../lib/jq.ts';
import type { CustomRule } from '../lib/policy/sections/custom-rules.ts';
import { runAlone } from '../lib/run-alone.ts';
import { messageOf, shown } from '../lib/text.ts';
import { callOf } from '../lib/verdict/judge.ts';
import { fitsCall } from './custom-rules-guard/matching.ts';

const MAX_REASON = 500;
/** An example of a file tool need give no more than the path. */
const NO_TEXT = { content: '', old_string: '', new_string: '' };

function matchOf(own: CustomRule, call: Call): Maybe<Match> {
  const hit = (what: string): Hit => ({
    rule: `custom/${own.id}`,
    verdict: own.verdict,
    what: shown(what, MAX_REASON),
    instead: shown(own.instead ?? '', MAX_REASON),
  });
  const fits = fitsCall(own, call);
  if (typeof fits === 'boolean') return fits && hit(own.reason);
  return fits.then(
    (found) => found && hit(own.reason),
    (error) => hit(`This rule's jq expression failed (${shown(messageOf(error))}), so the rule applies: ${own.reason}`),
  );
}

function matchesOf(call: Call): Maybe<Match[]> {
  const matches = call.policy.customRules.map((own) => matchOf(own, call));
  return matches.some((match) => match instanceof Promise) ? Promise.all(matches) : (matches as Match[]);
}

function callFor(example: Example, start: Start): Call {
  const places = { ...start.places, cwd: start.places.project };
  const payload = payloadFor(staged(example, places), places);
  const input = payload.tool_input as object;
  const event = {
    ...(claude.toEvent({ ...payload, tool_input: { ...NO_TEXT, ...input } }, start.event.env) as ToolEvent),
    input,
  };
  return callOf(event, { ...start, places }, new Disk());
}

async function faultsOf(own: CustomRule, start: Start): Promise<string[]> {
  const faults: string[] = [];
  // With no input, jq only compiles the expression.
  if (own.jq) await runJq(own.jq, '');
  for (const [examples = [], wanted] of [
    [own.stops, true],
    [own.passes, false],
  ] as const) {
    for (const example of examples) {
      if ((await fitsCall(own, callFor(example, start))) === wanted) continue;
      const fault = wanted ? 'does not match its `stops` example' : 'matches its `passes` example';
      faults.push(`${fault}: ${shown(describeExample(example))}`);
    }
  }
  return faults;
}

async function checkExamples(start: Start): Promise<string[]> {
  const lines: string[] = [];
  for (const own of start.policy.customRules) {
    const faults = await faultsOf(own, start).catch((error) => [`fails: ${shown(messageOf(error), 200)}`]);
    lines.push(...faults.map((fault) => `The rule custom/${own.id} ${fault}`));
  }
  return lines;
}

const policy = { customRules: [{ id: 'deploy', command: 'make deploy', verdict: 'deny', reason: 'CI deploys.' }] };

export const guard: Gate = {
  name: 'custom-rules-guard',
  summary: 'Applies the rules in `customRules`, and checks their examples when a session starts.',
  posture: 'closed',
  rules: [
    rule({
      id: 'custom-rules/match',
      verdict: 'deny',
      on: 'call',
      why: 'A rule in `customRules` matches. Each has its own id, verdict and reason.',
      instead: 'Do what the rule says instead, or ask the user.',
      stops: [{ command: 'make -j4 deploy', policy }],
      passes: [{ command: 'make test', policy }],
      matches: matchesOf,
    }),
  ],
  onStart: checkExamples,
};

runAlone(guard, import.meta);
