// The files that are made from the rules and settings, by path. A test holds them up to date.
import { toJsonSchema } from '@valibot/to-json-schema';
import { GUARDS } from '../hooks/index.ts';
import { describeExample } from '../lib/canary/examples.ts';
import { type Example, type Guard, isGate, type Rule } from '../lib/guard.ts';
import { leavesOf, POLICY_VERSION, type Tree, variableFor } from '../lib/policy/layer.ts';
import { Setting } from '../lib/policy/setting.ts';
import { settingsFor } from '../lib/policy/settings.ts';
import { policyTemplate } from '../lib/policy/template.ts';

const settings = settingsFor(GUARDS);
const MADE = 'This page is made by `npm run generate`.';
const EXAMPLES_SHOWN = 2;
const POSTURES = {
  closed: 'A gate; a failure denies.',
  open: 'A gate; a failure lets the call run.',
  safe: 'A notice; it never blocks.',
};

function schemaOf(node: Tree | Setting): { properties?: object } {
  if (node instanceof Setting) {
    const { $schema: _, ...schema } = toJsonSchema(node.schema, { errorMode: 'ignore', typeMode: 'input' });
    return Object.assign(schema, { description: node.about, default: node.initial });
  }
  const properties = Object.fromEntries(Object.entries(node).map(([key, inner]) => [key, schemaOf(inner)]));
  return Object.assign({ type: 'object', additionalProperties: false }, { properties });
}

function policySchema(): object {
  const { properties, ...rest } = schemaOf(settings);
  const own = { $schema: { type: 'string' }, version: { const: POLICY_VERSION } };
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Parapet policy',
    ...rest,
    properties: { ...own, ...properties },
  };
}

const row = (...cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const code = (text: string): string => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``).replaceAll('\n', '⏎');

function sample(examples: readonly Example[]): string {
  const setting = (example: Example): string =>
    typeof example === 'string'
      ? ''
      : [...(example.needs ?? []), ...Object.keys(example.policy ?? {}).map((key) => `with ${key} set`)].join(', ');
  return examples
    .slice(0, EXAMPLES_SHOWN)
    .map((example) => `${code(describeExample(example))}${setting(example) && ` (${setting(example)})`}`)
    .join('<br>');
}

const ruleRow = ({ id, hard, verdict, why, instead, stops, passes }: Rule): string =>
  row(code(id), hard ? 'hard deny' : verdict, `${why} ${instead}`, sample(stops), sample(passes));

function guardSection(guard: Guard): string[] {
  const rules = isGate(guard)
    ? [
        '',
        row('Rule', 'Verdict', 'Why, and what to do', 'Stops', 'Passes'),
        '|---|---|---|---|---|',
        ...guard.rules.map(ruleRow),
      ]
    : [];
  return ['', `## ${guard.name}`, '', `${guard.summary} ${POSTURES[guard.posture]}`, ...rules];
}

const keyRows = leavesOf(settings)
  .filter(({ path: [section] }) => section !== 'guards' && section !== 'rules')
  .map(({ path, setting }) =>
    row(code(path.join('.')), code(JSON.stringify(setting.initial)), setting.about, code(variableFor(path))),
  );

const page = (...lines: string[]): string => `${lines.join('\n')}\n`;

export const GENERATED: Readonly<Record<string, string>> = {
  'security/policy.schema.json': `${JSON.stringify(policySchema(), undefined, 2)}\n`,
  'security/default-policy.jsonc': policyTemplate(settings),
  'docs/rules.md': page(
    '# Guards and rules',
    '',
    `${MADE} The tests run every example. "Passes" means that this guard passes it; words in brackets give the state of the project.`,
    ...GUARDS.flatMap(guardSection),
  ),
  'docs/policy-keys.md': page(
    '# Policy keys',
    '',
    `${MADE} [Policy](policy.md) explains the layers, and the \`guards\` and \`rules\` keys.`,
    '',
    row('Key', 'Default', 'Meaning', 'Variable'),
    '|---|---|---|---|',
    ...keyRows,
  ),
};
