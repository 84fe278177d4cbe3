// What a person is shown before they decide.

import type { Call } from '../call.ts';
import { paint, tell } from '../cli/output.ts';
import type { Effect, FileEffect } from '../effects/effect.ts';
import type { ToolEvent } from '../event.ts';
import { gitCommandOf } from '../git/command.ts';
import { lossOf } from '../loss/loss.ts';
import { displayPath } from '../paths.ts';
import { aFewOf, counted, shown } from '../text.ts';
import type { Judgement } from '../verdict/judge.ts';
import { isStop } from '../verdict/outcome.ts';
import { type GitSummary, gitSummary } from './git-summary.ts';
import { SIGNALS, type SignalName, type Signals, signalsOf } from './signals.ts';

export interface Brief {
  command: string;
  folder: string;
  git: GitSummary | undefined;
  /** What the guards said. */
  reason: string;
  signals: Signals;
  preview: string[];
  safer: string;
}

const MAX_PREVIEW_LINES = 8;
const WRITES = {
  replace: 'overwrite',
  append: 'append to',
  edit: 'edit',
  create: 'create',
  attributes: 'change the attributes of',
};

const SAFER_WITH: Readonly<Record<string, string>> = {
  'rm rmdir': 'Add -I to be asked first, or move it aside with mv.',
  'mv cp': 'Add -n, so that nothing is overwritten.',
  sed: 'Leave out -i to see the result first.',
  find: 'Put -print in place of the action, to see what it selects.',
  'rsync git-push git-clean git-add git-rm git-mv git-commit git-fetch': 'Add --dry-run to see what it would do.',
  'git-reset git-checkout git-restore git-switch':
    'Put uncommitted work aside first: git stash push --include-untracked',
  'git-pull git-merge git-rebase': 'Mark where you are first: git branch before-this',
  make: 'Add -n to see the commands first.',
};
/** The most telling first. */
const SAFER_FOR: readonly [SignalName, string][] = [
  ['forces', 'Try it without forcing, so that the program can object.'],
  ['installs', 'Add --dry-run to see what would be installed.'],
  ['protected-path', 'Work on a copy, and compare the two.'],
  ['leaves-repo', 'Keep it inside the repository, or use a temp folder.'],
  ['network', 'Check the destination, and what is sent there.'],
  ['changes-files', 'Commit or copy what you want to keep first.'],
  ['unknown', 'Run it with no network and secrets hidden: PARAPET_NETWORK_MODE=sandbox parapet run -- …'],
];

function saferFor({ invocations }: Call, signals: Signals): string {
  const names = new Set(
    invocations.map((each) => (each.program === 'git' ? `git-${gitCommandOf(each)?.verb}` : each.program)),
  );
  const particular = Object.entries(SAFER_WITH).find(([programs]) =>
    programs.split(' ').some((name) => names.has(name)),
  );
  return (particular ?? SAFER_FOR.find(([signal]) => signals.has(signal)))?.[1] ?? '';
}

function verbFor(effect: FileEffect, { disk }: Call): string {
  if (effect.kind === 'write') return effect.known && !disk.kindOf(effect.path) ? 'create' : WRITES[effect.change];
  return effect.kind === 'delete' && effect.movedTo ? 'move' : effect.kind;
}

async function describe(effect: Effect, call: Call): Promise<string> {
  if (effect.kind === 'send') return `connect to ${effect.destination}`;
  if (effect.kind === 'install')
    return `${effect.client}: ${effect.action} ${effect.specs.join(' ') || 'dependencies'}`;
  const verb = effect.kind === 'discard' ? `discard ${effect.loses.join(' and ')} work in` : verbFor(effect, call);
  const line = `${verb} ${effect.selection ? 'what is selected in ' : ''}${displayPath(effect.path, call.places)}`;
  if (effect.kind === 'read' || !/^(?:delete|overwrite|edit|discard)/.test(verb)) return line;
  const { files, unrestorable, complete } = await lossOf(effect, call);
  if (files.length === 0) return line;
  const lost = aFewOf(unrestorable.map((path) => displayPath(path, call.places)));
  const count = `${complete ? '' : 'at least '}${counted(files.length, 'file')}`;
  return `${line} (${count}; git ${lost ? `cannot restore ${lost}` : 'can restore it all'})`;
}

async function previewOf(call: Call): Promise<string[]> {
  const effects = call.effects.filter(({ kind }) => kind !== 'read');
  const lines =
    effects.length > 0
      ? await Promise.all(effects.slice(0, MAX_PREVIEW_LINES).map((effect) => describe(effect, call)))
      : call.invocations.slice(0, MAX_PREVIEW_LINES).map(({ path, args }) => `start ${[path, ...args].join(' ')}`);
  const more = (effects.length || call.invocations.length) - lines.length;
  return [...lines.map((line) => shown(call.unknowns.show(line), 300)), ...(more > 0 ? [`and ${more} more`] : [])];
}

export async function briefOn(
  { call, context, outcome, decisive }: Judgement,
  { action, env }: ToolEvent,
): Promise<Brief> {
  const { cwd, repository } = context.places;
  const signals: Signals = call ? signalsOf(call) : new Map();
  const [git, preview] = await Promise.all([
    repository && gitSummary(repository.root, env),
    call ? previewOf(call) : [],
  ]);
  const isStopped = isStop(outcome.verdict);
  return {
    command: action.type === 'shell' ? shown(action.command, 1000) : '',
    folder: shown(cwd, 300),
    reason: outcome.message,
    // A guard's reason ends with its own next step.
    safer: !call || (isStopped && decisive?.instead) ? '' : saferFor(call, signals),
    ...{ git, signals, preview },
  };
}

export function show({ command, folder, git, reason, signals, preview, safer }: Brief): void {
  const state = git ? ` (${shown(git.branch)}, ${git.changed} changed, ${git.untracked} untracked)` : '';
  const rows = {
    Folder: [folder + state],
    Signals: [...signals].map(([name, causes]) => `${SIGNALS[name]}: ${aFewOf(causes)}`),
    Preview: preview,
    Guards: [reason],
    Safer: [safer],
  };
  const lines = Object.entries(rows).flatMap(([title, texts]) =>
    texts
      .filter(Boolean)
      .map((text, index) => `  ${paint('dim', (index ? '' : title).padEnd(8), process.stderr)} ${text}`),
  );
  tell([paint('bold', command, process.stderr), ...lines].join('\n'));
}
