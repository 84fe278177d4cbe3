// String tests whose answer is plain from the command itself. Every other test can go either way.
import { hasWildcard } from './globs.ts';
import { isKnown, isLiteral } from './unknowns.ts';
import { either, type Flow, type World } from './world.ts';

function answer(operator: string | undefined, [left = '', right = '']: readonly string[]): boolean | undefined {
  if (operator === '-n' || operator === '-z') return isKnown(left) ? (left === '') === (operator === '-z') : undefined;
  if (!isLiteral(left + right) || hasWildcard(right)) return undefined;
  if (operator === '=' || operator === '==') return left === right;
  return operator === '!=' ? left !== right : undefined;
}

export function comparison(operator: string | undefined, operands: readonly string[], world: World): Flow {
  const holds = answer(operator, operands);
  if (holds === undefined) return either([world]);
  return holds ? { ok: [world], failed: [] } : { ok: [], failed: [world] };
}

/** `test` and `[` */
export function testCommand(words: readonly string[], world: World): Flow {
  const [first, second = '', third = ''] = words;
  if (words.length === 2) return comparison(first, [second], world);
  return words.length === 3 && second.includes('=') ? comparison(second, [first ?? '', third], world) : either([world]);
}
