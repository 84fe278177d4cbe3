// What the gate needs to know about an install, in terms that fit every ecosystem.
import type { Call } from '../../call.ts';
import type { Install } from '../../effects/installs/index.ts';
import type { Environment } from '../../event.ts';
import type { Hit } from '../../guard.ts';
import { aFewOf, shown } from '../../text.ts';
import type { Locked } from '../lockfiles/index.ts';
import type { Package } from '../packages.ts';
import type { Inputs } from './inputs.ts';

/** Each is reported by the rule of the same name. */
export type Concern =
  | 'malware'
  | 'source'
  | 'registry-switch'
  | 'unknown-name'
  | 'split'
  | 'unresolvable'
  | 'age'
  | 'scanner-prefix'
  | 'foreign-registry'
  | 'install-scripts'
  | 'not-scanned'
  | 'partly-checked';

export interface Objection extends Hit {
  concern: Concern;
}

/** An objection after which there is nothing left to check. */
export class Refusal extends Error {
  readonly objection: Objection;

  constructor(concern: Concern, what: string, instead?: string) {
    super(what);
    this.objection = { concern, what, ...(instead && { instead }) };
  }
}

export const unknownName = (name: string): Refusal =>
  new Refusal('unknown-name', `The registry has no package called ${shown(name)}, so the name may be invented.`);

export const foreignRegistry = (file: string, urls: readonly string[]): Objection => ({
  concern: 'foreign-registry',
  what: `${shown(file)} points the install at ${aFewOf(urls.map(withoutLogin))}, which your own configuration does not name. Nothing was asked of it, so its packages are not checked.`,
});

export const withoutLogin = (url: string): string => url.replace(/\/\/[^/]*@/, '//');

export interface Job {
  install: Install;
  call: Call;
  /** The caller's variables, without those that an untrusted repo set. */
  env: Environment;
  inputs: Inputs;
  deadline: number;
}

export interface Resolved extends Locked {
  /** The package or file that asks for it, where that is known. */
  via?: string | undefined;
  /** As `Date.now()` counts. */
  published?: number | undefined;
  /** The age floor does not apply to it. */
  ageless?: boolean | undefined;
}

export interface Resolution {
  packages: Resolved[];
  /** Clauses on what could not be checked. */
  gaps: string[];
  /** The commands that the packages provide. */
  commands: string[];
  /** A registry had a say, so the answer can change while the files stay the same. */
  live: boolean;
}

/** A change to the command. */
export interface Redirect {
  /** Named specs, and what takes the place of each. */
  pins?: ReadonlyMap<string, string>;
  /** More specs. */
  specs?: readonly string[];
  option?: readonly (readonly [name: string, value: string | undefined])[];
  env?: Environment;
  repair?: Repair | undefined;
}

/** Not a change but another command, to be run first. It takes the redirect's `specs`, `option` and `env`. */
export interface Repair {
  /** The install's own client, unless given. */
  program?: string;
  verb: readonly string[];
  /** How it differs from the install, as the gate would read it. */
  install: Partial<Install>;
  /** It installs nothing and only writes this file, so it is the first command that is checked again. */
  writes?: readonly [path: string, text: string];
  /** It is progress even if the first command then needs another redirect. */
  isStep?: boolean;
  /** What it is for, unless that is to move the lockfile back. */
  purpose?: string;
}

export interface Plan {
  /** Besides the files read through `inputs`, whatever decides the resolution. */
  key: unknown;
  objections: Objection[];
  /** The lockfile as it stands. */
  locked: readonly Locked[];
  /** The lockfile as committed. */
  committed: readonly Locked[];
  privateScopes: readonly string[];
  /** A file of the project's that turns install scripts back on. */
  enablesScripts?: string | undefined;
  /** Those of the packages that are in place already. */
  installed(packages: readonly Package[]): Promise<Package[]>;
  resolve(): Promise<Resolution>;
  /** The named packages alone, for when `resolve` fails. */
  named(): Promise<Resolved[]>;
  /** The registry that dates a package, and the dates that it gives by version. */
  registryOf(name: string): string;
  releases(name: string): Promise<ReadonlyMap<string, number>>;
  /** The highest version below this one that was published before the cutoff. */
  older(item: Package, cutoff: number): Promise<string | undefined>;
  /** Where to write a version that no command can set. */
  placeOf(item: Package): string;
  /** Changes that may avoid the young packages, the best first. Each is checked before it is offered. */
  redirects(young: readonly Package[], cutoff: number): Promise<Redirect[]>;
}

export interface Ecosystem {
  /** The command only downloads what it names, and nothing of it runs. */
  onlyDownloads?(install: Install): boolean;
  /** The named specs that are repositories or URLs. */
  offRegistry(install: Install): string[];
  /** Whether the user's own configuration already names this registry. */
  isOwnRegistry(url: string, key: string, job: Job): Promise<boolean>;
  /** Nothing if the command would install nothing. */
  plan(job: Job): Promise<Plan | undefined>;
}

export const resolutionOf = (packages: readonly Resolved[], more: Partial<Resolution> = {}): Resolution => ({
  packages: [...packages],
  gaps: [],
  commands: [],
  live: false,
  ...more,
});
