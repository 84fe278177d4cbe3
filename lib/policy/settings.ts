// Every key of the policy.
import { type Guard, rulesOf } from '../guard.ts';
import { GUARD_NAMES, type GuardName } from './guard-names.ts';
import type { Tree } from './layer.ts';
import { confinement } from './sections/confinement.ts';
import { customRules } from './sections/custom-rules.ts';
import { foreground } from './sections/foreground.ts';
import { rescan } from './sections/rescan.ts';
import { scope } from './sections/scope.ts';
import { secrets } from './sections/secrets.ts';
import { supplyChain } from './sections/supply-chain.ts';
import { undo } from './sections/undo.ts';
import { watching } from './sections/watching.ts';
import { choice, exemptions, type Setting, type ValuesOf } from './setting.ts';

type GuardMode = 'off' | 'observe' | 'on';
type RuleVerdict = 'off' | 'note' | 'ask' | 'deny';

const FIXED = {
  throwaway: exemptions('Names or path patterns of git-ignored output that may be deleted, besides the built-in list.'),
  ...scope,
  secrets,
  ...confinement,
  foreground,
  ...customRules,
  supplyChain: { ...supplyChain, rescan },
  ...watching,
  ...undo,
};

type Settings = typeof FIXED & {
  guards: Record<GuardName, Setting<GuardMode>>;
  rules: Record<string, Setting<RuleVerdict>>;
};

export type Policy = ValuesOf<Settings>;

export function settingsFor(guards: readonly Guard[]): Tree {
  const summaryOf = (name: GuardName): string => guards.find((guard) => guard.name === name)?.summary ?? name;
  const modes = GUARD_NAMES.map((name) => [name, choice(summaryOf(name), ['off', 'observe', 'on'], 'on')]);
  const verdicts = rulesOf(guards).map(({ id, why, hard, verdict }) => [
    id,
    choice(why, hard ? ['deny'] : ['off', 'note', 'ask', 'deny'], verdict),
  ]);
  return { guards: Object.fromEntries(modes), rules: Object.fromEntries(verdicts), ...FIXED } as unknown as Tree;
}
