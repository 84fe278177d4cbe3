import type { Call } from '../call.ts';
import { git } from '../git/run.ts';
import { perCall } from '../guard.ts';
import { remembered } from '../once.ts';

const answers = perCall(() => new Map<string, Promise<string>>());

/** A guard and the snapshot after it put the same questions to git, which in a large repository is most of a call. */
export const gitOnce = (call: Call, root: string, args: readonly string[], input = ''): Promise<string> =>
  remembered(answers(call), JSON.stringify([root, args, input]), () => git(root, args, call.event.env, input));
