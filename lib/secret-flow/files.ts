// Which files hold secrets: by where they are, by their name, and where a name is not enough, by what is in them.
import { basename, dirname } from 'node:path';
import { canAccess } from '../access.ts';
import type { Call } from '../call.ts';
import { describePath } from '../changes.ts';
import type { Target } from '../effects/effect.ts';
import { slugOf } from '../hosts/transcript.ts';
import { PathTable } from '../path-patterns.ts';
import { baseName, displayPath, expandHome, isInside } from '../paths.ts';
import { isEnvFileName, SECRET_PLACES, type SecretPlace } from '../secret-places.ts';
import { holdsToken } from '../secrets.ts';
import { environmentSecret } from './commands.ts';
import { holdsSecret } from './filters.ts';
import type { Secret } from './secret.ts';

type Named = Pick<Target, 'path' | 'named' | 'remote'>;

// These hold the running session's own files too, so they cannot be hidden whole like the places in the table.
const TRANSCRIPTS: SecretPlace = {
  category: 'agent-internals',
  path: '~/.claude/projects',
  holds: "another project's transcripts",
};
const PLACES = new PathTable([...SECRET_PLACES, TRANSCRIPTS].map((place) => [place.path, place]));
const OFTEN_LINKED = ['.ssh', '.aws', '.gnupg', '.kube'];

/** Settings files that only sometimes hold a login. */
const MIXED =
  /^(?:\.npmrc|\.yarnrc\.yml|\.?bunfig\.toml|\.pypirc|\.terraformrc|gradle\.properties|\.netrc|\.pgpass|\.git-credentials)$/;
const MIXED_PLACE = /\/(?:\.docker\/config\.json|\.m2\/settings\.xml|pnpm\/rc|NuGet\.Config|\.my\.cnf)$/;
const LOGIN_LINE =
  /(?:token|passw|secret|_auth|"auth|key)\w{0,20}["']?(?:\s{0,9}[=:>]\s{0,9}| value=)["']?[^\s$"'{<]|password [^\s=]|:\/\/[^\s/:]{1,99}:[^\s/$]{1,200}@/i;

/** Names that are worth a look inside. */
const MAY_HOLD_A_KEY =
  /\.(?:pem|key|p8|ppk)$|^id_(?:rsa|dsa|ecdsa|ed25519)\w*$|_(?:rsa|ed25519|key)$|(?:credentials|service.?account|secret|key|adminsdk)[\w.-]*\.json$|^kubeconfig/i;
const PRIVATE_KEY = /PRIVATE KEY-----|^PuTTY-User-Key-File|"client_secret" *: *"[^"]|client-key-data:/;
const SAMPLE_FOLDER = /\/(?:node_modules|vendor|site-packages|tests?|__tests__|spec|testdata|_*fixtures_*|examples?)\//;
const PROCESS_FILE = /^\/proc\/[^/]+\/(?:task\/[^/]+\/)?(environ|mem)$|^\/(?:proc\/kcore|dev\/k?mem)$/;

const labelOf = (path: string, holds: string, call: Call): string => `${describePath(path, call)} (${holds})`;

const linesOf = (text: string | undefined): string[] => text?.split('\n') ?? [];

function isOwnTranscript(path: string, { event, places }: Call): boolean {
  const { project, cwd, home, repository } = places;
  const folder = path.slice(`${home}/.claude/projects/`.length).split('/', 1)[0] ?? '';
  const own = [project, cwd, event.projectDir, repository ? dirname(repository.commonDir) : project].map(slugOf);
  return (
    own.some((slug) => folder === slug || folder.startsWith(`${slug}--claude-worktrees-`)) ||
    (event.transcriptPath !== undefined && folder === basename(dirname(event.transcriptPath)))
  );
}

/** A path behind a linked `~/.ssh`, as seen through the link. */
function throughLink(path: string, { places, disk }: Call): string {
  for (const name of OFTEN_LINKED) {
    const link = `${places.home}/${name}`;
    const real = disk.resolve(link);
    if (real !== link && isInside(path, real)) return link + path.slice(real.length);
  }
  return path;
}

