import { amount, protection } from '../setting.ts';

export const undo = {
  undo: {
    enabled: protection('Whether files are saved before a delete, discard or overwrite.', true),
    snapshotMegabytes: amount('The most that is saved for one call.', 100),
    totalMegabytes: amount('The most that all snapshots together may take. The oldest go first.', 1024),
    keepDays: amount('How long a snapshot is kept.', 7),
  },
};
