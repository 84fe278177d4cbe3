import { amount, exemptions } from '../setting.ts';

export const rescan = {
  roots: exemptions('Folders to search for dependency trees, besides the projects that Parapet has seen.'),
  everyHours: amount('How often installed trees are scanned again.', 24),
};
