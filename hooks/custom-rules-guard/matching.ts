// Whether one of the user's own rules fits a call.

import type { Call } from '../../lib/call.ts';
import type { Effect } from '../../lib/effects/effect.ts';
import type { Maybe } from '../../lib/guard.ts';
import { runJq } from '../../lib/jq.ts';
import { pathPatterns } from '../../lib/path-patterns.ts';
import type { CustomRule } from '../../lib/policy/sections/custom-rules.ts';
import { search } from '../../lib/selection.ts';
import type { Invocation } from '../../lib/shell/invocation.ts';
import { programAt, unversioned } from '../../lib/shell/names.ts';
import { fitsWildcards } from '../../lib/wildcards.ts';

const JQ_TIME_LIMIT_MS = 2000;

/** `|` separates alternatives. */
const fits = (pattern: string, text: string): boolean =>
  pattern.split('|').some((alternative) => fitsWildcards(alternative, text));

/** Each argument in every way that it could have been written: `-rf` is `-r` and `-f`, `--env prod` is `--env=prod`. */
function spellingsOf(args: readonly string[]): string[] {
  return args.flatMap((word, at) => {
    if (!word.startsWith('-')) return word;
    const equals = word.indexOf('=');
    if (equals > 0) return [word, word.slice(0, equals), word.slice(equals + 1)];
    const letters = /^-[a-zA-Z]{2,6}$/.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [];
    return [word, ...letters, `${word}=${args[at + 1] ?? ''}`];
  });
}

/** The subcommands come in order, with nothing between them but options and their values. */
function hasSubcommands(wanted: readonly string[], args: readonly string[]): boolean {
  let found = 0;
  for (const [at, word] of args.entries()) {
    const next = wanted[found];
    if (next === undefined) break;
    if (fits(next, word)) found++;
    else if (!word.startsWith('-') && !/^-[^=]*$/.test(args[at - 1] ?? '')) return false;
  }
  return found === wanted.length;
}

function fitsCommand(
  { command = '', args: all = [], unless = [] }: CustomRule,
  invocations: readonly Invocation[],
): boolean {
  const [name = '', ...subcommands] = command.trim().split(/\s+/);
  const programs = name.split('|').map(programAt).join('|');
  return invocations.some(({ program, args }) => {
    if (![program, unversioned(program)].some((each) => fits(programs, each)) || !hasSubcommands(subcommands, args))
      return false;
    const spellings = spellingsOf(args);
    const isGiven = (pattern: string): boolean => spellings.some((word) => fits(pattern, word));
    return all.every(isGiven) && !unless.some(isGiven);
  });
}

function fitsPath(
  { paths = [], on = ['write', 'delete'] }: CustomRule,
  effect: Effect,
  { places, disk }: Call,
): boolean {
  if (effect.kind !== 'read' && effect.kind !== 'write' && effect.kind !== 'delete') return false;
  if (!on.includes(effect.kind) || effect.remote || (effect.kind === 'read' && effect.use === 'list')) return false;
  const table = pathPatterns(paths);
  if (table.findTarget(effect, places)) return true;
  if (effect.selection) return effect.selection.list().paths.some((path) => table.find(path, places));
  // Removing a folder removes what the pattern names inside it.
  if (effect.kind !== 'delete' || !effect.recursive || !effect.known) return false;
  return (
    search(effect.path, disk, ({ path }) => ({ take: table.find(path, places) === true, descend: true })).paths.length >
    0
  );
}

async function fitsInput(filter: string, input: unknown): Promise<boolean> {
  const results = await runJq(filter, JSON.stringify(input ?? {}), ['-c'], JQ_TIME_LIMIT_MS);
  return results.split('\n').some((result) => !['', 'false', 'null'].includes(result));
}

/** Rejects if the rule's jq expression fails. */
export function fitsCall(rule: CustomRule, call: Call): Maybe<boolean> {
  if (rule.command) return fitsCommand(rule, call.invocations);
  if (rule.paths) return call.effects.some((effect) => fitsPath(rule, effect, call));
  if (!fits(rule.tool ?? '', call.event.tool)) return false;
  return rule.jq === undefined || fitsInput(rule.jq, call.event.input);
}
