import type { Call } from '../call.ts';
import type { Maybe } from '../guard.ts';

export const saveBeforeLoss = (_call: Call, _decisionId: () => string): Maybe<boolean> => false;
