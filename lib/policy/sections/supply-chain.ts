import * as v from 'valibot';
import { amount, choice, exemptions, protection, Setting } from '../setting.ts';

export const supplyChain = {
  minAgeDays: amount('No package version younger than this many days is installed.', 14, Math.max),
  ageExempt: exemptions('Names and scopes that the age floor skips.'),
  privateNames: exemptions('Names and scopes that are never sent to a public service.'),
  scannerPrefix: choice('Whether installs must run under Socket Firewall.', ['none', 'auto', 'sfw'], 'auto'),
  safeChain: protection('Installs must run through Aikido Safe Chain.', false),
  socket: new Setting('The Socket CLI is asked about malware too, which spends your Socket quota.', v.boolean(), false),
  osvUrl: new Setting(
    'The OSV service that is asked about malware.',
    v.pipe(v.string(), v.url()),
    'https://api.osv.dev',
  ),
  timeoutSeconds: new Setting(
    'How long the checks of one command may take before it counts as not scanned. Hosts wait for 120 seconds.',
    v.pipe(v.number(), v.minValue(1), v.maxValue(110)),
    100,
  ),
};
