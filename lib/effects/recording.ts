// Collects effects, and lays each one on the disk so that later parts of the same call see it.
import type { Disk } from '../disk.ts';
import type { Environment } from '../event.ts';
import { absolute } from '../paths.ts';
import { withSuffix } from '../selection.ts';
import type { RunInner } from '../shell/frame.ts';
import type { Invocation } from '../shell/invocation.ts';
import { isKnown, knownPrefix, type Unknowns } from '../shell/unknowns.ts';
import type { Delete, Effect, Read, Target, Write } from './effect.ts';
import type { Recorder } from './program.ts';

export interface Ledger {
  effects: Effect[];
  env: Environment;
  disk: Disk;
  unknowns: Unknowns;
}

const NOT_A_FILE = /^\/dev\/(?:null|zero|u?random|tty|std(?:in|out|err)|fd\/\d+|(?:tcp|udp)\/.*)$/;
const SWEEP = /^(.*\/)?(?:\*+|\.\*|\.\[[!^]\.\]\*|\*\.\*|\.\?\?\*)\/?$/;

/** File effects in one folder, as a file tool has them. */
export class FileRecording {
  readonly invocation: Invocation | undefined;
  readonly env: Environment;
  readonly disk: Disk;
  readonly unknowns: Unknowns;
  readonly earlier: Effect[];

  constructor(
    { effects, env, disk, unknowns }: Ledger,
    private readonly cwd: string,
    invocation?: Invocation,
  ) {
    this.earlier = effects;
    this.env = env;
    this.disk = disk;
    this.unknowns = unknowns;
    this.invocation = invocation;
  }

  target(word: string, followLast = true): Target {
    const { invocation } = this;
    const remote = invocation?.remote;
    const startsUnknown = !isKnown(word.slice(0, 2));
    const selected =
      startsUnknown && isKnown(word.slice(2)) ? this.unknowns.get(word.slice(0, 2))?.selection : undefined;
    if (selected) {
      const selection = word.length > 2 ? withSuffix(selected, word.slice(2)) : selected;
      return {
        path: selection.root,
        named: selection.root,
        known: isKnown(selection.root),
        selection,
        remote,
        invocation,
      };
    }
    const joined = startsUnknown ? word : absolute(word, this.cwd);
    const known = isKnown(joined);
    const named = joined.includes('/.') || joined.includes('//') || joined.endsWith('/') ? tidy(joined, known) : joined;
    if (remote !== undefined) return { path: named, named, known, remote, invocation };
    if (known) return { path: this.disk.resolve(joined, followLast), named, known, invocation };
    const cut = knownPrefix(joined).lastIndexOf('/');
    return {
      path: cut > 0 ? this.disk.resolve(joined.slice(0, cut)) + joined.slice(cut) : joined,
      named,
      known,
      invocation,
    };
  }

  read(word: string, details?: Partial<Read>): void {
    if (word !== '') this.add({ kind: 'read', use: 'print', recursive: false, ...this.target(word), ...details });
  }

  write(word: string, details?: Partial<Write>): void {
    if (word === '') return;
    const target = this.target(word, details?.linkTo === undefined);
    this.add({ kind: 'write', change: 'replace', recursive: false, ...target, ...details });
  }

  delete(word: string, details?: Partial<Delete>): void {
    if (word === '') return;
    const sweep = SWEEP.exec(this.invocation?.globs?.get(word) ?? '');
    const sweeps = sweep ? this.target(sweep[1]?.replaceAll('\\', '') ?? '.').path : undefined;
    this.add({ kind: 'delete', recursive: false, force: false, sweeps, ...this.target(word, false), ...details });
  }

  add(effect: Effect): void {
    if ((effect.kind === 'read' || effect.kind === 'write') && NOT_A_FILE.test(effect.path)) return;
    this.earlier.push(effect);
    if (
      (effect.kind !== 'write' && effect.kind !== 'delete') ||
      !effect.known ||
      effect.selection ||
      effect.remote !== undefined
    )
      return;
    const { disk } = this;
    const { path } = effect;
    if (effect.kind === 'delete') disk.change(path, { kind: undefined });
    else if (effect.linkTo !== undefined) disk.change(path, { kind: 'link', linkTo: effect.linkTo });
    else if (effect.change === 'attributes' || (effect.change === 'create' && disk.kindOf(path))) return;
    else if (effect.folder || effect.recursive) {
      if (!disk.kindOf(path)) disk.change(path, { kind: 'folder', copyOf: effect.copyOf });
    } else if (disk.kindOf(path) !== 'device')
      disk.change(path, { kind: 'file', content: effect.content, copyOf: effect.copyOf });
  }
}

export class Recording extends FileRecording implements Recorder {
  declare readonly invocation: Invocation;

  constructor(
    ledger: Ledger,
    invocation: Invocation,
    readonly run: RunInner,
  ) {
    super(ledger, invocation.cwd, invocation);
  }
}

function tidy(path: string, foldsParents: boolean): string {
  const parts: string[] = [];
  for (const [index, part] of path.split('/').entries()) {
    if (part === '..' && foldsParents) parts.splice(Math.max(parts.length - 1, 1));
    else if (index === 0 || (part !== '' && part !== '.')) parts.push(part);
  }
  return parts.join('/') || '/';
}
