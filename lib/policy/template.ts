// The commented policy that `parapet init` writes: every key with its default, switched off by a comment mark.
import { POLICY_VERSION, type Tree } from './layer.ts';
import { Setting } from './setting.ts';

const LISTS = {
  guards: ['Each guard is "on", "observe" (it only logs) or "off".', '"foreground-guard": "observe",'],
  rules: [
    'A rule can be set to "deny", "ask", "note" or "off"; a hard rule cannot be lowered.',
    '"git/force-with-lease": "off",',
  ],
};

function linesOf(tree: Tree): string[] {
  return Object.entries(tree).flatMap(([key, node]) => {
    if (node instanceof Setting) return [`// ${node.about}`, `// "${key}": ${JSON.stringify(node.initial)},`];
    const inner = Object.hasOwn(LISTS, key)
      ? LISTS[key as keyof typeof LISTS].map((line) => `// ${line}`)
      : linesOf(node);
    return [`"${key}": {`, ...inner.map((line) => `  ${line}`), '},'];
  });
}

export const policyTemplate = (settings: Tree): string =>
  [
    '// Parapet works with nothing set here. To change a key, remove the // before it.',
    '// `parapet policy explain` shows every value in force, and where it comes from.',
    '{',
    ...[`"version": ${POLICY_VERSION},`, ...linesOf(settings)].map((line) => `  ${line}`),
    '}\n',
  ].join('\n');
