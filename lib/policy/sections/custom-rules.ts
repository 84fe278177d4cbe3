import * as v from 'valibot';
import { nonEmptyText, protections, Setting } from '../setting.ts';

const texts = v.array(nonEmptyText);

const example = v.union([
  nonEmptyText,
  v.strictObject({ tool: nonEmptyText, input: v.optional(v.record(v.string(), v.unknown())) }),
]);

const fields = v.strictObject({
  id: v.pipe(v.string(), v.regex(/^[a-z\d][a-z\d-]{0,59}$/, 'An id is made of small letters, digits and hyphens')),
  verdict: v.picklist(['note', 'ask', 'deny']),
  reason: nonEmptyText,
  instead: v.optional(nonEmptyText),
  command: v.optional(v.pipe(v.string(), v.regex(/\S/, 'A command needs a program'))),
  args: v.optional(texts),
  unless: v.optional(texts),
  paths: v.optional(v.pipe(texts, v.minLength(1))),
  on: v.optional(v.pipe(v.array(v.picklist(['read', 'write', 'delete'])), v.minLength(1))),
  tool: v.optional(nonEmptyText),
  jq: v.optional(nonEmptyText),
  stops: v.optional(v.array(example)),
  passes: v.optional(v.array(example)),
});

export type CustomRule = v.InferOutput<typeof fields>;

const needs = (key: keyof CustomRule, other: keyof CustomRule) =>
  v.check((rule: CustomRule) => !rule[key] || !!rule[other], `A rule with "${key}" also needs "${other}"`);

const customRule = v.pipe(
  fields,
  needs('jq', 'tool'),
  needs('args', 'command'),
  needs('unless', 'command'),
  needs('on', 'paths'),
  v.check(
    ({ command, paths, tool }) => [command, paths, tool].filter(Boolean).length === 1,
    'A rule needs exactly one of "command", "paths" and "tool"',
  ),
);

const { about, schema, initial, tighten } = protections<CustomRule>(
  'Your own rules, each on a command, a path or a tool call. The rules of all layers apply together.',
  customRule,
);

export const customRules = { customRules: new Setting(about, schema, initial, tighten, true) };
