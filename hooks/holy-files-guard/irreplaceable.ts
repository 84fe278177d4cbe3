import type { Call } from '../../lib/call.ts';
import { describePath, isExhibit, textAfter } from '../../lib/changes.ts';
import type { Write } from '../../lib/effects/effect.ts';
import { statOf } from '../../lib/files.ts';
import { rule } from '../../lib/guard.ts';
import { lossOf } from '../../lib/loss/loss.ts';
import { hasThrowawayName } from '../../lib/loss/throwaway.ts';
import { baseName, displayPath } from '../../lib/paths.ts';
import { isSecretName } from '../../lib/secrets.ts';

// Most ignored files are output and come back with the next build. These kinds are typed in or gathered over time.
const CANNOT_BE_REBUILT = new RegExp(
  [
    String.raw`^\.env(?:rc|[.-].+)?$|\.env$|^\.dev\.vars|^\.(?:npmrc|netrc|pypirc)$|^local[._](?:properties|settings\.\w+)$`,
    String.raw`\.local\.\w+$|^\.?(?:secrets?|credentials?|service-?account[\w-]*)(?:\.(?:json|ya?ml|toml|ini|xml))?$`,
    String.raw`\.(?:db|db3|sqlite3?|duckdb|rdb|mdb|kdbx|tfstate|tfvars|pem|key|p12|pfx|jks|keystore)$`,
  ].join('|'),
  'i',
);
const TEMPLATE = /\.(?:example|sample|template|dist|bak|backup|tmp)$/i;

function losesSomething(write: Write, call: Call): boolean {
  // A file tool's edit quotes the text that it replaces, so the transcript still has it.
  if (write.change !== 'replace' && (write.change !== 'edit' || !write.invocation)) return false;
  const [before, after] = [call.disk.text(write.path), textAfter(write, call)];
  if (before === undefined || before.includes('\0')) return write.change === 'replace';
  if (after === undefined) return true;
  const kept = new Set(after.split('\n').map((line) => line.trim()));
  const lost = before.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line) && !kept.has(line.trim()));
  if (write.change === 'replace') return lost.length > 0;
  const nameIn = (line: string): string => /^(?:export\s+)?["']?([\w.-]*)/.exec(line.trim())?.[1] ?? '';
  const names = new Set([...kept].map(nameIn));
  return lost.map(nameIn).some((name) => isSecretName(name) || !names.has(name));
}

function isSavedFirst(write: Write, { effects }: Call): boolean {
  const earlier = effects.slice(0, effects.indexOf(write));
  return earlier.some((effect) => effect.kind === 'write' && effect.copyOf === write.path);
}

const EXISTENCE_TEST =
  /(! +(?:test +|\[+ +)?)?-[efs] +["']?([^\s"';]{1,200})["']? *\]{0,2} *(&&|\|\||[;\n]\s{0,20}then\b)/g;

/** `[ -f .env ] || cp …` and its kin. The walker takes both branches of a file test, and only one can meet the file. */
function isOnlyIfMissing({ invocation, named }: Write, { event: { action } }: Call): boolean {
  if (!invocation || action.type !== 'shell') return false;
  const before = action.command.slice(0, invocation.site.offset).slice(-2000);
  return [...before.matchAll(EXISTENCE_TEST)].some(({ 0: test, 1: negated, 2: file = '', 3: joint, index }) => {
    const between = before.slice(index + test.length);
    if (baseName(file) !== baseName(named)) return false;
    if (joint === '&&' || joint === '||') return !!negated === (joint === '&&') && !/[;\n]/.test(between);
    return !/\bfi\b/.test(between) && !!negated !== /\belse\b/.test(between);
  });
}

async function whatIsLost(write: Write, call: Call): Promise<string | false> {
  const { unrestorable } = await lossOf(write, call);
  return (
    unrestorable.length > 0 &&
    `This overwrites ${describePath(write.path, call)}, which git does not have and no build brings back.`
  );
}

const needs = ['env-file'];

export const irreplaceable = rule({
  id: 'holy/irreplaceable',
  on: 'write',
  verdict: 'ask',
  why: 'Overwrites a file that git does not have and no build brings back.',
  instead: 'Append to it, or copy it aside earlier in the same command.',
  stops: [
    { command: 'cp .env.example .env', needs },
    { command: "sed -i '/API_KEY/d' .env", needs },
    { command: 'cp seed.db dev.db', files: { 'dev.db': 'SQLite format 3\0' } },
  ],
  passes: [
    'cp .env.example .env',
    { command: 'echo PORT=3000 >> .env', needs },
    { command: 'cp -n .env.example .env', needs },
    'echo 2 > dist/bundle.js',
  ],
  matches(write, call) {
    const name = baseName(write.path);
    if (write.remote || !CANNOT_BE_REBUILT.test(name) || TEMPLATE.test(name) || isExhibit(write.path, call))
      return false;
    const isOutput = hasThrowawayName(displayPath(write.path, call.places));
    const stats = statOf(write.path);
    if (!stats?.isFile() || stats.size === 0 || isOutput || isSavedFirst(write, call)) return false;
    return !isOnlyIfMissing(write, call) && losesSomething(write, call) && whatIsLost(write, call);
  },
});
