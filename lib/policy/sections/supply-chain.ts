import * as v from 'valibot';
import { amount, choice, exemptions, Setting } from '../setting.ts';

export const supplyChain = {
  minAgeDays: amount('No package version younger than this many days is installed.', 14, Math.max),
  ageExempt: exemptions('Names and scopes that the age floor skips.'),
  privateNames: exemptions('Names and scopes that are never sent to a public service.'),
  scannerPrefix: choice('Whether installs must run under Socket Firewall.', ['none', 'auto', 'sfw'], 'auto'),
  osvUrl: new Setting(
    'The OSV service that is asked about malware.',
    v.pipe(v.string(), v.url()),
    'https://api.osv.dev',
  ),
};