function inPlace(path: string, call: Call): Secret | undefined {
  const place = PLACES.find(path, call.places);
  if (!place || path === call.event.transcriptPath) return undefined;
  const root = expandHome(place.path, call.places.home);
  if (isInside(call.places.project, root) && isInside(path, call.places.project) && call.places.project !== root)
    return undefined;
  if (place === TRANSCRIPTS ? isOwnTranscript(path, call) : place.except?.test(path.slice(root.length + 1)))
    return undefined;
  const secret = { kind: place.category, label: labelOf(path, place.holds, call), path };
  // Mounted secrets are there to be handed to programs.
  if (!MIXED.test(basename(path)) && !MIXED_PLACE.test(path))
    return { ...secret, sealed: !root.endsWith('/run/secrets') };
  const text =
    /rc$|\.(?:yml|toml|properties|json|xml|Config|cnf)$/.test(path) && !/netrc$/.test(path)
      ? call.disk.text(path)
      : undefined;
  return text === undefined || LOGIN_LINE.test(text) ? { ...secret, sealed: true } : undefined;
}

function byName(path: string, remote: boolean, call: Call): Secret | undefined {
  const name = baseName(path);
  const text = (): string | undefined => (remote ? undefined : call.disk.text(path));
  const secret = (kind: Secret['kind'], holds: string, sealed = false): Secret => ({
    kind,
    label: labelOf(path, holds, call),
    sealed,
    path,
  });
  if (isEnvFileName(name)) {
    const lines = (): string[] => linesOf(text());
    // direnv's file is a script, and is mostly committed.
    const isHarmless = call.disk.kindOf(path) === 'folder' || (name === '.envrc' && !lines().some(holdsSecret));
    return isHarmless ? undefined : { ...secret('env-file', 'an environment file'), lines };
  }
  if (MIXED.test(name)) return LOGIN_LINE.test(text() ?? '') ? secret('credentials', 'a saved login') : undefined;
  if (/\.(?:kdbx|1pux|opvault)$/.test(name)) return secret('password-managers', 'a password vault', true);
  if (name === '.claude.json')
    return holdsToken(text() ?? '') ? secret('agent-internals', "an agent's tokens") : undefined;
  if (name.length > 255 || !MAY_HOLD_A_KEY.test(name) || SAMPLE_FOLDER.test(`/${displayPath(path, call.places)}`))
    return undefined;
  const content = text();
  const isKey = content === undefined ? name.startsWith('id_') : PRIVATE_KEY.test(content);
  return isKey ? secret('credentials', 'a private key') : undefined;
}

/** The secret at this very path, if it holds one. */
export function secretAt({ path, named, remote }: Named, call: Call): Secret | undefined {
  const [processFile, part] = PROCESS_FILE.exec(path) ?? [];
  if (part === 'environ') return { ...environmentSecret(call.event.env), path };
  if (processFile) return { kind: 'system-data', label: labelOf(path, 'memory', call), sealed: true, path };
  const other = named !== path || isInside(path, call.places.project) ? named : throughLink(path, call);
  const at = (where: string): Secret | undefined => inPlace(where, call) ?? byName(where, remote !== undefined, call);
  return (other === path ? undefined : at(other)) ?? at(path);
}

/** A secret that is written here stays as well guarded as it was. */
export function keepsSecret(path: string, secret: Secret, call: Call): boolean {
  const place = PLACES.find(path, call.places);
  if (secret.sealed) return place?.category === secret.kind && secretAt({ path, named: path }, call) !== undefined;
  const name = basename(path);
  return (
    place !== undefined ||
    isEnvFileName(name) ||
    (secret.kind !== 'env-file' && (MIXED.test(name) || MAY_HOLD_A_KEY.test(name)))
  );
}

/** The secret places that exist under a folder. */
export function secretsUnder(folder: string, call: Call): Secret[] {
  return PLACES.under(folder, call.places).flatMap(([path]) => (canAccess(path, 'R_OK') && inPlace(path, call)) || []);
}

/** The secret files that stand directly in a folder. */
export function secretsAtTopOf(folder: string, call: Call, wanted = (_name: string): boolean => true): Secret[] {
  return call.disk.namesIn(folder).flatMap((name) => (wanted(name) && byName(`${folder}/${name}`, false, call)) || []);
}
