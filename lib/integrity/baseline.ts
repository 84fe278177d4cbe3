// A part's accepted fingerprints, and how a scan differs from them.
import { readdirSync } from 'node:fs';
import * as v from 'valibot';
import { digest } from '../digest.ts';
import { statOf } from '../files.ts';
import { maskSecrets } from '../secrets.ts';
import { lenientStore, store } from '../store.ts';
import { withoutPluginVersion } from './host-settings.ts';
import { covers, type Fingerprint, type Scan } from './scan.ts';
import type { Part } from './watched.ts';

export interface Baseline {
  /** For Parapet's own code, its version. */
  release?: string | undefined;
  /** Texts are masked: a baseline holds no secrets. */
  files: Record<string, Fingerprint>;
}

export interface Change {
  path: string;
  change: 'changed' | 'added' | 'removed';
  /** Masked texts. */
  before?: string | undefined;
  after?: string | undefined;
}

const BASELINE = store<Baseline>(
  1,
  v.object({
    release: v.optional(v.string()),
    files: v.record(v.string(), v.object({ hash: v.string(), text: v.optional(v.string()) })),
  }),
);
// Kept in another folder than the baseline, so that a lost baseline does not look like a first run.
const RECEIPT = lenientStore(1, v.object({ folder: v.string() }));

const nameOf = ({ kind, folder }: Part): string =>
  kind === 'machine' ? 'machine.json' : `${kind}-${digest(folder).slice(0, 16)}.json`;
const receiptsIn = (state: string): string => `${state}/watchers/baselines-taken`;

export function readBaseline(state: string, part: Part): Baseline | 'never-taken' | 'missing' | 'damaged' {
  try {
    const baseline = BASELINE.read(`${state}/integrity/${nameOf(part)}`);
    return baseline ?? (statOf(`${receiptsIn(state)}/${nameOf(part)}`) ? 'missing' : 'never-taken');
  } catch {
    return 'damaged';
  }
}

export function writeBaseline(state: string, part: Part, baseline: Baseline): void {
  BASELINE.write(`${state}/integrity/${nameOf(part)}`, baseline);
  RECEIPT.write(`${receiptsIn(state)}/${nameOf(part)}`, { folder: part.folder });
}

/** The folders of the copies of Parapet that have had a baseline, the latest first. */
export function knownInstalls(state: string): string[] {
  const folder = receiptsIn(state);
  const timeOf = (path: string): number => statOf(path)?.mtimeMs ?? 0;
  return (statOf(folder) ? readdirSync(folder) : [])
    .filter((name) => /^install-\w+\.json$/.test(name))
    .map((name) => `${folder}/${name}`)
    .sort((a, b) => timeOf(b) - timeOf(a))
    .flatMap((path) => RECEIPT.read(path)?.folder ?? []);
}

const masked = (file?: Fingerprint): string | undefined => file?.text && maskSecrets(file.text);

export function changesSince(baseline: Baseline, now: Scan): Change[] {
  const known = new Set(Object.entries(baseline.files).map(([path, { hash }]) => withoutPluginVersion(path) + hash));
  const changes: Change[] = [];
  for (const [path, file] of now.files) {
    const old = baseline.files[path];
    if (old ? old.hash === file.hash : known.has(withoutPluginVersion(path) + file.hash)) continue;
    changes.push({ path, change: old ? 'changed' : 'added', before: old?.text, after: masked(file) });
  }
  for (const [path, old] of Object.entries(baseline.files)) {
    // Hosts clear out a plugin's old releases by themselves.
    if (isGone(path, now) && withoutPluginVersion(path) === path)
      changes.push({ path, change: 'removed', before: old.text });
  }
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

// A file that another project's policy added is out of sight here, not gone.
const isGone = (path: string, now: Scan): boolean =>
  !now.files.has(path) && (covers(now, path) || !path.startsWith('/') || !statOf(path));

/** The baseline's files once the changes to the chosen paths are accepted. */
export function acceptedFiles(
  old: Baseline['files'],
  now: Scan,
  isChosen: (path: string) => boolean,
): Baseline['files'] {
  const kept = Object.entries(old).filter(([path]) => !(isChosen(path) && isGone(path, now)));
  const taken = [...now.files].filter(([path]) => isChosen(path));
  return Object.fromEntries([...kept, ...taken.map(([path, file]) => [path, { hash: file.hash, text: masked(file) }])]);
}
