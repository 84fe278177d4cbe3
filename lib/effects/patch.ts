// Patches become file effects: the apply_patch format of Codex and others, and unified diffs.
import { recordPatch } from './patches/apply-patch.ts';
import { DIFF_APPLIERS } from './patches/unified.ts';
import type { Program } from './program.ts';

export { recordPatch };

export const PATCHERS: Program[] = [
  {
    names: 'apply_patch applypatch apply-patch',
    effects({ operands }, record) {
      const patch = operands[0] ?? record.invocation.input;
      if (patch !== undefined) recordPatch(record.unknowns.reveal(patch), record);
    },
  },
  ...DIFF_APPLIERS,
];
