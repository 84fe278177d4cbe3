import type { Call } from '../../lib/call.ts';
import { CHANGES, type Change, describeChange, isIdle, judgeChange } from '../../lib/changes.ts';
import { type Match, rule } from '../../lib/guard.ts';
import { remembered } from '../../lib/once.ts';
import { PathTable } from '../../lib/path-patterns.ts';
import type { HolyFile } from '../../lib/policy/sections/scope.ts';
import { shown } from '../../lib/text.ts';

type Entry = Exclude<HolyFile, string>;

const tables = new WeakMap<readonly HolyFile[], PathTable<Entry>>();

function tableOf(holyFiles: readonly HolyFile[]): PathTable<Entry> {
  return remembered(tables, holyFiles, () => {
    const entries = holyFiles.map((entry): Entry => (typeof entry === 'string' ? { path: entry } : entry));
    // The last match decides, so a repo's plain entry cannot quiet the user's ask.
    entries.sort((a, b) => Number(!!a.ask) - Number(!!b.ask));
    return new PathTable(entries.map((entry) => [entry.path, entry]));
  });
}

function touchesListed(change: Change, call: Call): Match {
  const { places } = call;
  const table = tableOf(call.policy.holyFiles);
  const inThisCheckout = { home: places.home, project: places.repository?.root ?? places.project };
  const entry = table.findTarget(change, inThisCheckout) ?? table.findTarget(change, places);
  if (!entry || isIdle(change, call)) return false;
  const reason = entry.reason ? ` ${shown(entry.reason, 300)}` : '';
  const what = `${describeChange(change, call)}, which \`holyFiles\` lists as ${shown(entry.path)}.${reason}`;
  return entry.ask ? { what, verdict: 'ask' } : what;
}

const policy = { holyFiles: ['migrations/**'] };

export const listed = rule({
  id: 'holy/listed',
  on: CHANGES,
  verdict: 'note',
  why: 'Changes a file that the policy lists under `holyFiles`.',
  instead: 'Make sure that the task calls for this change, and tell the user about it.',
  stops: [
    { command: 'sed -i s/1/2/ migrations/001.sql', policy },
    { tool: 'Write', input: { file_path: 'migrations/002.sql', content: 'select 2;' }, policy },
  ],
  passes: [
    { command: 'cat migrations/001.sql', policy },
    { command: 'cp migrations/001.sql src/', policy },
  ],
  matches(effect, call) {
    if (call.policy.holyFiles.length === 0) return false;
    const anchoredThenAll = (folder: string): string[] => [
      ...tableOf(call.policy.holyFiles)
        .under(folder, call.places)
        .map(([path]) => path),
      folder,
    ];
    return judgeChange(effect, call, anchoredThenAll, touchesListed);
  },
});
