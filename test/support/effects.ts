import assert from 'node:assert/strict';
import { displayPath } from '../../lib/paths.ts';

/** One line for each file effect and for each command that a script starts. */
export function summary({ effects, invocations, unknowns }, places) {
  const name = (path) => unknowns.show(displayPath(path, places));
  const files = effects.flatMap((effect) => {
    if (effect.kind === 'read') return `${effect.use} ${name(effect.path)}`;
    if (effect.kind === 'write') return `${effect.change} ${name(effect.path)}`;
    if (effect.kind !== 'delete') return [];
    return `${effect.movedTo ? 'move' : effect.recursive ? 'delete-tree' : 'delete'} ${name(effect.path)}`;
  });
  const started = invocations
    .filter(({ parent }) => /^(?:python3?|node|bun|deno|ruby|perl|awk|sed|jq|ed)$/.test(parent?.program ?? ''))
    .map(({ program, args }) => unknowns.show(['run', program, ...args].join(' ')));
  return [...files, ...started].join('; ');
}

export async function assertReadOrRefused(world, command) {
  const { call, decisive, message } = await world.judge(command, { only: [], rehearsal: true });
  assert.notEqual(decisive?.rule, 'parapet/failure', message);
  for (const effect of call?.effects ?? []) assert.match(typeof effect.content?.(), /string|undefined/);
}
