// Every guard that the plugin runs, layer by layer. Of two equally strict findings, the earlier guard's is shown.
import type { Guard } from '../lib/guard.ts';
import { guard as destructive } from './bash-destructive-guard.ts';
import { guard as bashScope } from './bash-scope-guard.ts';
import { guard as customRules } from './custom-rules-guard.ts';
import { guard as foreground } from './foreground-guard.ts';
import { guard as holyFiles } from './holy-files-guard.ts';
import { guard as freshness } from './hook-freshness-audit.ts';
import { guard as infrastructure } from './infrastructure-guard.ts';
import { guard as integrity } from './integrity-check.ts';
import { guard as network } from './network-guard.ts';
import { guard as treeDetector } from './non-npm-tree-detector.ts';
import { guard as auditOnInstall } from './npm-audit-on-install.ts';
import { guard as selfCheck } from './observability-self-check.ts';
import { guard as persistence } from './persistence-guard.ts';
import { guard as readScope } from './read-scope-guard.ts';
import { guard as secrets } from './secrets-guard.ts';
import { guard as selfProtection } from './self-protection-guard.ts';
import { guard as supplyChain } from './supply-chain-guard.ts';
import { guard as selftest } from './supply-chain-guard-selftest.ts';
import { guard as rescan } from './supply-chain-rescan.ts';
import { guard as rescanWorker } from './supply-chain-rescan-worker.ts';
import { guard as workflowPosture } from './workflow-posture-check.ts';
import { guard as worktreeScope } from './worktree-scope-guard.ts';

export const GUARDS: readonly Guard[] = [
  // 1: standalone
  destructive,
  network,
  secrets,
  workflowPosture,
  infrastructure,
  foreground,
  holyFiles,
  worktreeScope,
  persistence,
  customRules,
  // 2: scope
  bashScope,
  readScope,
  // 3: supply chain
  supplyChain,
  selftest,
  auditOnInstall,
  rescan,
  rescanWorker,
  treeDetector,
  // 4: watching the guards
  selfProtection,
  integrity,
  freshness,
  selfCheck,
];
