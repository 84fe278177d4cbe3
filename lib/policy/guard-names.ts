/** Every guard that a policy may name, by the layer of BUILD-ORDER.md that holds it. */
export const GUARD_LAYERS = {
  1: [
    'bash-destructive-guard',
    'workflow-posture-check',
    'holy-files-guard',
    'worktree-scope-guard',
    'pre-push',
    'secrets-guard',
    'persistence-guard',
    'network-guard',
    'infrastructure-guard',
    'foreground-guard',
    'custom-rules-guard',
  ],
  2: ['bash-scope-guard', 'read-scope-guard'],
  3: [
    'supply-chain-guard',
    'supply-chain-guard-selftest',
    'npm-audit-on-install',
    'supply-chain-rescan',
    'supply-chain-rescan-worker',
    'non-npm-tree-detector',
  ],
  4: ['self-protection-guard', 'integrity-check', 'hook-freshness-audit', 'observability-self-check'],
} as const;

export type GuardName = (typeof GUARD_LAYERS)[keyof typeof GUARD_LAYERS][number];

export const GUARD_NAMES: readonly GuardName[] = Object.values(GUARD_LAYERS).flat();
