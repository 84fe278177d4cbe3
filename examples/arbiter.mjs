#!/usr/bin/env node
// An arbiter for Parapet. Copy it to ~/.parapet/arbiter.mjs, and add this to ~/.parapet/policy.json:
//   "arbiter": { "command": "node ~/.parapet/arbiter.mjs" }
// It reads one analysis from standard input and prints one ruling. docs/run.md describes both.
import { json } from 'node:stream/consumers';

const PRODUCTION = /(?:^|[^a-z])prod(?:uction)?(?:[^a-z]|$)/i;
const RELEASE = /(?:^|[^a-z])(?:deploy|release|migrate)(?:[^a-z]|$)/i;

function ruleOn({ invocations }) {
  const releases = invocations.filter(({ line }) => RELEASE.test(line));
  if (releases.some(({ line }) => PRODUCTION.test(line)))
    return { verdict: 'deny', reason: 'Production is released by the pipeline. Open a pull request instead.' };
  if (releases.length > 0) return { verdict: 'ask', reason: `${releases[0].line} looks like a release.` };
  return { verdict: 'pass' };
}

console.log(JSON.stringify(ruleOn(await json(process.stdin))));
