// How a call would expose each secret that it touches.
import type { Call } from '../../lib/call.ts';
import type { Read, Write } from '../../lib/effects/effect.ts';
import { CURL } from '../../lib/effects/sends/requests.ts';
import { perCall } from '../../lib/guard.ts';
import { isInside } from '../../lib/paths.ts';
import { keepsSecret, secretAt } from '../../lib/secret-flow/files.ts';
import { secretOutputs, secretReads, secretsIn } from '../../lib/secret-flow/index.ts';
import type { Secret } from '../../lib/secret-flow/secret.ts';
import { parseArguments } from '../../lib/shell/arguments.ts';
import { isKnown, isLiteral, UNKNOWN } from '../../lib/shell/unknowns.ts';

export interface Exposure {
  secret: Secret;
  /** A full sentence. */
  what: string;
  instead?: string;
}

const writesOf = perCall(({ effects }): Write[] =>
  effects.filter((effect): effect is Write => effect.kind === 'write' && !/^\/dev\/(?!shm\/)/.test(effect.path)),
);

const copiesBy = perCall((call) => Map.groupBy(writesOf(call), ({ invocation }) => invocation));

const movesOf = perCall(
  ({ effects }) =>
    new Map(
      effects.flatMap((effect) => (effect.kind === 'delete' && effect.movedTo ? [[effect.path, effect.movedTo]] : [])),
    ),
);

/** The file is as well guarded as the secret was, or is renamed to one that is before the command ends. */
const isSafeIn = ({ path }: Write, secret: Secret, call: Call): boolean =>
  keepsSecret(movesOf(call).get(path) ?? path, secret, call);

function isCopiedSafely(read: Read, secret: Secret, call: Call): boolean {
  // What `find` happens to select is copied under its own name.
  if (secret.incidental && !secret.sealed) return true;
  // A container on this machine is a program that needs it.
  if (!secret.sealed && /^(?:docker|podman)$/.test(read.invocation?.program ?? '')) return true;
  const copies = (copiesBy(call).get(read.invocation) ?? []).filter(({ copyOf }) => copyOf === read.path);
  return copies.length > 0 && copies.every((copy) => isSafeIn(copy, secret, call));
}

/** Files that the command itself makes, from a template or from text that anyone can read. */
const freshFiles = perCall((call): Set<string | undefined> => {
  const isOpen = ({ copyOf, content }: Write): boolean =>
    copyOf ? !secretAt({ path: copyOf, named: copyOf }, call) : isLiteral(content?.() ?? UNKNOWN);
  const files = [...Map.groupBy(writesOf(call), ({ path }) => path)];
  return new Set(
    files.filter(([path, writes]) => !call.disk.kindOf(path) && writes.every(isOpen)).map(([path]) => path),
  );
});

function* byReading(call: Call): Generator<Exposure> {
  for (const [read, secret] of secretReads(call)) {
    if (read.use === 'copy') {
      if (!isCopiedSafely(read, secret, call)) yield { secret, what: `This copies ${secret.label}.` };
    } else if (secret.sealed || !read.invocation) yield { secret, what: `This reads ${secret.label}.` };
  }
  for (const effect of call.effects) {
    if (effect.kind !== 'delete' || !effect.movedTo || effect.movedTo.startsWith(effect.path)) continue;
    const secret = secretAt(effect, call);
    if (secret?.sealed && !keepsSecret(effect.movedTo, secret, call)) {
      yield { secret, what: `This moves ${secret.label} to where nothing guards it.` };
    }
  }
}

function* byPrinting(call: Call): Generator<Exposure> {
  for (const secret of [...secretOutputs(call).values()].flat()) {
    if (secret.sealed && !secret.path) yield { secret, what: `This reads ${secret.label}.` };
  }
  for (const secret of secretsIn(call.printed, call)) {
    if (secret.sealed || !freshFiles(call).has(secret.path))
      yield { secret, what: `This prints ${secret.label} into the transcript.` };
  }
  for (const write of writesOf(call)) {
    if (write.copyOf || !write.invocation || !isKnown(write.path)) continue;
    for (const secret of secretsIn(write.invocation.output, call)) {
      // Putting variables into a settings file is what they are for.
      if (secret.kind === 'variable' || secret.kind === 'environment' || isSafeIn(write, secret, call)) continue;
      if (write.invocation.outputGoesTo === 'file' || write.invocation.program === 'tee') {
        yield { secret, what: `This saves ${secret.label} in a file that nothing guards.` };
      }
    }
  }
}

/** Options that echo what a command is given: `set -x` and `curl -v`. */
function* byTracing(call: Call): Generator<Exposure> {
  let isTracing = false;
  for (const { program, args, script, redirections, outputGoesTo, site } of call.invocations) {
    if (program === 'set' && !script) {
      const flag = args.find((word, at) => /^[-+][a-z]*x/.test(word) || args[at + 1] === 'xtrace');
      isTracing = flag ? flag.startsWith('-') : isTracing;
    }
    const isVerbose = program === 'curl' && parseArguments(args, CURL).has('-v', '--verbose');
    if (script || (!isTracing && !isVerbose)) continue;
    const isDiverted =
      redirections.some(({ descriptor }) => descriptor === 2) ||
      (outputGoesTo !== 'transcript' && /2>&1|&>/.test(site.text));
    if (isDiverted && !isTracing) continue;
    const cause = isTracing ? '`set -x`' : '`curl -v`';
    for (const secret of secretsIn(args.join(' '), call)) {
      yield {
        secret,
        what: `${cause} would print ${secret.label} into the transcript.`,
        instead: isTracing ? 'Run it without `set -x`.' : 'Use `curl -i`, which shows only the response.',
      };
    }
  }
}

function isProtected({ kind, path = '' }: Secret, { policy, places }: Call): boolean {
  const { envFiles, categories } = policy.secrets;
  if (kind === 'variable' || kind === 'environment') return true;
  if (kind !== 'env-file') return categories[kind];
  const isProjects = [places.project, places.repository?.root].some(
    (root) => root && root !== places.home && isInside(path, root),
  );
  return envFiles === 'block' || (envFiles === 'project' && !isProjects);
}

export const exposures: (call: Call) => Exposure[] = perCall((call) =>
  [...byReading(call), ...byPrinting(call), ...byTracing(call)].filter(
    ({ secret }) => !secret.packed && isProtected(secret, call),
  ),
);
