// Asks before what git cannot undo. Most rules are tables of subcommands: see lib/shell/command-table.ts.
import type { Gate } from '../lib/guard.ts';
import { runAlone } from '../lib/run-alone.ts';
import { API_RULES } from './infrastructure-guard/api.ts';
import { CLOUD_RULES } from './infrastructure-guard/cloud.ts';
import { DATABASE_RULES } from './infrastructure-guard/databases.ts';
import { DEPLOYMENT_RULES } from './infrastructure-guard/deployments.ts';
import { QUERY_RULES } from './infrastructure-guard/queries.ts';
import { RELEASE_RULES } from './infrastructure-guard/releases.ts';

export const guard: Gate = {
  name: 'infrastructure-guard',
  summary: 'Asks before data, deployments or releases are changed in a way that git cannot undo.',
  posture: 'closed',
  rules: [...DEPLOYMENT_RULES, ...QUERY_RULES, ...DATABASE_RULES, ...CLOUD_RULES, ...API_RULES, ...RELEASE_RULES],
};

runAlone(guard, import.meta);
