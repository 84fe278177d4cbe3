// What a host counts as the agent's own besides the project: its working files, and folders that the user added.

import { dirname, resolve } from 'node:path';
import type { Call } from '../call.ts';
import { at } from '../fields.ts';
import { blocksNewestFirst, recordsIn } from '../log-file.ts';
import { pathPatterns } from '../path-patterns.ts';
import { expandHome, isInside } from '../paths.ts';
import { type HostName, hostFolder, isHostName } from './files.ts';
import { parseSettings } from './settings-text.ts';

interface Workspace {
  /** Scratch, plan, memory and task files. Patterns, relative to the host's folder unless they start with `~/`. */
  scratch: string;
  /** Settings that add folders: each file (under the host's folder, or `./` for the project's) and the key in it. */
  addedBy?: { files: string[]; key: string[] };
}

const WORKSPACES: Record<HostName, Workspace> = {
  claude: {
    scratch: 'plans todos tasks teams jobs agent-memory projects/*/memory CLAUDE.md',
    addedBy: {
      files: ['settings.json', './.claude/settings.json', './.claude/settings.local.json'],
      key: ['permissions', 'additionalDirectories'],
    },
  },
  codex: {
    scratch: 'memories tmp AGENTS.md',
    addedBy: { files: ['config.toml', './.codex/config.toml'], key: ['sandbox_workspace_write', 'writable_roots'] },
  },
  gemini: {
    scratch: 'tmp GEMINI.md',
    addedBy: { files: ['settings.json', './.gemini/settings.json'], key: ['context', 'includeDirectories'] },
  },
  copilot: { scratch: 'session-state' },
  grok: { scratch: 'sessions memory' },
  pi: { scratch: 'AGENTS.md' },
  opencode: { scratch: 'AGENTS.md ~/.local/share/opencode/tool-output ~/.local/share/opencode/plans' },
  cursor: { scratch: 'plans projects' },
};

const INSTRUCTIONS = 'skills commands agents plugins extensions rules prompts docs output-styles shell-snapshots';

// A host's folder can move, so it stands in as the project that these patterns start from.
const tableOf = (names: string) => pathPatterns(names.split(' ').map((name) => name.replace(/^(?!~)/, './')));
const SCRATCH = new Map(Object.entries(WORKSPACES).map(([host, { scratch }]) => [host, tableOf(scratch)]));
const READABLE = tableOf(INSTRUCTIONS);

const folderOf = (host: HostName, { places, event, disk }: Call): string =>
  disk.resolve(hostFolder(host, places.home, event.env));

/** One of the calling host's working files. For reading, its skills, plugins and this project's transcripts too. */
export function isHostsOwn(path: string, access: 'read' | 'write', call: Call): boolean {
  const { host, transcriptPath } = call.event;
  if (!isHostName(host)) return false;
  const anchors = { home: call.places.home, project: folderOf(host, call) };
  if (SCRATCH.get(host)?.find(path, anchors)) return true;
  if (access === 'write') return false;
  const transcripts = transcriptPath && call.disk.resolve(dirname(transcriptPath));
  if (transcripts && isInside(transcripts, anchors.project) && isInside(path, transcripts)) return true;
  return READABLE.find(path, anchors) === true;
}

const textsIn = (list: unknown): string[] => (Array.isArray(list) ? list.filter((is) => typeof is === 'string') : []);

/** Claude Code writes its list of folders into the transcript whenever the list changes. */
function foldersInTranscript(path: string): string[] {
  for (const block of blocksNewestFirst(path)) {
    for (const record of recordsIn(block, '"attachment":{"type":"environment"')) {
      const folders = at(record, 'attachment', 'snapshot', 'additionalWorkingDirectories');
      if (folders) return textsIn(folders);
    }
  }
  return [];
}

/** Folders added to the session by a flag, a command or a setting, but not by a repo that nobody has trusted. */
export function addedFolders(call: Call): string[] {
  const { event, places, disk, loaded } = call;
  if (!isHostName(event.host)) return [];
  const { files = [], key = [] } = WORKSPACES[event.host].addedBy ?? {};
  const resolved = (folder: string): string => disk.resolve(resolve(places.project, expandHome(folder, places.home)));
  const added: string[] = [];
  const fromRepo: string[] = [];
  for (const name of files) {
    const file = resolve(name.startsWith('./') ? places.project : folderOf(event.host, call), name);
    const folders = textsIn(at(parseSettings(file, disk.text(file)), ...key)).map(resolved);
    const isUsers = !name.startsWith('./') || name.includes('.local.');
    if (folders.length > 0) (isUsers || loaded.trusted(file) ? added : fromRepo).push(...folders);
  }
  if (event.host !== 'claude') return added;
  const live = event.transcriptPath ? foldersInTranscript(event.transcriptPath).map(resolved) : [];
  // Its shell stays outside the project only in a folder that was added.
  if (!isInside(places.project, places.cwd) && !isInside(places.home, places.cwd)) live.push(places.cwd);
  return [...added, ...live.filter((folder) => !fromRepo.some((supplied) => isInside(folder, supplied)))];
}
