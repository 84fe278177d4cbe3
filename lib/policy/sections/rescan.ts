import * as v from 'valibot';
import { amount, exemptions, Setting } from '../setting.ts';

export const rescan = {
  roots: exemptions('Folders to search for dependency trees, besides the projects that Parapet has seen.'),
  everyHours: amount('How often installed trees are scanned again.', 24),
  feed: new Setting<'osv' | 'socket'>('Who is asked about installed trees.', v.picklist(['osv', 'socket']), 'osv'),
  socketUnitsPerDay: amount('The most Socket quota that rescans spend in a day; 500 packages cost 100 units.', 1000),
};
