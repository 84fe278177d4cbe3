// Follows secrets through a command: which ones end up in a given piece of text.
import type { Call } from '../call.ts';
import type { Read } from '../effects/effect.ts';
import { perCall } from '../guard.ts';
import { isSecretName } from '../secrets.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isLiteral, type Unknown } from '../shell/unknowns.ts';
import { secretPrintedBy, secretVariable } from './commands.ts';
import { secretAt } from './files.ts';
import { hides, isFilter } from './filters.ts';
import { secretsReachedBy } from './reach.ts';
import type { Secret } from './secret.ts';

/** Each read whose content leaves the reader, with each secret that it reaches. */
export const secretReads: (call: Call) => readonly (readonly [Read, Secret])[] = perCall((call) =>
  call.effects.flatMap((effect) =>
    effect.kind === 'read' && (effect.use === 'print' || effect.use === 'copy')
      ? secretsReachedBy(effect, call).map((secret) => [effect, secret] as const)
      : [],
  ),
);

/** The secrets that each invocation puts on its own output. */
export const secretOutputs: (call: Call) => ReadonlyMap<Invocation, Secret[]> = perCall((call) => {
  const found = new Map<Invocation, Secret[]>();
  const add = (invocation: Invocation, secret: Secret): void => {
    if (!found.get(invocation)?.push(secret)) found.set(invocation, [secret]);
  };
  for (const invocation of call.invocations) {
    const secret = secretPrintedBy(invocation, call.event.env);
    if (secret) add(invocation, secret);
  }
  for (const [{ invocation, use, path }, secret] of secretReads(call)) {
    if (!invocation || hides(invocation, secret)) continue;
    // A file on standard input is followed from the input, like a pipe.
    const isInput = call.unknowns.within(invocation.input ?? '').some(({ file }) => file === path);
    if (!isInput && (use === 'print' || (isFilter(invocation) && invocation.outputGoesTo === 'pipe')))
      add(invocation, secret);
  }
  return found;
});

function originsOf({ variable, file, from }: Unknown, call: Call): readonly Secret[] {
  if (variable !== undefined) return isSecretName(variable) ? [secretVariable(variable)] : [];
  const secret = file === undefined ? undefined : secretAt({ path: file, named: file, remote: from?.remote }, call);
  return secret ? [secret] : ((from && secretOutputs(call).get(from)) ?? []);
}

/** The unknowns whose value shows in the text. With a `secret`, filters that would leave it out end the trail. */
function trail(text: string, { unknowns, disk }: Call, secret?: Secret): Set<Unknown> {
  const carries = (from: Invocation): boolean => isFilter(from) && !(secret && hides(from, secret));
  const found = new Set(unknowns.behind(text, carries));
  for (const { from } of found) {
    const substituted = from?.args.map((word) => (word.startsWith('/dev/fd/') && disk.after.text(word)) || '').join('');
    if (from && substituted && carries(from)) for (const next of unknowns.behind(substituted, carries)) found.add(next);
  }
  return found;
}

/** The secrets that can be read in this text once the command has run. */
export function secretsIn(text: string, call: Call): Secret[] {
  if (isLiteral(text)) return [];
  const trails = new Map<string, Set<Unknown>>();
  const survives = (unknown: Unknown, secret: Secret): boolean => {
    const key = secret.lines ? `${secret.path}${secret.incidental}` : '';
    if (!trails.has(key)) trails.set(key, trail(text, call, secret));
    return trails.get(key)?.has(unknown) === true;
  };
  return [...trail(text, call)].flatMap((unknown) =>
    originsOf(unknown, call).filter((secret) => survives(unknown, secret)),
  );
}
